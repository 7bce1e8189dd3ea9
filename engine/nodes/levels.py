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
    select,
    sine,
    toggle,
)
from .kernels import slew

MUTE_SECONDS = 0.01


@node("level")
def gain(
    x: Audio,
    gain: Decibels = param(0, -120, 24, "Level change."),
    mute: Toggle = toggle("Fades to silence in 10 ms."),
) -> Audio:
    """A fader with a mute."""
    return x * amplitude(gain) * slew(select(mute > 0, 0.0, 1.0), MUTE_SECONDS)


@node("level")
def vca(x: Audio, amount: Proportion = param(1, 0, 1, "Multiplier, often an envelope.")) -> Audio:
    """Multiplies a sound by a signal."""
    return x * amount


@node("level")
def pan(x: Audio, position: Number = param(0, -1, 1, "From left at -1 to right at 1.")) -> Stereo:
    """Places a mono sound at constant power, or balances a stereo one."""
    nearness = 1 + position * constants(-1, 1)
    if x.width == 1:
        return x * sine(nearness * (1 / 8))
    return x * minimum(nearness, 1.0)
