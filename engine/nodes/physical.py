"""Strings, bars and bells."""

from ..dsl import (
    Decibels,
    DelayLine,
    Hz,
    Mono,
    Proportion,
    Seconds,
    State,
    Toggle,
    amplitude,
    clamp,
    constants,
    delayed,
    exp2,
    log2,
    maximum,
    minimum,
    node,
    param,
    sample_rate,
    select,
    settings,
    sine,
    toggle,
)
from .kernels import (
    FREQ,
    LEVEL,
    TRIGGER,
    cycles_per_sample,
    loss,
    lowpassed,
    rising,
    white,
    without_dc,
)

LOWEST_STRING = 20

# The frequency of each mode against the pitch.
MODES = {
    "marimba": (1, 3.99, 9.9, 17.7, 24.6, 33.1, 42.5, 53.4),
    "bar": (1, 2.756, 5.404, 8.933, 13.34, 18.64, 24.81, 31.87),
    "bell": (1, 0.5, 1.2, 1.5, 2, 2.5, 3, 4.07),
    "drum": (1, 1.593, 2.136, 2.295, 2.653, 2.917, 3.156, 3.5),
    "string": (1, 2, 3, 4, 5, 6, 7, 8),
}

BRIGHTNESS = param(0.5, 0, 1, "How strong the upper partials are, and how long they last.")
DECAY = param(3, 0.02, 30, "Time for the pitch to fall by 60 dB.")


@node("source")
def pluck(
    gate: Toggle = toggle("Plucks as this rises above zero, and damps as it falls."),
    freq: Hz = param(220, LOWEST_STRING, 8000, "Pitch."),
    decay: Seconds = DECAY,
    release: Seconds = param(0.3, 0.02, 30, "The same, once it is damped."),
    brightness: Proportion = BRIGHTNESS,
    position: Proportion = param(0.2, 0.02, 0.5, "Where it is plucked, from the bridge."),
    level: Decibels = LEVEL,
) -> Mono:
    """A plucked string, after Karplus and Strong."""
    cycles = cycles_per_sample(freq)
    remaining = State()  # Of the first period, which is written as the force on the bridge.
    left = remaining.set(select(rising(gate), 1.0, maximum(remaining - cycles, 0.0)))
    force = select(left > 1 - position, 1 - position, -position) + 0.15 * white()
    cutoff = freq * exp2(1 + 5 * brightness)

    string = DelayLine(sample_rate() / LOWEST_STRING)
    newer = string.read(1 / cycles - 1)
    middle = delayed(newer)
    # A symmetric filter delays every partial by one sample, so the string stays in tune.
    wanted = loss(1 / freq, select(gate > 0, decay, release))
    bend = 4 * sine(cycles / 2) * sine(cycles / 2)
    dulling = minimum(0.25 * (1 - brightness) * (1 - brightness), 0.9 * (1 - wanted) / bend)
    dulled = middle + (newer + delayed(middle) - 2 * middle) * dulling
    sound = dulled * (wanted / (1 - dulling * bend)) + lowpassed(
        select(left > 0, force, 0.0), cutoff
    )
    string.write(sound)
    return without_dc(sound) * amplitude(level)


@node("source")
def modal(
    x: Mono | None = None,
    gate: Toggle = TRIGGER,
    freq: Hz = FREQ,
    decay: Seconds = DECAY,
    brightness: Proportion = BRIGHTNESS,
    level: Decibels = LEVEL,
    material: str = settings.one_of(" ".join(MODES), "Which modes it has."),
) -> Mono:
    """Eight ringing modes. Strike it with `gate`, or let `in` set it ringing."""
    ratios = constants(*MODES[material])
    cycles, octaves = freq * ratios * (1 / sample_rate()), abs(log2(ratios))
    weights = exp2(octaves * (2.5 * brightness - 2.5))
    weights = weights / weights.fold("add") * clamp((0.47 - cycles) * 50, 0.0, 1.0)
    kept = loss(1 / sample_rate(), decay * exp2(octaves * (brightness - 1.3)))
    turn = minimum(cycles, 0.47)
    across, along = sine(turn) * kept, sine(0.25 - turn) * kept

    real, imaginary = State(ratios.width), State(ratios.width)
    push = select(rising(gate), 1.0, 0.0)
    if x is not None:
        push += x * (2 - 2 * kept)  # So that no mode comes out louder than it goes in.
    real.set(real * along - imaginary * across + push)
    return (imaginary.set(real * across + imaginary * along) * weights).fold("add") * amplitude(
        level
    )
