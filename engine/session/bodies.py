"""The memory of a stage and of a pool, which outlives an edit where it can."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import numpy as np

from ..compiler.plan import Memory, Stage
from ..native.jit import Library
from ..native.records import Rows, address_of, allocate
from ..patch.model import Parameter, Voices
from ..runtime.program import VOICE_SLOTS, Pool, Voice

_SPARE_VOICES = 128  # So that an edit can add voices without moving those that sound.

_libraries: "WeakValueDictionary[str, Library]" = WeakValueDictionary()


def library(key: str, code: bytes) -> Library:
    """Loaded once, and freed when the last program that uses it is."""
    return _libraries.get(key) or _libraries.setdefault(key, Library(code))


def floats(count: int) -> Rows:
    return allocate(np.float32, count)


class VoicePool:
    def __init__(self, group: Voices, program: int) -> None:
        self.mode, self.lane_count = group.mode, 0
        self.record = Pool.allocate()
        self.address = address_of(self.record)
        self.voices = voices = Voice.allocate(max(2 * group.lanes, _SPARE_VOICES))
        voices["number"] = np.arange(len(voices))
        for name in VOICE_SLOTS:
            voices[name]["program"] = program
        self.record["voices"], self.record["mode"] = address_of(voices), group.mode

    def suits(self, group: Voices) -> bool:
        return group.mode is self.mode and group.lanes + 32 <= len(self.voices)


@dataclass(eq=False)
class Body:
    """A stage with its code and its state, as one array of cells and some lines for each unit."""

    stage: Stage
    code: Library
    slots: dict[str, Rows]
    pool: VoicePool | None
    lane_count: int
    cells: list[Rows] = field(default_factory=list)
    lines: list[list[Rows]] = field(default_factory=list)

    @property
    def unit_count(self) -> int:
        return -(-self.lane_count // self.stage.kernel.lanes)

    def signature(self) -> Hashable:
        """Equal for bodies that would make the same sound from the same inputs."""
        wiring = [
            (
                *(
                    address_of(self.slots[c.path]) if isinstance(c, Parameter) else c
                    for c in each.controls
                ),
                *each.inputs,
                *each.outputs,
                *(memory.key for memory in each.memories),
            )
            for each in self.stage.instances
        ]
        return self.stage.kernel.key, self.lane_count, self.pool, *wiring

    def memories(self) -> Iterator[tuple[Memory, Rows]]:
        """Each with the lanes that it lies on."""
        for number, instance in enumerate(self.stage.instances):
            lanes = np.arange(self.lane_count) if self.pool else np.array([number])
            yield from ((memory, lanes) for memory in instance.memories)

    def allocate(self, shared: dict[int, list[Rows]]) -> None:
        """`shared` has lines that it takes over, by their number and then by unit."""
        kernel = self.stage.kernel
        self.cells = [floats(kernel.state_rows * kernel.lanes) for _ in range(self.unit_count)]
        self.lines = [
            [
                shared[number][unit]
                if unit < len(shared.get(number, ()))
                else floats(size * kernel.lanes)
                for number, size in enumerate(kernel.lines)
            ]
            for unit in range(self.unit_count)
        ]

    def cell_addresses(self, memory: Memory, lanes: Rows) -> Rows:
        """Of each of its numbers, by row and then by lane."""
        width = self.stage.kernel.lanes
        rows = np.array([row + c for row, count in memory.states for c in range(count)], np.int64)
        starts = np.array(list(map(address_of, self.cells)))[lanes // width]
        return np.asarray(starts + 4 * (rows[:, None] * width + lanes % width))
