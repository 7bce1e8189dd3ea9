"""What MIDI messages mean to a session, whether they come from a port or from a file."""

from collections.abc import Iterator

import mido

from ...engine.patch.model import Note, is_from
from ...engine.session.feed import Change
from ...engine.session.session import Session
from ...engine.values.units import Quantity

SOURCE = "midi"

_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLLERS, _ALL_NOTES_OFF = 64, 120, 121, 123


def handle(session: Session, message: mido.Message, device: str | None) -> None:
    if message.type not in ("note_on", "note_off", "pitchwheel", "control_change"):
        return
    with session.lock:
        notes, channel = session.notes, message.channel + 1
        player = notes.player(device, channel)
        if message.type == "note_on" and message.velocity:
            note = Note(message.note, message.velocity / 127, channel, device)
            notes.press(note, notes.hearing(note), session.feed.source_id(SOURCE))
        elif message.type in ("note_on", "note_off"):
            notes.lift(player, message.note)
        elif message.type == "pitchwheel":
            notes.bend(player, message.pitch / (8191 if message.pitch > 0 else 8192))
        elif _turn_knobs(session, message, device):
            pass  # A mapped controller loses its usual meaning.
        elif message.control == _SUSTAIN:
            notes.pedal(player, message.value >= 64)
        elif message.control == _ALL_SOUND_OFF:
            notes.hush(player)
        elif message.control == _RESET_CONTROLLERS:
            notes.pedal(player, False)
            notes.bend(player, 0.0)
        elif message.control >= _ALL_NOTES_OFF:  # The mode messages above it end notes too.
            notes.lift_all(player)


def _turn_knobs(session: Session, message: mido.Message, device: str | None) -> bool:
    parameters, values = session.parameters, {}
    for knob in parameters.surface.knobs:
        is_sender = is_from(knob.device, knob.channels, device, message.channel + 1)
        if knob.cc == message.control and is_sender:
            parameter = parameters.paths.items[knob.path]
            number = parameter.domain.from_position(message.value / 127, knob.ends)
            values[parameter] = Quantity(number)
    if values:
        session.set(values, SOURCE)
    return bool(values)


def unplug(session: Session, device: str | None) -> None:
    """Lets go of everything that a device was holding."""
    with session.lock:
        for player in session.notes.players(device):
            player.is_pedal_down, player.bend = False, 0.0
            session.notes.lift_all(player)


def feedback(session: Session, changes: list[Change]) -> Iterator[mido.Message]:
    """Where the mapped knobs should now stand, after something other than MIDI has moved them."""
    parameters = session.parameters
    moved = {change.path for change in changes if change.source != SOURCE}
    for knob in parameters.surface.knobs:
        if knob.path in moved:
            parameter = parameters.paths.items[knob.path]
            value = parameters.reading(parameter)
            position = parameter.domain.to_position(value.get("target", value["value"]), knob.ends)
            channel = knob.channels[0] - 1 if knob.channels else 0
            yield mido.Message(
                "control_change", channel=channel, control=knob.cc, value=round(position * 127)
            )
