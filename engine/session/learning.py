"""MIDI mappings made live. They are kept beside the patch, and outrank its own."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..commands.table import Caller, Reply
from ..patch import document
from ..patch.fields import Fields, require_format
from ..patch.house import directory
from ..patch.mappings import MappingReader
from ..patch.model import Knob, Surface, Trigger
from ..patch.parameters import ParameterReader
from ..patch.report import Report
from ..patch.splice import Splicer, data_of, one_line
from ..values.domain import DEFAULT_TEMPO
from ..values.errors import SidemanError
from ..values.folders import Stamp, stamp, write_whole
from .loader import LoadedProgram
from .sidecar import sidecar, writable

if TYPE_CHECKING:
    from .session import Session

FORMAT = 1
PATIENCE_SECONDS = 60

Entry = dict[str, Any]  # As under `midi` in a patch.
Learnt = tuple[Path, Entry]

_HEADING = f"# MIDI mappings learnt live. They outrank the patch's own.\nformat: {FORMAT}\nmidi:\n"


@dataclass
class Lesson:
    """A target that is waiting for a control."""

    target: Entry
    takes_switch: bool
    adds: bool
    program: LoadedProgram
    file: Path
    who: str
    last_frame: int


class Learning:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._read: dict[Path, tuple[Stamp, list[Entry]]] = {}
        self._unwritten: set[Path] = set()
        self._lesson: Lesson | None = None
        self.latest: Learnt = Path(), {}
        self.follow()

    def follow(self) -> None:
        """An entry that no longer fits the patch stays in its file, and is passed over."""
        learnt: list[Knob | Trigger] = []
        self.problems: list[str] = []
        for program in self._session.programs.in_place():
            try:
                if entries := self._entries(self._file_of(program)):
                    learnt += _read(entries, program.surface, Report())
            except (SidemanError, OSError) as error:
                self.problems.append(f"Learnt mappings cannot be read: {error}")
        surface = self._session.parameters.surface
        own: list[Knob | Trigger] = [*surface.knobs, *surface.triggers]
        self.mappings = [each for each in own if not any(map(each.shares_control, learnt))] + learnt
        self.by_control: dict[tuple[str, int], list[Knob | Trigger]] = {}
        for each in self.mappings:
            self.by_control.setdefault((each.kind, each.number), []).append(each)

    def _file_of(self, program: LoadedProgram) -> Path | None:
        file = sidecar("mappings", program.source, program.surface.name, self._session.home)
        return file and file.resolve()

    def _entries(self, file: Path | None) -> list[Entry]:
        if file is None:
            return []
        known, entries = self._read.get(file, (None, []))
        if file not in self._unwritten and known != (now := stamp(file)):
            entries = _entries_in(file) if now else []
            self._read[file] = now, entries
        return entries

    @property
    def lesson(self) -> Lesson | None:
        lesson, session = self._lesson, self._session
        if lesson and lesson.program in session.programs.in_place():
            return lesson if session.machine.monitor.count("frame") < lesson.last_frame else None
        return None

    def begin(
        self, target: Entry, takes_switch: bool, adds: bool, program: LoadedProgram, by: Caller
    ) -> None:
        _checked({"cc": 1} | target, program.surface)
        file = writable(self._file_of(program), program.source, by.folders)
        self._entries(file)  # A damaged file must not be written over.
        machine = self._session.machine
        end = machine.monitor.count("frame") + PATIENCE_SECONDS * machine.format.rate
        self._lesson = Lesson(target, takes_switch, adds, program, file, by.source, end)

    def cancel(self) -> None:
        self._lesson = None

    def finish(self, control: Entry, *, is_studied: bool = False) -> str:
        """The control loses whatever it was taught before, unless the lesson is to add to that."""
        lesson, self._lesson = self._lesson, None
        assert lesson
        surface, entry = lesson.program.surface, control | lesson.target
        new = _checked(entry, surface)
        others = (e for e in self.mappings if isinstance(e, Knob) and new.shares_control(e))
        if (dialect := next((each.encoder for each in others if each.encoder), "")) and (
            "cc" in entry and not lesson.takes_switch and (lesson.adds or not is_studied)
        ):
            entry.setdefault("encoder", dialect)
        kept = [
            each
            for each in self._entries(lesson.file)
            if lesson.adds or not any(map(new.shares_control, _read([each], surface, Report())))
        ]
        # Or the first press of an undo switch would take away its own mapping.
        can_undo = entry.get("do") != "undo"
        self._change(lesson.file, [*kept, entry], lesson.who, f"map {new}", can_undo=can_undo)
        self.latest = lesson.file, entry
        return str(new)

    def amend(self, learnt: Learnt, **fields: str | None) -> Learnt:
        """Corrects an entry, as more is heard from its control. None drops a key."""
        file, entry = learnt
        whole = {key: value for key, value in (fields | entry | fields).items() if value}
        entries = [whole if each == entry else each for each in self._entries(file)]
        self._read[file] = None, entries
        self._unwritten.add(file)
        self.follow()
        return file, whole

    def forget(self, target: Entry, program: LoadedProgram, by: Caller) -> int:
        file = writable(self._file_of(program), program.source, by.folders)
        entries = self._entries(file)
        kept = [each for each in entries if not target.items() <= each.items()]
        if len(kept) == len(entries):
            hint = "A mapping in the patch's own 'midi' has to be changed there"
            raise SidemanError("bad_argument", f"{one_line(target)} has no learnt mapping", hint)
        self._change(file, kept, by.source, f"unmap {' '.join(target.values())}")
        return len(entries) - len(kept)

    def _change(
        self, file: Path, entries: list[Entry], who: str, what: str, *, can_undo: bool = True
    ) -> None:
        session, other = self._session, entries

        def exchange(who: str, _is_untouched: Callable[[str], bool]) -> None:
            nonlocal other
            with session.lock:
                session.policy.require_no_show(who)
                leaving = self._entries(file)
                self._read[file], other = (None, other), leaving
                self._unwritten.add(file)
                self.follow()
                session.announce(who, "map", what.partition(" ")[2])

        exchange(who, bool)
        if can_undo:
            session.history.add(who, what, exchange, exchange)

    def write(self) -> None:
        """Off the MIDI thread, which must not wait for a disk."""
        for file in list(self._unwritten):
            entries = self._read[file][1]
            try:
                lines = "".join(f"  - {one_line(each)}\n" for each in entries)
                write_whole(file, (_HEADING + lines).encode())
            except SidemanError as error:
                self.problems = [f"Learnt mappings will be lost when the engine ends: {error}"]
            with self._session.lock:
                if self._read[file][1] is entries:
                    self._read[file] = stamp(file), entries
                    self._unwritten.remove(file)

    def status(self) -> Reply:
        return {"learning": one_line(lesson.target)} if (lesson := self.lesson) else {}


def _entries_in(file: Path) -> list[Entry]:
    text, report = file.read_bytes(), Report("invalid_mappings")
    tree = document.parse(text, str(file), report)
    fields = Fields(tree, "a file of mappings", ("format", "midi"), report)
    require_format(fields, FORMAT, "file of mappings")
    report.stop_if_failed()
    entries = data_of(Splicer(text).text_at("midi")) or [] if "midi" in fields else []
    if not (isinstance(entries, list) and all(isinstance(each, dict) for each in entries)):
        raise report.give_up(fields["midi"].place, "'midi' must be a list of mappings")
    return entries


def _read(entries: list[Entry], surface: Surface, report: Report) -> list[Knob | Trigger]:
    tempo, paths = surface.tempo or DEFAULT_TEMPO, directory(surface)
    found: list[Knob | Trigger] = []
    reader = MappingReader(paths, ParameterReader(surface, tempo, report), report)
    for entry in entries:
        knobs, triggers = reader.midi(document.parse(one_line(entry).encode(), "", report))
        found += [] if report.errors else [*knobs, *triggers]
        if len(entries) > 1:
            report.errors.clear()
    return found


def _checked(entry: Entry, surface: Surface) -> Knob | Trigger:
    found = _read([entry], surface, report := Report())
    for problem in report.errors:
        raise SidemanError("bad_argument", problem.message, problem.hint)
    return found[0]
