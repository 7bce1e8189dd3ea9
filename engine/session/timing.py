"""When a change starts, and how long it takes."""

from dataclasses import dataclass

from ..runtime.store import Fields
from ..values import units
from ..values.errors import SidemanError, about, quoted, spelling_hint
from ..values.units import Metre, Quantity, Unit

LONGEST_SECONDS = 3600
NO_TIME = Quantity(0.0)


@dataclass(frozen=True)
class Timing:
    length: Quantity = NO_TIME
    grid: float = 0.0  # In beats.
    delay: float = 0.0  # In seconds.

    @staticmethod
    def parse(length: str | float | None, at: str | None, metre: Metre, name: str) -> "Timing":
        """`name` is what the caller calls the length."""
        with about(name):
            quantity = units.parse(length or 0, Unit.SECONDS, metre)
            if not 0 <= quantity.number <= LONGEST_SECONDS:
                message = f"{quoted(length)} is out of range"
                raise SidemanError("bad_value", message, "It takes no time to an hour")
        grids = {"now": 0.0, "beat": 4 / metre.note, "bar": metre.bar_beats}
        moment = (at or "now").lower().removeprefix("next").strip()
        if moment not in grids:
            message = f"at: {quoted(at)} is not a moment"
            raise SidemanError("bad_value", message, spelling_hint(moment, grids))
        return Timing(quantity, grids[moment])

    @property
    def is_scheduled(self) -> bool:
        return bool(self.grid or self.delay)

    def fields(self, rate: int) -> Fields:
        number, in_beats = self.length
        return {
            "length": number if in_beats else number * rate,
            "length_in_beats": in_beats,
            "grid": self.grid,
            "due": round(self.delay * rate),
        }


AT_ONCE = Timing()
