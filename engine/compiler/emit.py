"""Emits a graph as two native functions.

`prepare` does the work that depends only on parameters, and runs only when one has moved.
`process` is the sample loop. A signal of W channels on L lanes is one vector of W * L floats,
channel by channel, so choosing channels moves whole registers.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from ..dsl.graph import Graph, Operation, Rate
from ..native import (
    BOOL,
    F32,
    I32,
    Module,
    Pointer,
    Target,
    Value,
    Variable,
    constant,
    join,
    loop,
    maths,
    select,
)
from ..runtime.program import Span, Unit

_MATHS: dict[str, Callable[[Value], Value]] = {
    function.__name__: function
    for function in (maths.exp2, maths.log2, maths.sqrt, maths.sine, maths.amplitude)
}
_NOW, _NEXT = 0, 1


@dataclass(frozen=True)
class Lanes:
    """How the lanes of a unit meet the world."""

    count: int
    shared_controls: Collection[int]  # Ports that are the same in every lane.
    shared_inputs: Collection[int]
    are_summed: bool


class Emitter:
    def __init__(self, graph: Graph, lanes: Lanes) -> None:
        self._graph, self._lanes, self._operations = graph, lanes, graph.operations
        written = [line.written for line in graph.lines if line.written is not None]
        self._results = [*graph.outputs, *graph.updates.values(), *written]
        self._in_loop = self._needed(self._results, through=(Rate.AUDIO, Rate.CONSTANT))

        self._state_row, self.state_rows = self._rows(graph.updates, lambda _: 1)
        hoisted = [
            i for i in self._in_loop if self._operations[i].rate in (Rate.STEPPED, Rate.GLIDING)
        ]
        self._coefficient_row, self.coefficient_rows = self._rows(
            hoisted, lambda operation: 2 if operation.rate is Rate.GLIDING else 1
        )

    def module(self, target: Target) -> Module:
        module = Module(target)
        module.export("prepare", self._prepare, Unit)
        module.export("process", self._process, Unit, Span)
        return module

    def _needed(self, results: Iterable[int], through: Collection[Rate]) -> list[int]:
        needed = set(results)
        for index in reversed(range(len(self._operations))):
            if index in needed and self._operations[index].rate in through:
                needed.update(self._operations[index].operands)
        return sorted(needed)

    def _rows(
        self, indices: Iterable[int], copies: Callable[[Operation], int]
    ) -> tuple[dict[int, int], int]:
        first_row, total = {}, 0
        for index in indices:
            first_row[index] = total
            total += self._operations[index].width * copies(self._operations[index])
        return first_row, total

    def _cell(self, memory: Pointer, row: int, operation: Operation) -> Pointer:
        element = F32 if operation.type.is_float else I32
        lanes = self._lanes.count
        return (memory + row * lanes).as_type(element.wide(operation.width * lanes))

    def _prepare(self, unit: Unit) -> None:
        """Gliding values are computed for both ends of the segment."""
        now: dict[int, Value] = {}
        next_: dict[int, Value] = {}
        for index in self._needed(self._coefficient_row, through=list(Rate)):
            operation = self._operations[index]
            now[index] = next_[index] = self._prepared(unit, operation, now, _NOW)
            if operation.rate is Rate.GLIDING:
                next_[index] = self._prepared(unit, operation, next_, _NEXT)
        coefficients = unit.coefficients
        for index, row in self._coefficient_row.items():
            operation = self._operations[index]
            cell = self._cell(coefficients, row, operation)
            # A condition is kept in the sign bit, which is where a vector blend looks for it.
            cell[0] = select(now[index], -1, 0) if operation.type == BOOL else now[index]
            if operation.rate is Rate.GLIDING:
                cell[cell.element.lanes] = next_[index] - now[index]

    def _prepared(self, unit: Unit, op: Operation, values: dict[int, Value], end: int) -> Value:
        if op.name != "control":
            return self._compute(op, values)
        slots = self._ports(unit.controls, op.detail, op.detail in self._lanes.shared_controls)
        return join([slot[end] for slot in slots]).to(F32.wide(self._lanes.count))

    def _ports(self, table: Pointer, port: int, is_shared: bool) -> list[Pointer]:
        lanes = range(1 if is_shared else self._lanes.count)
        return [Pointer(table[port * self._lanes.count + lane], F32) for lane in lanes]

    def _compute(self, operation: Operation, values: dict[int, Value]) -> Value:
        lanes = range(self._lanes.count)
        operands = [values[index] for index in operation.operands]
        match operation.name:
            case "constant":
                return constant(operation.type, *(n for n in operation.detail for _ in lanes))
            case "pick":
                return operands[0].shuffle(
                    [c * len(lanes) + i for c in operation.detail for i in lanes]
                )
            case "convert":
                return operands[0].to(operation.type)
            case name if name in _MATHS:
                return _MATHS[name](*operands)
        result: Value = Value.apply(operation.name, *operands)
        return result

    def _process(self, unit: Unit, span: Span) -> None:
        graph, lanes = self._graph, self._lanes
        input_count = 1 + max(
            (port for op in self._operations if op.name == "input" for port in op.detail),
            default=-1,
        )
        inputs = [
            self._ports(unit.buffers, i, i in lanes.shared_inputs) for i in range(input_count)
        ]
        outputs = [
            self._ports(unit.buffers, input_count + i, lanes.are_summed)
            for i in range(len(graph.outputs))
        ]
        lines = [Pointer(unit.lines[number], F32) for number in range(len(graph.lines))]
        cells = {
            index: self._cell(unit.cells, row, self._operations[index])
            for index, row in self._state_row.items()
        }
        states = {index: Variable(cell[0]) for index, cell in cells.items()}
        coefficients, tick_frame = unit.coefficients, span.tick_frame
        progress_at = span.progress()

        for position in loop(span.stop, start=span.first):
            frame = tick_frame + position.to(I32)
            progress = progress_at(position.to(I32))
            values: dict[int, Value] = {}
            for index in self._in_loop:
                operation = self._operations[index]
                if index in self._coefficient_row:
                    values[index] = self._coefficient(coefficients, index, progress)
                elif index in states:
                    values[index] = states[index].get()
                elif operation.name == "input":
                    values[index] = self._read(
                        [inputs[port] for port in operation.detail], position
                    )
                elif operation.name == "tap":
                    then = frame - values[operation.operands[0]]
                    values[index] = self._tap(lines[operation.detail], operation, then)
                else:
                    values[index] = self._compute(operation, values)

            for memory, line in zip(lines, graph.lines, strict=True):
                if line.written is not None:
                    width = line.width * lanes.count
                    memory.vectors(width)[(frame & (line.length - 1)) * width] = values[
                        line.written
                    ]
            for index, update in graph.updates.items():
                states[index].set(values[update])
            for buffers, index in zip(outputs, graph.outputs, strict=True):
                self._write(buffers, position, values[index])

        for index, cell in cells.items():
            cell[0] = states[index]

    def _coefficient(self, coefficients: Pointer, index: int, progress: Value) -> Value:
        operation = self._operations[index]
        cell = self._cell(coefficients, self._coefficient_row[index], operation)
        if operation.rate is Rate.GLIDING:
            return cell[0] + cell[cell.element.lanes] * progress
        return cell[0] < 0 if operation.type == BOOL else cell[0]

    def _read(self, channels: list[list[Pointer]], position: Value) -> Value:
        lanes = range(self._lanes.count)
        samples = [[buffer[position] for buffer in buffers] for buffers in channels]
        return join([channel[lane % len(channel)] for channel in samples for lane in lanes])

    def _write(self, buffers: list[Pointer], position: Value, value: Value) -> None:
        if self._lanes.are_summed:
            buffers[0][position] += value.reduce("add")
            return
        for lane, buffer in enumerate(buffers):
            buffer[position] = value.shuffle([lane])

    def _tap(self, memory: Pointer, operation: Operation, frames: Value) -> Value:
        width = operation.width * self._lanes.count
        starts = (frames & (self._graph.lines[operation.detail].length - 1)) * width
        if frames.type.lanes == 1:
            return memory.vectors(width)[starts]
        starts = starts.shuffle([lane % frames.type.lanes for lane in range(width)])
        return memory.gather(starts + constant(I32, *range(width)))
