"""A few seconds of sound as the numbers that an engineer would ask for."""

from itertools import pairwise
from typing import Any

import numpy as np

from ..native.records import Rows
from ..values.units import SILENCE_DB, decibels, key_name
from .loudness import SHORTEST_SECONDS, loudness
from .pitch import key, key_number, pitch

Measures = dict[str, Any]

QUIETEST_DB = -80.0
BANDS = {"sub": 0, "bass": 60, "low_mid": 250, "mid": 800, "presence": 2500, "air": 8000}

_LOWEST_HZ = 10
_FULL_SCALE = 0.999
_WINDOW_SECONDS = 0.34  # Parts the semitones of a bass line.


def measure(audio: Rows, rate: int, gains: Rows | None = None) -> Measures:
    """`gains` are those that the limiter had meanwhile. Silence has only its levels."""
    audio = np.nan_to_num(audio, posinf=0, neginf=0)
    peak, power = float(abs(audio).max()), float(np.mean(np.square(audio, dtype=float)))
    found: Measures = {"seconds": round(len(audio) / rate, 2), "lufs": SILENCE_DB}
    found |= {"peak_db": round(decibels(peak), 1), "rms_db": round(decibels(power**0.5), 1)}
    if gains is not None:
        found["limiter"] = {
            "share": round(float(np.mean(gains < 0.99)), 2),
            "deepest_db": round(0.0 - decibels(float(gains.min())), 1),
        }
    if found["peak_db"] < QUIETEST_DB:
        return found
    assert len(audio) >= SHORTEST_SECONDS * rate
    found["lufs"] = round(loudness(audio, rate), 1)
    if gains is None:
        found["clipped_samples"] = int((abs(audio) >= _FULL_SCALE).sum())
    hertz, powers = _spectrum(audio, rate)
    slope = np.mean(np.square(np.diff(audio, axis=0), dtype=float)) / power
    if slope < (2 * np.pi * _LOWEST_HZ / rate) ** 2 or not powers.any():  # A control, not a sound.
        return found
    amplitudes = np.sqrt(powers) * (powers > powers.max() * 1e-8)
    edges = pairwise([*BANDS.values(), rate])
    shares = (powers[(hertz >= low) & (hertz < high)].sum() / powers.sum() for low, high in edges)
    found["bands_db"] = {
        name: round(max(decibels(share**0.5), QUIETEST_DB), 1) + 0.0
        for name, share in zip(BANDS, shares, strict=True)
    }
    found["brightness_hz"] = round(float(hertz @ amplitudes / amplitudes.sum()))
    note = pitch(audio[:, np.argmax(audio.var(axis=0))], rate)
    # A chord repeats too, at a pitch far below its notes.
    is_sounded = note and powers[abs(hertz / note - 1) < 0.1].sum() > 0.003 * powers.sum()
    found["pitch"] = _named(note) if note and is_sounded else None
    found["key"] = key(hertz, amplitudes)
    return found | {"width": _width(audio)}


def _spectrum(audio: Rows, rate: int) -> tuple[Rows, Rows]:
    """The power at each frequency, averaged over windows that overlap."""
    size = min(1 << round(np.log2(_WINDOW_SECONDS * rate)), len(audio))
    starts = np.linspace(0, len(audio) - size, 2 * len(audio) // size + 1).astype(int)
    windows = np.ascontiguousarray(audio.T)[:, starts[:, None] + np.arange(size)]
    windows -= windows.mean(axis=2, keepdims=True)
    spectra = np.fft.rfft(windows * np.blackman(size).astype(np.float32))
    powers = np.square(abs(spectra), dtype=float).mean(axis=(0, 1)) / size**2
    return np.fft.rfftfreq(size, 1 / rate), powers


def _named(hertz: float) -> Measures:
    number = float(key_number(hertz))
    nearest = round(number)
    return {
        "hz": round(hertz, 1),
        "note": key_name(nearest),
        "cents": round(100 * (number - nearest)),
    }


def _width(audio: Rows) -> float:
    """0 is mono in any position, 1 is unrelated sides, and 2 is opposite polarity."""
    left, right = audio[:, 0].astype(float), audio[:, -1].astype(float)
    scale = float(np.sqrt(np.sum(left * left) * np.sum(right * right)))
    return round(1 - float(np.sum(left * right)) / scale, 2) + 0.0 if scale > 1e-12 else 0.0
