import numpy as np

from support import RATE, db, level_at, tone

from .kit import alias_db, error_db, hiss, measure, off_db, response, through

CURVES = {
    "soft": lambda x: x / np.hypot(1, x),
    "warm": lambda x: np.clip(x, -1.5, 1.5) - 4 / 27 * np.clip(x, -1.5, 1.5) ** 3,
    "hard": lambda x: np.clip(x, -1, 1),
    "tube": lambda x: (CURVES["soft"](x + 0.375) - CURVES["soft"](0.375)) * np.hypot(1, 0.375) ** 3,
}


def variants(node):
    if node == "fold":
        return [("type: fold, drive: 20dB", np.sin)]
    return [(f"type: drive, drive: 20dB, curve: {name}", curve) for name, curve in CURVES.items()]


@measure("drive fold", "First five harmonics of 200 Hz, against the plain curve's", 0.1, "dB")
def harmonics(node):
    for text, curve in variants(node):
        audio, ideal = through(text, tone(200)), curve(10 * tone(200))
        for hertz in range(200, 1001, 200):
            if level_at(ideal, hertz) > 0.01:
                yield off_db(level_at(audio, hertz), level_at(ideal, hertz))


@measure(
    "drive fold", "Strongest alias of 2.5 to 5 kHz at +20 dB, against the plain curve's", -20, "dB"
)
def aliases(node):
    for text, curve in variants(node):
        for hertz in (2637, 4186, 4978):
            ours, plain = through(text, tone(hertz, 2))[RATE:], curve(10 * tone(hertz))
            yield alias_db(ours, hertz, against=1) - alias_db(plain, hertz, against=1)


@measure("drive fold", "Loss at 15 kHz on a quiet sound", 1.2, "dB")
def treble(node):
    return off_db(response(f"type: {node}, drive: 0", [15_000], size=0.01), 1)


@measure("crush", "Against holding every fourth sample, rounded to 4 bits", -120, "dB")
def crush(_):
    ideal = np.repeat(np.floor(hiss()[::4] * 8 + 0.5) / 8, 4)
    return error_db(through("type: crush, bits: 4, rate: 12kHz", hiss()), ideal)


@measure("ring", "Against the product of two sines", -100, "dB")
def ring(_):
    return error_db(through("type: ring, freq: 375", tone(1000)), tone(1000) * tone(375))


@measure("amp", "Strongest alias of a guitar's top E at +40 dB", -60, "dB")
def amp_aliases(_):
    audio = through("type: amp, drive: 40dB", 0.3 * tone(1318.5, 2))[RATE:]
    assert db(level_at(audio, 3 * 1318.5) / level_at(audio, 1318.5)) > -15
    return alias_db(audio, 1318.5)


@measure("amp", "Its loudspeaker at 12 kHz, against 1 kHz", -25, "dB")
def cabinet(_):
    low, high = abs(response("type: amp", [1000, 12_000], size=0.001))
    return db(high / low)
