"""Nodes that sound by themselves."""

from .. import dsl
from ..dsl import (
    Decibels,
    Hz,
    Mono,
    Signal,
    State,
    amplitude,
    clamp,
    node,
    param,
    polynomial,
    rarely,
    sample_rate,
    seed,
    select,
)
from .kernels import cycles_per_sample, phasor

FREQ = param(440, 1, 20_000, "Pitch.")
LEVEL = param(0, -120, 12, "Level. At 0 dB the amplitude is 1.")

# From scripts/design_saw.py. Lowest sample rate: (half-width in samples, coefficients).
# fmt: off
STEPS = {
    44100: (5.25, [1, 0.597513489, -1.23990048, 19.5224711, -116.467269, 457.175623,
                   -1185.12935, 2057.87342, -2405.66546, 1822.52087, -819.051902,
                   177.256049]),
    48000: (4.25, [1, 0.441324571, 1.16311968, -7.1838406, 31.3321864, -79.1287309,
                   115.931242, -92.1737576, 35.4405555]),
    88200: (2.25, [1, 0.55143719, 0.0522850524, 1.7981826, -1.86758854, 1.88632347]),
}
# fmt: on


def step_design(rate: int) -> tuple[float, list[float]]:
    return STEPS[max((lowest for lowest in STEPS if lowest <= rate), default=min(STEPS))]


@node("source")
def sine(freq: Hz = FREQ, level: Decibels = LEVEL) -> Mono:
    """A pure tone."""
    return dsl.sine(phasor(cycles_per_sample(freq))) * amplitude(level)


@node("source")
def saw(freq: Hz = FREQ, level: Decibels = LEVEL) -> Mono:
    """A sawtooth free of audible aliasing. Each edge is a polynomial band-limited step."""
    half_width, coefficients = step_design(sample_rate())
    cycles = cycles_per_sample(freq)
    phase = phasor(cycles)

    step_widths_per_turn = (1 / half_width) / cycles

    def step(turns_from_edge: Signal) -> Signal:
        u = clamp(turns_from_edge * step_widths_per_turn, -1.0, 1.0)
        return u * polynomial(1 - u * u, coefficients)

    def with_far_edge() -> Signal:
        side = select(phase < 0, -1.0, 1.0)
        return wave - side - step(phase - side)

    wave = 2 * phase - step(phase)
    # Above 5 kHz or so, one edge's step runs into the next.
    return rarely(step_widths_per_turn < 2, with_far_edge, otherwise=wave) * amplitude(level)


@node("source")
def noise(level: Decibels = LEVEL) -> Mono:
    """White noise: a counter through Wellons's 32-bit hash."""
    counter = State(integer=True)
    bits = counter.set(counter + 1) + seed() * 0x9E3779B9
    bits = (bits ^ (bits >> 16)) * 0x7FEB352D
    bits = (bits ^ (bits >> 15)) * 0x846CA68B
    return (bits ^ (bits >> 16)) * 2.0**-31 * amplitude(level)
