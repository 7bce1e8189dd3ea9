"""Telling lights and motor faders where their parameters stand."""

from collections.abc import Iterator

import mido

from ...engine.patch.model import Knob
from ...engine.session.following import Follower
from ...engine.session.session import Session
from .controls import Controls
from .decode import FINEST


class Feedback:
    """A control is told only what it does not show already, so a hand never meets a motor."""

    def __init__(self, session: Session, controls: Controls) -> None:
        self._session, self._controls, self._follower = session, controls, Follower(session)
        self._mappings: object = None

    def forget(self) -> None:
        """For an output that has just been plugged in."""
        self._controls.lamps.clear()
        self._mappings = None

    def due(self, now: float) -> Iterator[tuple[Knob, list[mido.Message]]]:
        session, controls = self._session, self._controls
        parameters, mappings = session.parameters, session.learning.mappings
        if not (self._follower.take().moved or mappings is not self._mappings):
            return
        self._mappings, told = mappings, set()
        for knob in mappings:
            if not (isinstance(knob, Knob) and controls.is_active(knob)):
                continue
            parameter, lamp = parameters.paths.items[knob.path], controls.lamp(knob)
            position = parameter.domain.to_position(parameters.number(parameter), knob.ends)
            value = round(position * (127 if knob.kind in ("cc", "note") else FINEST))
            # Of the targets of one knob, the first is the one that it shows.
            if id(lamp) not in told and value != lamp.value and now >= lamp.busy_until:
                lamp.value = value
                lamp.sent.append((now, value))
                yield knob, _messages(knob, value)
            elif id(lamp) not in told and value != lamp.value:
                self._mappings = None
            told.add(id(lamp))


def _messages(knob: Knob, value: int) -> list[mido.Message]:
    channel, number = knob.channels[0] - 1 if knob.channels else 0, knob.number
    if knob.kind == "note":
        return [mido.Message("note_on", channel=channel, note=number, velocity=value)]
    if knob.kind == "bend":
        return [mido.Message("pitchwheel", channel=channel, pitch=value - 8192)]
    changes = {
        "cc": [(number, value)],
        "cc14": [(number, value >> 7), (number + 32, value & 127)],
        "nrpn": [(99, number >> 7), (98, number & 127), (6, value >> 7), (38, value & 127)],
    }
    return [
        mido.Message("control_change", channel=channel, control=control, value=each)
        for control, each in changes.get(knob.kind, ())
    ]
