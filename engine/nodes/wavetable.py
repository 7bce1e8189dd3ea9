"""The wavetable oscillator."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..dsl import (
    Decibels,
    Hz,
    Mono,
    Proportion,
    Sound,
    Table,
    Unit,
    amplitude,
    clamp,
    constants,
    log2,
    node,
    param,
    sample_rate,
    settings,
    wrap,
)
from .kernels import FREQ, LEVEL, cycles_per_sample, phasor

MOST_WAVES = 256

# So many points for so few harmonics that a straight line between them errs by under -90 dB.
_POINTS, _HARMONICS = 4096, 512
_LEVELS = 19  # Each has half an octave fewer harmonics than the one before, down to one.


@node("source")
def wavetable(
    freq: Hz = FREQ,
    position: Proportion = param(0, 0, 1, "Morphs from the first wave to the last."),
    level: Decibels = LEVEL,
    bank: str = settings.one_of(
        "classic organ sweep",
        "Classic runs from sine through triangle and saw to square. Organ pulls out its stops, "
        "and sweep moves a peak up the harmonics.",
    ),
    file: Sound | None = settings.audio_file(
        "Waves end to end, in place of a bank.", required=False
    ),
    cycle: float = settings.number(2048, 16, 65_536, Unit.NUMBER, "Frames in each of its waves."),
) -> Mono:
    """Morphs through single cycles, which are stored at many bandwidths so that none aliases."""
    tables = _tables(_spectra_in(file, round(cycle))) if file else _bank(bank)
    table, waves, cycles = Table(tables), len(tables) - 1, cycles_per_sample(freq)
    highest = max(1 - 20_000 / sample_rate(), 0.5)  # Anything higher would fold below 20 kHz.
    band = clamp(2 * log2(cycles * (_HARMONICS / highest)) + 1, 0.0, _LEVELS - 1.001)
    wave, point = position * (waves - 1), (wrap(phasor(cycles) - 0.5) + 0.5) * _POINTS

    # The eight corners around that place in the table, as channels.
    index, weight = constants(0).to_int(), constants(1)
    strides = _LEVELS * (_POINTS + 2), _POINTS + 2, 1
    for bit, (place, stride) in enumerate(zip((wave, band, point), strides, strict=True)):
        side = constants(*(corner >> bit & 1 for corner in range(8)))
        index += (place.to_int() + side.to_int()) * stride
        weight *= abs(place - place.to_int() - (1 - side))
    return (table[index] * weight).fold("add") * amplitude(level)


def _spectra_in(file: Sound, cycle: int) -> NDArray[np.complex128]:
    """A file too short for two waves is one wave, whatever its length."""
    audio = file.audio.mean(axis=1)
    if len(audio) < 2 * cycle:
        cycle = len(audio)
    if len(audio) % cycle or len(audio) // cycle > MOST_WAVES:
        cause = f"has {len(audio)} frames, which is not 1 to {MOST_WAVES} waves of {cycle}"
        raise file.refusal(cause, "Give the length of one wave as 'cycle'")
    spectra = np.fft.rfft(audio.reshape(-1, cycle))[:, 1 : (cycle + 1) // 2] * (2 / cycle)
    return np.pad(spectra, ((0, 0), (0, _HARMONICS)))[:, :_HARMONICS]


@cache
def _bank(name: str) -> NDArray[np.float32]:
    n = np.arange(1, _HARMONICS + 1)
    odd, sign = n % 2, np.where(n % 4 == 1, 1, -1)
    if name == "classic":
        sines = [n == 1, odd * sign / n**2 * 8 / math.pi**2, 2 / math.pi / n, odd / n * 4 / math.pi]
    elif name == "organ":
        stops = [1, 2, 3, 4, 6, 8, 10, 12, 16]
        sines = [np.isin(n, stops[:count]) / count**0.75 for count in range(1, len(stops) + 1)]
    else:
        peaks = np.geomspace(1, 32, 32)
        sines = [0.3 / n + 0.4 * np.exp(-8 * np.log2(n / p) ** 2) / p**0.75 for p in peaks]
    return _tables(-1j * np.array(sines))


def _tables(spectra: NDArray[np.complex128]) -> NDArray[np.float32]:
    """Waves by bandwidths by points. The last wave and the first points repeat, for neighbours."""
    tables = np.empty((len(spectra) + 1, _LEVELS, _POINTS + 2), np.float32)
    for level in range(_LEVELS):
        kept = np.pad(spectra[:, : int(_HARMONICS / 2 ** (level / 2))], ((0, 1), (1, 0)))
        waves = np.fft.irfft(kept * (_POINTS / 2), _POINTS)
        tables[:, level] = np.pad(waves, ((0, 0), (0, 2)), "wrap")
    tables[-1] = tables[-2]
    return tables
