import numpy as np
from scipy import signal

from support import RATE, db, effect, level_at, peak, tone

from .kit import RATES, error_db, hiss, measure, off_db, percent_off, response, through


def steady(node, level):
    return db(through(node, np.full(RATE, 10 ** (level / 20)))[-1])


@measure("compressor", "Static curve, against its formula", 0.05, "dB")
def curve(_):
    for level in range(-40, 7, 2):
        over = level + 20
        excess = 0 if over < -5 else over if over > 5 else (over + 5) ** 2 / 20
        yield abs(
            steady("type: compressor, threshold: -20, ratio: 4, knee: 10", level)
            - level
            + 0.75 * excess
        )
    yield off_db(through("type: compressor, ratio: 1", hiss()), hiss())


@measure("compressor", "Attack and release, against their time constants", 5, "%")
def times(_):
    rig = effect("type: compressor, threshold: -40dB, ratio: 2, knee: 0, attack: 10ms")
    yield percent_off(np.argmax(db(rig.through(np.ones(RATE))[:, 0]) < -20 * (1 - 1 / np.e)), 480)
    assert abs(rig.get("reduction")["value"] - 20) < 0.01
    rig.do("set", values={"attack": 0, "release": "100ms"})
    yield percent_off(
        np.argmax(db(rig.through(np.full(RATE, 0.001))[:, 0] / 0.001) > -20 / np.e), 4800
    )


@measure("gate", "Level when open, when shut, and between its two thresholds", 0.01, "dB")
def gate(_):
    levels = np.array([-42, -39, -42, -45])
    audio = through("type: gate, threshold: -40, range: -30", np.repeat(10 ** (levels / 20), RATE))
    return abs(db(audio[RATE - 1 :: RATE]) - levels - [-30, 0, 0, -30])


@measure("deesser", "A loud hiss against its depth, and a loud vowel against no change", 0.5, "dB")
def deesser(_):
    for hertz, change in [(12_000, -12), (500, 0)]:
        yield abs(db(level_at(through("type: deesser", 0.9 * tone(hertz)), hertz) / 0.9) - change)


@measure("multiband", "Flatness at rest", 0.01, "dB")
def flat(_):
    return off_db(response("type: multiband, ratio: 1", np.geomspace(20, 20_000, 60)), 1)


@measure(
    "multiband", "A loud bass against the curve, and a quiet treble against no change", 0.5, "dB"
)
def bands(_):
    audio = through("type: multiband, ratio: 4, release: 1s", tone(50, 3) + 0.01 * tone(9000, 3))[
        -RATE:
    ]
    return abs(db(level_at(audio, 50)) + 15), abs(db(level_at(audio, 9000)) + 40)


@measure(
    "limiter", "True peak over the ceiling, by a 16x meter, on steps of up to 100 dB", 0.2, "dB"
)
def true_peak(_):
    for rate in RATES:
        audible = signal.firwin(511, 19_500, fs=rate)
        between = np.sin(np.pi / 2 * np.arange(RATE) + np.pi / 4) * (rate < 50_000)
        clicks = (np.arange(RATE) % 5003 == 0) * 30
        for sound in (hiss(), between, clicks, tone(50), tone(17_001, 2, rate)[:RATE]):
            stepped = signal.lfilter(audible, 1, sound * np.repeat([3e-4, 30, 1], RATE // 3))
            out = through("type: limiter", stepped, rate=rate)
            assert peak(out) <= 10 ** (-1 / 20) + 1e-6
            yield db(peak(signal.resample_poly(out, 16, 1, window=("kaiser", 8))[:-1000])) + 1


@measure("limiter", "Below the ceiling, against its input 87 frames before", -120, "dB")
def transparent(_):
    return error_db(through("type: limiter", 0.8 * tone(997))[87:], 0.8 * tone(997)[:-87])
