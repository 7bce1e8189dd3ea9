"""Where a unit keeps each value of its graph.

Memory is counted in rows, and a row holds one number for each lane. A signal of W channels on L
lanes is one vector of W * L numbers, channel by channel, so picking channels moves whole registers.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..dsl.graph import Graph, Rate
from ..native import BOOL, F32, I32, Pointer, Value, select
from ..runtime.program import TICK
from .passes import cut, needs


@dataclass(frozen=True)
class Lanes:
    """How the lanes of a unit meet the world."""

    count: int
    shared_controls: Collection[int]  # Ports that are the same in every lane.
    shared_inputs: Collection[int]
    input_count: int
    are_summed: bool


class Layout:
    """Coefficients are the values that the sample loops read but do not compute.

    A gliding one that is a single number for the whole unit is `tabulated` for each frame of the
    tick. Any other gliding one has a second set of rows, for its change across the segment.
    """

    def __init__(self, graph: Graph, lanes: Lanes) -> None:
        self.graph, self.lanes = graph, lanes
        operations = graph.operations
        self.passes, self.scratch_rows = cut(graph, [*graph.outputs, *graph.watched])
        looped = {index for each in self.passes for index in each.operations}
        read = (needs(graph, index) for index in looped if operations[index].rate is Rate.AUDIO)
        slow = (Rate.STEPPED, Rate.GLIDING)
        hoisted = [index for index in sorted(looped.union(*read)) if operations[index].rate in slow]
        self.tabulated = {i for i in self._single_numbers() if operations[i].rate is Rate.GLIDING}
        self.state_row, self.state_rows = self._rows(graph.updates)
        self.coefficient_row, self.coefficient_rows = self._rows(hoisted)

    def _single_numbers(self) -> set[int]:
        single: set[int] = set()
        for index, operation in enumerate(self.graph.operations):
            differs = (
                operation.rate is Rate.AUDIO
                or operation.name == "pick"
                or (
                    operation.name == "control"
                    and operation.detail not in self.lanes.shared_controls
                )
            )
            if operation.width == 1 and not differs and single.issuperset(operation.operands):
                single.add(index)
        return single

    def _rows(self, indices: Iterable[int]) -> tuple[dict[int, int], int]:
        first_row, total = {}, 0
        for index in indices:
            first_row[index], operation = total, self.graph.operations[index]
            if index in self.tabulated:
                total += -(-TICK // self.lanes.count)
            else:
                total += operation.width * (2 if operation.rate is Rate.GLIDING else 1)
        return first_row, total

    def table(self, coefficients: Pointer, index: int) -> Pointer:
        return coefficients + self.coefficient_row[index] * self.lanes.count

    def load(self, memory: Pointer, row: Value | int, index: int) -> Value:
        value = self._cell(memory, row, index)[0]
        return value < 0 if self.graph.operations[index].type == BOOL else value

    def store(self, memory: Pointer, row: Value | int, index: int, value: Value) -> None:
        # A condition is kept in the sign bit, which is where a vector blend looks for it.
        is_condition = self.graph.operations[index].type == BOOL
        self._cell(memory, row, index)[0] = select(value, -1, 0) if is_condition else value

    def _cell(self, memory: Pointer, row: Value | int, index: int) -> Pointer:
        operation, lanes = self.graph.operations[index], self.lanes.count
        element = F32 if operation.type.is_float else I32
        return (memory + row * lanes).as_type(element.wide(operation.width * lanes))

    def ports(self, table: Pointer, port: int, is_shared: bool) -> list[Pointer]:
        lanes = range(1 if is_shared else self.lanes.count)
        return [Pointer(table[port * self.lanes.count + lane], F32) for lane in lanes]

    def spread(self, value: Value) -> Value:
        """What is the same in every lane stays a scalar until something needs it wide."""
        return value.to(value.type.wide(max(value.type.lanes, self.lanes.count)))
