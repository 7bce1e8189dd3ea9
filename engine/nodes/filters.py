"""Filters. All stay stable under audio-rate sweeps."""

import math
from typing import NamedTuple

from ..dsl import (
    Audio,
    Decibels,
    DelayLine,
    Hz,
    Interval,
    Number,
    Proportion,
    Signal,
    State,
    amplitude,
    blend,
    constants,
    exp2,
    node,
    param,
    polynomial,
    sample_rate,
    sqrt,
    tanh,
)
from .kernels import cycles_per_sample, nearness, without_dc

CUTOFF = param(1000, 20, 20_000, "Corner or centre frequency.")
Q = param(0.7071, 0.1, 20, "Resonance. 0.707 is flat.", scale="log")
GAIN = param(0, -24, 24, "Boost or cut.")
FLAT = math.sqrt(0.5)

# The first three formants of a, e, i, o and u, from Peterson and Barney's men.
VOWELS = (
    (730, 1090, 2440),
    (530, 1840, 2480),
    (270, 2290, 3010),
    (570, 840, 2410),
    (300, 870, 2240),
)


class Responses(NamedTuple):
    low: Signal
    band: Signal
    high: Signal


def prewarped(cutoff: Signal) -> tuple[Signal, Signal]:
    """tan(π cutoff / rate) as Padé's fraction, so that a sweep costs a filter one division."""
    angle = cycles_per_sample(cutoff) * math.pi
    over = angle * polynomial(angle * angle, [1.0, -1 / 9, 1 / 945])
    return over, polynomial(angle * angle, [1.0, -4 / 9, 1 / 63])


def svf(
    x: Signal, cutoff: Signal | float, q: Signal | float, shift: Signal | None = None
) -> Responses:
    """Simper's trapezoidal state-variable filter. `shift` multiplies the prewarped cutoff."""
    over, under = prewarped(cutoff if isinstance(cutoff, Signal) else constants(cutoff))
    if shift is not None:
        over *= shift
    damping = 1 / q
    scale = 1 / (under * under + over * (over + damping * under))
    a1, a2, a3 = under * under * scale, over * under * scale, over * over * scale

    first, second = (State(max(x.width, scale.width)) for _ in range(2))
    drive = x - second
    band = a1 * first + a2 * drive
    low = second + a2 * first + a3 * drive
    first.set(2 * band - first)
    second.set(2 * low - second)
    return Responses(low, damping * band, x - damping * band - low)


@node("filter")
def lowpass(x: Audio, cutoff: Hz = CUTOFF, q: Number = Q) -> Audio:
    """Keeps what is below the cutoff, falling 12 dB an octave above it."""
    return svf(x, cutoff, q).low


@node("filter")
def highpass(x: Audio, cutoff: Hz = CUTOFF, q: Number = Q) -> Audio:
    """Keeps what is above the cutoff, falling 12 dB an octave below it."""
    return svf(x, cutoff, q).high


@node("filter")
def bandpass(x: Audio, cutoff: Hz = CUTOFF, q: Number = Q) -> Audio:
    """Keeps a band, at 0 dB in its centre whatever the resonance."""
    return svf(x, cutoff, q).band


@node("filter")
def notch(x: Audio, cutoff: Hz = CUTOFF, q: Number = Q) -> Audio:
    """Removes a band. More resonance makes it narrower."""
    return x - svf(x, cutoff, q).band


@node("filter")
def bell(x: Audio, cutoff: Hz = CUTOFF, gain: Decibels = GAIN, q: Number = Q) -> Audio:
    """Boosts or cuts around a frequency."""
    return x + svf(x, cutoff, q * amplitude(gain / 2)).band * (amplitude(gain) - 1)


@node("filter")
def lowshelf(x: Audio, cutoff: Hz = CUTOFF, gain: Decibels = GAIN, q: Number = Q) -> Audio:
    """Boosts or cuts all below a frequency, where it has half of its gain."""
    low, band, _ = svf(x, cutoff, q, amplitude(gain / -4))
    return x + band * (amplitude(gain / 2) - 1) + low * (amplitude(gain) - 1)


@node("filter")
def highshelf(x: Audio, cutoff: Hz = CUTOFF, gain: Decibels = GAIN, q: Number = Q) -> Audio:
    """Boosts or cuts all above a frequency, where it has half of its gain."""
    _, band, high = svf(x, cutoff, q, amplitude(gain / 4))
    return x + band * (amplitude(gain / 2) - 1) + high * (amplitude(gain) - 1)


@node("filter")
def eq(
    x: Audio,
    low: Decibels = param(0, -24, 24, "The low shelf."),
    low_freq: Hz = param(100, 20, 20_000, "Its corner."),
    low_mid: Decibels = param(0, -24, 24, "The lower bell."),
    low_mid_freq: Hz = param(500, 20, 20_000, "Its centre."),
    low_mid_q: Number = param(1, 0.1, 20, "Its narrowness.", scale="log"),
    high_mid: Decibels = param(0, -24, 24, "The upper bell."),
    high_mid_freq: Hz = param(2500, 20, 20_000, "Its centre."),
    high_mid_q: Number = param(1, 0.1, 20, "Its narrowness.", scale="log"),
    high: Decibels = param(0, -24, 24, "The high shelf."),
    high_freq: Hz = param(8000, 20, 20_000, "Its corner."),
) -> Audio:
    """A four-band parametric equaliser."""
    x = lowshelf(x, low_freq, low, constants(FLAT))
    x = bell(x, low_mid_freq, low_mid, low_mid_q)
    x = bell(x, high_mid_freq, high_mid, high_mid_q)
    return highshelf(x, high_freq, high, constants(FLAT))


@node("filter")
def ladder(
    x: Audio,
    cutoff: Hz = CUTOFF,
    resonance: Proportion = param(0.3, 0, 1, "From 96% up it rings by itself."),
    drive: Decibels = param(0, -24, 24, "Gain into its saturation."),
) -> Audio:
    """A saturating four-pole low-pass in Moog's manner, by Zavalishin's method."""
    over, under = prewarped(cutoff)
    gain, feedback = over / (over + under), resonance * (4 / 0.95)
    stages = [State(x.width) for _ in range(4)]
    stored = constants(0)
    for stage in stages:
        stored = stored * gain + stage * (1 - gain)
    through = (gain * gain) * (gain * gain)
    sound = tanh((x * amplitude(drive) - feedback * stored) / (1 + feedback * through))
    for stage in stages:
        change = (sound - stage) * gain
        sound = stage + change
        stage.set(sound + change)
    return sound


@node("filter")
def comb(
    x: Audio,
    freq: Hz = param(220, 20, 8000, "Spacing of its peaks."),
    feedback: Proportion = param(0.7, -0.99, 0.99, "Sharpness. Below 0 it sounds hollow."),
    mix: Proportion = param(1, 0, 1, "From all dry to all filtered."),
) -> Audio:
    """A tuned feedback comb, as loud as its input on noise."""
    line = DelayLine(sample_rate() / 20, x.width)
    ringing = x + line.read(sample_rate() / freq) * feedback
    line.write(ringing)
    return blend(x, ringing * sqrt(1 - feedback * feedback), mix)


@node("filter")
def formant(
    x: Audio,
    vowel: Number = param(0, 0, 4, "Morphs through a, e, i, o and u, from 0 to 4."),
    shift: Interval = param(0, -12, 12, "Moves the formants, for a smaller or larger throat."),
    q: Number = param(8, 1, 20, "Narrowness of the formants.", scale="log"),
) -> Audio:
    """Makes a bright sound speak a vowel."""
    sound = constants(0)
    # Alternate signs keep the valleys between formants from cancelling.
    for hertz, weight in zip(zip(*VOWELS, strict=True), (2.0, -1.4, 0.8), strict=True):
        centre = sum((nearness(vowel, n) * each for n, each in enumerate(hertz)), constants(0))
        sound += svf(x, centre * exp2(shift / 12), q).band * weight
    return sound


@node("filter")
def dc_block(x: Audio, cutoff: Hz = param(10, 1, 40, "Corner frequency.")) -> Audio:
    """Removes a steady offset."""
    return without_dc(x, cutoff)
