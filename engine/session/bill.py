"""Getting a patch, or a whole set list, ready to go on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..compiler.plan import Compiler, Plan
from ..patch.house import directory
from ..patch.model import Surface
from ..patch.parameters import ParameterReader
from ..patch.report import Place, Report
from ..patch.setlist import Song
from ..patch.source import PatchSource
from ..runtime.machine import Machine
from ..values.domain import DEFAULT_TEMPO
from ..values.errors import quoted
from ..values.paths import fold
from ..values.units import Quantity
from .loader import LoadedProgram
from .macros import expanded
from .parameters import Parameters
from .scenes import Scenes, find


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

    def all_parts(self) -> list[Part]:
        return [*filter(None, [self.rig]), *self.parts]

    def shelve(self) -> None:
        """The history keeps a bill that has left the stage, but not its samples or its code."""
        for part in self.all_parts():
            part.ready, part.plan = None, replace(part.plan, stages=[], code={})


class Stagehand:
    def __init__(
        self, machine: Machine, compiler: Compiler, parameters: Parameters, scenes: Scenes
    ) -> None:
        self._machine, self.compiler = machine, compiler
        self._parameters, self._scenes = parameters, scenes

    def plan(self, source: PatchSource, probed: str = "") -> Plan:
        format_ = self._machine.format
        return self.compiler.plan(source, format_.rate, format_.input_width, probed)

    def unshelve(self, bill: Bill) -> None:
        plans: dict[PatchSource, Plan] = {}
        for part in bill.all_parts():
            if not part.plan.stages:
                part.plan = plans[part.source] = plans.get(part.source) or self.plan(part.source)

    def part_for(self, song: Song, listed_in: PatchSource, known: dict[PatchSource, Plan]) -> Part:
        with (report := Report("invalid_set_list")).at(song.place, song.name):
            source = PatchSource.open(song.patch, listed_in.folders)
            if source not in known:
                known[source] = self.plan(source)
            return Part(song, source, known[source])
        raise report.failure()

    def read(self, source: PatchSource, known: dict[PatchSource, Plan] | None = None) -> Bill:
        """Compiles all of it, and raises one error for every problem in every song."""
        set_list = self.compiler.set_list(source)
        if set_list is None:
            return Bill([Part(Song("", "", Place(source.file, 1)), source, self.plan(source))])
        report, parts, known = Report("invalid_set_list"), [], known or {}
        for song in filter(None, [set_list.rig, *set_list.songs]):
            with report.gathering():
                parts.append(self.part_for(song, source, known))
        report.stop_if_failed()
        rig = parts.pop(0) if set_list.rig else None
        bill = Bill(parts, rig, source, set_list.name)
        for part in parts:
            with report.gathering():
                part.ready = self.prepare(bill, part)
        report.stop_if_failed()
        return bill

    def prepare(
        self, bill: Bill, part: Part, values: Mapping[str, Quantity] | None = None
    ) -> LoadedProgram:
        """A fresh program, with the song's scene and values, or else with `values`."""
        tempo = part.song.tempo or part.plan.surface.tempo or self._parameters.tempo
        is_rig = part is bill.rig
        role = {
            "is_rig": is_rig,
            "feeds_rig": bool(not is_rig and bill.rig and bill.rig.plan.surface.reads_song),
        }
        values = self.song_values(bill, part) if values is None else values
        return LoadedProgram(part.plan, part.source, self._machine, tempo, values, **role)

    def song_values(self, bill: Bill, part: Part) -> dict[str, Quantity]:
        song, surface, report = part.song, part.plan.surface, Report("invalid_set_list")
        if bill.rig and part is not bill.rig:
            if fold(surface.name) == fold(bill.rig.plan.surface.name):
                report.error(
                    song.place, f"the song and the rig are both called {quoted(surface.name)}"
                )
            surface = surface.over(bill.rig.plan.surface)
        paths, values, given = directory(surface), {}, {}
        if song.scene:
            with report.at(song.place, "scene"):
                known = self._scenes.of(part.source, part.plan.surface)
                scene = {
                    paths.items[path]: value
                    for path, value in known[find(known, song.scene)].items()
                }
                whole = expanded(scene, paths.items).items()
                values = {
                    each.path: value for each, value in whole if each.path not in surface.exempt
                }
        tempo = song.tempo or surface.tempo or DEFAULT_TEMPO
        reader = ParameterReader(Surface("", metre=song.metre or surface.metre), tempo, report)
        for path, (text, place) in song.values.items():
            with report.at(place, "set"):
                parameter = paths.find(path).require_free()
                given[parameter] = reader.quantity(text, parameter.domain, parameter.path)
        report.stop_if_failed()
        return values | {each.path: value for each, value in expanded(given, paths.items).items()}
