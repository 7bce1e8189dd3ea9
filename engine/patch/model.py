"""A patch once its names are resolved: a flat graph, and what controllers need to know of it."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..dsl.declare import NodeType
from ..runtime.program import Arpeggio, Mode
from ..values.domain import Domain, Kind
from ..values.errors import Problem, SidemanError
from ..values.folders import Stamp
from ..values.units import Metre, Quantity
from .report import Place


@dataclass(eq=False)
class Parameter:
    path: str
    domain: Domain
    value: Quantity  # As the file gives it.
    smooth: float
    help: str = ""
    is_control: bool = False
    words: tuple[str, ...] = ()
    driven_by: str = ""  # The signal that stands in for its value, if any.
    is_meter: bool = False
    targets: dict[str, tuple[float, float]] = field(default_factory=dict)  # A macro's, by path.

    @property
    def is_lasting(self) -> bool:
        """Whether it has a value of its own to keep, in a scene, a save or an undo."""
        return not (self.driven_by or self.is_meter or self.domain.kind is Kind.BUTTON)

    @property
    def is_macro(self) -> bool:
        """Whether it is one of the few controls that the patch is meant to be played by."""
        return self.is_control and bool(self.words or self.targets or self.path.count("/") == 2)

    def require_free(self) -> "Parameter":
        if self.is_meter:
            raise SidemanError("read_only", f"{self.path} is a meter, which can only be read")
        if self.driven_by:
            message = f"{self.path} is driven by {self.driven_by}, so it has no value of its own"
            raise SidemanError("driven_parameter", message, "Change what drives it instead")
        return self


@dataclass(frozen=True)
class Output:
    """The sound of the node at `path`."""

    path: str


@dataclass(frozen=True)
class LiveInput:
    pass


@dataclass(frozen=True)
class SongInput:
    """What the song sends to a set list's rig."""


@dataclass(frozen=True)
class NoteSignal:
    name: str


Source: TypeAlias = Output | Parameter | LiveInput | SongInput | NoteSignal


@dataclass
class Wire:
    source: Source
    channel: int | None = None  # One channel of it, counted from 0.
    send: "Drive | None" = None
    delay: int = 0  # Frames that line it up with a slower path.

    @property
    def name(self) -> str:
        if isinstance(self.source, NoteSignal):
            return f"note.{self.source.name}"
        if isinstance(self.source, SongInput):
            return "song"
        whole = "input" if isinstance(self.source, LiveInput) else self.source.path
        return whole if self.channel is None else f"{whole}.{self.channel + 1}"


@dataclass
class Modulation:
    wire: Wire
    depth: Parameter
    multiplies: bool


@dataclass
class Drive:
    """What moves one parameter of a node."""

    path: str
    base: Wire
    domain: Domain
    modulations: list[Modulation] = field(default_factory=list)

    def wires(self) -> Iterator[Wire]:
        yield self.base
        yield from (modulation.wire for modulation in self.modulations)


@dataclass(frozen=True)
class Note:
    key: int
    velocity: float
    channel: int = 1
    device: str | None = ""  # None for a MIDI file, which stands in for any device.


@dataclass(frozen=True)
class NoteFilter:
    device: str = ""
    channels: tuple[int, ...] = ()
    keys: tuple[int, int] = (0, 127)
    velocities: tuple[float, float] = (0.0, 1.0)
    transpose: float = 0.0
    bend: float | None = None
    is_mpe: bool = False

    def passes(self, note: Note) -> bool:
        return (
            is_from(self.device, self.channels, note.device, note.channel)
            and self.keys[0] <= note.key <= self.keys[1]
            and self.velocities[0] <= note.velocity <= self.velocities[1]
        )


def is_from(wanted: str, channels: tuple[int, ...], device: str | None, channel: int) -> bool:
    is_device = device is None or wanted.lower() in device.lower()
    return is_device and (not channels or channel in channels)


@dataclass(eq=False)
class Voices:
    """A polyphonic group. A note must pass its own filter, and those of the groups around it."""

    path: str
    count: int
    filters: tuple[NoteFilter, ...]
    mode: Mode = Mode.POLY

    @property
    def lanes(self) -> int:
        """Twice the polyphony, so that every stolen voice can fade out beside a new one."""
        return 2 * self.count

    @property
    def transpose(self) -> float:
        return sum(each.transpose for each in self.filters)

    @property
    def bend_range(self) -> float:
        return next((each.bend for each in reversed(self.filters) if each.bend is not None), 2.0)


@dataclass(eq=False)
class Node:
    path: str
    type: NodeType
    place: Place
    voices: Voices | None
    inputs: dict[str, list[Wire]] = field(default_factory=dict)
    drives: dict[str, Drive] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    meters: dict[str, Parameter] = field(default_factory=dict)
    aligns_live: bool = False
    channels: int = 1
    late: set[str] = field(default_factory=set)  # Nodes that it hears one sample late, in a cycle.

    def wires(self) -> Iterator[Wire]:
        for wires in self.inputs.values():
            for wire in wires:
                yield wire
                yield from wire.send.wires() if wire.send else ()
        for drive in self.drives.values():
            yield from drive.wires()

    def all_drives(self) -> dict[str, Drive]:
        """By the path of the parameter that each moves, with those of its sends."""
        sends = (wire.send for wires in self.inputs.values() for wire in wires if wire.send)
        return {drive.path: drive for drive in (*self.drives.values(), *sends)}

    def reads(self) -> list[str]:
        return [wire.source.path for wire in self.wires() if isinstance(wire.source, Output)]

    def sources(self) -> dict[str, list[str]]:
        """The nodes and inputs that it hears, and those that move its parameters."""
        heard = [wire for wires in self.inputs.values() for wire in wires]
        moving = [wire for drive in self.all_drives().values() for wire in drive.wires()]

        def named(wires: list[Wire]) -> list[str]:
            real = (each for each in wires if not isinstance(each.source, Parameter | NoteSignal))
            return list(dict.fromkeys(getattr(w.source, "path", None) or w.name for w in real))

        return {"hears": named(heard), "follows": named(moving)}

    def summary(self, root: str) -> str:
        """Its type and what feeds it, named from its own group, or else from `root`."""
        is_group = self.type.name == "group" and not self.path.endswith("/in")
        near = f"{self.path if is_group else self.path.rpartition('/')[0]}/"
        feeds = [
            f"{'out' if is_group else port}: "
            + " + ".join(wire.name.removeprefix(near).removeprefix(root) for wire in wires)
            for port, wires in self.inputs.items()
        ]
        if self.voices and self.voices.path == self.path:
            feeds.insert(0, f"voices: {self.voices.count}")
        return ", ".join([self.type.name, *feeds])


@dataclass(frozen=True)
class Bus:
    name: str
    node: str
    channels: tuple[int, ...]  # Counted from 0.

    def channels_on(self, outputs: int) -> tuple[int, ...]:
        """None if the device lacks one. Only a patch's plain `out` narrows to fit."""
        if not self.name:
            return self.channels[:outputs]
        return self.channels if max(self.channels) < outputs else ()


ANY = -1  # The number of a control that has none, or that stands for all of its kind.


@dataclass(frozen=True)
class MidiControl:
    kind: str  # One of the sources of a `midi` entry.
    number: int
    device: str
    channels: tuple[int, ...]
    when: tuple[tuple[str, float], ...]  # It acts only while these paths have these values.
    mode: str

    @property
    def label(self) -> str:
        name = f"{self.kind.upper()} {self.number}" if self.number != ANY else self.kind.upper()
        return name + "".join(f" if {path.rpartition('/')[2]}={n:g}" for path, n in self.when)

    def shares_control(self, other: "MidiControl") -> bool:
        first, second = sorted((self.device.lower(), other.device.lower()), key=len)
        channels = set(self.channels or other.channels) & set(other.channels or self.channels)
        is_on_channel = bool(channels) or self.channels == other.channels
        is_same = len({(each.kind.removesuffix("14"), each.number) for each in (self, other)}) == 1
        is_in_bank = all(dict(other.when).get(path, n) == n for path, n in self.when)
        return is_same and is_on_channel and is_in_bank and first in second


@dataclass(frozen=True)
class Knob(MidiControl):
    """Moves a parameter between `ends`. A key or a pad holds it at the far one."""

    path: str
    ends: tuple[float, float]
    takeover: str
    encoder: str

    def __str__(self) -> str:
        return f"{self.label}: {self.path}"


@dataclass(frozen=True)
class Alias:
    """An OSC address that takes `span` onto a parameter between `ends`."""

    address: str
    span: tuple[float, float]
    path: str
    ends: tuple[float, float]
    is_linear: bool = False  # As FAUST's are, whatever the parameter's scale.


@dataclass(frozen=True)
class Trigger(MidiControl):
    """A switch, key or program change that runs a command."""

    command: str
    arguments: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        does = " ".join([self.command, *dict(self.arguments).values()])
        return f"{self.label}: {does}"


class Hit(NamedTuple):
    step: int
    value: Quantity  # A parameter's value, or a note's velocity.
    key: int = 0
    steps: int = 0  # How many a note lasts.


@dataclass(frozen=True)
class Pattern:
    path: str
    to: str  # A polyphonic group, or a parameter.
    step_beats: float
    step_count: int
    hits: tuple[Hit, ...]
    gate: float
    arpeggio: Arpeggio
    octaves: int


Scene: TypeAlias = dict[str, Quantity]  # By path.


@dataclass(frozen=True)
class Rules:
    """What `ai` says, by path."""

    locked: frozenset[str] = frozenset()
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    covered: frozenset[str] = frozenset()  # Nodes that a model must leave as they are.
    glide: float | None = None
    show: bool = False

    def __or__(self, other: "Rules") -> "Rules":
        """The stricter of the two. Limits that leave no room between them lock."""
        limits, locked = self.limits | other.limits, self.locked | other.locked
        for path in self.limits.keys() & other.limits.keys():
            lows, highs = zip(self.limits[path], other.limits[path], strict=True)
            limits[path] = min(max(lows), min(highs)), min(highs)
            locked |= {path} if max(lows) > min(highs) else set()
        glide = max((each.glide for each in (self, other) if each.glide is not None), default=None)
        return Rules(locked, limits, self.covered | other.covered, glide, self.show or other.show)


@dataclass
class Surface:
    """A patch as performers and controllers see it."""

    name: str
    description: str = ""
    tempo: float | None = None
    metre: Metre = field(default_factory=Metre)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    voices: list[Voices] = field(default_factory=list)
    buses: list[Bus] = field(default_factory=list)
    knobs: list[Knob] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)
    flow: dict[str, str] = field(default_factory=dict)  # A line about each node, by path.
    wiring: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # What each reads.
    unheard: list[str] = field(default_factory=list)  # Nodes that lead nowhere.
    inputs: set[int | None] = field(default_factory=set)  # The live channels that it reads.
    warnings: list[Problem] = field(default_factory=list)
    count_in: int = 0
    triggers: list[Trigger] = field(default_factory=list)
    scenes: dict[str, Scene] = field(default_factory=dict)
    exempt: set[str] = field(default_factory=set)  # Paths that no scene moves.
    patterns: dict[str, Pattern] = field(default_factory=dict)
    files: dict[Path, Stamp] = field(default_factory=dict)  # All that it read, but itself.
    rules: Rules = field(default_factory=Rules)
    forms: dict[str, Hashable] = field(default_factory=dict)  # Of each node that is heard.
    labels: dict[str, str] = field(default_factory=dict)  # Names that a path had to respell.
    overridden: set[str] = field(default_factory=set)  # By a `set` in its own text.
    reads_song: bool = False
    rig: str = ""

    def short(self, path: str) -> str:
        return path.removeprefix(f"/{self.name}/")

    def over(self, rig: "Surface") -> "Surface":
        """A song and its rig as one."""
        joined: dict[str, Any] = {
            name: getattr(rig, name) | getattr(self, name)
            for name in (
                *("parameters", "flow", "inputs", "scenes", "exempt", "patterns"),
                *("rules", "forms", "labels", "wiring"),
            )
        } | {
            name: getattr(self, name) + getattr(rig, name)
            for name in ("voices", "buses", "knobs", "aliases", "triggers", "warnings", "unheard")
        }
        return replace(self, rig=rig.name, **joined)


@dataclass
class Patch:
    surface: Surface
    nodes: dict[str, Node]  # Those that are heard, each after the nodes that it reads on time.
    groups: list[str]  # Each after the group that holds it.
    input_width: int
    probed: str = ""  # A node whose sound must be kept where a listener can reach it.
