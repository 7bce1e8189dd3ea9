"""What MIDI messages mean to a session, whether they come from a port or from a file."""

import re
from collections.abc import Iterator

import mido

from ...engine.patch.model import Note, is_from
from ...engine.session.feed import Change
from ...engine.session.session import Session
from ...engine.values.errors import SidemanError
from ...engine.values.units import Quantity

SOURCE = "midi"

_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLLERS, _ALL_NOTES_OFF = 64, 120, 121, 123


def handle(session: Session, message: mido.Message, device: str | None) -> None:
    if message.type not in (
        "note_on",
        "note_off",
        "pitchwheel",
        "control_change",
        "program_change",
    ):
        return
    session.catch_up()
    kind, _, position = _switch(message)
    if session.learning.lesson and _learn(session, message, device):
        return
    # A key that comes up may have gone down under another song, where it was no switch.
    if (kind, position) == ("note", 0) or not _run_commands(session, message, device):
        _play(session, message, device)


def _switch(message: mido.Message) -> tuple[str, int, float]:
    """What kind of control it comes from, its number, and where it stands from 0 to 1."""
    if message.type == "control_change":
        return "cc", message.control, message.value / 127
    if message.type == "program_change":
        return "program", message.program, 1.0
    if message.type == "pitchwheel":
        return "wheel", 0, 0.0
    return "note", message.note, float(message.type == "note_on" and message.velocity > 0)


def _learn(session: Session, message: mido.Message, device: str | None) -> bool:
    """The sustain pedal and the keys are being played, so only a switch takes them."""
    kind, number, position = _switch(message)
    with session.lock:
        if not (lesson := session.learning.lesson) or kind == "wheel":
            return False
        is_knob = kind == "cc" and number != _SUSTAIN
        is_press = position > 0.5 and (kind != "program" or "path" not in lesson.target)
        if not (is_press if lesson.takes_switch else is_knob):
            return False
        name = {"device": re.sub(r"[ :\d]+$", "", device)} if device else {}
        session.learning.finish({kind: str(number), "channel": str(message.channel + 1)} | name)
        return True


def _run_commands(session: Session, message: mido.Message, device: str | None) -> bool:
    """A switch acts as it is pressed. A matched message loses its usual meaning."""
    kind, number, position = _switch(message)
    triggers = [
        each
        for each in session.learning.triggers
        if (each.kind, each.number) == (kind, number)
        and is_from(each.device, each.channels, device, message.channel + 1)
    ]
    for trigger in triggers if position > 0.5 else ():
        try:
            session.do(trigger.command, dict(trigger.arguments), SOURCE)
        except SidemanError as error:
            session.announce(SOURCE, trigger.command, f"failed: {error.message}")
    if triggers:
        with session.lock:
            _turn_knobs(session, message, device)
    return bool(triggers)


def _play(session: Session, message: mido.Message, device: str | None) -> None:
    with session.lock:
        notes, channel = session.notes, message.channel + 1
        player = notes.player(device, channel)
        if message.type == "note_off" or (message.type == "note_on" and not message.velocity):
            notes.lift(player, message.note)
            _turn_knobs(session, message, device)
        elif _turn_knobs(session, message, device) or message.type == "program_change":
            pass  # A mapped control loses its usual meaning.
        elif message.type == "note_on":
            note = Note(message.note, message.velocity / 127, channel, device)
            notes.press(note, notes.hearing(note), session.feed.source_id(SOURCE))
        elif message.type == "pitchwheel":
            notes.bend(player, message.pitch / (8191 if message.pitch > 0 else 8192))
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
    kind, control, position = _switch(message)
    for knob in session.learning.knobs:
        is_sender = is_from(knob.device, knob.channels, device, message.channel + 1)
        if (knob.kind, knob.number) == (kind, control) and is_sender:
            parameter = parameters.paths.items[knob.path]
            number = parameter.domain.from_position(position, knob.ends)
            values[parameter] = Quantity(number)
    if values:
        session.touch(values, SOURCE)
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
    for knob in session.learning.knobs:
        if knob.path in moved and knob.kind == "cc":
            parameter = parameters.paths.items[knob.path]
            value = parameters.reading(parameter)
            position = parameter.domain.to_position(value.get("target", value["value"]), knob.ends)
            channel = knob.channels[0] - 1 if knob.channels else 0
            yield mido.Message(
                "control_change", channel=channel, control=knob.number, value=round(position * 127)
            )
