"""What the compiler hands to the engine. Plain data, which names no address."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from ..native.records import Rows
from ..patch.model import Parameter, Surface, Voices
from ..patch.setlist import SetList
from ..patch.source import PatchSource


@dataclass(frozen=True)
class VoiceField:
    name: str


@dataclass(frozen=True)
class Seed:
    path: str


@dataclass(frozen=True)
class Presence:
    """The program's fade for sources that would otherwise sound for ever."""


class Buffer(NamedTuple):
    node: str
    channel: int


class LiveChannel(NamedTuple):
    number: int


@dataclass(frozen=True)
class EngineSignal:
    """A buffer in the `Core`."""

    name: str
    channel: int = 0


class Memory(NamedTuple):
    """What one node remembers. It passes across an edit only to a memory with the same `key`."""

    key: Hashable
    states: tuple[tuple[int, int], ...]  # The first row and the width of each.
    lines: tuple[int, ...]


Control: TypeAlias = Parameter | VoiceField | Seed | Presence
Input: TypeAlias = Buffer | LiveChannel | EngineSignal


@dataclass
class Instance:
    """What one lane's ports are wired to."""

    controls: list[Control]
    inputs: list[Input]
    outputs: list[Buffer]
    meters: dict[Parameter, int]  # The row of state that holds each.
    memories: list[Memory]
    streams: dict[int, Path]  # By line.


@dataclass
class Kernel:
    """Compiled code, and the memory that each lane of it needs, counted in floats."""

    key: str
    lanes: int
    state_rows: int
    coefficient_rows: int
    scratch_rows: int  # For each frame of a tick.
    lines: list[int]
    lines_run_once: list[bool]
    tables: list[Rows]
    hides: int  # The most frames for which it can be silent and then sound again.


@dataclass
class Stage:
    """A kernel with its instances: each of some like groups, or one that every voice repeats."""

    kernel: Kernel
    instances: list[Instance]
    voices: Voices | None
    inlets: list[Buffer]  # The sounds that enter it, if it is one large node.

    @property
    def lane_count(self) -> int:
        return self.voices.lanes if self.voices else len(self.instances)

    @property
    def unit_count(self) -> int:
        return -(-self.lane_count // self.kernel.lanes)


@dataclass
class Plan:
    surface: Surface
    stages: list[Stage]  # In running order.
    code: dict[str, bytes]  # By kernel key.
    bus_widths: list[int]
    bus_latencies: list[int]  # In frames, before the safety stage.
    probed: str = ""  # A node that was compiled to have buffers of its own.


class Compiler(Protocol):
    def runtime(self) -> bytes: ...

    def plan(self, source: PatchSource, rate: int, input_width: int, probed: str = "") -> Plan: ...

    def set_list(self, source: PatchSource) -> SetList | None: ...
