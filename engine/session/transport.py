"""The transport as a musician sees it: bars, the metre and tap tempo."""

import math
from itertools import pairwise
from statistics import median

from ..commands.table import Reply
from ..runtime.events import Action
from ..runtime.machine import Machine
from ..runtime.store import Fields
from ..values.domain import TEMPO
from ..values.errors import SidemanError
from ..values.units import Metre
from .parameters import Parameters

_TAPS_COUNTED = 6
_LONGEST_TAP_SECONDS = 2.5


def metre_event(metre: Metre) -> Fields:
    return {"action": Action.METRE, "value": metre.bar_beats, "key": 4 / metre.note}


class Transport:
    def __init__(self, machine: Machine, parameters: Parameters) -> None:
        self._machine, self._parameters = machine, parameters
        self._taps: list[float] = []
        self.leader = ""  # The device whose MIDI clock sets the tempo, if one does.

    def require_own_tempo(self) -> None:
        if self.leader:
            message = f"the tempo follows the MIDI clock of {self.leader}"
            raise SidemanError(
                "external_clock", message, "Change it there, or use --midi-clock off"
            )

    def tap(self) -> float | None:
        """The tempo of the last few taps on the metre's own beat, from the second one on."""
        now = self._machine.monitor.count("frame") / self._machine.format.rate
        is_continued = self._taps and 0 < now - self._taps[-1] < _LONGEST_TAP_SECONDS
        self._taps = [*self._taps[-_TAPS_COUNTED:], now] if is_continued else [now]
        if not (gaps := [later - earlier for earlier, later in pairwise(self._taps)]):
            return None
        usual = median(gaps)
        steady = [gap for gap in gaps if abs(gap / usual - 1) < 0.25] or gaps[-1:]
        return TEMPO.clamp(
            round(60 * len(steady) / sum(steady) * 4 / self._parameters.metre.note, 1)
        )

    def song_beats(self, frame: float | None = None) -> float:
        return self._machine.beat(frame) - float(self._machine.core["clock"]["downbeat"][0])

    def status(self) -> Reply:
        """Bars and beats count from 1. A count-in has bar 0 and below."""
        parameters, clock = self._parameters, self._machine.core["clock"][0]
        reply: Reply = {
            "tempo": parameters.tempo,
            "metre": str(parameters.metre),
            "running": parameters.is_running,
        } | ({"clock": self.leader} if self.leader else {})
        if not self._machine.core["transport"]["target"][0]:
            return reply | {"bar": 1, "beat": 1.0}
        bars, beats = divmod(self._machine.beat() - clock["bar_origin"] + 1e-6, clock["bar_beats"])
        beat = math.floor(100 * beats / clock["pulse_beats"]) / 100 + 1
        return reply | {"bar": int(clock["bars_before"] + bars) + 1, "beat": round(beat, 2)}
