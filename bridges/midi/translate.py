"""What MIDI messages mean to a session, whether they come from a port or from a file."""

from collections.abc import Iterable
from functools import partial

import mido

from ...engine.patch.model import ANY
from ...engine.session.session import Session
from .controls import Controls
from .decode import FINEST, Decoder, Gesture
from .keyboards import Keyboards, is_at_rest
from .learn import Learner
from .switches import Deed


class Translator:
    """Times are in seconds, on any one clock. A file's device is None, and stands in for any."""

    def __init__(self, session: Session) -> None:
        self._session, self._keyboards = session, Keyboards(session)
        self.controls = Controls(session)
        self._learner = Learner(session, self.controls)
        self._decoders: dict[tuple[str | None, int], Decoder] = {}

    def handle(self, message: mido.Message, device: str | None, now: float) -> None:
        if not hasattr(message, "channel") or message.is_meta:
            return
        self._session.catch_up()
        self._act(self._gestures(message, device, now), device, message.channel + 1, now)

    def check(self, now: float) -> None:
        """Acts on half of a 14-bit pair whose other half has not come."""
        for (device, channel), decoder in self._decoders.items():
            self._act(decoder.overdue(now), device, channel, now)

    def unplug(self, device: str | None) -> None:
        with self._session.lock:
            self._keyboards.unplug(device)
            deeds = self.controls.forget(device)
        for deed in deeds:
            deed()
        self._decoders = {key: each for key, each in self._decoders.items() if key[0] != device}

    def _gestures(self, message: mido.Message, device: str | None, now: float) -> list[Gesture]:
        match message.type:
            case "control_change":
                channel = message.channel + 1
                if (device, channel) not in self._decoders:
                    is_wanted = partial(self.controls.mapped, device=device, channel=channel)
                    self._decoders[device, channel] = Decoder(is_wanted)
                return list(
                    self._decoders[device, channel].take(message.control, message.value, now)
                )
            case "note_on" | "note_off":
                return [
                    Gesture("note", message.note, message.velocity * (message.type == "note_on"))
                ]
            case "program_change":
                return [Gesture("program", message.program, message.program)]
            case "pitchwheel":
                return [Gesture("bend", ANY, message.pitch + 8192, FINEST)]
        return [Gesture("aftertouch", getattr(message, "note", ANY), message.value)]

    def _act(
        self, gestures: Iterable[Gesture], device: str | None, channel: int, now: float
    ) -> None:
        session = self._session
        for gesture in gestures:
            deeds: list[Deed] | None
            with session.lock:
                if gesture.kind == "note" and not gesture.value:
                    # It may have gone down under another song, where it was no switch.
                    session.notes.lift(session.notes.player(device, channel), gesture.number)
                if self._keyboards.is_expression(gesture, device, channel):
                    deeds = None
                elif self._learner.take(gesture, device, channel, now):
                    deeds = []
                else:
                    deeds = self.controls.move(gesture, device, channel, now)
                # A mapped control loses its usual meaning, but may have been moved before it did.
                if deeds is None or is_at_rest(gesture):
                    self._keyboards.play(gesture, device, channel)
            for deed in deeds or ():
                deed()
