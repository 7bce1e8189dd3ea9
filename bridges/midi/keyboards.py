"""Notes, wheels and pedals, with MPE. Everything here runs with the session's lock held."""

from dataclasses import dataclass

from ...engine.patch.model import ANY, Note
from ...engine.session.session import Session
from .decode import Gesture
from .switches import SOURCE

SUSTAIN, TIMBRE = 64, 74
ALL_SOUND_OFF, RESET_CONTROLLERS, ALL_NOTES_OFF = 120, 121, 123

_BEND_RANGE, _MPE_CONFIGURATION = 0, 6  # Registered parameters.
_CENTRE = 8192


def is_at_rest(gesture: Gesture) -> bool:
    """Whether it is the pedal coming up, the wheel springing back, or pressure ending."""
    kind, number, value, _ = gesture
    is_pedal_up = (kind, number) == ("cc", SUSTAIN) and value < 64
    return is_pedal_up or (kind, value) in (("bend", _CENTRE), ("aftertouch", 0))


@dataclass
class _Zone:
    """Each note has a member channel to itself, and the master channel speaks for all."""

    master: int
    members: range
    bend_range: float = 48


class Keyboards:
    def __init__(self, session: Session) -> None:
        self._session, self._zones = session, dict[str | None, list[_Zone]]()

    def unplug(self, device: str | None) -> None:
        self._zones.pop(device, None)
        self._session.notes.unplug(device)

    def _zone(self, device: str | None, channel: int) -> _Zone | None:
        """As the device has announced, or else the whole lower zone if a group asks for MPE."""
        zones = self._zones.get(device)
        if zones is None:
            filters = (
                f for group in self._session.parameters.surface.voices for f in group.filters
            )
            wanted = any(
                f.is_mpe and f.device.lower() in (device or f.device).lower() for f in filters
            )
            zones = [_Zone(1, range(2, 17))] * wanted
        return next((z for z in zones if channel == z.master or channel in z.members), None)

    def is_expression(self, gesture: Gesture, device: str | None, channel: int) -> bool:
        """Whether it belongs to one finger on an MPE keyboard, and so to no mapping."""
        is_kind = gesture[:2] in (("cc", TIMBRE), ("bend", ANY), ("aftertouch", ANY))
        return is_kind and bool((zone := self._zone(device, channel)) and channel != zone.master)

    def play(self, gesture: Gesture, device: str | None, channel: int) -> None:
        notes, (kind, number, value, _) = self._session.notes, gesture
        player, zone = notes.player(device, channel), self._zone(device, channel)
        is_member = bool(zone and channel != zone.master)
        members = zone.members if zone and not is_member else ()
        players = [player, *(notes.player(device, each) for each in members)]
        if kind == "note" and value:
            note = Note(number, gesture.position, channel, device)
            heard_on = Note(number, note.velocity, zone.master, device) if zone else note
            notes.press(note, notes.hearing(heard_on), self._session.feed.source_id(SOURCE))
        elif kind == "bend":
            amount = (value - _CENTRE) / (_CENTRE - (value > _CENTRE))
            for each in players:
                if zone and is_member:
                    each.shift = amount * zone.bend_range
                else:
                    each.bend = amount
                notes.bend(each, only_held=bool(zone and (is_member or each is not player)))
        elif kind == "aftertouch" and number != ANY:
            notes.lean_on(player, number, gesture.position)
        elif kind == "aftertouch" or (kind, number) == ("cc", TIMBRE):
            setattr(player, "timbre" if kind == "cc" else "pressure", gesture.position)
            notes.express(player, only_held=is_member)
        elif kind == "rpn":
            self._configure(number, value, device, channel)
        elif kind == "cc":
            for each in players:
                if number == SUSTAIN:
                    notes.pedal(each, value >= 64)
                elif number == ALL_SOUND_OFF:
                    notes.hush(each)
                elif number == RESET_CONTROLLERS:
                    each.bend = each.shift = each.pressure = 0.0
                    notes.pedal(each, False)
                    notes.bend(each)
                    notes.express(each)
                elif number >= ALL_NOTES_OFF:  # The mode messages above it end notes too.
                    notes.lift_all(each)

    def _configure(self, parameter: int, value: int, device: str | None, channel: int) -> None:
        zone, count = self._zone(device, channel), min(value, 15)
        if parameter == _MPE_CONFIGURATION and channel in (1, 16):
            members = range(2, 2 + count) if channel == 1 else range(16 - count, 16)
            others = [each for each in self._zones.get(device, ()) if each.master != channel]
            self._zones[device] = [_Zone(channel, members)] * bool(count) + others
        elif parameter == _BEND_RANGE and zone and channel != zone.master:
            self._zones.setdefault(device, [zone])
            zone.bend_range = value
