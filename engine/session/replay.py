"""Playing a performance log back into a session, each event on its own frame."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..commands.table import Reply
from ..patch.house import HOUSE
from ..patch.source import PatchSource
from ..runtime.events import Action
from ..runtime.program import TICK
from ..values import units
from ..values.errors import SidemanError
from ..values.folders import Folders
from ..values.units import Quantity
from .loader import LoadedProgram
from .recorder import LOG_FORMAT, LOGGED
from .session import Session
from .timing import AT_ONCE
from .transport import metre_event

SOURCE = "log"

_NUMBERS = {name for names in LOGGED.values() for name in names}


class Replay:
    """Frames count from the start of the tick in which the recording began, `lead_in` before it."""

    def __init__(self, path: Path, folders: Folders) -> None:
        self._path, self._allowed = path, folders.allowed
        try:
            # A log that was cut off by a crash ends in the middle of a line.
            whole = path.read_bytes().rpartition(b"\n")[0]
            self._start, *self._lines = map(json.loads, whole.splitlines())
            is_newer = self._start["format"] > LOG_FORMAT
            self.rate: int = 0 if is_newer else self._start["rate"]
            self.lead_in: int = 0 if is_newer else self._start["frame"] % TICK
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise SidemanError("bad_file", f"{path} is not a performance log: {error}") from error
        if is_newer:
            raise SidemanError(
                "bad_file", f"{path} is in a format newer than {LOG_FORMAT}", "Upgrade Sideman"
            )
        self.is_ended = bool(self._lines) and self._lines[-1].get("do") == "end"

    def steps(self, session: Session) -> Iterator[tuple[int, Callable[[], None]]]:
        origin = self._start["frame"] - self.lead_in
        yield 0, partial(self._guarded, self._set_house, session, self._start)
        yield self.lead_in, partial(self._guarded, self._begin, session, self._start)
        for line in self._lines:
            yield (
                max(line.get("frame", 0) - origin, self.lead_in),
                partial(self._guarded, self._follow, session, line),
            )

    def _guarded(
        self, step: Callable[[Session, Reply], None], session: Session, line: Reply
    ) -> None:
        try:
            step(session, line)
        except (LookupError, TypeError, ValueError) as error:
            message = f"{self._path} is damaged at frame {line.get('frame')}: {error!r}"
            raise SidemanError("bad_file", message) from error

    def _set_house(self, session: Session, start: Reply) -> None:
        values = {HOUSE[name]: Quantity(value) for name, value in start["house"].items()}
        session.parameters.write(values, session.batch(SOURCE))

    def _begin(self, session: Session, start: Reply) -> None:
        for program in start["programs"]:
            self._swap(session, program, program["is_rig"], 0)
        restart = {"action": Action.RESTART, "value": float(start["song_beats"])}
        session.machine.store.post([metre_event(units.parse_metre(start["metre"])), restart])

    def _source(self, program: Reply) -> PatchSource:
        path = program["file"] and Path(program["file"])
        return PatchSource(
            program["text"].encode(), path, Folders(program["folder"], self._allowed)
        )

    def _swap(self, session: Session, described: Reply | None, is_rig: bool, fade: float) -> None:
        program = None
        if described:
            source = self._source(described)
            values = {path: Quantity(*value) for path, value in described["values"].items()}
            role = {"is_rig": is_rig, "feeds_rig": described["feeds_rig"]}
            plan, tempo = session.stagehand.plan(source), session.parameters.tempo
            program = LoadedProgram(plan, source, session.machine, tempo, values, **role)
        session.programs.swap(
            program, session.batch(SOURCE), session.follow, is_rig=is_rig, fade=fade / self.rate
        )

    def _follow(self, session: Session, line: Reply) -> None:
        fields: dict[str, Any] = {
            key: float(value) for key, value in line.items() if key in _NUMBERS
        }
        if line["do"] == "end":
            return None
        action, parameters = Action[line["do"].upper()], session.parameters
        if action is Action.SWAP:
            return self._swap(session, line["program"], bool(line["value"]), line["length"])
        if action is Action.EDIT:
            program = (
                session.programs.rig if line["program"]["is_rig"] else session.programs.playing
            )
            assert program
            values = {path: Quantity(*value) for path, value in line["program"]["values"].items()}
            source = self._source(line["program"])
            wiring = program.rewired(session.stagehand.plan(source), parameters.tempo, values)
            return session.reviser.hand_over(program, wiring, source, SOURCE)
        if action in (Action.SET, Action.HALT):
            fields = parameters.event(parameters.paths.items[line["path"]], Quantity(0.0)) | fields
        elif action is Action.NOTE_ON:
            fields |= session.notes.destination(line["path"])
        elif action not in LOGGED:
            raise ValueError(line["do"])
        session.machine.store.post([event := fields | {"action": action}])
        if action is Action.SET and not event["length"]:
            parameter = parameters.paths.items[line["path"]]
            parameters.expect(
                parameter, event, Quantity(event["value"], bool(event["value_in_beats"])), AT_ONCE
            )
        return None
