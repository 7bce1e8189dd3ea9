"""Delays, and the effects that sweep them."""

import math
from typing import Any

from ..dsl import (
    Audio,
    DelayLine,
    Hz,
    Proportion,
    Seconds,
    Signal,
    State,
    Stereo,
    Toggle,
    Unit,
    blend,
    clamp,
    constants,
    exp2,
    maximum,
    minimum,
    node,
    param,
    sample_rate,
    settings,
    sine,
    sqrt,
)
from .filters import prewarped
from .kernels import SYNC, cycles_per_sample, lowpassed, phasor, smoothed, synced_phasor

MIX = param(0.5, 0, 1, "From all dry to all effect.")
DEPTH = param(0.5, 0, 1, "How far it sweeps.")


def _speed(hertz: float) -> Any:
    return param(hertz, 0.01, 20, "Speed, or the length of a cycle such as 2bars.")


@node("time", large=True, stereo_if="ping_pong")
def delay(
    x: Audio,
    time: Seconds = param(0.375, 0.001, 4, "Time between echoes.", smooth=0.2, up_to="longest"),
    feedback: Proportion = param(0.3, 0, 1, "Level of each echo against the one before."),
    mix: Proportion = param(0.25, 0, 1, "From all dry to all echo."),
    low_cut: Hz = param(0, 0, 2000, "Each echo is thinner below this. 0 is off."),
    high_cut: Hz = param(20_000, 200, 20_000, "Each echo is duller above this. 20 kHz is off."),
    ping_pong: bool = settings.switch("Echoes from left and right in turn."),
    longest: float = settings.number(4, 0.01, 60, Unit.SECONDS, "The most that time can be."),
) -> Audio:
    """An echo. Its time glides, and bends the pitch as tape does."""
    line = DelayLine(longest * sample_rate(), 2 if ping_pong else x.width)
    echo = line.read(time * sample_rate())
    echo = smoothed(echo, (1 - (high_cut / 20_000) * (high_cut / 20_000)) / (math.tau * high_cut))
    # The pole never stops, so that it lets go of its last value when it is turned off.
    echo -= lowpassed(echo, maximum(low_cut, 5.0)) * minimum(low_cut / 5, 1.0)
    if ping_pong:
        line.write(x.mono() * constants(1, 0) + echo.pick([1, 0]) * feedback)
    else:
        line.write(x + echo * feedback)
    return blend(x, echo, mix)


@node("time", large=True)
def chorus(
    x: Stereo, rate: Hz = _speed(0.6), depth: Proportion = DEPTH, mix: Proportion = MIX
) -> Stereo:
    """Thickens and widens, with two wandering copies on each side."""
    line = DelayLine(0.03 * sample_rate(), 2)
    line.write(x)
    sweep = sine(
        phasor(cycles_per_sample(rate * constants(1, 1, 0.71, 0.71)), _quarters(0, 2, 1, 3))
    )
    copies = line.read((constants(11, 13, 19, 17) + 4 * depth * sweep) * (sample_rate() / 1000))
    return blend(x, copies.fold("add", 2) * math.sqrt(0.5), mix)


def _quarters(*counts: int) -> Signal:
    return constants(*counts).to_int() << 30


@node("time", large=True)
def flanger(
    x: Audio,
    rate: Hz = _speed(0.2),
    depth: Proportion = DEPTH,
    time: Seconds = param(0.002, 0.0003, 0.01, "The delay at the middle of the sweep."),
    feedback: Proportion = param(0.5, -0.95, 0.95, "Sharpness. Below 0 it sounds hollow."),
    mix: Proportion = MIX,
    sync: Toggle = SYNC,
) -> Audio:
    """A comb filter that sweeps by up to two octaves each way."""
    line = DelayLine(0.04 * sample_rate(), x.width)
    late = line.read(time * sample_rate() * exp2(2 * depth * sine(synced_phasor(rate, sync))))
    line.write(x + late * feedback)
    return blend(x, late * sqrt(1 - feedback * feedback), mix)


@node("time")
def phaser(
    x: Audio,
    rate: Hz = _speed(0.4),
    depth: Proportion = DEPTH,
    freq: Hz = param(800, 50, 5000, "The middle notch, at the middle of the sweep."),
    feedback: Proportion = param(0.3, -0.9, 0.9, "Sharpness of the peaks between notches."),
    mix: Proportion = MIX,
    sync: Toggle = SYNC,
) -> Audio:
    """Three notches from six allpasses, which sweep by up to three octaves each way."""
    over, under = prewarped(freq * exp2(3 * depth * sine(synced_phasor(rate, sync))))
    gain, last = over / (over + under), State(x.width)
    sound = x + last * feedback
    for stage in [State(x.width) for _ in range(6)]:
        change = (sound - stage) * gain
        stage.set(stage + 2 * change)
        sound = 2 * (stage + change) - sound
    return blend(x, last.set(sound) * sqrt(1 - feedback * feedback), mix)


@node("time")
def tremolo(
    x: Audio,
    rate: Hz = param(5, 0.01, 40, "Speed, or the length of a cycle such as 1/8."),
    depth: Proportion = param(0.5, 0, 1, "How far the level dips."),
    shape: Proportion = param(0, 0, 1, "From a sine to nearly a square."),
    sync: Toggle = SYNC,
) -> Audio:
    """Pulses the level, which is highest on the beat."""
    wave = sine(0.25 - abs(synced_phasor(rate, sync)))
    return x * (1 + 0.5 * depth * (clamp(wave * (1 + 7 * shape), -1.0, 1.0) - 1))
