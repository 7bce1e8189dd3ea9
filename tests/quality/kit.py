import os
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np
import soundfile
from scipy import signal

from support import CACHE, RATE, Rig, db, effect, level_at, pitch, spectrum

RATES = (44_100, 48_000, 96_000)


class Measure(NamedTuple):
    node: str
    what: str
    bar: float
    unit: str
    run: Callable[[], float]


MEASURES = []
_files = count()


def measure(nodes, what, bar, unit):
    """The function gets each node's name. It returns a figure, or several whose worst counts."""

    def register(function):
        def worst(node):
            figures = function(node)
            return float(np.max(figures if np.isscalar(figures) else list(figures)))

        for node in nodes.split():
            MEASURES.append(Measure(node, what, bar, unit, lambda node=node: worst(node)))
        return function

    return register


def alone(node, **format_):
    return Rig(f"nodes: {{it: {{{node}}}}}\nout: it", raw=True, **format_)


def play(node, seconds=1.0, **format_):
    return alone(node, **format_).seconds(seconds)


def through(node, audio, **format_):
    """The first channel."""
    return effect(node, **format_).through(audio)[:, 0]


def wav(audio, rate=RATE, suffix="wav"):
    path = CACHE / f"{os.getpid()}-{next(_files)}.{suffix}"
    soundfile.write(path, audio, rate, "FLOAT" if suffix == "wav" else None)
    return path


def impulse(seconds, rate=RATE):
    return signal.unit_impulse(round(seconds * rate))


def hiss(seconds=1.0, channels=1):
    return np.random.default_rng(0).uniform(-0.5, 0.5, (round(seconds * RATE), channels)).squeeze()


def sung(hertz, seconds=1.0, rate=RATE, first=1):
    """A tone with a falling series of harmonics."""
    turns = hertz * np.arange(round(seconds * rate)) / rate
    harmonics = range(first, max(first + 2, min(12, int(8000 / hertz))))
    return 0.2 * sum(np.sin(2 * np.pi * n * turns) / n for n in harmonics)


def error_db(audio, ideal):
    """The largest error, against the ideal's peak."""
    return db(abs(audio - ideal).max() / abs(ideal).max())


def off_db(measured, ideal):
    return np.max(abs(db(np.abs(np.divide(measured, ideal)))))


def cents(measured, ideal):
    return abs(1200 * np.log2(measured / ideal))


def pitch_near(audio, hertz, rate=RATE):
    """Of the strongest partial within a third of `hertz`."""
    band = signal.butter(4, [hertz / 1.25, hertz * 1.25], "bandpass", fs=rate, output="sos")
    return pitch(signal.sosfiltfilt(band, audio), rate)


def alias_db(audio, hertz, rate=RATE, against=None):
    """The strongest component below 20 kHz that is no harmonic, against the fundamental."""
    frequencies, amplitudes = spectrum(audio, rate)
    from_harmonic = abs(frequencies - np.round(frequencies / hertz) * hertz)
    stray = amplitudes[(from_harmonic > 10 * rate / len(audio)) & (frequencies < 20_000)]
    return db(stray.max() / (against or level_at(audio, hertz, rate)))


def response(node, hertz, rate=RATE, size=1.0):
    heard = through(node, size * impulse(1, rate), rate=rate) / size
    return signal.freqz(heard, worN=np.array(hertz, float), fs=rate)[1]


def decay_seconds(tail, rate=RATE):
    """To -60 dB, by Schroeder's integral from -5 to -35 dB."""
    energy = db(np.cumsum(np.square(tail[::-1], dtype=float))[::-1]) / 2
    return 2 * (np.argmax(energy < energy[0] - 35) - np.argmax(energy < energy[0] - 5)) / rate


def percent_off(measured, ideal):
    return 100 * abs(measured / ideal - 1)
