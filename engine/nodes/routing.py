"""Nodes that choose, part and measure sounds."""

from .. import dsl
from ..dsl import (
    Audio,
    Choice,
    Meter,
    Mono,
    Proportion,
    Stereo,
    Unit,
    blend,
    choice,
    constants,
    decibels,
    node,
    param,
    select,
    settings,
    sine,
    slew,
    stereo,
)
from .kernels import envelope, smoothed


@node("routing")
def crossfade(
    a: Audio,
    b: Audio,
    position: Proportion = param(0.5, 0, 1, "From all a to all b."),
    law: str = settings.one_of("power linear", "Linear suits two versions of one sound."),
) -> Audio:
    """Fades between two sounds."""
    if law == "linear":
        return blend(a, b, position)
    return a * sine(0.25 - position / 4) + b * sine(position / 4)


@node("routing")
def switch(
    a: Audio,
    b: Audio,
    c: Audio | None = None,
    d: Audio | None = None,
    to: Choice = choice("a b c d", "Which input is heard."),
) -> Audio:
    """Chooses one of up to four sounds, with a 10 ms fade."""
    sounds = [(place, sound) for place, sound in enumerate((a, b, c, d)) if sound is not None]
    heard = (sound * slew(select(abs(to - n) < 0.5, 1.0, 0.0), 0.01) for n, sound in sounds)
    return sum(heard, constants(0))


@node("routing")
def split(
    x: Stereo, channel: str = settings.one_of("left right mid side", "Which to take.")
) -> Mono:
    """One channel of a stereo sound."""
    weights = {"left": (1, 0), "right": (0, 1), "mid": (0.5, 0.5), "side": (0.5, -0.5)}
    return (x * constants(*weights[channel])).fold("add")


@node("routing")
def join(
    left: Mono,
    right: Mono,
    mid_side: bool = settings.switch("Reads left as the mid, and right as the side."),
) -> Stereo:
    """Makes two sounds the channels of one."""
    return stereo(left + right, left - right) if mid_side else stereo(left, right)


@node("routing", listens=True)
def meter(
    x: Audio,
    peak: Meter = dsl.meter(Unit.DECIBELS, -120, -120, 60, "It falls by about 20 dB a second."),
    rms: Meter = dsl.meter(Unit.DECIBELS, -120, -120, 60, "Over the last 300 ms or so."),
) -> Audio:
    """Shows a sound's level as paths, and passes it on. It works even if nothing hears it."""
    peak.show(decibels(envelope(abs(x).fold("max"), 0.0, 0.43)))
    rms.show(0.5 * decibels(smoothed((x * x).mono(), 0.15)))
    return x
