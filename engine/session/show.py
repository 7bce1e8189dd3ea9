"""What is on stage: one patch, or a set list with its rig and every song ready to start."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..compiler.plan import Plan
from ..patch.house import HOUSE, directory
from ..patch.report import Place, Report
from ..patch.setlist import SetList, Song
from ..patch.source import PatchSource
from ..runtime.events import Action
from ..runtime.programs import HANDOVER_SECONDS
from ..values.domain import DEFAULT_TEMPO
from ..values.errors import SidemanError, quoted, spelling_hint
from ..values.paths import fold
from ..values.units import Quantity
from . import scenes
from .loader import LoadedProgram
from .macros import Values, expanded
from .timing import AT_ONCE, Timing
from .transport import metre_event

if TYPE_CHECKING:
    from .session import Session

SONG_CHANGE_SECONDS = 0.01


@dataclass(eq=False)
class Part:
    """A song, or the rig. A patch that is played alone is a song with nothing but its patch."""

    song: Song
    source: PatchSource
    plan: Plan
    ready: LoadedProgram | None = None


@dataclass(eq=False)
class Bill:
    parts: list[Part]
    rig: Part | None = None
    source: PatchSource | None = None  # Of the set list.
    name: str = ""


@dataclass(frozen=True)
class Snapshot:
    bill: Bill | None
    index: int
    values: dict[str, Quantity]


class Show:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.bill: Bill | None = None
        self.index = 0
        self._heading_for = 0

    @property
    def part(self) -> Part | None:
        return self.bill.parts[self.index] if self.bill else None

    def ready(self) -> Iterator[LoadedProgram]:
        parts = self.bill.parts if self.bill else []
        return (part.ready for part in parts if part.ready)

    def plan(self, source: PatchSource) -> Plan:
        format_ = self._session.machine.format
        return self._session.compiler.plan(source, format_.rate, format_.input_width)

    def part_for(self, song: Song, listed_in: PatchSource, known: dict[PatchSource, Plan]) -> Part:
        with (report := Report("invalid_set_list")).at(song.place, song.name):
            source = PatchSource.open(song.patch, listed_in.folders)
            if source not in known:
                known[source] = self.plan(source)
            return Part(song, source, known[source])
        raise report.failure()

    def read(self, source: PatchSource, known: dict[PatchSource, Plan] | None = None) -> Bill:
        """Compiles all of it, and raises one error for every problem in every song."""
        set_list: SetList | None = self._session.compiler.set_list(source)
        if set_list is None:
            return Bill([Part(Song("", "", Place(source.file, 1)), source, self.plan(source))])
        report, parts, known = Report("invalid_set_list"), [], known or {}
        for song in filter(None, [set_list.rig, *set_list.songs]):
            try:
                parts.append(self.part_for(song, source, known))
            except SidemanError as error:
                if not error.problems:
                    raise
                report.errors += error.problems
        report.stop_if_failed()
        bill = Bill(
            parts[bool(set_list.rig) :], parts[0] if set_list.rig else None, source, set_list.name
        )
        for part in bill.parts:
            try:
                part.ready = self.prepare(bill, part)
            except SidemanError as error:
                report.errors += error.problems
        report.stop_if_failed()
        return bill

    def prepare(
        self, bill: Bill, part: Part, values: Mapping[str, Quantity] | None = None
    ) -> LoadedProgram:
        """A fresh program, with the song's scene and values, or else with `values`."""
        session, is_rig = self._session, part is bill.rig
        tempo = part.song.tempo or part.plan.surface.tempo or session.parameters.tempo
        feeds_rig = bool(bill.rig and not is_rig and bill.rig.plan.surface.reads_song)
        values = self._song_values(bill, part) if values is None else values
        return LoadedProgram(
            part.plan,
            part.source,
            session.machine,
            tempo,
            values,
            is_rig=is_rig,
            feeds_rig=feeds_rig,
        )

    def _song_values(self, bill: Bill, part: Part) -> dict[str, Quantity]:
        song, surface, report = part.song, part.plan.surface, Report("invalid_set_list")
        if bill.rig and part is not bill.rig:
            if fold(surface.name) == fold(bill.rig.plan.surface.name):
                report.error(
                    song.place, f"the song and the rig are both called {quoted(surface.name)}"
                )
            surface = surface.over(bill.rig.plan.surface)
        paths, values = directory(surface), {}
        if song.scene:
            with report.at(song.place, "scene"):
                known = self._session.scenes.of(part.source, part.plan.surface)
                scene = {
                    paths.items[path]: value
                    for path, value in known[scenes.find(known, song.scene)].items()
                }
                values = {
                    each.path: value
                    for each, value in expanded(scene, paths.items).items()
                    if each.path not in surface.exempt
                }
        given = {}
        for path, (text, place) in song.values.items():
            with report.at(place, "set"):
                parameter = paths.find(path).require_free()
                given[parameter] = parameter.domain.parse(text, song.metre or surface.metre)
                if (
                    parameter.domain.clamp(
                        number := given[parameter].at(
                            song.tempo or surface.tempo or DEFAULT_TEMPO, parameter.domain.unit
                        )
                    )
                    != number
                ):
                    raise SidemanError(
                        "bad_value",
                        f"{quoted(text)} is out of range",
                        f"It takes {parameter.domain.display_range()}",
                    )
        report.stop_if_failed()
        return values | {each.path: value for each, value in expanded(given, paths.items).items()}

    def open(self, source: PatchSource, who: str, *, fade: float = HANDOVER_SECONDS) -> None:
        """All that is slow runs outside the lock, so the old patch stays playable meanwhile."""
        with self._session.turn:
            bill = self.read(source)
            self._undoably(f"load {source.file}", who, lambda: self.stage(bill, 0, who, fade=fade))
            self._session.watcher.opened(bill)

    def go_to(self, index: int, who: str, timing: Timing = AT_ONCE) -> Part:
        with self._session.turn:
            bill = self.require_set_list()
            what = f"go to {bill.parts[index].song.name}"
            self._undoably(
                what,
                who,
                lambda: self.stage(bill, index, who, timing=timing, fade=SONG_CHANGE_SECONDS),
            )
            return bill.parts[index]

    def neighbour(self, step: int) -> int | None:
        """Counted from the song that is waiting for its bar, if one is."""
        index = (self._heading_for if self._session.programs.is_waiting else self.index) + step
        return index if 0 <= index < len(self.require_set_list().parts) else None

    def find(self, given: str) -> int:
        """By name, by a part of one name, or by number from 1."""
        names, wanted = (
            [part.song.name for part in self.require_set_list().parts],
            given.strip().lower(),
        )
        for matches in (
            [n for n, name in enumerate(names) if name.lower() == wanted][:1],
            [n for n in range(len(names)) if str(n + 1) == wanted],
            [n for n, name in enumerate(names) if wanted in name.lower()],
        ):
            if len(matches) == 1:
                return matches[0]
        raise SidemanError(
            "unknown_song", f"no one song is called {quoted(given)}", spelling_hint(given, names)
        )

    def require_set_list(self) -> Bill:
        if not (self.bill and self.bill.source):
            raise SidemanError(
                "no_set_list", "no set list is loaded", "Load a file that has 'songs'"
            )
        return self.bill

    def snapshot(self) -> Snapshot:
        session = self._session
        with session.lock:
            values = {HOUSE["tempo"].path: Quantity(session.parameters.tempo)}
            for program in session.programs.in_place():
                values |= session.parameters.moved(program)
            return Snapshot(self.bill, self.index, values)

    def _undoably(self, what: str, who: str, change: Callable[[], object]) -> None:
        """Each side is caught afresh as it is left, so it comes back with the player's moves."""
        other = self.snapshot()
        change()

        def exchange(who: str, _: object) -> None:
            nonlocal other
            with self._session.turn:
                leaving = self.snapshot()
                self.stage(other.bill, other.index, who, values=other.values)
                other = leaving

        if other.bill:
            self._session.history.add(who, what, exchange, exchange)

    def stage(
        self,
        bill: Bill | None,
        index: int,
        who: str,
        *,
        timing: Timing = AT_ONCE,
        fade: float = HANDOVER_SECONDS,
        values: Mapping[str, Quantity] | None = None,
    ) -> None:
        session, programs = self._session, self._session.programs
        part, rig = (bill.parts[index], bill.rig) if bill else (None, None)
        song = None
        if bill and part:
            song = part.ready if part.ready and values is None else self.prepare(bill, part, values)
            part.ready = None
        is_new_rig = rig is not (self.bill and self.bill.rig)
        new_rig = self.prepare(bill, rig, values or {}) if bill and rig and is_new_rig else None

        def take_place() -> None:
            if self.bill and self.bill is not bill:
                for each in self.bill.parts:
                    each.ready = None
            self.bill, self.index, session.scenes.pair = bill, index, None
            session.parameters.metre = metre
            session.follow()

        with session.lock:
            if is_new_rig:
                session.recorder.expect(
                    programs.swap(
                        new_rig, session.batch(who), session.follow, is_rig=True, fade=fade
                    ),
                    new_rig,
                )
            parameters, common = session.parameters, session.batch(who)
            timing = timing if parameters.is_running or timing.start.delay else AT_ONCE
            metre = part.song.metre or part.plan.surface.metre if part else parameters.metre
            house = self._house_values(part, song) if part and song else {}
            outside = (
                parameters.settable(
                    {p: v for p, v in song.values.items() if p not in song.surface.parameters}
                )
                if song
                else {}
            )
            sets = {
                each: value
                for each, value in (house | outside).items()
                if value != parameters.present(each)
            }
            events = [parameters.event(*each) for each in sets.items()]
            also = [*[metre_event(metre)] * (metre != parameters.metre), *events]
            if bill and bill.source and parameters.is_running:
                also.append({"action": Action.RESTART})
            posted = programs.swap(song, common, take_place, fade=fade, timing=timing, also=also)
            session.recorder.expect(posted, song)
            for (each, value), event in zip(sets.items(), events, strict=True):
                parameters.expect(each, event, value, timing)
            session.agenda.add(
                int(common["batch"]), f"go to {part.song.name}" if part else "", who, timing, []
            )
            self._heading_for = index

    def _house_values(self, part: Part, program: LoadedProgram) -> Values:
        """The transport comes last, so that it starts with the song's own count-in."""
        song, surface = part.song, part.plan.surface
        count_in = surface.count_in if song.count_in is None else song.count_in
        values = {HOUSE["count_in"]: Quantity(float(count_in))}
        if tempo := song.tempo or surface.tempo:
            values[HOUSE["tempo"]] = Quantity(tempo)
        switches = (surface.parameters[f"{path}/on"] for path in surface.patterns)
        if any(program.values.get(each.path, each.value).number for each in switches):
            values[HOUSE["transport"]] = Quantity(1.0)
        return values

    def replenish(self) -> None:
        """Makes each song ready again once it has been used."""
        with self._session.turn:
            bill = self.bill
            for part in bill.parts if bill and bill.source else ():
                if bill and part.ready is None:
                    part.ready = self.prepare(bill, part)
                    return

    def part_of(self, program: LoadedProgram) -> Part:
        assert self.bill and self.part
        return self.bill.rig if program.is_rig and self.bill.rig else self.part

    def revised(self, part: Part, source: PatchSource, plan: Plan) -> None:
        """Every song that plays the same file gets the same edit."""
        assert self.bill
        for each in (part, *self.bill.parts):
            if each is part or (source.path and each.source.path == source.path):
                each.source, each.plan, each.ready = source, plan, None

    def take_list(self, bill: Bill) -> None:
        """Takes a changed set list. What is sounding goes on, under its new place in the list."""
        old, playing = self.bill, self.part
        assert old and playing
        names = [part.song.name for part in bill.parts]
        if (old.rig and old.rig.source.path) != (bill.rig and bill.rig.source.path):
            raise SidemanError("not_editable", "the set list has another rig now", "Load it again")
        if playing.song.name not in names:
            bill.parts.insert(min(self.index, len(names)), playing)
            names = [part.song.name for part in bill.parts]
        index = (
            self.index
            if names[self.index : self.index + 1] == [playing.song.name]
            else names.index(playing.song.name)
        )
        if bill.parts[index].source.path != playing.source.path:
            bill.parts.insert(index, replace(playing, ready=None))
        with self._session.lock:
            old.parts, old.source, old.name, self.index = bill.parts, bill.source, bill.name, index
