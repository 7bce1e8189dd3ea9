"""Nodes that move other nodes' parameters."""

import math

from ..dsl import (
    Audio,
    Choice,
    Decibels,
    Hz,
    Meter,
    Mono,
    Proportion,
    Seconds,
    State,
    Toggle,
    Unit,
    age,
    amplitude,
    choice,
    decibels,
    delayed,
    exp2,
    log2,
    maximum,
    meter,
    minimum,
    node,
    param,
    sample_rate,
    select,
    settings,
    sine,
    toggle,
    wrap,
)
from .kernels import (
    SYNC,
    TIME_CONSTANTS_IN_60_DB,
    approach,
    envelope,
    latched,
    rising,
    smoothed,
    synced_phasor,
    white,
)


@node("modulation")
def lfo(
    rate: Hz = param(2, 0.001, 200, "Speed, or the length of a cycle such as 1/4 or 2bars."),
    shape: Choice = choice("sine triangle saw square", "Waveform."),
    phase: Proportion = param(0, 0, 1, "Where in its cycle it starts."),
    sync: Toggle = SYNC,
) -> Mono:
    """A slow wave from -1 to 1."""
    turns = wrap(synced_phasor(rate, sync) + phase)
    square = select(turns < 0, -1.0, 1.0)
    triangle = (1 - abs(4 * abs(turns) - 1)) * square
    smooth = select(shape < 0.5, sine(turns), triangle)
    return select(shape < 1.5, smooth, select(shape < 2.5, 2 * turns, square))


@node("modulation")
def adsr(
    gate: Toggle = toggle("The envelope rises while this is above zero."),
    attack: Seconds = param(0.005, 0, 30, "Time to rise from 0 to 1.", smooth=0),
    decay: Seconds = param(0.2, 0, 30, "Time to get within 60 dB of the sustain level.", smooth=0),
    sustain: Proportion = param(0.7, 0, 1, "Level while the gate stays on."),
    release: Seconds = param(0.3, 0, 30, "Time to fall by 60 dB after the gate.", smooth=0),
) -> Mono:
    """An envelope from 0 to 1, with a straight attack and exponential falls."""
    level, peaked = State(), State()
    held = select(gate > 0, 1.0, 0.0)
    risen = minimum(level + 1 / maximum(attack * sample_rate(), 1.0), 1.0)
    speed = approach(select(gate > 0, decay, release) * (1 / TIME_CONSTANTS_IN_60_DB))
    fallen = level + (sustain * held - level) * speed
    peaked.set(select(risen < 1, peaked, 1.0) * held)
    return level.set(select(held > peaked, risen, fallen))


@node("modulation")
def sample_hold(
    x: Mono | None = None,
    trigger: Mono | None = None,
    rate: Hz = param(4, 0.001, 200, "How often it samples, if it has no trigger."),
    sync: Toggle = SYNC,
    glide: Seconds = param(0.002, 0, 10, "Time constant of moving to each new value.", smooth=0),
) -> Mono:
    """Holds a value from its input, or a random one from -1 to 1, until the next is due."""
    if trigger is None:
        trigger = select(abs(synced_phasor(rate, sync) - 0.125) <= 0.125, 1.0, 0.0)
    return smoothed(latched(rising(trigger), white() if x is None else x), glide)


@node("modulation")
def glide(
    x: Mono,
    time: Seconds = param(0.1, 0, 10, "Time to get within 1% of each new value.", smooth=0),
    scale: str = settings.one_of("pitch linear", "Pitch glides evenly through semitones."),
) -> Mono:
    """Portamento. Give it note.freq in a mono or legato group."""
    target = log2(maximum(x, 1e-3)) if scale == "pitch" else x
    # It keeps the gap, not the value, so that even a slow glide arrives exactly.
    gap = State()
    widened = select(age() > 0, gap + (delayed(target) - target), 0.0)
    now = target + gap.set(widened - widened * approach(time / math.log(100)))
    return exp2(now) if scale == "pitch" else now


@node("modulation", listens=True)
def follower(
    x: Audio,
    level: Meter = meter(Unit.DECIBELS, -120, -120, 24, "What it reads now."),
    attack: Seconds = param(0.005, 0, 5, "Time constant of rising.", smooth=0),
    release: Seconds = param(0.1, 0, 10, "Time constant of falling.", smooth=0),
    gain: Decibels = param(0, -24, 60, "Sensitivity."),
) -> Mono:
    """An envelope follower: the peak level of its input, from 0 to 1."""
    followed = minimum(envelope(abs(x).fold("max"), attack, release) * amplitude(gain), 1.0)
    level.show(decibels(followed))
    return followed
