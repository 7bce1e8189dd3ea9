import numpy as np

from support import RATE, db, effect, largest_step, level_at, pitch, rms, sine_step, tone

from .kit import alias_db, alone, cents, error_db, hiss, measure, off_db, play, wav

MIDDLE_C = 440 * 2 ** (-9 / 12)


@measure("sampler", "At its root, against the file", -100, "dB")
def sampler_at_root(_):
    audio = hiss(0.5)
    return error_db(
        play(f"type: sampler, gate: on, root: 256, freq: 256, file: {wav(audio)}", 0.5), audio
    )


@measure("sampler", "Strongest image or alias, transposing tones up to 19 kHz", -70, "dB")
def sampler_images(_):
    for rate, hertz, ratio in [
        (44_100, 1000, 1),
        (44_100, 17_000, 0.53),
        (48_000, 19_000, 0.9),
        (96_000, 5000, 2.7),
    ]:
        file = wav(tone(hertz, 4, rate), rate)
        audio = play(f"type: sampler, gate: on, freq: {MIDDLE_C * ratio}, file: {file}", 1.1)[4800:]
        assert cents(pitch(audio), hertz * ratio) < 0.2
        yield alias_db(audio, hertz * ratio, against=1)
    too_high = play(f"type: sampler, gate: on, freq: C5, file: {wav(tone(18_000, 4))}", 1.1)
    yield db(rms(too_high[4800:]))


@measure("sampler", "Largest step at a loop that cuts a sine, against the sine's own", 1.5, "x")
def sampler_loop(_):
    for start in (0, 0.2):
        loop = f"loop: on, loop_start: {start}, loop_end: 0.5025"
        audio = play(f"type: sampler, gate: on, freq: D4, {loop}, file: {wav(tone(100))}", 3)
        assert rms(audio[-4800:]) > 0.5
        yield largest_step(audio) / sine_step(112.25)


@measure("grains", "Pitch of the cloud, an octave down to a fifth up", 10, "cents")
def grains(_):
    file = wav(np.concatenate([tone(500, 2), tone(1300, 2)]))
    for position, hertz, shift in [(0.2, 500, -12), (0.8, 1300, 7)]:
        audio = play(
            f"type: grains, file: {file}, position: {position}, pitch: {shift}, size: 0.4", 8
        )
        yield cents(pitch(audio), hertz * 2 ** (shift / 12))


@measure("freeze", "Level 20 s into a hold, against the sound that it caught", 3, "dB")
def freeze(_):
    rig = effect("type: freeze, mix: 1")
    rig.through(hiss(3))
    rig.set("hold", "on")
    held = rig.through(tone(3000, 20))[-5 * RATE :, 0]
    assert level_at(held, 3000) < 0.01
    return off_db(rms(held), rms(hiss()))


@measure("player", "Twenty seconds streamed from disk, against the file", -120, "dB")
def player(_):
    rig = alone(f"type: player, file: {wav(hiss(20))}")
    rig.do("start")
    return error_db(rig.seconds(20), hiss(20))


@measure("looper", "Across its join, against the steady tone that it recorded", -100, "dB")
def looper(_):
    rig = effect("type: looper, dry: -inf dB")
    for _ in range(2):
        rig.set("cycle", "on")
        rig.through(tone(250))
    return error_db(rig.seconds(3), tone(250, 3))


@measure("click", "Each tick for ten minutes at 133 BPM, against its beat", 0.51, "frames")
def click(_):
    rig = alone("type: click")
    rig.do("set", values={"tempo": 133, "transport": "on"})
    loud = np.flatnonzero(abs(rig.seconds(600)) > 0.005)
    ticks = loud[1:][np.diff(loud) > RATE / 100]
    return abs(ticks - np.arange(1, 1330) * RATE * 60 / 133)
