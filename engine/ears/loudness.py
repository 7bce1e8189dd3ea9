"""Loudness by BS.1770."""

from functools import lru_cache

import numpy as np

from ..native.records import Rows
from ..values.units import SILENCE_DB

SHORTEST_SECONDS = 0.4

# Its two weighting filters at 48 kHz, as numerators and denominators.
_WEIGHTING = (
    ((1.53512486, -2.69169619, 1.19839281), (1, -1.69065929, 0.73248077)),
    ((1, -2, 1), (1, -1.99004745, 0.99007225)),
)


@lru_cache(maxsize=2)
def _response(size: int, rate: int) -> Rows:
    z = np.exp(2j * np.pi * np.minimum(np.fft.rfftfreq(size, 1 / rate), 24_000) / 48_000)
    stages = [np.polyval(above, z) / np.polyval(below, z) for above, below in _WEIGHTING]
    return np.asarray(stages[0] * stages[1], np.complex64)


def loudness(audio: Rows, rate: int) -> float:
    """Integrated and gated, in LUFS. It takes at least `SHORTEST_SECONDS`."""
    size = len(audio) + rate // 10
    step = 1 << size.bit_length() - 3  # A transform is quick if its size has small factors.
    size = -(-size // step) * step
    weighted = np.fft.irfft(np.fft.rfft(audio.T, size) * _response(size, rate))[:, : len(audio)]
    energy = np.cumsum(np.square(weighted).sum(axis=0), dtype=float)
    marks = np.concatenate([[0], energy])[:: rate // 10]
    blocks = (marks[4:] - marks[:-4]) / (4 * (rate // 10))
    heard = blocks[blocks > 10 ** ((-70 + 0.691) / 10)]
    if not len(heard):
        return SILENCE_DB
    return float(10 * np.log10(heard[heard > heard.mean() / 10].mean()) - 0.691)
