"""Nodes that ride a sound's level."""

from ..dsl import (
    Audio,
    Decibels,
    Hz,
    Meter,
    Ratio,
    Seconds,
    Signal,
    State,
    Unit,
    amplitude,
    blend,
    clamp,
    constants,
    decibels,
    maximum,
    meter,
    minimum,
    node,
    param,
    sample_rate,
    select,
)
from .filters import FLAT, svf
from .kernels import approach, envelope

REDUCTION = meter(Unit.DECIBELS, 0, 0, 120, "How far it is turning down now.")
RATIO = param(3, 1, 100, "Decibels in for each decibel out, above the threshold.")
ATTACK = param(0.01, 0, 1, "Time constant of turning down.", smooth=0)
RELEASE = param(0.12, 0, 5, "Time constant of coming back up.", smooth=0)

_HYSTERESIS_DB = 4


def _excess(key: Signal, threshold: Signal, knee: Signal) -> Signal:
    """Decibels over the threshold, with a round bend. Channels are linked."""
    over = decibels(abs(key).fold("max")) - threshold
    into_knee = clamp(over + knee / 2, 0.0, knee)
    return into_knee * into_knee / maximum(2 * knee, 1e-6) + maximum(over - knee / 2, 0.0)


@node("dynamics")
def compressor(
    x: Audio,
    sidechain: Audio | None = None,
    threshold: Decibels = param(-18, -80, 0, "Peak level above which it turns down."),
    ratio: Ratio = RATIO,
    attack: Seconds = ATTACK,
    release: Seconds = RELEASE,
    knee: Decibels = param(6, 0, 24, "Width of the bend around the threshold."),
    makeup: Decibels = param(0, 0, 24, "Gain afterwards."),
    reduction: Meter = REDUCTION,
) -> Audio:
    """A feed-forward compressor with linked channels, after Giannoulis, Massberg and Reiss."""
    wanted = _excess(x if sidechain is None else sidechain, threshold, knee) * (1 - 1 / ratio)
    return x * amplitude(makeup - reduction.show(envelope(wanted, attack, release)))


@node("dynamics")
def gate(
    x: Audio,
    sidechain: Audio | None = None,
    threshold: Decibels = param(-50, -100, 0, "Peak level at which it opens. It shuts 4 dB lower."),
    attack: Seconds = param(0.001, 0.0001, 1, "Time constant of opening.", smooth=0),
    hold: Seconds = param(0.05, 0.01, 5, "How long it waits before shutting.", smooth=0),
    release: Seconds = param(0.05, 0.001, 5, "Time constant of shutting.", smooth=0),
    range: Decibels = param(-120, -120, 0, "Level while it is shut."),
    reduction: Meter = REDUCTION,
) -> Audio:
    """A noise gate."""
    waiting, opening = State(), State()
    needed = select(waiting > 0, amplitude(threshold - _HYSTERESIS_DB), amplitude(threshold))
    is_loud = abs(x if sidechain is None else sidechain).fold("max") > needed
    is_open = waiting.set(select(is_loud, hold * sample_rate(), maximum(waiting - 1, 0.0))) > 0
    change = select(is_open, (1 - opening) * approach(attack), -opening * approach(release))
    gain = blend(amplitude(range), constants(1), opening.set(opening + change))
    reduction.show(-decibels(gain))
    return x * gain


@node("dynamics")
def deesser(
    x: Audio,
    freq: Hz = param(5500, 2000, 12_000, "Where the hiss begins."),
    threshold: Decibels = param(-30, -80, 0, "Level of the hiss above which it is turned down."),
    depth: Decibels = param(12, 0, 24, "The most that it turns down."),
    reduction: Meter = REDUCTION,
) -> Audio:
    """Softens harsh s sounds with a high shelf that follows them."""
    _, band, high = svf(x, freq * 0.6, FLAT)
    hiss = svf(high, freq, FLAT).high
    wanted = minimum(_excess(hiss, threshold, constants(6)) * 0.8, depth)
    root = amplitude(reduction.show(envelope(wanted, 0.001, 0.04)) * -0.5)
    return x + band * (root - 1) + high * (root * root - 1)


def _crossover(x: Signal, hertz: Signal) -> tuple[Signal, Signal]:
    """Linkwitz and Riley's fourth order. The two sum to an allpass."""
    low, band, _ = svf(x, hertz, FLAT)
    low = svf(low, hertz, FLAT).low
    return low, x - 2 * band - low


@node("dynamics", large=True)
def multiband(
    x: Audio,
    low_split: Hz = param(200, 40, 1000, "Where the low band ends."),
    high_split: Hz = param(3000, 1000, 16_000, "Where the high band begins."),
    low_threshold: Decibels = param(-20, -80, 0, "Of the low band."),
    mid_threshold: Decibels = param(-20, -80, 0, "Of the middle band."),
    high_threshold: Decibels = param(-26, -80, 0, "Of the high band."),
    low_gain: Decibels = param(0, -24, 24, "Of the low band, afterwards."),
    mid_gain: Decibels = param(0, -24, 24, "Of the middle band, afterwards."),
    high_gain: Decibels = param(0, -24, 24, "Of the high band, afterwards."),
    ratio: Ratio = RATIO,
    attack: Seconds = ATTACK,
    release: Seconds = RELEASE,
    low_reduction: Meter = REDUCTION,
    mid_reduction: Meter = REDUCTION,
    high_reduction: Meter = REDUCTION,
) -> Audio:
    """A three-band compressor. At rest its response is flat."""
    low, rest = _crossover(x, low_split)
    low -= 2 * svf(low, high_split, FLAT).band  # The phase that the others get from their split.
    mid, high = _crossover(rest, high_split)

    def band(sound: Signal, threshold: Signal, gain: Signal, shown: Meter) -> Signal:
        return compressor(sound, None, threshold, ratio, attack, release, constants(6), gain, shown)

    return (
        band(low, low_threshold, low_gain, low_reduction)
        + band(mid, mid_threshold, mid_gain, mid_reduction)
        + band(high, high_threshold, high_gain, high_reduction)
    )
