"""Nodes that move other nodes' parameters."""

from ..dsl import (
    Choice,
    Hz,
    Mono,
    Proportion,
    Seconds,
    State,
    Toggle,
    choice,
    maximum,
    minimum,
    node,
    param,
    sample_rate,
    select,
    sine,
    toggle,
)
from .kernels import TIME_CONSTANTS_IN_60_DB, approach, cycles_per_sample, phasor


@node("modulation")
def lfo(
    rate: Hz = param(2, 0.001, 200, "Speed, or the length of a cycle such as 1/4 or 2bars."),
    shape: Choice = choice("sine triangle saw square", "Waveform."),
) -> Mono:
    """A slow wave from -1 to 1."""
    phase = phasor(cycles_per_sample(rate))
    square = select(phase < 0, -1.0, 1.0)
    triangle = (1 - abs(4 * abs(phase) - 1)) * square
    smooth = select(shape < 0.5, sine(phase), triangle)
    return select(shape < 1.5, smooth, select(shape < 2.5, 2 * phase, square))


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
