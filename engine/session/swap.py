"""The programs in place, the one that waits for its bar, and those that are ringing out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..runtime.events import Action, Outcome
from ..runtime.machine import Machine
from ..runtime.programs import HANDOVER_SECONDS
from ..runtime.store import Fields, Report
from ..values.errors import SidemanError
from .loader import LoadedProgram
from .timing import AT_ONCE, Timing

MOST_RINGING = 3  # Beyond this, the oldest tails are faded early.
MOST_UNFINISHED = 64


@dataclass
class _Waiting:
    program: LoadedProgram
    batch: int
    then: Callable[[], None]
    is_overtaken: bool = False


class Programs:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.playing: LoadedProgram | None = None
        self.rig: LoadedProgram | None = None
        self.ringing: list[LoadedProgram] = []
        self._waiting: dict[int, _Waiting] = {}  # By the id of its event.

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def in_place(self) -> list[LoadedProgram]:
        return [each for each in (self.playing, self.rig) if each]

    def all(self) -> Iterator[LoadedProgram]:
        yield from (*self.in_place(), *self.ringing)
        yield from (each.program for each in self._waiting.values())

    def swap(
        self,
        program: LoadedProgram | None,
        common: Fields,
        then: Callable[[], None],
        *,
        is_rig: bool = False,
        fade: float = HANDOVER_SECONDS,
        timing: Timing = AT_ONCE,
        also: Sequence[Fields] = (),
    ) -> int:
        """`then` runs once it is in place, and `also` happen at the same moment. Returns its id."""
        if len(self.ringing) + len(self._waiting) >= MOST_UNFINISHED:
            message = "the patches before this one have not ended yet"
            raise SidemanError("busy", message, "Wait a second, and check the audio device")
        rate = self._machine.format.rate
        swap: Fields = {
            "action": Action.SWAP,
            "program": program.address if program else 0,
            "value": is_rig,
        }
        events = [swap | {"length": fade * rate}, *also]
        for event in events:
            event.update(timing.fields(rate) | common | event)
        overtaken = [each for each in self._waiting.values() if not is_rig]
        cancels: list[Fields] = [
            {"action": Action.CANCEL, "note": each.batch} for each in overtaken
        ]
        self._machine.store.post(cancels + events)
        for each in overtaken:
            each.is_overtaken = True
        if timing.is_scheduled and program:
            self._waiting[int(events[0]["id"])] = _Waiting(program, int(common["batch"]), then)
        else:
            self._put_in_place(program, is_rig)
            then()
        return int(events[0]["id"])

    def _put_in_place(self, program: LoadedProgram | None, is_rig: bool) -> None:
        self.ringing += filter(None, [self.rig if is_rig else self.playing])
        if is_rig:
            self.rig = program
        else:
            self.playing = program
        if oldest := self.ringing[:-MOST_RINGING]:
            self._machine.store.post(
                [{"action": Action.DISMISS, "program": each.address} for each in oldest]
            )

    def take_note(self, report: Report) -> None:
        waiting = self._waiting.pop(report.id, None)
        if waiting and report.outcome == Outcome.APPLIED:
            if waiting.is_overtaken and not self._waiting:
                self.ringing.append(waiting.program)
            else:
                self._put_in_place(waiting.program, is_rig=False)
                waiting.then()

    def tidy(self) -> None:
        """A program's memory goes with the last reference to it."""
        self.ringing = [each for each in self.ringing if not each.is_finished()]
        for program in self.in_place():
            program.tidy()
