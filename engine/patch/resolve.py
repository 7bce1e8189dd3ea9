"""From a patch's text to its flat graph.

The first pass declares every name, so file order does not matter. It leaves behind a list of the
wiring to do, which the second pass runs.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..runtime.program import MAX_CHANNELS, Mode
from ..values import units
from ..values.domain import DEFAULT_TEMPO, TEMPO
from ..values.errors import quoted, spelling_hint
from ..values.paths import ENGINE, ENGINE_NAMES, fold, segment
from . import house, order
from .document import Table, Text, Tree
from .fields import Fields, entries_of, has_key, items_of, one_of, text_of
from .file import BODY_KEYS, PatchFile
from .junctions import BUS, GROUP
from .mappings import MappingReader, note_filter
from .model import Bus, LiveInput, Node, Output, Patch, SongInput, Surface, Voices
from .parameters import ParameterReader
from .patterns import PatternReader
from .report import Report, refusal
from .rules import RuleReader, close_side_doors, form
from .scenes import SceneReader, within
from .scope import Member, Scope, check_name
from .setlist import parse_bars
from .source import PatchSource
from .wiring import NodeReader

MOST_NODES = 2000
MOST_VOICES = 512
DEEPEST_GROUP = 16

_FIRST_PAIR: tuple[int, ...] = (0, 1)
SOCKET_KEYS = ("description", "in", "voices", "mode", "notes")


def read_patch(source: PatchSource, input_width: int = 2) -> Patch:
    """Raises one error that lists every problem."""
    return _Resolver(source).patch(input_width)


class _Resolver:
    def __init__(self, source: PatchSource) -> None:
        self._report = Report()
        self._layers = PatchFile(source, self._report, ()).layers()
        self._surface = self._heading()
        tempo = self._surface.tempo or DEFAULT_TEMPO
        self._values = ParameterReader(self._surface, tempo, self._report)
        self._reader = NodeReader(self._values, self._report)
        self._nodes: dict[str, Node] = {}
        self._groups: list[str] = []
        self._wiring: list[Callable[[], object]] = []
        self._bodies: list[tuple[Scope, Fields]] = []
        self._overrides: list[tuple[str, Fields]] = []

    def _holding(self, key: str) -> Fields:
        holders = (layer.fields for layer in self._layers if key in layer.fields)
        return next(holders, self._layers[0].fields)

    def _heading(self) -> Surface:
        path = self._layers[-1].source.path
        named = self._holding("name")
        name = named.value("name", str, path.stem if path else "untitled")
        with self._report.at((named.get("name") or named).place):
            check_name(name)
            if fold(name) == ENGINE:
                raise refusal(f"the name {quoted(name)} is reserved", "Choose another 'name'")
        surface = Surface(segment(name), self._holding("description").prose("description"))
        surface.labels[f"/{surface.name}"] = name
        tempo = partial(ParameterReader(surface, DEFAULT_TEMPO, self._report).number, domain=TEMPO)
        surface.tempo = self._holding("tempo").value("tempo", tempo, None)
        surface.metre = self._holding("metre").value("metre", units.parse_metre, surface.metre)
        surface.count_in = self._holding("count_in").value("count_in", parse_bars, 0)
        return surface

    def patch(self, input_width: int) -> Patch:
        surface, report = self._surface, self._report
        root = Scope(f"/{surface.name}")
        body = self._include(root, self._layers)
        if body.require("out", "Name the node to be heard"):
            self._wiring.append(partial(self._buses, root, body["out"]))
        for wire_up in self._wiring:
            wire_up()
        groups = {node.voices.path: node.voices for node in self._nodes.values() if node.voices}
        patterns = PatternReader(surface, groups, self._values, report)
        for scope, fields in self._bodies:
            patterns.read(scope.path, fields)
        for path, fields in self._overrides:
            self._override(path, fields)
        scenes = SceneReader(surface, self._values, report)
        scenes.macros()
        rules = RuleReader(surface, self._values, report)
        for path, fields in self._overrides:
            rules.read(path, fields)
        variations = [(root, layer.fields) for layer in reversed(self._layers[:-1])]
        for scope, fields in (*self._bodies, *variations):
            scenes.read(scope.path, fields)

        mappings = MappingReader(house.directory(surface), self._values, report)
        surface.knobs, surface.triggers = self._holding("midi").tree(
            "midi", mappings.midi, (surface.knobs, surface.triggers)
        )
        surface.aliases = self._holding("osc").tree("osc", mappings.aliases, [])
        listeners = [path for path, node in self._nodes.items() if node.type.listens]
        heard = order.arrange(self._nodes, [*(b.node for b in surface.buses), *listeners], report)
        report.stop_if_failed()
        order.count_channels(heard, input_width)
        self._summarise(heard)
        close_side_doors(surface, heard)
        return Patch(surface, heard, self._groups, input_width)

    def _include(self, scope: Scope, layers: list[PatchFile]) -> Fields:
        self._declare(scope, layers[-1].fields, layers[-1])
        self._overrides += [(scope.path, layer.fields) for layer in reversed(layers)]
        return layers[-1].fields

    def _declare(self, scope: Scope, fields: Fields, file: PatchFile) -> None:
        scope.folders = file.folders
        self._bodies.append((scope, fields))
        scope.aligns_live = fields.value("align", units.parse_switch, scope.aligns_live)
        for key, tree in fields.entries("controls"):
            with self._report.at(key.place):
                control = self._values.control(scope.path_of(key.text), tree)
                scope.add(Member(key.text, control))
                if scope.path.count("/") == 1 and fold(key.text) in ENGINE_NAMES:
                    message = f"{quoted(key.text)} alone means the engine's own"
                    self._report.warn(key.place, message, f"Reach this one as {control.path}")
        fields.require("nodes")
        names = (key.text for part in ("controls", "nodes") for key, _ in fields.entries(part))
        self._surface.labels |= {scope.path_of(n): n for n in names if n != segment(n)}
        for key, tree in fields.entries("nodes"):
            if len(self._wiring) > MOST_NODES:
                raise self._report.give_up(key.place, f"the patch has over {MOST_NODES} nodes")
            member = Member(key.text, Output(scope.path_of(key.text)))
            with self._report.at(key.place):
                scope.add(member)
                member.inside = self._entry(scope, key, tree, file)

    def _entry(self, scope: Scope, key: Text, tree: Tree, file: PatchFile) -> Scope | None:
        path = scope.path_of(key.text)
        if isinstance(tree, Table) and has_key(tree, "type"):
            self._wiring.append(lambda: self._add(self._reader.typed(path, tree, scope)))
            return None
        if has_key(tree, "nodes", "use", "voices", "out"):
            return self._group(scope, path, tree, file)
        hint = f"Write {key.text}: {{type: saw}}, with a space after each colon"
        for written, _ in tree.entries if isinstance(tree, Table) else ():
            if (near := spelling_hint(written.text, ["type", "nodes", "use"])).startswith("Did"):
                hint = f"It has {quoted(written.text)}. {near}"
        raise refusal(f"{quoted(key.text)} needs a 'type', or 'nodes' or 'use' for a group", hint)

    def _group(self, outer: Scope, path: str, tree: Tree, file: PatchFile) -> Scope:
        if path.count("/") > DEEPEST_GROUP + 1:
            raise refusal(f"groups are nested more than {DEEPEST_GROUP} deep")
        is_included = has_key(tree, "use")
        known = (*SOCKET_KEYS, *(("use", "set") if is_included else BODY_KEYS))
        fields = Fields(tree, "a group", known, self._report)
        scope = replace(outer, path=path, parent=None if is_included else outer, members={})
        self._groups.append(path)
        if "notes" in fields:
            scope.filters = (*outer.filters, note_filter(fields["notes"], self._report))
        if "voices" in fields or "mode" in fields:
            scope.voices = self._voices(fields, scope)
        if "in" in fields:
            scope.inlet = Output(f"{path}/in")
            self._wiring.append(partial(self._junction, f"{path}/in", "", fields["in"], outer))
            scope.live = scope.inlet if is_included else outer.live

        if not is_included:
            self._declare(scope, fields, file)
        elif used := fields.value("use", file.use, None):
            overrides, fields = fields, self._include(scope, used.layers())
            self._overrides.append((path, overrides))
        else:
            return scope
        if fields.require("out", "Name the node that the group sounds through"):
            if _has_buses(fields["out"]):
                raise refusal("only the outermost patch can have buses in its 'out'")
            self._wiring.append(partial(self._junction, path, "/out", fields["out"], scope))
        return scope

    def _voices(self, fields: Fields, scope: Scope) -> Voices:
        count = fields.value("voices", partial(units.parse_whole, low=1, high=MOST_VOICES), 1)
        modes = [mode.name.lower() for mode in Mode]
        mode = Mode[fields.value("mode", one_of(modes, "mode"), "poly").upper()]
        place = (fields.get("voices") or fields).place
        if scope.voices:
            self._report.error(place, f"{scope.voices.path} has voices already")
        if mode is Mode.POLY:
            fields.require("voices", "Say how many notes it can play at once")
        elif count > 1:
            self._report.error(place, f"a {mode.name.lower()} group has one voice")
        return Voices(scope.path, count, scope.filters, mode)

    def _add(self, node: Node | None) -> None:
        if node:
            self._nodes[node.path] = node

    def _junction(self, path: str, port: str, tree: Tree, scope: Scope) -> None:
        wires = self._reader.wires(path + port, tree, scope)
        node = Node(path, GROUP, tree.place, scope.voices, {"in": wires})
        node.aligns_live = scope.aligns_live
        self._add(node)

    def _buses(self, root: Scope, tree: Tree) -> None:
        buses = self._surface.buses
        if not _has_buses(tree):
            self._junction(root.path, "/out", tree, root)
            buses.append(Bus("", root.path, _FIRST_PAIR))
            return
        for key, entry in entries_of(tree, "'out'", self._report):
            fields = Fields(entry, "a bus", ("in", "channels", "level"), self._report)
            path = f"{root.path}/out/{segment(key.text)}"
            channels = fields.tree("channels", _bus_channels, _FIRST_PAIR)
            if path in self._nodes:
                self._report.error(key.place, f"a node already has this bus's path, {path}")
            if shared := next((bus for bus in buses if set(bus.channels) & set(channels)), None):
                message = f"{quoted(key.text)} shares a channel with {quoted(shared.name)}"
                self._report.error(key.place, message, "Give each bus its own 'channels'")
            self._add(self._reader.node(path, BUS, fields, root))
            buses.append(Bus(key.text, path, channels))

    def _override(self, group: str, fields: Fields) -> None:
        if "set" not in fields:
            return
        paths = within(self._surface, group)
        for key, tree in fields.entries("set"):
            with self._report.at(key.place, "set"):
                parameter = paths.find(key.text).require_free()
                if key.place.file == self._layers[0].source.file:
                    self._surface.overridden.add(parameter.path)
                parameter.value = self._values.quantity(
                    text_of(tree), parameter.domain, parameter.path
                )

    def _summarise(self, heard: dict[str, Node]) -> None:
        surface = self._surface
        for path, node in self._nodes.items():
            if path not in heard and node.type is not GROUP:
                self._report.warn(node.place, f"{path} is never heard", "Nothing leads it to 'out'")
                surface.unheard.append(path)
        for path, node in heard.items():
            surface.flow[path] = node.summary(f"/{surface.name}/")
            surface.wiring[path] = node.sources()
            surface.forms[path] = form(node, f"/{surface.name}/")
            surface.inputs |= {w.channel for w in node.wires() if isinstance(w.source, LiveInput)}
        surface.voices = list(dict.fromkeys(node.voices for node in heard.values() if node.voices))
        surface.files = self._report.files
        surface.reads_song = any(
            wire.source == SongInput() for node in heard.values() for wire in node.wires()
        )
        surface.warnings = list(dict.fromkeys(self._report.warnings))


def _has_buses(tree: Tree) -> bool:
    return isinstance(tree, Table) and any(
        has_key(bus, "in", "channels") for _, bus in tree.entries
    )


def _bus_channels(tree: Tree) -> tuple[int, ...]:
    channels = [units.parse_whole(text_of(item), 1, MAX_CHANNELS) - 1 for item in items_of(tree)]
    if len(channels) not in (1, 2) or len(set(channels)) < len(channels):
        raise refusal("a bus has one channel, or two different ones")
    return tuple(channels)
