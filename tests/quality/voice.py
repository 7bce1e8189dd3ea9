from scipy import signal

from support import RATE, Rig, db, effect, level_at, rms, tone

from .kit import alias_db, cents, hiss, measure, off_db, pitch_near, sung, through


def shifts():
    for hertz, rate in [(98, 48_000), (261.6, 44_100), (880, 96_000)]:
        for audio in (0.3 * tone(hertz, 2, rate), sung(hertz, 2, rate)):
            for shift in (-12, -5, -0.3, 1, 7, 12):
                out = through(f"type: pitch_shift, shift: {shift}", audio, rate=rate)[rate // 4 :]
                yield audio, out, hertz * 2 ** (shift / 12), rate


@measure("pitch_shift", "Pitch, over an octave each way", 5, "cents")
def shifted_pitch(_):
    return (cents(pitch_near(out, hertz, rate), hertz) for _, out, hertz, rate in shifts())


@measure("pitch_shift", "Level, over an octave each way", 1, "dB")
def shifted_level(_):
    yield from (off_db(rms(out), rms(audio)) for audio, out, _, _ in shifts())
    noise = signal.lfilter(*signal.butter(2, 4000, fs=RATE), hiss(4))
    yield from (
        off_db(rms(through(f"type: pitch_shift, shift: {n}", noise)), rms(noise)) for n in (-12, 12)
    )


@measure("pitch_shift", "Strongest component that is no harmonic, on a steady note", -50, "dB")
def splices(_):
    return (alias_db(out, hertz, rate) for _, out, hertz, rate in shifts())


def hertz_of(key):
    return 440 * 2 ** ((key - 69) / 12)


@measure("harmony", "Thirds above and fourths below in D major", 5, "cents")
def harmony(_):
    for key, third, fourth in [(62, 66, 57), (64, 67, 59), (67, 71, 62), (61, 64, 55)]:
        rig = effect("type: harmony, key: D, dry: -inf dB, spread: 1")
        for side, wanted in zip(
            rig.through(sung(hertz_of(key), 2))[RATE // 4 :].T, (third, fourth), strict=True
        ):
            yield cents(pitch_near(side, hertz_of(wanted)), hertz_of(wanted))


@measure("tune", "Notes sung up to 80 cents off, against A minor", 2, "cents")
def tune(_):
    for key, wanted in [(57.4, 57), (59.6, 60), (60.8, 60), (68.3, 69), (45.3, 45)]:
        out = through("type: tune, key: A, scale: minor", sung(hertz_of(key), 3))[RATE // 2 :]
        yield cents(pitch_near(out, hertz_of(wanted)), hertz_of(wanted))


@measure("vocoder", "The carrier two octaves from the voice's band, against within it", -30, "dB")
def vocoder(_):
    patch = """
        nodes:
          buzz: {type: saw, freq: 100Hz, level: -12dB}
          it: {type: vocoder, in: input, carrier: buzz}
        out: it
    """
    for hertz in (400, 1600):
        out = Rig(patch, raw=True, inputs=1).through(0.2 * tone(hertz + 30))[:, 0]
        assert -12 < db(rms(out) / rms(0.2 * tone(100))) < 6
        yield from (db(level_at(out, far) / level_at(out, hertz)) for far in (hertz / 4, hertz * 4))
