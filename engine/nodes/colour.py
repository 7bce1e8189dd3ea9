"""Nodes that add harmonics."""

from functools import partial

from ..dsl import (
    Audio,
    Decibels,
    Hz,
    Mono,
    Number,
    Proportion,
    Signal,
    State,
    amplitude,
    blend,
    clamp,
    constants,
    exp2,
    floor,
    minimum,
    node,
    param,
    sample_rate,
    select,
    settings,
    sine,
)
from . import oversampling
from .filters import FLAT, bell, highshelf, lowshelf, svf
from .kernels import cycles_per_sample, latched, phasor, without_dc
from .oversampling import LATENCIES, oversampled

CURVES = {
    each.__name__: each
    for each in (oversampling.soft, oversampling.warm, oversampling.hard, oversampling.tube)
}

OUTPUT = param(0, -120, 12, "Level afterwards.")
MIX = param(1, 0, 1, "From all dry to all effect.")


@node("colour", latency=lambda _: LATENCIES[2])
def drive(
    x: Audio,
    drive: Decibels = param(6, 0, 48, "Gain into the curve."),
    level: Decibels = OUTPUT,
    curve: str = settings.one_of(" ".join(CURVES), "How it levels off. Tube is lopsided."),
) -> Audio:
    """Saturation that levels off at about 1, with little aliasing."""
    shaped = oversampled(x * amplitude(drive), 2, CURVES[curve])
    return (without_dc(shaped) if curve == "tube" else shaped) * amplitude(level)


@node("colour", latency=lambda _: LATENCIES[4])
def fold(
    x: Audio,
    drive: Decibels = param(12, 0, 36, "Gain into the folds."),
    bias: Number = param(0, -1, 1, "Folds one side sooner, which adds even harmonics."),
    level: Decibels = OUTPUT,
) -> Audio:
    """A wavefolder: what passes 1 turns back, along a sine."""

    def curve(a: Signal, b: Signal) -> Signal:
        at_rest = oversampling.folded(bias, bias)
        return oversampling.folded(a + bias, b + bias) - at_rest

    return without_dc(
        oversampled(clamp(x, -100.0, 100.0) * amplitude(drive), 4, curve), 5.0
    ) * amplitude(level)


@node("colour")
def crush(
    x: Audio,
    bits: Number = param(8, 1, 24, "Resolution."),
    rate: Hz = param(12_000, 100, 192_000, "The sample rate to imitate."),
    mix: Proportion = MIX,
) -> Audio:
    """A bit crusher and rate reducer. It aliases on purpose."""
    until_next = State()
    is_due = until_next <= 0
    until_next.set(select(is_due, until_next + 1, until_next) - minimum(rate / sample_rate(), 1.0))
    steps = exp2(bits - 1)
    return blend(x, floor(clamp(latched(is_due, x), -8.0, 8.0) * steps + 0.5) / steps, mix)


@node("colour")
def ring(
    x: Audio,
    carrier: Audio | None = None,
    freq: Hz = param(300, 0.1, 10_000, "Of its own sine, if it has no carrier."),
    mix: Proportion = MIX,
) -> Audio:
    """A ring modulator."""
    return blend(
        x, x * (sine(phasor(cycles_per_sample(freq))) if carrier is None else carrier), mix
    )


@node("colour", large=True)
def amp(
    x: Mono,
    drive: Decibels = param(18, 0, 60, "From clean, through crunch near 24 dB, to lead."),
    bass: Decibels = param(0, -12, 12, "At 120 Hz."),
    middle: Decibels = param(0, -12, 12, "At 700 Hz."),
    treble: Decibels = param(0, -12, 12, "At 2.5 kHz."),
    level: Decibels = param(-12, -120, 12, "Level afterwards."),
    cabinet: str = settings.one_of("closed open none", "None suits an impulse response after it."),
) -> Mono:
    """A guitar amplifier: two valve stages, tone controls and a loudspeaker."""
    flat = constants(FLAT)
    # Less bass going in keeps chords from turning to mud.
    tight = lowshelf(svf(x, 70, FLAT).high, constants(400), constants(-6), flat)
    power = partial(_louder, oversampling.soft, 2.0)
    sound = without_dc(oversampled(tight * amplitude(drive - 6), 4, oversampling.tube, power))
    sound = lowshelf(sound, constants(120), bass + 3, flat)
    sound = bell(sound, constants(700), middle - 3, flat)
    sound = highshelf(sound, constants(2500), treble, flat)
    if cabinet != "none":
        sound = svf(sound, *((95, 1.3) if cabinet == "closed" else (120, FLAT))).high
        sound = svf(svf(sound, 4200, 1.3).low, 5500, 0.6).low
    return sound * amplitude(level)


def _louder(curve: oversampling.Curve, gain: float, a: Signal, b: Signal) -> Signal:
    return curve(a * gain, b * gain)
