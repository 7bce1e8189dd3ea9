"""Nodes that set how loud a sound is, and where."""

from ..dsl import (
    Audio,
    Decibels,
    Number,
    Proportion,
    Stereo,
    Toggle,
    amplitude,
    constants,
    minimum,
    node,
    param,
    toggle,
)
from .kernels import placed


@node("level")
def gain(
    x: Audio,
    gain: Decibels = param(0, -120, 24, "Level change."),
    mute: Toggle = toggle("Fades to silence in 10 ms.", fades=True),
) -> Audio:
    """A fader with a mute."""
    return x * amplitude(gain) * (1 - mute)


@node("level")
def vca(x: Audio, amount: Proportion = param(1, 0, 1, "Multiplier, often an envelope.")) -> Audio:
    """Multiplies a sound by a signal."""
    return x * amount


@node("space")
def pan(x: Audio, position: Number = param(0, -1, 1, "From left at -1 to right at 1.")) -> Stereo:
    """Places a mono sound at constant power, or balances a stereo one."""
    return (
        placed(x, position) if x.width == 1 else x * minimum(1 + position * constants(-1, 1), 1.0)
    )


@node("space")
def width(
    x: Stereo, width: Proportion = param(1, 0, 1.9, "0% is mono, and 100% changes nothing.")
) -> Stereo:
    """Narrows or widens a stereo sound."""
    return x + (x - x.mono()) * (width - 1)
