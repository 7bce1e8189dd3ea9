"""Filters. All stay stable under audio-rate sweeps."""

import math
from typing import NamedTuple

from ..dsl import Audio, Hz, Number, Signal, State, node, param, polynomial
from .kernels import cycles_per_sample

CUTOFF = param(1000, 20, 20_000, "Corner or centre frequency.")
Q = param(0.7071, 0.1, 20, "Resonance. 0.707 is flat.", scale="log")


class Responses(NamedTuple):
    low: Signal
    band: Signal
    high: Signal


def svf(x: Signal, cutoff: Signal, q: Signal) -> Responses:
    """Simper's trapezoidal state-variable filter.

    Its g = tan(angle) is kept as Padé's fraction, so that a sweep costs one division a sample.
    """
    angle = cycles_per_sample(cutoff) * math.pi
    over = angle * polynomial(angle * angle, [1.0, -1 / 9, 1 / 945])
    under = polynomial(angle * angle, [1.0, -4 / 9, 1 / 63])
    damping = 1 / q
    scale = 1 / (under * under + over * (over + damping * under))
    a1, a2, a3 = under * under * scale, over * under * scale, over * over * scale

    first, second = State(x.width), State(x.width)
    drive = x - second
    band = a1 * first + a2 * drive
    low = second + a2 * first + a3 * drive
    first.set(2 * band - first)
    second.set(2 * low - second)
    return Responses(low, damping * band, x - damping * band - low)


@node("filter")
def lowpass(x: Audio, cutoff: Hz = CUTOFF, q: Number = Q) -> Audio:
    """Keeps what is below the cutoff, falling 12 dB an octave above it."""
    return svf(x, cutoff, q).low


@node("filter")
def highpass(x: Audio, cutoff: Hz = CUTOFF, q: Number = Q) -> Audio:
    """Keeps what is above the cutoff, falling 12 dB an octave below it."""
    return svf(x, cutoff, q).high


@node("filter")
def bandpass(x: Audio, cutoff: Hz = CUTOFF, q: Number = Q) -> Audio:
    """Keeps a band, at 0 dB in its centre whatever the resonance."""
    return svf(x, cutoff, q).band
