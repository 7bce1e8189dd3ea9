"""Edges and corners with no audible aliasing, as polynomials in the distance from them."""

from ..dsl import Signal, clamp, minimum, polynomial, rarely, sample_rate, select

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


class Edges:
    """For a wave that advances by `cycles` a sample. Distances are in its turns."""

    def __init__(self, cycles: Signal) -> None:
        half_width, self._coefficients = step_design(sample_rate())
        self.per_turn = (1 / half_width) / cycles  # Half-widths of an edge in one turn.

    def step(self, distance: Signal) -> Signal:
        """Rises from -1 to 1 as the distance passes zero."""
        u = clamp(distance * self.per_turn, -1.0, 1.0)
        return u * polynomial(1 - u * u, self._coefficients)

    def rounding(self, distance: Signal) -> Signal:
        """What rounds the corner of abs(distance): the step's integral, less that corner."""
        u = minimum(abs(distance) * self.per_turn, 1.0)
        integral = [1.0, *(-c / (2 * k) for k, c in enumerate(self._coefficients, 1))]
        return (polynomial(1 - u * u, integral) - u) / self.per_turn

    def saw(self, phase: Signal) -> Signal:
        """Rises from -1 to 1, and falls at phase 0."""

        def with_far_edge() -> Signal:
            side = select(phase < 0, -1.0, 1.0)
            return wave - side - self.step(phase - side)

        wave = 2 * phase - self.step(phase)
        # Above 5 kHz or so, one edge runs into the next.
        return rarely(self.per_turn < 2, with_far_edge, otherwise=wave)
