"""What the compiler hands to the engine. Plain data, which names no address."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

from ..native.records import Rows
from ..patch.model import Parameter, Surface, Voices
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
class ClockSignal:
    name: str


Control: TypeAlias = Parameter | VoiceField | Seed | Presence
Input: TypeAlias = Buffer | LiveChannel | ClockSignal


@dataclass
class Instance:
    """What one lane's ports are wired to."""

    controls: list[Control]
    inputs: list[Input]
    outputs: list[Buffer]
    meters: dict[Parameter, int]  # The row of state that holds each.


@dataclass
class Kernel:
    """Compiled code, and the memory that each lane of it needs, counted in floats."""

    key: str
    lanes: int
    state_rows: int
    coefficient_rows: int
    scratch_rows: int  # For each frame of a tick.
    lines: list[int]
    tables: list[Rows]
    hides: int  # The most frames for which it can be silent and then sound again.


@dataclass
class Stage:
    """A kernel with its instances: each of some like groups, or one that every voice repeats."""

    kernel: Kernel
    instances: list[Instance]
    voices: Voices | None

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


class Compiler(Protocol):
    def runtime(self) -> bytes: ...

    def plan(self, source: PatchSource, rate: int, input_width: int) -> Plan: ...
