"""The note of a single line, and the key of anything."""

import numpy as np

from ..native.records import Rows

LOWEST_HZ, HIGHEST_HZ = 27.0, 4200.0

_NAMES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]
# How well listeners found that each degree fits a key (Krumhansl and Kessler, 1982).
_PROFILES = {
    "major": [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
    "minor": [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
}
_WINDOWS = 12
_CLEAR = 0.1  # The most of a window's power that may fail to repeat.
_FAINT = 0.01  # Of the strongest window's or partial's.


def key_number(hertz: float | Rows) -> Rows:
    return np.asarray(69 + 12 * np.log2(hertz / 440))


def pitch(mono: Rows, rate: int) -> float | None:
    """In Hz, of the latest note, if most of the sound is one note at a time. The method is YIN."""
    longest = round(rate / LOWEST_HZ)
    if len(mono) < 2 * longest:
        return None
    starts = np.linspace(0, len(mono) - 2 * longest, _WINDOWS).astype(int)
    windows = mono[starts[:, None] + np.arange(2 * longest)].astype(float)
    power = windows.var(axis=1)
    windows = windows[power > max(power.max() * _FAINT, 1e-12)]
    found = [_period(each, rate) for each in _differences(windows, longest)]
    if 2 * len(clear := [rate / each for each in found if each]) <= len(found):
        return None
    return float(np.median([each for each in clear if abs(each / clear[-1] - 1) < 0.03]))


def _differences(windows: Rows, longest: int) -> Rows:
    """How far each window's first half is from itself, at each lag."""
    size = 1 << (2 * longest).bit_length()
    whole, half = np.fft.rfft(windows, size), np.fft.rfft(windows[:, :longest], size)
    alike = np.fft.irfft(whole * half.conj(), size)[:, :longest]
    energy = np.cumsum(np.pad(windows**2, ((0, 0), (1, 0))), axis=1)
    energy = energy[:, longest : 2 * longest] - energy[:, :longest]
    return np.asarray(energy[:, :1] + energy - 2 * alike)


def _period(difference: Rows, rate: int) -> float | None:
    lags = np.arange(len(difference))
    relative = difference * lags / np.maximum(np.cumsum(difference), 1e-20)
    inner = relative[1:-1]
    is_dip = (inner < _CLEAR) & (inner <= relative[:-2]) & (inner < relative[2:])
    dips = np.flatnonzero(is_dip & (lags[1:-1] >= rate / HIGHEST_HZ - 1)) + 1
    if not len(dips):
        return None
    before, at, after = difference[dips[0] - 1 : dips[0] + 2]
    return float(dips[0] + (before - after) / (2 * (before - 2 * at + after) or 1))


def _without_overtones(hertz: Rows, amplitudes: Rows) -> Rows:
    """Takes from each partial what a saw wave on any lower one would have put there."""
    left = amplitudes.copy()
    for place, low in enumerate(hertz):
        harmonics = np.round(hertz / low).clip(1)
        is_overtone = (harmonics > 1) & (abs(hertz / (harmonics * low) - 1) < 0.015)
        left = np.maximum(left - is_overtone * left[place] / harmonics, 0)
    return left


def key(hertz: Rows, amplitudes: Rows) -> str | None:
    """From a spectrum's partials. None unless three or more degrees stand out and fit a key."""
    inner = amplitudes[1:-1]
    is_partial = (inner > amplitudes[:-2]) & (inner >= amplitudes[2:])
    is_partial &= (hertz[1:-1] > LOWEST_HZ) & (hertz[1:-1] < 2100) & (inner > inner.max() * _FAINT)
    floor = np.convolve(amplitudes, np.ones(33) / 33, "same")[1:-1]
    places = np.flatnonzero(is_partial & (inner > 2.5 * floor)) + 1
    around = places[:, None] + np.arange(-2, 3)
    powers = amplitudes[around] ** 2
    centres = (hertz[around] * powers).sum(axis=1) / powers.sum(axis=1)
    degrees = np.round(key_number(centres)).astype(int) % 12
    chroma = np.bincount(degrees, _without_overtones(centres, powers.sum(axis=1) ** 0.5), 12)
    if (chroma > chroma.max() / 4).sum() < 3:
        return None
    fit, name = max(
        (np.corrcoef(chroma, np.roll(profile, tonic))[0, 1], f"{_NAMES[tonic]} {mode}")
        for mode, profile in _PROFILES.items()
        for tonic in range(12)
    )
    return name if fit > 0.6 else None
