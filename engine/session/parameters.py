"""Live parameters: every bridge reads and writes them here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..native.records import Rows, address_of
from ..patch import house
from ..patch.model import Parameter, Surface
from ..runtime.events import Action
from ..runtime.machine import Machine
from ..runtime.store import Fields
from ..values import units
from ..values.domain import DEFAULT_TEMPO
from ..values.errors import SidemanError, about
from ..values.units import Quantity, Unit
from .loader import LoadedProgram, open_fader, slot_at_rest
from .timing import AT_ONCE, Timing


@dataclass
class _Live:
    """The slot is the truth. These fields cover for it until a write has reached it."""

    parameter: Parameter
    slot: Rows
    program: int
    written: tuple[int, Quantity] | None = None
    scheduled: dict[int, Quantity] = field(default_factory=dict)
    ramp: tuple[int, Quantity] | None = None


class Parameters:
    def __init__(self, machine: Machine) -> None:
        self._store, self._rate = machine.store, machine.format.rate
        core, program = machine.core, address_of(machine.core["house"])
        core["curtain"] = open_fader(program)
        core["clock"]["beats_per_frame"] = DEFAULT_TEMPO / 60 / self._rate
        self._house = {}
        for name, parameter in house.HOUSE.items():
            core[name] = slot_at_rest(parameter, DEFAULT_TEMPO, self._rate, program)
            self._house[parameter] = _Live(parameter, core[name], program)
        self.follow(None)

    def follow(self, program: LoadedProgram | None) -> None:
        self._program = program
        self.surface = program.surface if program else Surface("")
        self.paths = house.directory(self.surface)
        self._live = dict(self._house)
        if program:
            for parameter in self.surface.parameters.values():
                self._live[parameter] = _Live(parameter, program.slot(parameter), program.address)
        self._by_slot = {address_of(live.slot): live for live in self._live.values()}
        self._slot_address = {live.parameter: address for address, live in self._by_slot.items()}

    @property
    def tempo(self) -> float:
        return self.present(house.HOUSE["tempo"]).number

    def readable(self, path: str, *, endings: bool = False) -> list[Parameter]:
        """The parameter at a path, or those below it that have a value of their own."""
        found = self.paths.find_all(path, endings=endings)
        return [each for each in found if not each.driven_by] or [found[0].require_free()]

    def present(self, parameter: Parameter) -> Quantity:
        """Smoothing does not count as being under way, so a value reads back as it was set."""
        live = self._live[parameter]
        if parameter.is_meter and self._program:
            return Quantity(float(f"{self._program.meter(parameter):.6g}"))
        if live.written and self._is_in_flight(live.written):
            return live.written[1]
        if live.slot["is_ramping"][0]:
            now = parameter.domain.clamp(float(f"{live.slot['now'][0]:.6g}"))
            return Quantity(now if parameter.domain.continuous else float(round(now)))
        return _target(live.slot)

    def _is_in_flight(self, write: tuple[int, Quantity]) -> bool:
        return not self._store.has_arrived(write[0])

    def number(self, parameter: Parameter, quantity: Quantity | None = None) -> float:
        """In base units. The present value, unless another is given."""
        quantity = quantity or self.present(parameter)
        tempo = self.tempo if quantity.in_beats else DEFAULT_TEMPO
        return parameter.domain.clamp(quantity.at(tempo, parameter.domain.unit))

    def reading(self, parameter: Parameter, *, clamped: bool = False) -> dict[str, Any]:
        domain, present = parameter.domain, self.present(parameter)
        reading = {
            "path": parameter.path,
            "value": self.number(parameter, present),
            "display": domain.display(self._within_range(parameter, present)),
            "unit": domain.unit.symbol,
            "min": float(domain.low),
            "max": float(domain.high),
            "clamped": clamped,
        }
        if (target := self._heading_for(self._live[parameter])) is not None:
            reading |= {"target": self.number(parameter, target), "pending": True}
        return reading

    def _heading_for(self, live: _Live) -> Quantity | None:
        if live.scheduled:
            return next(reversed(live.scheduled.values()))
        if live.ramp and self._is_in_flight(live.ramp):
            return live.ramp[1]
        is_overtaken = live.written and self._is_in_flight(live.written)
        return _target(live.slot) if live.slot["is_ramping"][0] and not is_overtaken else None

    def parse(self, parameter: Parameter, given: str | float) -> Quantity:
        with about(parameter.path):
            return parameter.domain.parse(given, self.surface.metre)

    def moved_by(self, parameter: Parameter, given: str | float) -> Quantity:
        """Where a relative move leads. An interval multiplies a frequency or a time."""
        domain, present = parameter.domain, self.present(parameter)
        with about(parameter.path):
            reading = units.read(given)
            if reading and reading[1] is Unit.SEMITONES and domain.unit in units.TRANSPOSABLE:
                factor = 2 ** max(-64, min(reading[0].number / 12, 64))
                is_period = present.in_beats and domain.unit is Unit.HERTZ
                return present._replace(
                    number=present.number * (1 / factor if is_period else factor)
                )
            if not domain.continuous:
                return Quantity(present.number + units.parse_whole(given, -1000, 1000))
            step = domain.parse(given, self.surface.metre)
        if step.in_beats and present.in_beats and domain.unit is Unit.SECONDS:
            return Quantity(present.number + step.number, True)
        return Quantity(float(f"{self.number(parameter) + step.at(self.tempo, domain.unit):.12g}"))

    def write(
        self, values: Mapping[Parameter, Quantity], source_id: int, timing: Timing = AT_ONCE
    ) -> set[Parameter]:
        """The one place where limits are enforced. Returns the parameters that were clamped."""
        allowed = {each: self._allowed(each, wanted) for each, wanted in values.items()}
        timed = timing.fields(self._rate)
        batch = [self.event(each, value, source_id) | timed for each, value in allowed.items()]
        self._store.post(batch)
        for (parameter, quantity), event in zip(allowed.items(), batch, strict=True):
            self._expect(parameter, int(event["id"]), quantity, timing)
        return {parameter for parameter in values if allowed[parameter] != values[parameter]}

    def event(self, parameter: Parameter, quantity: Quantity, source_id: int) -> Fields:
        return {
            "action": Action.SET,
            "source": source_id,
            "program": self._live[parameter].program,
            "slot": self._slot_address[parameter],
            "value": quantity.number,
            "value_in_beats": quantity.in_beats,
        }

    def _expect(self, parameter: Parameter, id_: int, value: Quantity, timing: Timing) -> None:
        live = self._live[parameter]
        if timing.is_scheduled:
            live.scheduled[id_] = value
        elif timing.length.number:
            live.ramp = id_, value
        else:
            live.written, live.ramp = (id_, value), None

    def settle(self, slot: int, event_id: int) -> Parameter | None:
        """Notes that a write is no longer waiting. None if its patch has been replaced."""
        if live := self._by_slot.get(slot):
            live.scheduled.pop(event_id, None)
        return live.parameter if live else None

    def moved(self) -> dict[Parameter, Quantity]:
        """The patch's parameters that are no longer as its file gives them."""
        values = {
            each: self.present(each)
            for each in self.surface.parameters.values()
            if not each.is_meter
        }
        return {each: value for each, value in values.items() if value != each.value}

    def _allowed(self, parameter: Parameter, wanted: Quantity) -> Quantity:
        if not math.isfinite(wanted.number):
            raise SidemanError("bad_value", f"{parameter.path}: {wanted.number} is not a number")
        return self._within_range(parameter.require_free(), wanted)

    def _within_range(self, parameter: Parameter, quantity: Quantity) -> Quantity:
        number = self.number(parameter, quantity)
        is_in_range = quantity.in_beats and number == quantity.at(self.tempo, parameter.domain.unit)
        return quantity if is_in_range else Quantity(number)


def _target(slot: Rows) -> Quantity:
    beats = float(slot["beats"][0])
    return Quantity(beats, True) if beats else Quantity(float(slot["target"][0]))
