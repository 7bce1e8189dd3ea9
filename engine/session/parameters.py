"""Live parameters: every bridge reads and writes them here."""

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from ..native.records import Rows, address_of
from ..patch import house
from ..patch.model import Parameter, Surface
from ..runtime.events import Action
from ..runtime.machine import Machine
from ..runtime.store import Fields
from ..values import units
from ..values.domain import DEFAULT_TEMPO, Kind
from ..values.errors import SidemanError, about
from ..values.units import Quantity, Unit
from .loader import LoadedProgram
from .macros import Values
from .slots import open_fader, slot_at_rest
from .timing import AT_ONCE, NO_TIME, Timing


@dataclass
class _Live:
    """The slot is the truth. These fields cover for it until a write has reached it."""

    parameter: Parameter
    slot: Rows
    address: int
    program: LoadedProgram | None
    written: tuple[int, Quantity] | None = None
    scheduled: dict[int, Quantity] = field(default_factory=dict)
    ramp: tuple[int, Quantity] | None = None
    batch: int = 0  # The last that moved it.


class Parameters:
    def __init__(self, machine: Machine) -> None:
        self._store, self._rate = machine.store, machine.format.rate
        core, self._house_program = machine.core, address_of(machine.core["house"])
        core["curtain"] = open_fader(self._house_program)
        core["clock"]["beats_per_frame"] = DEFAULT_TEMPO / 60 / self._rate
        self._house, self._live = {}, dict[str, _Live]()
        for name, each in house.HOUSE.items():
            core[name] = slot_at_rest(
                each, each.value, DEFAULT_TEMPO, self._rate, self._house_program
            )
            self._house[each.path] = _Live(each, core[name], address_of(core[name]), None)
        self.metre = units.COMMON_TIME
        self.follow(None, None)

    def follow(self, song: LoadedProgram | None, rig: LoadedProgram | None) -> None:
        self.surface = song.surface if song else Surface("")
        if rig:
            self.surface = self.surface.over(rig.surface)
        self.paths = house.directory(self.surface)
        before, self._live = self._live, dict(self._house)
        for program in filter(None, (song, rig)):
            for path, parameter in program.surface.parameters.items():
                slot, live = program.wiring.slots[path], before.get(path)
                if live is None or live.slot is not slot:
                    live = _Live(parameter, slot, address_of(slot), program)
                live.parameter, self._live[path] = parameter, live
        self.meters = [each for each in self.surface.parameters.values() if each.is_meter]
        self._by_slot = {live.address: live for live in self._live.values()}

    def snapshot(self) -> "Parameters":
        """For reading many values with no lock held. It stays with the patch that plays now."""
        return copy(self)

    @property
    def tempo(self) -> float:
        return self.present(house.HOUSE["tempo"]).number

    @property
    def is_running(self) -> bool:
        return bool(self.present(house.HOUSE["transport"]).number)

    def readable(self, path: str, *, endings: bool = False) -> list[Parameter]:
        """The parameter at a path, or those below it that have a value of their own."""
        found = self.paths.find_all(path, endings=endings)
        return [each for each in found if not each.driven_by] or [found[0].require_free()]

    def settable(self, values: Mapping[str, Quantity]) -> dict[Parameter, Quantity]:
        """Those of some stored values that still have a parameter to take them."""
        found = ((self.paths.items.get(path), value) for path, value in values.items())
        return {
            each: value for each, value in found if each and not (each.driven_by or each.is_meter)
        }

    def present(self, parameter: Parameter) -> Quantity:
        """Smoothing does not count as being under way, so a value reads back as it was set."""
        live = self._live[parameter.path]
        if parameter.is_meter and live.program:
            return Quantity(float(f"{live.program.wiring.meter(parameter):.6g}"))
        if live.written and self._is_in_flight(live.written):
            return live.written[1]
        if live.slot["is_ramping"][0] and parameter.domain.continuous:
            return Quantity(parameter.domain.clamp(float(f"{live.slot['now'][0]:.6g}")))
        return _target(live.slot)

    def eventual(self, parameter: Parameter) -> Quantity:
        """Where it will rest once any ramp has ended."""
        return self._ramping_to(self._live[parameter.path]) or self.present(parameter)

    def is_ramping(self, parameter: Parameter, batch: int) -> bool:
        live = self._live.get(parameter.path)
        return bool(live and live.batch == batch and self._ramping_to(live))

    def is_as_loaded(self, parameter: Parameter) -> bool:
        return not self._live[parameter.path].batch and self.present(parameter) == parameter.value

    def is_moving(self, parameter: Parameter) -> bool:
        return self._ramping_to(self._live[parameter.path]) is not None

    def heading_for(self, parameter: Parameter) -> Quantity | None:
        """The end of a change that is waiting or under way."""
        live = self._live[parameter.path]
        return next(reversed([*live.scheduled.values()]), None) or self._ramping_to(live)

    def halt(self, parameter: Parameter) -> Fields:
        return {"action": Action.HALT, "slot": self._live[parameter.path].address}

    def _is_in_flight(self, write: tuple[int, Quantity]) -> bool:
        return not self._store.has_arrived(write[0])

    def number(self, parameter: Parameter, quantity: Quantity | None = None) -> float:
        """In base units. The present value, unless another is given."""
        quantity = quantity or self.present(parameter)
        tempo = self.tempo if quantity.in_beats else DEFAULT_TEMPO
        return parameter.domain.clamp(quantity.at(tempo, parameter.domain.unit))

    def display(self, parameter: Parameter) -> str:
        return parameter.domain.display(self._within_range(parameter, self.present(parameter)))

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
        if target := self.heading_for(parameter):
            reading |= {"target": self.number(parameter, target), "pending": True}
        return reading

    def _ramping_to(self, live: _Live) -> Quantity | None:
        if live.ramp and self._is_in_flight(live.ramp):
            return live.ramp[1]
        is_overtaken = live.written and self._is_in_flight(live.written)
        return _target(live.slot) if live.slot["is_ramping"][0] and not is_overtaken else None

    def parse(self, parameter: Parameter, given: str | float) -> Quantity:
        with about(parameter.path):
            return parameter.domain.parse(given, self.metre)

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
            step = domain.parse(given, self.metre)
        if step.in_beats and present.in_beats and domain.unit is Unit.SECONDS:
            return Quantity(present.number + step.number, True)
        return Quantity(float(f"{self.number(parameter) + step.at(self.tempo, domain.unit):.12g}"))

    def write(
        self,
        values: Mapping[Parameter, Quantity],
        common: Fields,
        timing: Timing = AT_ONCE,
        glide: float = 0.0,
    ) -> Values:
        """The one place where ranges are enforced. Returns what was written.

        Switches and choices change as a ramp starts. For a button, the length is how long it stays.
        A glide is smoothing of so many seconds, for the parameters that have any.
        """
        allowed = {each: self._allowed(each, wanted) for each, wanted in values.items()}
        abrupt = replace(timing, length=NO_TIME) if timing.length.number else timing
        timings = [
            abrupt if each.domain.kind in (Kind.TOGGLE, Kind.CHOICE) else timing for each in allowed
        ]
        fields = {each: each.fields(self._rate) | common for each in (timing, abrupt)}
        batch = [
            self.event(*each, glide) | fields[own]
            for each, own in zip(allowed.items(), timings, strict=True)
        ]
        self._store.post(batch)
        for (parameter, quantity), event, own in zip(allowed.items(), batch, timings, strict=True):
            self.expect(parameter, event, quantity, own)
        return allowed

    def event(self, parameter: Parameter, quantity: Quantity, glide: float = 0.0) -> Fields:
        live, glides = self._live[parameter.path], parameter.smooth and parameter.domain.continuous
        return {
            "action": Action.SET,
            "program": live.program.address if live.program else self._house_program,
            "slot": live.address,
            "value": quantity.number,
            "value_in_beats": quantity.in_beats,
            "glide": round(glide * self._rate) if glides else 0,
        }

    def expect(self, parameter: Parameter, event: Fields, value: Quantity, timing: Timing) -> None:
        live, id_ = self._live[parameter.path], int(event["id"])
        if timing.is_scheduled:
            live.scheduled[id_] = value
            return
        live.batch = int(event.get("batch", 0))
        if timing.length.number and parameter.domain.continuous:
            live.ramp = id_, value
        else:
            live.written, live.ramp = (id_, value), None

    def settle(self, slot: int, event_id: int, batch: int | None) -> Parameter | None:
        """Notes that a write is no longer waiting, and its `batch` if it has been applied.

        None if its patch has been replaced.
        """
        live = self._by_slot.get(slot)
        if live and live.scheduled.pop(event_id, None) and batch is not None:
            live.batch = batch
        return live.parameter if live else None

    def moved(self, program: LoadedProgram) -> dict[str, Quantity]:
        """The values of a patch that are no longer as its file gives them."""
        own = (each for each in program.surface.parameters.values() if each.is_lasting)
        return {each.path: value for each in own if (value := self.eventual(each)) != each.value}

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
