"""A session composes the parts of a running rig, and keeps its writers in turn."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..commands.table import Caller, unwrap
from ..compiler.plan import Compiler
from ..native.records import Rows, address_of
from ..patch.house import HOUSE
from ..patch.model import Parameter
from ..runtime.events import Action, Outcome
from ..runtime.machine import Machine
from ..runtime.store import Fields, Report
from ..values.errors import SidemanError
from ..values.moments import Moment
from ..values.paths import ENGINE
from ..values.units import Metre, Quantity, key_name
from .agenda import Agenda
from .bill import Stagehand
from .commands import TABLE
from .feed import Feed
from .following import Follower
from .history import History, Step
from .learning import Learning
from .macros import Values, expanded
from .notes import Notes
from .parameters import Parameters
from .policy import Policy
from .probe import Probe
from .recorder import Recorder
from .revise import Reviser
from .scenes import Scenes
from .show import Show
from .streaming import Streams
from .swap import Programs
from .timing import AT_ONCE, NOW, Timing
from .transport import Transport, metre_event
from .watch import Watcher

UNDOING = Timing(Quantity(0.2))
STALLED_SECONDS = 0.5
CLOCK = "clock"  # The source of an outside clock's changes, which outrank any other to the tempo.

_ON, _PRESS = Quantity(1.0), Quantity(0.1)
_SLOW_COMMANDS, _SONG_COMMANDS = ("undo", "redo"), ("next", "previous", "goto", "fire")


class Written(NamedTuple):
    values: Values
    held: list[str]  # What the `ai` rules kept from going where it was sent.
    batch: int


class Session:
    """Hold `lock` from looking a path up until the write, so that no load comes between.

    Slow work on programs holds `turn` instead, and takes it first, so that knobs never wait for it.
    """

    def __init__(self, machine: Machine, compiler: Compiler, home: Path | None = None) -> None:
        self.machine, self.home = machine, home
        self.lock, self.turn = threading.RLock(), threading.RLock()
        self.feed, self.history = Feed(), History()
        self.parameters = Parameters(machine)
        self.policy = Policy(self.parameters)
        self.notes = Notes(machine)
        self.programs = Programs(machine)
        self.agenda = Agenda(machine, self.parameters)
        self.transport = Transport(machine, self.parameters)
        self.scenes = Scenes(self.parameters, home)
        self.stagehand = Stagehand(machine, compiler, self.parameters, self.scenes)
        self.streams = Streams(machine)
        self.show, self.reviser = Show(self), Reviser(self)
        self.watcher, self.recorder = Watcher(self), Recorder(self)
        self.learning, self.probe = Learning(self), Probe(self)
        self.followers: dict[str, Follower] = {}  # Of the clients that are control surfaces.
        self.dropped_events = 0
        self._disk = threading.Lock()
        # What the process around the session adds to it.
        self.status_parts: list[Callable[[], dict[str, Any]]] = []
        self.wait: Callable[[float], object] = lambda seconds: self.advance(
            round(seconds * machine.format.rate)
        )
        self.put_aside: Callable[[Callable[[], None]], object] = lambda work: work()
        self.end: Callable[[], dict[str, Any]] = dict

    def do(
        self,
        command: str,
        arguments: Mapping[str, Any],
        who: str,
        complain: Callable[[SidemanError], object],
    ) -> None:
        """Runs a command for a controller, which must not be holding `lock`.

        One that could wait for the compiler is put aside, so that notes and knobs do not wait too.
        """

        def run() -> None:
            try:
                unwrap(TABLE[command].run(arguments, self, Caller(who)))
            except SidemanError as error:
                complain(error)

        if command not in _SLOW_COMMANDS + _SONG_COMMANDS:
            run()
        elif command in _SONG_COMMANDS and self.turn.acquire(blocking=False):
            try:
                run()
            finally:
                self.turn.release()
        else:
            self.put_aside(run)

    def follow(self) -> None:
        """Takes up the paths and groups of the programs that are now in place."""
        self.parameters.follow(self.programs.playing, self.programs.rig)
        self.notes.follow(self.programs.in_place())
        self.policy.follow()
        self.learning.follow()

    def batch(self, who: str) -> Fields:
        return {"source": self.feed.source_id(who), "batch": next(self.agenda.batches)}

    def touch(
        self, values: Mapping[Parameter, Quantity], who: str, timing: Timing = AT_ONCE
    ) -> None:
        """A move by hand. It ends any ramp on what it moves, and no undo takes it back."""
        with self.lock:
            whole = self._with_all_they_move(values, who, timing)
            self.write(whole, who, timing, f"set {next(iter(values)).path}")
            self.history.touch(who, [each.path for each in whole])

    def set(
        self,
        values: Mapping[Parameter, Quantity],
        who: str,
        timing: Timing,
        what: str,
        *,
        is_whole: bool = False,
    ) -> Written:
        """A command, which can be undone."""
        with self.lock:
            whole = dict(values) if is_whole else self._with_all_they_move(values, who, timing)
            before = {each: self.parameters.eventual(each) for each in whole if each.is_lasting}
            written = self.write(whole, who, timing, what)
            lasting = [p for p in written.values if p in before and p is not HOUSE["transport"]]

            def glide_to(values: Values) -> Step:
                wanted = {each.path: values[each] for each in lasting}

                def step(who: str, is_untouched: Callable[[str], bool]) -> list[str]:
                    with self.lock:
                        self.agenda.cancel(written.batch)
                        free = {path: value for path, value in wanted.items() if is_untouched(path)}
                        return self.write(self.parameters.settable(free), who, UNDOING).held

                return step

            if lasting:
                self.history.add(who, what, glide_to(before), glide_to(written.values))
            return written

    def release(self, buttons: list[Parameter], who: str, start: Moment = NOW) -> None:
        """For a press by a caller that has no finger to lift."""
        if buttons:
            self.write(dict.fromkeys(buttons, Quantity(0.0)), who, Timing(_PRESS, start))

    def _with_all_they_move(
        self, values: Mapping[Parameter, Quantity], who: str, timing: Timing
    ) -> Values:
        allowed = self.policy.restraint(who, timing)
        whole = expanded(values, self.parameters.paths.items, allowed)
        if morph := allowed(whole).get(HOUSE["morph"]):
            moved = self.scenes.morphed(self.programs.in_place(), morph.number, allowed)
            whole |= {each: value for each, value in moved.items() if each not in whole}
        return whole

    def write(self, values: Values, who: str, timing: Timing, what: str = "") -> Written:
        """One batch, which lands whole or not at all. Every value that a model moves comes here."""
        patterns, common = self.parameters.surface.patterns, self.batch(who)
        if patterns and not self.parameters.is_running and HOUSE["transport"] not in values:
            switches = (
                each for each, value in values.items() if value.number and each.path.endswith("/on")
            )
            if any(
                each.path[:-3] in patterns and not self.parameters.present(each).number
                for each in switches
            ):
                values = values | {HOUSE["transport"]: _ON}
        if self.transport.leader and who != CLOCK:
            values = {each: value for each, value in values.items() if each is not HOUSE["tempo"]}
        allowed = self.policy.allowed(values, who, timing)
        written = self.parameters.write(allowed, common, timing, self.policy.glide(who))
        if what:
            self.agenda.add(int(common["batch"]), what, who, timing, list(written))
        held = [each.path for each, value in values.items() if allowed.get(each) != value]
        return Written(written, held, int(common["batch"]))

    def change_metre(self, metre: Metre, who: str) -> None:
        """From the next bar."""
        timing = Timing(start=Moment(self.parameters.metre.bar_beats))
        self.machine.store.post([metre_event(metre) | timing.fields(0) | self.batch(who)])
        self.parameters.metre = metre

    def panic(self, who: str) -> None:
        with self.lock:
            self.machine.store.post([self.batch(who) | {"action": Action.PANIC}])
            if self.parameters.is_running:
                self.parameters.write({HOUSE["transport"]: Quantity(0.0)}, self.batch(who))
            self.notes.forget_keys()
            self.agenda.clear()

    def fade_out(self, seconds: float) -> None:
        curtain = address_of(self.machine.core["curtain"])
        frames = seconds * self.machine.format.rate
        self.machine.store.post([{"action": Action.SET, "slot": curtain, "length": frames}])

    def advance(self, frames: int, audio_in: Rows | None = None) -> Rows:
        """Drives a session that has no device. It stops each second, to see to the disk."""
        pieces, most = [], self.machine.format.rate
        for start in range(0, max(frames, 1), most):
            self.serve_disk()
            given = None if audio_in is None else audio_in[start : start + most]
            pieces.append(self.machine.advance(min(most, frames - start), given))
            self.tend()
        self.serve_disk()
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def let_pass(self, seconds: float) -> int:
        """Waits on the audio clock, and returns the frame that it waited for."""
        monitor, rate = self.machine.monitor, self.machine.format.rate
        end, waited = monitor.count("frame") + round(seconds * rate), 0.0
        while (left := (end - monitor.count("frame")) / rate) > 0:
            if waited > 10 * (seconds + STALLED_SECONDS):
                raise SidemanError("busy", "the audio has stopped", "Check the device")
            self.wait(pause := min(max(left, 0.002), 0.05))
            waited += pause
        return end

    def serve_disk(self) -> None:
        """Reads ahead for players, and writes a recording. A live engine has a thread for it."""
        with self._disk:
            with self.lock:
                programs = [*self.programs.all(), *self.show.ready()]
            self.streams.feed(stream for each in programs for stream in each.wiring.streams())
            self.recorder.write()
            self.learning.write()

    def tend(self) -> None:
        """Housekeeping for the audio thread. A live engine calls it many times a second."""
        with self.lock:
            self.machine.wall.look()
            self.machine.store.flush()
            for report in self.machine.store.take_reports():
                self._take_note(report)
            self.programs.tidy()
            self.agenda.tidy()

    def announce(self, who: str, name: str, text: str) -> None:
        """Puts in the feed what a controller has no way to be told."""
        with self.lock:
            seconds = self.machine.monitor.count("frame") / self.machine.format.rate
            self.feed.add(seconds, self.feed.source_id(who), f"/{ENGINE}/{name}", text)

    def catch_up(self) -> None:
        """So that a note played just after a change of song on the bar goes to the new song."""
        if self.programs.is_waiting:
            self.tend()

    def _take_note(self, report: Report) -> None:
        is_applied = report.outcome == Outcome.APPLIED
        parameter = None
        if report.action in (Action.SET, Action.HALT):
            parameter = self.parameters.settle(
                report.slot, report.id, report.batch if is_applied else None
            )
        self.dropped_events += report.outcome == Outcome.NO_ROOM
        self.programs.take_note(report)
        self.agenda.take_note(report)
        self.recorder.take_note(report, parameter)
        if not is_applied:
            return
        if parameter and report.action == Action.SET:
            quantity = Quantity(report.value, bool(report.value_in_beats))
            what = parameter.path, parameter.domain.display(quantity)
            (self.feed.ramps.add if report.length else self.feed.ramps.discard)(parameter.path)
        elif report.action == Action.NOTE_ON:
            what = f"/{ENGINE}/note", key_name(round(report.key))
        elif report.action == Action.PANIC:
            what = f"/{ENGINE}/panic", ""
        elif report.action in (Action.SWAP, Action.EDIT):
            self.feed.keep_only(self.parameters.paths.items)
            what = (
                f"/{ENGINE}/{'load' if report.action == Action.SWAP else 'edit'}",
                self.parameters.surface.name,
            )
        else:
            return
        self.feed.add(report.frame / self.machine.format.rate, report.source, *what)
