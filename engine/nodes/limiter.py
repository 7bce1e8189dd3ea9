"""The true-peak limiter."""

import numpy as np

from ..dsl import (
    Audio,
    Decibels,
    DelayLine,
    Meter,
    Seconds,
    Signal,
    amplitude,
    clamp,
    constants,
    decibels,
    delayed,
    exp2,
    maximum,
    node,
    param,
    sample_rate,
)
from .dynamics import REDUCTION
from .kernels import envelope

_PHASES, _TAPS = 8, 32
_MARGIN = 8  # Frames on each side of a peak for which the gain is already down.


def _doublings(rate: int) -> int:
    """The gain comes down over 2 ** this many frames, which is a little over a millisecond."""
    return (rate // 1000).bit_length()


def _latency(rate: int) -> int:
    return _TAPS // 2 + (1 << _doublings(rate)) - 1 + _MARGIN


def _true_peak(x: Signal) -> Signal:
    """The highest of eight points between each two samples, `_TAPS // 2` frames late."""
    offsets = np.arange(_TAPS)[:, None] - _TAPS // 2 + np.arange(_PHASES) / _PHASES
    kernel = np.sinc(offsets) * np.i0(4 * np.sqrt(1 - (offsets / (_TAPS // 2)) ** 2)) / np.i0(4)
    line = DelayLine(_TAPS, x.width)
    line.write(x)
    between = constants(0)
    for frames, weights in enumerate(kernel):
        between += (line.tap(frames) if frames else x) * constants(
            *weights.repeat(x.width).tolist()
        )
    return abs(between).fold("max")


@node("dynamics", large=True, latency=_latency)
def limiter(
    x: Audio,
    gain: Decibels = param(0, -24, 24, "Gain into the limiter."),
    ceiling: Decibels = param(-1, -40, 0, "No peak passes this, even between samples."),
    release: Seconds = param(0.1, 0.005, 5, "Time constant of coming back up.", smooth=0),
    reduction: Meter = REDUCTION,
) -> Audio:
    """A look-ahead true-peak limiter: a moving minimum of the gain, then a moving mean."""
    x, highest, rate = x * amplitude(gain), amplitude(ceiling), sample_rate()
    spans = [1 << doubling for doubling in range(_doublings(rate))]
    # It works on the cut in decibels, which is zero at a reset and exact at any depth.
    cut = maximum(decibels(_true_peak(x)) - ceiling, 0.0)
    for frames in (*spans, 2 * _MARGIN):
        cut = maximum(cut, delayed(cut, frames))
    cut = envelope(cut, 0.0, release)
    for frames in spans:
        cut = 0.5 * (cut + delayed(cut, frames))
    limited = delayed(x, _latency(rate)) * exp2(reduction.show(cut) * (-np.log2(10) / 20).item())
    return clamp(limited, -highest, highest)
