"""Drums in the manner of analogue machines."""

from ..dsl import (
    Decibels,
    Hz,
    Mono,
    Proportion,
    Seconds,
    Signal,
    State,
    Toggle,
    amplitude,
    blend,
    constants,
    exp2,
    node,
    param,
    select,
    sine,
    wrap,
)
from .filters import svf
from .kernels import (
    LEVEL,
    TIME_CONSTANTS_IN_60_DB,
    TRIGGER,
    approach,
    cycles_per_sample,
    declicked,
    phasor,
    rising,
    seeds,
    white,
)

_CYMBAL_PARTIALS = (1, 1.187, 1.342, 1.447, 1.617, 1.926, 2.303, 2.66)


def _dying(hit: Signal, decay: Signal | float) -> Signal:
    level = State()
    return level.set(select(hit, 1.0, level - level * approach(decay / TIME_CONSTANTS_IN_60_DB)))


def _skin(hit: Signal, freq: Signal) -> Signal:
    """A sine that starts from zero at each hit."""
    phase = State(freq.width)
    return sine(phase.set(select(hit, 0.0, wrap(phase + cycles_per_sample(freq)))))


@node("source")
def kick(
    gate: Toggle = TRIGGER,
    freq: Hz = param(50, 25, 400, "The pitch that it settles on. Higher makes a tom."),
    decay: Seconds = param(0.6, 0.05, 5, "Time to fall by 60 dB."),
    punch: Proportion = param(0.5, 0, 1, "How far above that pitch it starts, up to four octaves."),
    level: Decibels = LEVEL,
) -> Mono:
    """A bass drum: a sine that drops in pitch."""
    hit = rising(gate)
    tone = _skin(hit, freq * exp2(4 * punch * _dying(hit, 0.12)))
    return declicked(tone * _dying(hit, decay), hit) * amplitude(level)


@node("source")
def snare(
    gate: Toggle = TRIGGER,
    freq: Hz = param(185, 80, 600, "Pitch of the skin."),
    decay: Seconds = param(0.3, 0.05, 3, "Time for the wires to fall by 60 dB."),
    snap: Proportion = param(0.55, 0, 1, "From all skin to all wires."),
    level: Decibels = LEVEL,
) -> Mono:
    """A snare drum: two modes of a skin, and noise."""
    hit = rising(gate)
    modes = _skin(hit, freq * constants(1, 1.78) * (1 + 0.4 * _dying(hit, 0.04)))
    skin = declicked((modes * constants(0.7, 0.3)).fold("add") * _dying(hit, 0.7 * decay), hit)
    wires = svf(white() * _dying(hit, decay), 4000, 0.4).band
    return blend(skin, 1.5 * wires, snap) * amplitude(level)


@node("source")
def hat(
    gate: Toggle = TRIGGER,
    freq: Hz = param(7000, 2000, 12_000, "Where its sound begins."),
    decay: Seconds = param(0.1, 0.02, 5, "Time to fall by 60 dB. Longer opens it."),
    metal: Proportion = param(0.5, 0, 1, "From noise to clashing partials."),
    level: Decibels = LEVEL,
) -> Mono:
    """A hi-hat: partials that modulate each other, and noise."""
    partials = constants(*_CYMBAL_PARTIALS)
    low = sine(phasor(cycles_per_sample(freq * partials * 0.071)))
    high = sine(phasor(cycles_per_sample(freq * partials * 0.9), seeds(partials.width)))
    clash = high.fold("add") * low.fold("add") * 0.14
    sound = blend(white(), clash, metal) * _dying(rising(gate), decay)
    return svf(sound, freq, 0.9).high * amplitude(level)
