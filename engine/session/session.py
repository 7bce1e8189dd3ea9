"""A session composes the parts of a running rig, and keeps its writers in turn."""

import threading
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..compiler.plan import Compiler, Plan
from ..native.records import Rows, address_of
from ..patch.house import HOUSE
from ..patch.model import Parameter
from ..patch.source import PatchSource
from ..runtime.events import Action, Outcome
from ..runtime.machine import Machine
from ..runtime.store import Report
from ..values.paths import ENGINE
from ..values.units import Quantity, key_name
from .feed import Feed
from .loader import LoadedProgram
from .notes import Notes
from .parameters import Parameters
from .swap import Programs
from .timing import AT_ONCE, Timing


class Session:
    """Hold `lock` from looking a path up until the write, so that no load comes between."""

    def __init__(self, machine: Machine, compiler: Compiler) -> None:
        self.machine, self._compiler = machine, compiler
        self.lock = threading.RLock()
        self.feed = Feed()
        self.parameters = Parameters(machine)
        self.notes = Notes(machine)
        self.programs = Programs(machine)
        self.source: PatchSource | None = None
        self.dropped_events = 0
        # What the process around the session adds to it.
        self.status_parts: list[Callable[[], dict[str, Any]]] = []
        self.allowed_folders: tuple[str, ...] = ()
        self.end: Callable[[], dict[str, Any]] = dict

    def load(self, source: PatchSource, who: str) -> None:
        format_ = self.machine.format
        self.start(self._compiler.plan(source, format_.rate, format_.input_width), source, who)

    def start(self, plan: Plan, source: PatchSource, who: str, *, fade_in: bool = True) -> None:
        """All that is slow runs outside the lock, so the old patch stays playable meanwhile."""
        tempo = plan.surface.tempo or self.parameters.tempo
        program = LoadedProgram(plan, self.machine, tempo)
        with self.lock:
            self._swap(program, who, fade_in)
            self.source = source
            if tempo != self.parameters.tempo:
                self.set({HOUSE["tempo"]: Quantity(tempo)}, who)

    def unload(self, who: str) -> None:
        with self.lock:
            self._swap(None, who, fade_in=False)
            self.source = None

    def _swap(self, program: LoadedProgram | None, who: str, fade_in: bool) -> None:
        self.programs.swap(program, self.feed.source_id(who), fade_in=fade_in)
        self.parameters.follow(program)
        self.notes.follow(program)

    def set(
        self, values: Mapping[Parameter, Quantity], who: str, timing: Timing = AT_ONCE
    ) -> Collection[Parameter]:
        """One batch, which lands whole or not at all. Returns the parameters that were clamped."""
        with self.lock:
            return self.parameters.write(values, self.feed.source_id(who), timing)

    def panic(self, who: str) -> None:
        with self.lock:
            self.machine.store.post([{"action": Action.PANIC, "source": self.feed.source_id(who)}])
            self.notes.forget_keys()

    def fade_out(self, seconds: float) -> None:
        curtain = address_of(self.machine.core["curtain"])
        frames = seconds * self.machine.format.rate
        self.machine.store.post([{"action": Action.SET, "slot": curtain, "length": frames}])

    def advance(self, frames: int, audio_in: Rows | None = None) -> Rows:
        """Drives a session that has no device."""
        audio = self.machine.advance(frames, audio_in)
        self.tend()
        return audio

    def tend(self) -> None:
        """Housekeeping for the audio thread. A live engine calls it many times a second."""
        with self.lock:
            self.machine.store.flush()
            for report in self.machine.store.take_reports():
                self._take_note(report)
            self.programs.free_finished()

    def _take_note(self, report: Report) -> None:
        parameter = self.parameters.settle(report.slot, report.id)
        self.dropped_events += report.outcome == Outcome.NO_ROOM
        if report.outcome != Outcome.APPLIED:
            return
        if parameter:
            quantity = Quantity(report.value, bool(report.value_in_beats))
            what = parameter.path, parameter.domain.display(quantity)
        elif report.action == Action.NOTE_ON:
            what = f"/{ENGINE}/note", key_name(round(report.key))
        elif report.action == Action.PANIC:
            what = f"/{ENGINE}/panic", ""
        elif report.action == Action.SWAP:
            self.feed.clear()
            what = f"/{ENGINE}/load", self.parameters.surface.name
        else:
            return
        self.feed.add(report.frame / self.machine.format.rate, report.source, *what)
