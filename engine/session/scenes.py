"""Scenes: the patch's own, those captured live, and the morph between two."""

from collections.abc import Iterable
from pathlib import Path

from ..patch import document
from ..patch.fields import Fields, entries_of, require_format, text_of
from ..patch.model import Scene, Surface
from ..patch.report import Report
from ..patch.scope import check_name
from ..patch.source import PatchSource
from ..patch.splice import Splicer
from ..values.errors import SidemanError, quoted, spelling_hint
from ..values.folders import Folders, Stamp, stamp, write_whole
from ..values.paths import segments
from .loader import LoadedProgram
from .macros import Restraint, Values, between, expanded
from .parameters import Parameters
from .sidecar import sidecar, writable

FORMAT = 1

_EMPTY = f"# Scenes captured live. They outrank the patch's own.\nformat: {FORMAT}\nscenes: {{}}\n"


class Scenes:
    """A captured value whose parameter has gone stays in its file, and is passed over."""

    def __init__(self, parameters: Parameters, home: Path | None) -> None:
        self._parameters, self._home = parameters, home
        self._read: dict[Path, tuple[Stamp, dict[str, dict[str, str]]]] = {}
        self.pair: tuple[str, str] | None = None

    def _file_of(self, source: PatchSource, surface: Surface) -> Path | None:
        return sidecar("scenes", source, surface.name, self._home)

    def _captured(self, source: PatchSource, surface: Surface) -> dict[str, dict[str, str]]:
        file = self._file_of(source, surface)
        if file is None or (now := stamp(file)) is None:
            return {}
        if self._read.get(file, (None,))[0] != now:
            report = Report("invalid_scenes")
            tree = document.parse(file.read_bytes(), str(file), report)
            fields = Fields(tree, "a file of scenes", ("format", "scenes"), report)
            require_format(fields, FORMAT, "file of scenes")
            scenes: dict[str, dict[str, str]] = {}
            for name, values in fields.entries("scenes"):
                scenes[name.text] = {}
                for key, value in entries_of(values, "a scene", report):
                    with report.at(key.place):
                        scenes[name.text][key.text] = text_of(value)
            report.stop_if_failed()
            self._read[file] = now, scenes
        return self._read[file][1]

    def of(self, source: PatchSource, surface: Surface) -> dict[str, Scene]:
        """A damaged file of captured scenes is passed over here, and named in `problems`."""
        try:
            captured = self._captured(source, surface)
        except (SidemanError, OSError):
            captured = {}
        scenes = dict(surface.scenes)
        for name, texts in captured.items():
            name = next((known for known in scenes if known.lower() == name.lower()), name)
            scenes[name] = {}
            for short, text in texts.items():
                if parameter := surface.parameters.get(f"/{surface.name}/{segments(short)}"):
                    try:
                        scenes[name][parameter.path] = parameter.domain.parse(text, surface.metre)
                    except SidemanError:
                        continue
        return scenes

    def problems(self, programs: Iterable[LoadedProgram]) -> list[str]:
        found = []
        for program in programs:
            try:
                self._captured(program.source, program.surface)
            except (SidemanError, OSError) as error:
                found.append(f"Captured scenes cannot be read: {error}")
        return found

    def all(self, programs: list[LoadedProgram]) -> dict[str, Scene]:
        """A name that the song and its rig both have recalls both."""
        scenes: dict[str, Scene] = {}
        for program in programs:
            for name, scene in self.of(program.source, program.surface).items():
                scenes[name] = scenes.get(name, {}) | scene
        return scenes

    def values(self, scene: Scene, allowed: Restraint) -> Values:
        parameters = self._parameters
        values = expanded(parameters.settable(scene), parameters.paths.items, allowed)
        return {
            each: value
            for each, value in values.items()
            if each.path not in parameters.surface.exempt
        }

    def morphed(self, programs: list[LoadedProgram], position: float, allowed: Restraint) -> Values:
        scenes = self.all(programs)
        if len(scenes) < 2:
            raise SidemanError("unknown_scene", "a morph needs two scenes", "Capture them first")
        first, second = (
            self.values(scenes[find(scenes, name)], allowed)
            for name in self.pair or list(scenes)[:2]
        )
        return between(first, second, position, self._parameters.tempo)

    def capture(self, program: LoadedProgram, name: str, chosen: Values, folders: Folders) -> Path:
        check_name(name)
        file = writable(self._file_of(program.source, program.surface), program.source, folders)
        self._captured(program.source, program.surface)
        root = f"/{program.surface.name}/"
        text = Splicer(file.read_bytes() if file.exists() else _EMPTY.encode())
        values = {
            each.path.removeprefix(root): each.domain.display(value)
            for each, value in chosen.items()
        }
        text.put_block(["scenes", name], values)
        write_whole(file, bytes(text))
        return file


def find(scenes: dict[str, Scene], given: str) -> str:
    """By name, or by number from 1."""
    names = list(scenes)
    if name := next((name for name in names if name.lower() == given.strip().lower()), None):
        return name
    if given.strip() in map(str, range(1, len(names) + 1)):
        return names[int(given) - 1]
    hint = spelling_hint(given, names) or "This patch has none: capture one"
    raise SidemanError("unknown_scene", f"there is no scene {quoted(given)}", hint)
