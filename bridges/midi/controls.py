"""Mapped knobs and switches. Everything here runs with the session's lock held."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import partial

from ...engine.patch.model import ANY, Knob, MidiControl, Parameter, Trigger, is_from
from ...engine.session.macros import Values
from ...engine.session.session import Session
from ...engine.values.domain import Domain, Kind
from ...engine.values.units import Quantity
from . import switches
from .decode import Gesture
from .switches import SOURCE, Deed, WaysBack
from .takeover import accelerated, clicks, taken_over

ECHO_SECONDS = 0.15
HAND_SECONDS = 0.3


@dataclass
class Hardware:
    """What is known of one physical control."""

    value: int | None = None
    moved_at: float = -math.inf
    holds: dict[str, tuple[float, Quantity]] = field(default_factory=dict)  # Position, and value.
    pressed: dict[Knob, Quantity] = field(default_factory=dict)
    ways_back: WaysBack = field(default_factory=dict)


@dataclass
class Lamp:
    """What one control's light or motor shows."""

    value: int | None = None
    busy_until: float = 0.0  # A hand is on it.
    sent: deque[tuple[float, int]] = field(default_factory=lambda: deque(maxlen=16))


class Controls:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._hardware = defaultdict[tuple[str | None, int, str, int], Hardware](Hardware)
        self.lamps: dict[tuple[str, int, str, tuple[int, ...]], Lamp] = {}

    def lamp(self, knob: Knob) -> Lamp:
        return self.lamps.setdefault((knob.kind, knob.number, knob.device, knob.channels), Lamp())

    def mapped(
        self, kind: str, number: int, device: str | None, channel: int
    ) -> list[Knob | Trigger]:
        """In every bank."""
        known = self._session.learning.by_control
        found = known.get((kind, number), [])
        if kind == "program":
            found = found or known.get((kind, ANY), [])
        return [each for each in found if is_from(each.device, each.channels, device, channel)]

    def is_active(self, mapping: MidiControl) -> bool:
        parameters = self._session.parameters
        return all(parameters.number(parameters.paths.items[p]) == n for p, n in mapping.when)

    def notice(self, gesture: Gesture, device: str | None, channel: int) -> None:
        self._hardware[device, channel, *gesture[:2]].value = gesture.value

    def forget(self, device: str | None) -> list[Deed]:
        """Its knobs may be anywhere when it comes back, and its pedals are up."""
        gone = [self._hardware.pop(key) for key in list(self._hardware) if key[0] == device]
        return [deed for hardware in gone for deed in self._let_go(hardware)]

    def _let_go(self, hardware: Hardware) -> list[Deed]:
        """Ends what a press began, even if its bank or its mapping has gone meanwhile."""
        parameters, values = self._session.parameters, Values()
        while hardware.pressed:
            knob, pressed = hardware.pressed.popitem()
            parameter = parameters.paths.items.get(knob.path)
            if parameter and parameters.present(parameter) == pressed:
                values |= parameters.settable({knob.path: Quantity(knob.ends[0])})
        if values:
            self._session.touch(values, SOURCE)
        return switches.release(hardware.ways_back)

    def _is_held(self, knob: Knob) -> bool:
        is_button = self._session.parameters.paths.items[knob.path].domain.kind is Kind.BUTTON
        return knob.mode == "momentary" or (not knob.mode and (is_button or knob.kind == "note"))

    def move(
        self, gesture: Gesture, device: str | None, channel: int, now: float
    ) -> list[Deed] | None:
        """Returns what is left to do, or None if the control has no mapping in this bank."""
        mappings = list(filter(self.is_active, self.mapped(*gesture[:2], device, channel)))
        hardware = self._hardware[device, channel, *gesture[:2]]
        if any(self._is_echo(each, gesture, now) for each in mappings):
            hardware.value = gesture.value
            return []
        is_down, was_down = _is_down(gesture, gesture.value), _is_down(gesture, hardware.value or 0)
        # Some switches send only presses. A pedal that sweeps through its upper half is one press.
        is_press = is_down and (
            not was_down or gesture.kind == "program" or gesture.value == hardware.value
        )
        is_edge = is_press or (was_down and not is_down)
        values, struck = Values(), list[Parameter]()
        deeds = [] if is_down else self._let_go(hardware)
        for each in mappings:
            is_due = is_press or (
                each.mode == "any" and (is_edge or gesture.value == hardware.value)
            )
            if isinstance(each, Trigger):
                press = partial(switches.press, self._session, each, gesture.value)
                deeds += [partial(press, hardware.ways_back)] * is_due
                continue
            parameter = self._session.parameters.paths.items[each.path]
            if each.mode in ("toggle", "any") or (each.kind == "program" and each.number != ANY):
                position = self._flipped(each, parameter) if is_due else None
                struck += [parameter] * (is_due and parameter.domain.kind is Kind.BUTTON)
            else:
                position = self._position(each, parameter, gesture, hardware, now)
            if position is not None:
                values[parameter] = Quantity(_number_at(position, parameter.domain, each.ends))
                if is_down and self._is_held(each):
                    hardware.pressed[each] = values[parameter]
                hardware.holds[each.path] = position, values[parameter]
            if not (each.encoder or each.mode in ("toggle", "any")):
                lamp = self.lamp(each)
                lamp.value, lamp.busy_until = gesture.value, now + HAND_SECONDS
        hardware.value, hardware.moved_at = gesture.value, now
        if values:
            self._session.touch(values, SOURCE)
            self._session.release(struck, SOURCE)
        return deeds if mappings or deeds else None

    def _is_echo(self, mapping: MidiControl, gesture: Gesture, now: float) -> bool:
        """Some controllers, and any loop of cables, send back what they are told."""
        if not isinstance(mapping, Knob) or mapping.encoder:
            return False
        sent = self.lamp(mapping).sent
        echo = next((e for e in sent if e[1] == gesture.value and now - e[0] < ECHO_SECONDS), None)
        if echo:
            sent.remove(echo)
        return echo is not None

    def _flipped(self, knob: Knob, parameter: Parameter) -> float:
        domain = parameter.domain
        at = domain.to_position(self._session.parameters.number(parameter), knob.ends)
        if domain.kind is Kind.BUTTON or (knob.kind == "program" and not knob.mode):
            return 1.0
        if domain.kind is Kind.CHOICE and at < 1:
            return at + _one_step(knob)
        return float(at < 0.5)

    def _position(
        self, knob: Knob, parameter: Parameter, gesture: Gesture, hardware: Hardware, now: float
    ) -> float | None:
        parameters, domain = self._session.parameters, parameter.domain
        if knob.kind == "note" or knob.mode or domain.kind in (Kind.TOGGLE, Kind.BUTTON):
            return float(
                clicks(knob.encoder, gesture.value) > 0
                if knob.encoder
                else _is_down(gesture, gesture.value)
            )
        if knob.kind == "program" and not domain.continuous:
            return domain.to_position(gesture.value, knob.ends)
        present, is_ramping = parameters.present(parameter), parameters.is_moving(parameter)
        held, as_left = hardware.holds.get(knob.path, (0.0, None))
        is_as_left = present == as_left and not is_ramping
        value = held if is_as_left else _place_of(parameters.number(parameter), domain, knob.ends)
        if knob.encoder:
            turned = accelerated(clicks(knob.encoder, gesture.value), now - hardware.moved_at)
            if turned and not domain.continuous:
                turned = math.copysign(_one_step(knob), turned)
            return max(min(value, 0.0), min(value + turned, max(value, 1.0)))

        last = None if hardware.value is None else hardware.value / gesture.top
        shown = self.lamp(knob).value
        if (
            last is not None
            and shown is not None
            and abs(gesture.value - shown) < abs(gesture.position - last) * gesture.top
        ):
            last = shown / gesture.top  # A motor has moved it.
        is_untouched = last is None and parameters.is_as_loaded(parameter)
        is_caught = (is_as_left and held == last) or (is_untouched and knob.takeover == "scale")
        is_sprung = knob.kind not in ("cc", "cc14", "nrpn") and knob.takeover != "pickup"
        if is_caught or is_sprung or not domain.continuous:
            return gesture.position
        return taken_over(knob.takeover, last, gesture.position, value, is_ramping=is_ramping)


def _is_down(gesture: Gesture, value: int) -> bool:
    return gesture.kind == "program" or value > (0 if gesture.kind == "note" else gesture.top / 2)


def _one_step(knob: Knob) -> float:
    """The share of its travel from one choice to the next."""
    return 1 / max(abs(knob.ends[1] - knob.ends[0]), 1)


def _place_of(number: float, domain: Domain, ends: tuple[float, float]) -> float:
    """Along a knob's travel. It is below 0 or above 1 for a value that the knob does not reach."""
    first, last, at = map(domain.to_position, (*ends, number))
    return (at - first) / (last - first) if first != last else 0.0


def _number_at(place: float, domain: Domain, ends: tuple[float, float]) -> float:
    if 0 <= place <= 1 or not domain.continuous:
        return domain.from_position(place, ends)
    first, last = map(domain.to_position, ends)
    return domain.from_position(first + place * (last - first))
