"""Running a curve at two or four times the sample rate, averaged between its samples.

The average, from the antiderivative, is Parker, Zavalishin and Le Bivic's method. Each curve
here gives it in a form that does not lose its precision as two samples come close.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

from ..dsl import Signal, State, clamp, constants, delayed, maximum, minimum, sine, sqrt, wrap

Curve: TypeAlias = Callable[[Signal, Signal], Signal]  # Its mean from one value to another.

# Elliptic half-band filters as two chains of allpasses, flat to 20 kHz. From scripts/halfband.py.
HALF_BANDS: dict[int, list[tuple[float, ...]]] = {
    2: [(0.08969803, 0.31091939, 0.57735027, 0.85066977)],
    4: [(0.0610907, 0.2210652, 0.43046383, 0.6509648, 0.87665668), (0.12662044, 0.56579572)],
}
LATENCIES = {2: 2, 4: 3}  # To the nearest frame. The highest octave comes a little later.

_BIAS = 0.375


def oversampled(x: Signal, factor: int, *curves: Curve) -> Signal:
    samples = [x]
    for stage in HALF_BANDS[factor]:
        pairs = zip(_allpasses(samples, stage[::2]), _allpasses(samples, stage[1::2]), strict=True)
        samples = [sample for pair in pairs for sample in pair]
    for curve in curves:
        samples = list(map(curve, [delayed(samples[-1]), *samples[:-1]], samples))
    for stage in reversed(HALF_BANDS[factor]):
        late, early = _allpasses(samples[1::2], stage[::2]), _allpasses(samples[::2], stage[1::2])
        samples = [a + b for a, b in zip(late, early, strict=True)]
    return samples[0] * (1 / factor)


def _allpasses(samples: list[Signal], coefficients: Sequence[float]) -> list[Signal]:
    """`samples` follow one another within one frame."""
    entered = delayed(samples[-1])
    for coefficient in coefficients:
        state, results = State(entered.width), []
        left: Signal = state
        for sample in samples:
            left, entered = (sample - left) * coefficient + entered, sample
            results.append(left)
        state.set(left)
        samples, entered = results, state
    return samples


def soft(a: Signal, b: Signal) -> Signal:
    """x / sqrt(1 + x²)."""
    return (a + b) / (sqrt(1 + a * a) + sqrt(1 + b * b))


def tube(a: Signal, b: Signal) -> Signal:
    """The same off centre, which adds even harmonics. Its slope at rest is 1."""
    bias = constants(_BIAS)
    return (soft(a + bias, b + bias) - soft(bias, bias)) * math.pow(1 + _BIAS * _BIAS, 1.5)


def _clipped(a: Signal, b: Signal, limit: float, inside: Curve) -> Signal:
    low, high = minimum(a, b), maximum(a, b)
    start, end = clamp(low, -limit, limit), clamp(high, -limit, limit)
    above = maximum(high, limit) - maximum(low, limit)
    below = minimum(high, -limit) - minimum(low, -limit)
    within = end - start + 1e-12
    return (inside(start, end) * within + (above - below)) / (within + above + below)


def hard(a: Signal, b: Signal) -> Signal:
    return _clipped(a, b, 1.0, lambda a, b: 0.5 * (a + b))


def warm(a: Signal, b: Signal) -> Signal:
    """x - 4x³/27, which levels off at 1."""
    return _clipped(a, b, 1.5, lambda a, b: (a + b) * (0.5 - (a * a + b * b) * (1 / 27)))


def folded(a: Signal, b: Signal) -> Signal:
    """sin(x)."""
    turns_per_sum = 1 / (4 * math.pi)
    half = maximum(abs(b - a), 1e-3)
    return sine(wrap((a + b) * turns_per_sum)) * sine(wrap(half * turns_per_sum)) * 2 / half
