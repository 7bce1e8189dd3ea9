"""Learning a control from its first message, and its kind from the next few."""

import re

from ...engine.session.session import Session
from .controls import Controls
from .decode import Gesture
from .keyboards import ALL_SOUND_OFF, SUSTAIN

STUDY_SECONDS = 3

_BANK_SELECT = (0, 32)


class Learner:
    def __init__(self, session: Session, controls: Controls) -> None:
        self._session, self._controls = session, controls
        self._pupil: tuple[str | None, int, int] | None = None  # Its device, channel and number.
        self._values: list[int] = []
        self._until = 0.0

    def take(self, gesture: Gesture, device: str | None, channel: int, now: float) -> bool:
        """Whether the message was used up. Keys and the sustain pedal teach only a switch."""
        learning, (kind, number, value, _) = self._session.learning, gesture
        if not (lesson := learning.lesson):
            return now < self._until and kind == "cc" and self._study(gesture, device, channel)
        if kind == "cc" and (number >= ALL_SOUND_OFF or (number in _BANK_SELECT and not value)):
            return False
        if lesson.takes_switch:
            fits = kind == "program" or (kind in ("cc", "note") and value > 63 * (kind == "cc"))
        else:
            fits = kind in ("cc14", "nrpn") or (kind == "cc" and number != SUSTAIN)
        if not fits:
            return False
        entry: dict[str, object] = {kind: str(value if kind == "program" else number)}
        entry["channel"] = str(channel)
        if device:  # Systems add numbers to a port's name, which change from day to day.
            entry["device"] = re.sub(r"[ :\d]+$", "", device) or device
        banked = (e for e in self._controls.mapped(kind, number, device, channel) if e.when)
        if bank := next(filter(self._controls.is_active, banked), None):
            surface = lesson.program.surface
            entry["when"] = {surface.short(path): f"{n:g}" for path, n in bank.when}
        learning.finish(entry)
        self._controls.notice(gesture, device, channel)
        if kind == "cc" and not (lesson.takes_switch or "encoder" in lesson.target):
            self._pupil, self._values = (device, channel, number), [value]
            self._until = now + STUDY_SECONDS
        return True

    def _study(self, gesture: Gesture, device: str | None, channel: int) -> bool:
        assert self._pupil
        learning, number = self._session.learning, self._pupil[2]
        if (
            (device, channel, gesture.number ^ 32) == self._pupil
            and len(self._values) == 1
            and number < 64
        ):
            learning.amend(cc14=str(number & 31), cc=None)
            self._until = 0.0
            return True
        if (device, channel, gesture.number) == self._pupil:
            self._values.append(gesture.value)
            if dialect := _dialect(self._values):
                learning.amend(encoder=dialect)
        return False


def _dialect(values: list[int]) -> str:
    """A knob with ends never sends the same value three times running."""
    if not any(values[n] == values[n + 1] == values[n + 2] for n in range(len(values) - 2)):
        return ""
    small, middle, large = (any(low < v < low + 16 for v in values) for low in (0, 64, 112))
    if middle and small:
        return "signed"
    if small or large:
        return "twos"
    return "offset" if all(48 < v < 80 for v in values) else ""
