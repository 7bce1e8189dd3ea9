"""When a change starts, and how long it takes."""

from dataclasses import dataclass

from ..runtime.store import Fields
from ..values import units
from ..values.errors import SidemanError, about, quoted
from ..values.moments import LONGEST_SECONDS, Moment, parse_moment
from ..values.units import Metre, Quantity, Unit

NO_TIME = Quantity(0.0)
NOW = Moment()


@dataclass(frozen=True)
class Timing:
    length: Quantity = NO_TIME
    start: Moment = NOW

    @staticmethod
    def parse(
        length: str | float | None, at: str | None, metre: Metre, name: str = "over"
    ) -> "Timing":
        """`name` is what the caller calls the length."""
        with about(name):
            quantity = units.parse(length or 0, Unit.SECONDS, metre)
            if not 0 <= quantity.number <= LONGEST_SECONDS:
                message = f"{quoted(length)} is out of range"
                raise SidemanError("bad_value", message, "It takes no time to an hour")
        with about("at"):
            return Timing(quantity, parse_moment(at or "now", metre))

    @property
    def is_scheduled(self) -> bool:
        return bool(self.start.grid or self.start.delay or self.start.frame)

    def fields(self, rate: int) -> Fields:
        number, in_beats = self.length
        return {
            "length": number if in_beats else number * rate,
            "length_in_beats": in_beats,
            "grid": self.start.grid,
            "after": self.start.after,
            "due": round(self.start.delay * rate),
            "frame": self.start.frame,
        }


AT_ONCE = Timing()
