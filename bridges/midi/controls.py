"""Mapped knobs and switches. Everything here runs with the session's lock held."""

import math
from collections import deque
from dataclasses import dataclass, field

from ...engine.patch.mappings import STAGE_COMMANDS
from ...engine.patch.model import ANY, Knob, MidiControl, Parameter, Trigger, is_from
from ...engine.session.macros import Values
from ...engine.session.session import Session
from ...engine.values.domain import Kind
from ...engine.values.units import Quantity
from .decode import Gesture
from .takeover import accelerated, clicks, taken_over

SOURCE = "midi"
ECHO_SECONDS = 0.15
HAND_SECONDS = 0.3

Command = tuple[str, dict[str, str]]

# What a momentary switch does as it comes up, and a toggle every second time.
_OPPOSITES = {"start": "stop", "stop": "start", "next": "previous", "previous": "next"}
_OPPOSITES |= {"scene": "undo", "goto": "undo", "undo": "redo", "redo": "undo"}


@dataclass
class Hardware:
    """What is known of one physical control."""

    value: int | None = None
    moved_at: float = -math.inf
    holds: dict[str, tuple[float, Quantity]] = field(default_factory=dict)  # Position, and value.
    is_on: bool = False


@dataclass
class Lamp:
    """What one control's light or motor shows."""

    value: int | None = None
    busy_until: float = 0.0  # A hand is on it.
    sent: deque[tuple[float, int]] = field(default_factory=lambda: deque(maxlen=16))


class Controls:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._hardware: dict[tuple[str | None, int, str, int], Hardware] = {}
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

    def notice(self, gesture: Gesture, device: str | None, channel: int) -> Hardware:
        hardware = self._hardware.setdefault((device, channel, *gesture[:2]), Hardware())
        hardware.value = gesture.value
        return hardware

    def forget(self, device: str | None) -> None:
        """Its knobs may be anywhere when it comes back, and its pedals are up."""
        for key in [key for key in self._hardware if key[0] == device]:
            _, channel, kind, number = key
            for knob in self.mapped(kind, number, device, channel):
                if isinstance(knob, Knob) and self._is_held(knob) and self._hardware[key].value:
                    self.move(Gesture(kind, number, 0), device, channel, math.inf)
                    break
            del self._hardware[key]

    def _is_held(self, knob: Knob) -> bool:
        is_button = self._session.parameters.paths.items[knob.path].domain.kind is Kind.BUTTON
        return knob.mode == "momentary" or (not knob.mode and (is_button or knob.kind == "note"))

    def move(
        self, gesture: Gesture, device: str | None, channel: int, now: float
    ) -> list[Command] | None:
        """Returns the commands to run, or None if the control has no mapping in this bank."""
        mappings = list(filter(self.is_active, self.mapped(*gesture[:2], device, channel)))
        hardware = self._hardware.get((device, channel, *gesture[:2]), Hardware())
        if any(self._is_echo(each, gesture, now) for each in mappings):
            self.notice(gesture, device, channel)
            return []
        is_down, was_down = _is_down(gesture, gesture.value), _is_down(gesture, hardware.value or 0)
        # Some switches send only presses. A pedal that sweeps through its upper half is one press.
        is_press = is_down and (
            not was_down or gesture.kind == "program" or gesture.value == hardware.value
        )
        is_edge = is_press or (was_down and not is_down)
        values, commands, struck = Values(), list[Command](), list[Parameter]()
        for each in mappings:
            if isinstance(each, Trigger):
                commands += _fired(each, gesture, hardware, is_press, is_edge)
                continue
            parameter = self._session.parameters.paths.items[each.path]
            if each.mode in ("toggle", "any") or (each.kind, each.number > ANY) == (
                "program",
                True,
            ):
                is_due = is_press or (
                    each.mode == "any" and (is_edge or gesture.value == hardware.value)
                )
                position = self._flipped(each, parameter) if is_due else None
                struck += [parameter] * (is_due and parameter.domain.kind is Kind.BUTTON)
            else:
                position = self._position(each, parameter, gesture, hardware, now)
            if position is not None:
                values[parameter] = Quantity(parameter.domain.from_position(position, each.ends))
                hardware.holds[each.path] = position, values[parameter]
            if not (each.encoder or each.mode in ("toggle", "any")):
                lamp = self.lamp(each)
                lamp.value, lamp.busy_until = gesture.value, now + HAND_SECONDS
        self._hardware[device, channel, *gesture[:2]] = hardware
        hardware.value, hardware.moved_at = gesture.value, now
        hardware.is_on ^= is_press
        if values:
            self._session.touch(values, SOURCE)
            self._session.release(struck, SOURCE)
        return commands if mappings else None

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
            return at + 1 / max(abs(knob.ends[1] - knob.ends[0]), 1)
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
        value = held if is_as_left else domain.to_position(parameters.number(parameter), knob.ends)
        if knob.encoder:
            turned = accelerated(clicks(knob.encoder, gesture.value), now - hardware.moved_at)
            if not domain.continuous:
                turned = math.copysign(1 / max(abs(knob.ends[1] - knob.ends[0]), 1), turned) * bool(
                    turned
                )
            return max(0.0, min(value + turned, 1.0))

        last = None if hardware.value is None else hardware.value / gesture.top
        shown = self.lamp(knob).value
        if (
            last is not None
            and shown is not None
            and abs(gesture.value - shown) < abs(gesture.position - last) * gesture.top
        ):
            last = shown / gesture.top  # A motor has moved it.
        is_untouched = last is None and present == parameter.value and not is_ramping
        is_caught = (is_as_left and held == last) or (is_untouched and knob.takeover == "scale")
        if is_caught or knob.kind not in ("cc", "cc14", "nrpn") or not domain.continuous:
            return gesture.position
        return taken_over(knob.takeover, last, gesture.position, value, is_ramping=is_ramping)


def _is_down(gesture: Gesture, value: int) -> bool:
    return gesture.kind == "program" or value > (0 if gesture.kind == "note" else gesture.top / 2)


def _fired(
    trigger: Trigger, gesture: Gesture, hardware: Hardware, is_press: bool, is_edge: bool
) -> list[Command]:
    arguments = dict(trigger.arguments)
    if trigger.number == ANY and trigger.kind == "program" and trigger.command in ("scene", "goto"):
        arguments.setdefault(STAGE_COMMANDS[trigger.command][0], str(gesture.value + 1))
    is_repeat = trigger.mode == "any" and gesture.value == hardware.value
    if not (is_press or is_repeat or (is_edge and trigger.mode in ("momentary", "any"))):
        return []
    goes_back = {"momentary": not is_press, "toggle": hardware.is_on}.get(trigger.mode)
    if goes_back and (opposite := _OPPOSITES.get(trigger.command)):
        return [(opposite, {k: v for k, v in arguments.items() if k in STAGE_COMMANDS[opposite]})]
    return [(trigger.command, arguments)]
