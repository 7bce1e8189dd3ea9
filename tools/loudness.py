"""Loudness by BS.1770."""

import numpy as np

from ..engine.native.records import Rows
from ..engine.values.units import SILENCE_DB

# Its two weighting filters at 48 kHz, as numerators and denominators.
_WEIGHTING = (
    ((1.53512486, -2.69169619, 1.19839281), (1, -1.69065929, 0.73248077)),
    ((1, -2, 1), (1, -1.99004745, 0.99007225)),
)


def loudness(audio: Rows, rate: int) -> float:
    """Integrated and gated, in LUFS. Audio is frames by channels, and at least 0.4 s of it."""
    size = len(audio) + rate // 2
    hertz = np.minimum(np.fft.rfftfreq(size, 1 / rate), 24_000)
    z, spectrum = np.exp(2j * np.pi * hertz / 48_000), np.fft.rfft(audio, size, axis=0)
    for above, below in _WEIGHTING:
        spectrum *= (np.polyval(above, z) / np.polyval(below, z))[:, None]
    energy = np.cumsum(np.square(np.fft.irfft(spectrum, size, axis=0)[: len(audio)]).sum(axis=1))
    marks = np.concatenate([[0], energy])[:: rate // 10]
    blocks = (marks[4:] - marks[:-4]) / (4 * (rate // 10))
    heard = blocks[blocks > 10 ** ((-70 + 0.691) / 10)]
    if not len(heard):
        return SILENCE_DB
    return float(10 * np.log10(heard[heard > heard.mean() / 10].mean()) - 0.691)
