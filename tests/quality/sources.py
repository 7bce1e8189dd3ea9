import numpy as np
from scipy import signal, special

from support import RATE, db, level_at, pitch, rms, spectrum, tone

from .kit import (
    RATES,
    alias_db,
    cents,
    decay_seconds,
    error_db,
    measure,
    off_db,
    percent_off,
    pitch_near,
    play,
    through,
    wav,
)

PITCHES = (55.1, 440.3, 1244.5, 2637, 3520.7, 4186)
WAVES = {
    "saw": ("", lambda n: 2 / (np.pi * n)),
    "pulse": (", width: 27%", lambda n: 4 / (np.pi * n) * abs(np.sin(np.pi * n * 0.27))),
    "triangle": ("", lambda n: 8 / (np.pi * n) ** 2 * (n % 2)),
    "wavetable": (", position: 0.6666667", lambda n: 2 / (np.pi * n)),
}


def waves(node):
    for rate in RATES:
        for hertz in PITCHES:
            yield play(f"type: {node}, freq: {hertz}{WAVES[node][0]}", rate=rate), hertz, rate


@measure("sine", "Error against a sine", -110, "dB")
def sine(_):
    return error_db(play("type: sine, freq: 375Hz"), tone(375))


@measure(" ".join(WAVES), "Strongest alias, for pitches up to 4186 Hz", -80, "dB")
def aliases(node):
    return (alias_db(*wave) for wave in waves(node))


@measure("saw pulse triangle", "Harmonics up to 15 kHz, against their series", 1, "dB")
def harmonics(node, highest=15_000):
    for audio, hertz, rate in waves(node):
        for n in np.unique(np.geomspace(1, min(highest // hertz, 200), 8).astype(int)):
            if (ideal := WAVES[node][1](n)) > 1e-5:
                yield off_db(level_at(audio, n * hertz, rate), ideal)


@measure("wavetable", "Harmonics up to 10 kHz, against their series", 0.1, "dB")
def table_harmonics(node):
    return harmonics(node, 10_000)


@measure("wavetable", "A wave from a file, against that wave", -80, "dB")
def table_from_file(_):
    cycle = tone(1, rate=600) + 0.5 * tone(3, rate=600)
    audio = play(f"type: wavetable, freq: 375, file: {wav(cycle)}")
    return error_db(audio, tone(375) + 0.5 * tone(1125))


@measure("saw", "Strongest alias from 5.6 to 8.4 kHz, where its edges overlap", -75, "dB")
def high_saw(_):
    return (alias_db(play(f"type: saw, freq: {hertz}"), hertz) for hertz in (5600, 5700, 8372))


SYNCED = [(110.3, 1), (110.3, 7.02), (440.3, 2.5), (440.3, 3.97), (1244.5, 3.3)]


@measure("sync", "Strongest alias, against a plain saw's fundamental", -80, "dB")
def sync_aliases(_):
    for hertz, ratio in SYNCED:
        yield alias_db(play(f"type: sync, freq: {hertz}, ratio: {ratio}"), hertz, against=2 / np.pi)


@measure("sync", "First eight harmonics, against the ideal wave's", 1, "dB")
def sync_harmonics(_):
    for hertz, ratio in SYNCED:
        ideal = abs(np.fft.rfft(2 * (np.arange(2**16) / 2**16 * ratio % 1))) / 2**15
        audio = play(f"type: sync, freq: {hertz}, ratio: {ratio}")
        yield from (off_db(level_at(audio, n * hertz), ideal[n]) for n in range(1, 9))


@measure("unison", "Outermost saws, against the detuning", 1, "cents")
def unison(_):
    hertz, amplitudes = spectrum(play("type: unison, freq: 1kHz, detune: 50cents, spread: 0", 4))
    near = (hertz > 900) & (hertz < 1100)
    found = hertz[near][signal.find_peaks(amplitudes[near], height=0.05)[0]]
    assert len(found) == 8
    return cents(found[[0, -1]], 1000 * 2 ** (np.array([-1, 1]) / 24))


@measure("fm", "Sidebands, against Bessel's functions", 0.01, "dB")
def fm(_):
    audio = through("type: fm, freq: 1kHz, ratio: 3, index: 2", tone(170))
    return (off_db(level_at(audio, 3000 + 170 * n), special.jv(n, 2)) for n in range(-4, 5))


@measure("fm", "Second harmonic under feedback, against Kepler's equation", 0.1, "dB")
def fm_feedback(_):
    audio = play("type: fm, freq: 100Hz, feedback: 50%")
    return off_db(level_at(audio, 200), special.jv(2, 2 * 0.7) / 0.7)


@measure("noise", "Octave bands of white and pink, against their slopes", 0.5, "dB")
def noise(_):
    for rate in RATES:
        for colour, slope in (("white", 0), ("pink", 1)):
            hertz, power = signal.welch(
                play(f"type: noise, colour: {colour}", 40, rate=rate), rate, nperseg=2**14
            )
            level = power * hertz**slope
            bands = (
                db(
                    [
                        level[(hertz > low) & (hertz < 2 * low)].mean()
                        for low in 60 * 2 ** np.arange(8)
                    ]
                )
                / 2
            )
            yield abs(bands - bands.mean()).max()


@measure("pluck modal", "Pitch, from 55 Hz to 3.5 kHz", 1, "cents")
def tuning(node):
    for hertz in (55, 329.6, 1244.5, 3520):
        yield cents(pitch_near(play(f"type: {node}, gate: on, freq: {hertz}", 3), hertz), hertz)


@measure("pluck modal", "Decay of the pitch, against the setting", 5, "%")
def ringing(node):
    for hertz in (110, 1000):
        audio = play(f"type: {node}, gate: on, freq: {hertz}, decay: 2s")
        fallen = db(level_at(audio[:24_000], hertz) / level_at(audio[24_000:], hertz))
        yield percent_off(0.5 * 60 / fallen, 2)


@measure("modal", "Modes of a bar, against Euler and Bernoulli's", 3, "cents")
def modes(_):
    audio = play("type: modal, gate: on, freq: 200, material: bar, brightness: 1", 2)
    ideal = 200 * (np.array([4.73004, 7.85320, 10.99561, 14.13717]) / 4.73004) ** 2
    return (cents(pitch_near(audio, hertz), hertz) for hertz in ideal)


@measure("kick snare hat", "Decay, against the setting", 15, "%")
def drum_decay(node):
    more = ", snap: 1" * (node == "snare")
    return percent_off(decay_seconds(play(f"type: {node}, gate: on, decay: 1s{more}", 2)), 1)


@measure("kick", "The pitch that it settles on", 5, "cents")
def kick(_):
    return cents(pitch(play("type: kick, gate: on, freq: 60, decay: 4s", 3)[12_000:]), 60)


@measure("hat", "Sound below 2 kHz, against the whole", -25, "dB")
def hat(_):
    audio = play("type: hat, gate: on")
    return db(
        rms(signal.sosfilt(signal.butter(8, 2000, fs=RATE, output="sos"), audio)) / rms(audio)
    )
