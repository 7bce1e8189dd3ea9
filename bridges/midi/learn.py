"""Learning a control from its first message, and its kind from the next few."""

import re
import sys
from dataclasses import dataclass, field

from ...engine.session.learning import Learnt
from ...engine.session.session import Session
from .controls import Controls
from .decode import Gesture
from .keyboards import ALL_SOUND_OFF, SUSTAIN
from .takeover import MOST_CLICKS, clicks

PAIR_SECONDS = 0.1

_BANK_SELECT = (0, 32)


@dataclass
class _Pupil:
    """A learnt knob that could yet turn out to be another kind."""

    learnt: Learnt
    since: float
    values: list[int]  # The last few.
    dialects: list[str] = field(default_factory=lambda: ["twos", "offset", "signed"])


class Learner:
    def __init__(self, session: Session, controls: Controls) -> None:
        self._session, self._controls = session, controls
        self._pupils: dict[tuple[str | None, int, int], _Pupil] = {}  # By device, channel, number.

    def take(self, gesture: Gesture, device: str | None, channel: int, now: float) -> bool:
        """Whether the message was used up. Keys and the sustain pedal teach only a switch."""
        learning, (kind, number, value, _) = self._session.learning, gesture
        if not (lesson := learning.lesson):
            return kind == "cc" and self._study(gesture, device, channel, now)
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
        if device:
            entry["device"] = _lasting_name(device)
        banked = (e for e in self._controls.mapped(kind, number, device, channel) if e.when)
        if bank := next(filter(self._controls.is_active, banked), None):
            surface = lesson.program.surface
            entry["when"] = {surface.short(path): f"{n:g}" for path, n in bank.when}
        learning.finish(entry, is_studied=True)
        self._controls.notice(gesture, device, channel)
        self._pupils.pop((device, channel, number), None)
        if kind == "cc" and not lesson.takes_switch and "encoder" not in learning.latest[1]:
            self._pupils[device, channel, number] = _Pupil(learning.latest, now, [value])
        return True

    def _study(self, gesture: Gesture, device: str | None, channel: int, now: float) -> bool:
        """Before the message is acted on, so that none is taken in the wrong sense."""
        learning, (_, number, value, _) = self._session.learning, gesture
        half = self._pupils.get(other := (device, channel, number ^ 32))
        if half and number < 64 and len(half.values) == 1 and now - half.since < PAIR_SECONDS:
            learning.amend(self._pupils.pop(other).learnt, cc14=str(number & 31), cc=None)
            return True
        if pupil := self._pupils.get((device, channel, number)):
            pupil.values = [*pupil.values[-2:], value]
            pupil.dialects = [each for each in pupil.dialects if _fits(each, pupil.values)]
            known = pupil.learnt[1].get("encoder")
            if not pupil.dialects:
                del self._pupils[device, channel, number]
            elif known != pupil.dialects[0] and (known or _is_endless(pupil.values)):
                pupil.learnt = learning.amend(pupil.learnt, encoder=pupil.dialects[0])
        return False


def _fits(dialect: str, values: list[int]) -> bool:
    return all(0 < abs(clicks(dialect, each)) <= MOST_CLICKS for each in values)


def _is_endless(values: list[int]) -> bool:
    """A knob with ends neither leaps across its travel nor sends one value three times running."""
    return abs(values[-1] - values[-2]) > 32 or values.count(values[-1]) == 3


def _lasting_name(port: str) -> str:
    """ALSA and Windows end a port's name with numbers that change from day to day."""
    return re.sub(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$", "", port)
