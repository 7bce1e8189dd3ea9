"""The values that a parameter can take, and how a fader travels through them."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from . import units
from .errors import SidemanError, quoted, spelling_hint
from .scales import Scale
from .units import Metre, Quantity, Unit

DEFAULT_SMOOTHING = 0.02


class Kind(Enum):
    NUMBER = "number"
    TOGGLE = "toggle"
    BUTTON = "button"
    CHOICE = "choice"


@dataclass(frozen=True)
class Domain:
    unit: Unit = Unit.NUMBER
    low: float = 0.0
    high: float = 1.0
    scale: Scale = Scale.LINEAR
    step: float = 0.0
    kind: Kind = Kind.NUMBER
    choices: tuple[str, ...] = ()

    @staticmethod
    def of_choices(choices: tuple[str, ...]) -> "Domain":
        return Domain(high=len(choices) - 1, kind=Kind.CHOICE, choices=choices)

    @cached_property
    def continuous(self) -> bool:
        return self.kind is Kind.NUMBER

    def parse(self, given: str | float, metre: Metre = units.COMMON_TIME) -> Quantity:
        """Reads a value without judging its range."""
        if self.kind is Kind.CHOICE:
            return Quantity(self._parse_choice(given))
        if not self.continuous:
            return Quantity(float(units.parse_switch(given)))
        is_fraction = self.unit is Unit.NUMBER and self.low >= -1 and self.high <= 1
        if is_fraction and str(given).rstrip().endswith("%"):
            return units.parse(given, Unit.PROPORTION)
        return units.parse(given, self.unit, metre)

    def _parse_choice(self, given: str | float) -> float:
        names = [choice.lower() for choice in self.choices]
        if isinstance(given, bool):
            given = "on" if given else "off"
        if isinstance(given, str) and given.strip().lower() in names:
            return float(names.index(given.strip().lower()))
        if units.is_bare(given):
            return float(round(units.parse(given, Unit.NUMBER).number))
        hint = spelling_hint(str(given), self.choices)
        raise SidemanError("bad_value", f"{quoted(given)} is not one of the choices", hint)

    def display(self, quantity: Quantity) -> str:
        if self.kind is Kind.CHOICE:
            return self.choices[int(quantity.number)]
        if not self.continuous:
            return "on" if quantity.number else "off"
        return units.display(quantity, self.unit)

    def display_range(self) -> str:
        if self.choices:
            return " | ".join(self.choices)
        if not self.continuous:
            return "off | on"
        return f"{self.display(Quantity(self.low))} to {self.display(Quantity(self.high))}"

    def clamp(self, number: float) -> float:
        return self.high if number > self.high else number if number > self.low else self.low

    def from_position(self, position: float, ends: tuple[float, float] | None = None) -> float:
        """The value under a fader at 0..1 that runs between `ends`, or over the whole range."""
        start, end = ends or (self.low, self.high)
        if not 0 < position < 1:
            return start if position <= 0 else end
        first, last = self.scale.warp(start), self.scale.warp(end)
        number = self.scale.unwarp(first + (last - first) * position)
        if step := self.step if self.continuous else 1:
            number = self.low + round((number - self.low) / step) * step
        return self.clamp(float(f"{number:.12g}"))

    def to_position(self, number: float, ends: tuple[float, float] | None = None) -> float:
        first, last = map(self.scale.warp, ends or (self.low, self.high))
        if first == last:
            return 0.0
        return max(0.0, min((self.scale.warp(number) - first) / (last - first), 1.0))


def natural_scale(unit: Unit, low: float) -> Scale:
    """How the ear hears a unit, for parameters that name no scale."""
    if unit is Unit.DECIBELS and low <= units.SILENCE_DB:
        return Scale.FADER
    if unit in (Unit.HERTZ, Unit.SECONDS, Unit.RATIO) and low >= 0:
        return Scale.LOG if low > 0 else Scale.POWER
    return Scale.LINEAR


def fader(highest_db: float) -> Domain:
    return Domain(Unit.DECIBELS, units.SILENCE_DB, highest_db, Scale.FADER)


TEMPO = Domain(Unit.BPM, 20.0, 400.0)
DEFAULT_TEMPO = 120.0
