import numpy as np
from scipy import signal

from support import RATE, effect, peak, tone

from .kit import (
    RATES,
    alone,
    cents,
    error_db,
    hiss,
    impulse,
    measure,
    off_db,
    percent_off,
    play,
    sung,
    through,
)


@measure("lfo", "Each shape, against SciPy's", -100, "dB")
def shapes(_):
    angle, between_edges = 2 * np.pi * np.arange(RATE) / 8192, np.arange(RATE) % 4096 > 0
    for shape, ideal in {
        "sine": np.sin(angle),
        "triangle": signal.sawtooth(angle + np.pi / 2, 0.5),
        "saw": signal.sawtooth(angle + np.pi),
        "square": signal.square(angle),
    }.items():
        audio = play(f"type: lfo, rate: {RATE / 8192}, shape: {shape}")
        yield error_db(audio[between_edges], ideal[between_edges])


@measure("lfo", "Phase against the beat, ten minutes after the transport starts", 0.1, "%")
def locked(_):
    rig = alone("type: lfo, rate: 1/8D, sync: on")
    rig.seconds(0.123)
    rig.do("set", values={"transport": "on", "tempo": 97})
    for _ in range(60):
        rig.seconds(10)
    beats = (600 + np.arange(RATE) / RATE) * 97 / 60
    return 100 * peak(rig.seconds(1) - np.sin(2 * np.pi * beats / 0.75)) / (2 * np.pi)


@measure("adsr", "Against a straight attack and exponential falls", -50, "dB")
def adsr(_):
    rig = alone("type: adsr, gate: on, attack: 10ms, decay: 100ms, sustain: 50%, release: 200ms")
    t = np.arange(1, RATE + 1) / RATE
    yield error_db(
        rig.seconds(1), np.where(t < 0.01, t / 0.01, 0.5 + 0.5 * 1000 ** ((0.01 - t) / 0.1))
    )
    rig.set("gate", "off")
    yield error_db(rig.seconds(1), 0.5 * 1000 ** (-t / 0.2))


@measure("adsr", "Sustain level after the slowest decay, where 32 bits stop short", 0.1, "dB")
def slow_adsr(_):
    return off_db(play("type: adsr, gate: on, decay: 30s", 60)[-1], 0.7)


@measure("sample_hold", "Held values, against the input at each tick", -80, "dB")
def sample_hold(_):
    ramp = np.linspace(0, 1, RATE)
    held = through("type: sample_hold, rate: 10, glide: 0", ramp)
    return error_db(held[2400::4800], ramp[::4800])


@measure("glide", "Against an exponential in semitones", 0.1, "cents")
def glide(_):
    audio = through("type: glide, time: 200ms", np.repeat([220, 880], [100, RATE]))
    assert cents(audio[:100], 220).max() < 0.01
    return cents(audio[100:], 880 / 4 ** (100 ** (-np.arange(1, RATE + 1) / 9600)))


@measure("follower", "Attack and release, against their time constants", 2, "%")
def follower(_):
    audio = through("type: follower, attack: 10ms, release: 0", np.full(RATE, -0.5))
    yield percent_off(np.argmax(audio > 0.5 * (1 - 1 / np.e)), 480)
    audio = through("type: follower, attack: 0, release: 100ms", impulse(1))
    yield percent_off(np.argmax(audio < 1 / np.e), 4800)


@measure("pitch", "Steady tones from 55 to 1760 Hz, also with no fundamental", 2, "cents")
def tracker(_):
    for rate in RATES:
        for hertz in (55, 82.4, 220, 587.3, 1244.5, 1760):
            tones = [0.3 * tone(hertz, 0.5, rate), sung(hertz, 0.5, rate)]
            for audio in tones + [sung(hertz, 0.5, rate, first=2)] * (hertz < 1000):
                yield cents(through("type: pitch", audio, rate=rate)[rate // 4 :], hertz).max()


@measure("pitch", "Time to find a new note", 50, "ms")
def tracker_speed(_):
    found = through("type: pitch", np.concatenate([sung(196), sung(261.6)]))[RATE:]
    return np.flatnonzero(cents(found, 261.6) > 20)[-1] / RATE * 1000


@measure("pitch", "Highest clarity on noise, where 80% means a pitch", 60, "%")
def tracker_on_noise(_):
    rig = effect("type: pitch")
    rig.through(hiss(0.1))
    for piece in np.split(hiss(2), 100):
        rig.through(piece)
        yield 100 * rig.get("clarity")["value"]
