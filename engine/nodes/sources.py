"""Oscillators and noise."""

import math

import numpy as np

from .. import dsl
from ..dsl import (
    Decibels,
    Hz,
    Interval,
    Mono,
    Number,
    Proportion,
    Signal,
    State,
    Stereo,
    amplitude,
    clamp,
    constants,
    delayed,
    exp2,
    floor,
    maximum,
    minimum,
    node,
    param,
    sample_rate,
    select,
    settings,
    wrap,
)
from .edges import Edges
from .kernels import FREQ, LEVEL, cycles_per_sample, phasor, placed, seeds, white

# In no order, so that neighbours in pitch are not neighbours in the stereo field.
_UNISON_DETUNES = (-1, 0.69, -0.13, 0.41, -0.44, 0.16, -0.72, 1)
_UNISON_PLACES = (-1, -0.7, -0.4, -0.1, 0.1, 0.4, 0.7, 1)
_PINK_RMS = 0.2


@node("source")
def sine(freq: Hz = FREQ, level: Decibels = LEVEL) -> Mono:
    """A pure tone."""
    return dsl.sine(phasor(cycles_per_sample(freq))) * amplitude(level)


@node("source")
def saw(freq: Hz = FREQ, level: Decibels = LEVEL) -> Mono:
    """A sawtooth. Each edge is a polynomial band-limited step."""
    cycles = cycles_per_sample(freq)
    return Edges(cycles).saw(phasor(cycles)) * amplitude(level)


@node("source")
def pulse(
    freq: Hz = FREQ,
    width: Proportion = param(0.5, 0.01, 0.99, "Share of each cycle that is high. 50% is square."),
    level: Decibels = LEVEL,
) -> Mono:
    """A band-limited pulse with no DC, as the difference of two saws."""
    cycles = cycles_per_sample(freq)
    edges, phase = Edges(cycles), phasor(cycles)
    return (edges.saw(wrap(phase - width)) - edges.saw(phase)) * amplitude(level)


@node("source")
def triangle(freq: Hz = FREQ, level: Decibels = LEVEL) -> Mono:
    """A triangle with band-limited corners."""
    cycles = cycles_per_sample(freq)
    edges, from_trough = Edges(cycles), abs(wrap(phasor(cycles) + 0.25))
    rounded = from_trough + edges.rounding(from_trough) - edges.rounding(0.5 - from_trough)
    return (4 * rounded - 1) * amplitude(level)


@node("source")
def sync(
    freq: Hz = FREQ,
    ratio: Number = param(2.5, 1, 16, "Speed of the restarted saw, against freq.", scale="log"),
    level: Decibels = LEVEL,
) -> Mono:
    """Hard sync: a faster saw, restarted at every cycle of the pitch. Sweep its ratio."""
    cycles = cycles_per_sample(freq)
    ratio = maximum(minimum(ratio, 0.2 / cycles), 1.0)
    edges, phase = Edges(cycles * ratio), phasor(cycles)
    last = -floor(-ratio) - 1  # The last tooth, which the restart cuts short.
    short = ratio - last
    position = select(phase < 0, phase + 1, phase) * ratio
    tooth = minimum(floor(position), last)

    # The four nearest edges, as channels. Past either end they are those of the next cycle.
    near = tooth + constants(-1, 0, 1, 2)
    cycle = floor((near + 0.5) / (last + 1))
    within = near - cycle * (last + 1)
    steps = edges.step(position - within - cycle * ratio) - constants(1, 1, -1, -1)
    rounding = (steps * select(within < 0.5, short, 1.0)).fold("add")
    mean = short * (short - 1) / ratio
    return (2 * (position - tooth) - 1 - rounding - mean) * amplitude(level)


@node("source")
def unison(
    freq: Hz = FREQ,
    detune: Interval = param(0.2, 0, 1, "How far the outermost saws are from the pitch."),
    spread: Proportion = param(0.8, 0, 1, "Stereo width."),
    level: Decibels = LEVEL,
) -> Stereo:
    """A supersaw: eight detuned saws that start at unrelated phases."""
    cycles = cycles_per_sample(freq * exp2(detune * constants(*_UNISON_DETUNES) / 12))
    saws = Edges(cycles).saw(phasor(cycles, seeds(cycles.width)))
    return placed(saws, spread * constants(*_UNISON_PLACES)) * (0.3 * amplitude(level))


@node("source")
def fm(
    x: Mono | None = None,
    freq: Hz = FREQ,
    ratio: Number = param(1, 0.0625, 32, "Multiplies freq.", scale="log"),
    index: Number = param(1, 0, 32, "Radians of phase for an input of 1.", scale="power"),
    feedback: Proportion = param(0, 0, 1, "How much it modulates itself, toward a saw."),
    level: Decibels = LEVEL,
) -> Mono:
    """An FM operator: a sine whose phase follows its input. Chain them with `in`."""
    last = State()
    # Averaging two samples stops strong feedback from ringing at Nyquist.
    radians = (last + delayed(last)) * (0.7 * feedback)
    if x is not None:
        radians += clamp(x, -1000.0, 1000.0) * index
    phase = phasor(cycles_per_sample(freq * ratio)) + radians * (1 / math.tau)
    return last.set(dsl.sine(wrap(phase))) * amplitude(level)


@node("source")
def noise(
    level: Decibels = LEVEL,
    colour: str = settings.one_of("white pink", "Pink falls by 3 dB an octave."),
) -> Mono:
    """Noise, different for each node and voice but the same on every run."""
    return (_pink(white()) if colour == "pink" else white()) * amplitude(level)


def _pink(x: Signal) -> Signal:
    """Poles and zeros that take turns, evenly in pitch."""
    hertz = 8 * 3.0 ** np.arange(0, 8, 0.5)
    poles, zeros = np.exp(-math.tau * hertz / sample_rate()).reshape(-1, 2).T
    for pole, zero in zip(poles.tolist(), zeros.tolist(), strict=True):
        past = State()
        x = past.set(x + past * pole) - past * zero
    z = np.exp(1j * np.linspace(0, np.pi, 1 << 15))[:, None]
    power = np.mean(abs(np.prod((z - zeros) / (z - poles), axis=1)) ** 2) / 3
    return x * (_PINK_RMS / math.sqrt(power))
