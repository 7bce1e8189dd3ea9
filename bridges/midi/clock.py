"""MIDI clock, in and out: 24 ticks to a quarter note."""

import math
from collections import deque
from collections.abc import Iterator

import mido
import numpy as np

from ...engine.patch.house import HOUSE
from ...engine.runtime.events import Action
from ...engine.session.session import CLOCK, Session
from ...engine.session.timing import AT_ONCE
from ...engine.values.domain import TEMPO
from ...engine.values.units import Quantity

TICKS = 24
MESSAGES = ("clock", "start", "continue", "stop", "songpos")
SILENT_SECONDS = 0.5

_FEWEST, _MOST = 2 * TICKS, 16 * TICKS
_DOUBT = 5  # Standard errors.
_LARGEST_NUDGE, _SMALLEST_NUDGE, _LOST = 1 / 48, 1 / 480, 1 / 4  # In beats.


def _fitted(times: list[float]) -> tuple[float, float]:
    """The tempo of a straight line through the ticks, and how far off that could be."""
    counts = np.arange(len(times)) - (len(times) - 1) / 2
    offsets = np.subtract(times, np.mean(times))
    period = max(float(counts @ offsets / (counts @ counts)), 1e-6)
    error = float(np.std(offsets - period * counts)) / math.sqrt(counts @ counts)
    tempo = 60 / TICKS / period
    return tempo, max(_DOUBT * tempo * error / period, 0.03)


class ClockIn:
    """The tempo moves only when the ticks leave no doubt, so that synced delays hold still.

    What that leaves over, and the drift between two crystals, is made up by nudging the beat.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._times: deque[float] = deque(maxlen=_MOST)
        self._errors: list[float] = []
        self._device, self._ticks, self._is_playing, self._starts = "", 0, False, False

    def take(self, message: mido.Message, device: str, now: float, frame: float) -> None:
        if self._device not in ("", device) and self._times:
            return
        self._device = device
        match message.type:
            case "clock":
                self._tick(now, frame)
            case "start" | "continue":
                self._ticks, self._starts = self._ticks * (message.type == "continue"), True
            case "songpos":
                self._ticks, self._starts = message.pos * TICKS // 4, self._is_playing
            case "stop":
                self._is_playing = self._starts = False
                self._post(Action.RELEASE, 0, transport=0.0)

    def check(self, now: float) -> None:
        if self._times and now - self._times[-1] > SILENT_SECONDS:
            self._times.clear()
            self._session.transport.leader = ""

    def _tick(self, now: float, frame: float) -> None:
        session = self._session
        self._times.append(now)
        if len(self._times) >= _FEWEST and (len(self._times) < _MOST or self._ticks % 3 == 0):
            self._follow_tempo()
        if self._starts:  # The song begins with the first tick after Start.
            self._starts, self._is_playing, self._errors = False, True, []
            self._post(Action.RESTART, self._ticks / TICKS, transport=1.0)
        elif self._is_playing and session.parameters.is_running:
            self._keep_step(self._ticks / TICKS - session.transport.song_beats(frame))
        self._ticks += self._is_playing

    def _follow_tempo(self) -> None:
        session, times = self._session, list(self._times)
        (tempo, doubt), (lately, recent_doubt) = _fitted(times), _fitted(times[-TICKS:])
        if abs(lately - tempo) > 1.5 * recent_doubt:
            self._times = deque(times[-TICKS:], _MOST)
            tempo, doubt = lately, recent_doubt
        if abs(tempo - session.parameters.tempo) > doubt:
            # The roundest figure that the ticks allow.
            figures = (round(tempo, digits) for digits in range(3))
            tempo = next(each for each in figures if abs(each - tempo) <= doubt)
            session.write({HOUSE["tempo"]: Quantity(TEMPO.clamp(tempo))}, CLOCK, AT_ONCE)
        session.transport.leader = self._device

    def _keep_step(self, error: float) -> None:
        """Between beats and their usual divisions, so that no line is crossed twice."""
        self._errors.append(error)
        if self._ticks % TICKS != 10 or len(self._errors) < TICKS // 4:
            return
        usual, self._errors = float(np.median(self._errors)), []
        if abs(usual) > _LOST:
            self._post(Action.RESTART, max(self._session.transport.song_beats() + error, 0))
        elif abs(usual) > _SMALLEST_NUDGE:
            self._post(Action.NUDGE, max(-_LARGEST_NUDGE, min(usual, 4 * _LARGEST_NUDGE)))

    def _post(self, action: Action, value: float, transport: float | None = None) -> None:
        session = self._session
        with session.machine.store.together():
            if transport is not None:
                session.write({HOUSE["transport"]: Quantity(transport)}, CLOCK, AT_ONCE)
            session.machine.store.post([session.batch(CLOCK) | {"action": action, "value": value}])


class ClockOut:
    """Ticks go on while the transport is stopped, so that other gear knows the tempo."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._run: int | None = -1  # Which start of the transport it is sending, if any.
        self._sent = 0

    def due(self, frame: float) -> Iterator[mido.Message]:
        machine = self._session.machine
        beats = self._session.transport.song_beats(frame)
        is_playing = machine.core["transport"]["target"][0] and beats >= 0
        run = int(machine.core["clock"]["starts"][0]) if is_playing else None
        ticks = math.floor(TICKS * (beats if is_playing else machine.beat(frame)))
        if run != self._run:
            if self._run not in (None, -1):
                yield mido.Message("stop")
            self._run, self._sent = run, ticks
            if run is not None and ticks < TICKS // 4:
                self._sent = -1
                yield mido.Message("start")
            elif run is not None:
                sixteenths = ticks // (TICKS // 4) + 1
                self._sent = sixteenths * (TICKS // 4) - 1
                yield from (
                    mido.Message("songpos", pos=sixteenths % 2**14),
                    mido.Message("continue"),
                )
        count, self._sent = min(ticks - self._sent, TICKS), max(ticks, self._sent)
        yield from [mido.Message("clock")] * count
