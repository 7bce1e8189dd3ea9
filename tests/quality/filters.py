import numpy as np

from support import RATE, Rig, db, peak, pitch

from .kit import cents, impulse, measure, off_db, percent_off, response, through

HERTZ = np.geomspace(20, 20_000, 60)
PROTOTYPES = {
    "lowpass": lambda s, q, a: 1 / (s * s + s / q + 1),
    "highpass": lambda s, q, a: s * s / (s * s + s / q + 1),
    "bandpass": lambda s, q, a: s / q / (s * s + s / q + 1),
    "notch": lambda s, q, a: (s * s + 1) / (s * s + s / q + 1),
    "bell": lambda s, q, a: (s * s + s * a / q + 1) / (s * s + s / (a * q) + 1),
    "lowshelf": lambda s, q, a: a * (s * s + s * a**0.5 / q + a) / (a * s * s + s * a**0.5 / q + 1),
    "highshelf": lambda s, q, a: (
        a * (a * s * s + s * a**0.5 / q + 1) / (s * s + s * a**0.5 / q + a)
    ),
}


def warped(cutoff, rate=RATE):
    return 1j * np.tan(np.pi * HERTZ / rate) / np.tan(np.pi * cutoff / rate)


def off_where_heard(measured, ideal):
    heard = db(abs(ideal)) > -50
    return off_db(measured[heard], ideal[heard])


@measure(" ".join(PROTOTYPES), "Against the prewarped analogue prototype", 0.01, "dB")
def prototype(node):
    for rate in (44_100, 96_000):
        for cutoff, q, gain in [(100, 0.7071, 12), (1000, 8, -24), (15_000, 2, 6)]:
            more = f", gain: {gain}" * (node in ("bell", "lowshelf", "highshelf"))
            measured = response(f"type: {node}, cutoff: {cutoff}, q: {q}{more}", HERTZ, rate)
            yield off_where_heard(
                measured, PROTOTYPES[node](warped(cutoff, rate), q, 10 ** (gain / 40))
            )


@measure("lowpass", "Peak at a Q of 20, with a new random cutoff in every sample", 26, "dB")
def random_cutoff(_):
    patch = """
        nodes:
          hiss: {type: noise}
          jitter: {type: noise}
          it: {type: lowpass, in: hiss, q: 20, cutoff: {value: 1kHz, mod: {jitter: 10oct}}}
        out: it
    """
    return db(peak(Rig(patch, raw=True).seconds(5)))


@measure("eq", "Against the product of its four prototypes", 0.01, "dB")
def eq(_):
    bands = [
        ("lowshelf", 100, 0.5**0.5, 6),
        ("bell", 500, 1, -9),
        ("bell", 2500, 1, 4),
        ("highshelf", 8000, 0.5**0.5, -5),
    ]
    ideal = np.prod(
        [PROTOTYPES[kind](warped(f), q, 10 ** (g / 40)) for kind, f, q, g in bands], axis=0
    )
    return off_db(response("type: eq, low: 6, low_mid: -9, high_mid: 4, high: -5", HERTZ), ideal)


@measure("ladder", "Small signals, against four poles in a loop", 0.01, "dB")
def ladder(_):
    for feedback in (0, 2, 3.5):
        measured = response(f"type: ladder, resonance: {feedback * 0.95 / 4}", HERTZ, size=0.001)
        yield off_where_heard(measured, 1 / ((1 + warped(1000)) ** 4 + feedback))


@measure("ladder", "Pitch of its own ringing, up to 5 kHz", 10, "cents")
def ladder_ringing(_):
    for hertz in (110, 1000, 5000):
        audio = through(f"type: ladder, resonance: 1, cutoff: {hertz}", impulse(4))[2 * RATE :]
        assert peak(audio) > 0.03
        yield cents(pitch(audio), hertz)


@measure("comb", "Up to 3 kHz, against 1 / (1 - g z^-N)", 0.05, "dB")
def comb(_):
    for gain in (0.8, -0.8):
        hertz = HERTZ[HERTZ < 3000]
        ideal = (1 - gain**2) ** 0.5 / (1 - gain * np.exp(-2j * np.pi * hertz / 217))
        yield off_db(response(f"type: comb, freq: 217, feedback: {gain}", hertz), ideal)


@measure("formant", "Its first two peaks, against the vowels a and i", 3, "%")
def formant(_):
    hertz = np.arange(100, 2600)
    for vowel, formants in [(0, (730, 1090)), (2, (270, 2290))]:
        level = abs(response(f"type: formant, vowel: {vowel}", hertz))
        for each in formants:
            yield percent_off(hertz[np.argmax(level * (abs(hertz / each - 1) < 0.12))], each)


@measure("dc_block", "Against a one-pole high-pass at 10 Hz", 0.02, "dB")
def dc_block(_):
    assert abs(through("type: dc_block", np.ones(RATE))[-1]) < 1e-4
    return off_db(response("type: dc_block", HERTZ), 1 / (1 + 10 / (1j * HERTZ)))
