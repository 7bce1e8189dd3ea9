"""Emits a graph as two native functions.

`prepare` does the work that depends only on parameters, and runs only when one has moved.
`process` runs the sample loops.
"""

from collections.abc import Callable
from functools import cache, partial

from ..dsl.graph import Operation, Rate
from ..native import (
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
    scratch,
    select,
    when,
)
from ..runtime.program import TICK, Span, Unit
from .layout import Layout
from .passes import Pass

_MATHS: dict[str, Callable[[Value], Value]] = {
    function.__name__: function
    for function in (maths.exp2, maths.log2, maths.sqrt, maths.sine, maths.amplitude)
}
_NOW, _NEXT = 0, 1


def unit_module(layout: Layout, target: Target) -> Module:
    module = Module(target)
    module.export("prepare", partial(_prepare, layout), Unit, Span)
    module.export("process", partial(_process, layout), Unit, Span)
    return module


def _compute(layout: Layout, operation: Operation, operands: list[Value]) -> Value:
    lanes = range(layout.lanes.count)
    match operation.name:
        case "constant" if operation.width == 1:
            return constant(operation.type, *operation.detail)
        case "constant":
            return constant(operation.type, *(n for n in operation.detail for _ in lanes))
        case "pick":
            order = [channel * len(lanes) + lane for channel in operation.detail for lane in lanes]
            return layout.spread(operands[0]).shuffle(order)
        case "convert":
            return operands[0].to(operation.type)
        case name if name in _MATHS:
            return _MATHS[name](*operands)
    result: Value = Value.apply(operation.name, *operands)
    return result


def _prepare(layout: Layout, unit: Unit, span: Span) -> None:
    operations, controls, coefficients = layout.graph.operations, unit.controls, unit.coefficients

    @cache
    def value(index: int, end: int) -> Value:
        operation = operations[index]
        if end == _NEXT and operation.rate is not Rate.GLIDING:
            return value(index, _NOW)
        if operation.name != "control":
            return _compute(layout, operation, [value(i, end) for i in operation.operands])
        is_shared = operation.detail in layout.lanes.shared_controls
        return join([slot[end] for slot in layout.ports(controls, operation.detail, is_shared)])

    for index, row in layout.coefficient_row.items():
        now = value(index, _NOW)
        if index in layout.tabulated:
            layout.table(coefficients, index).vectors(TICK)[0] = span.line(now, value(index, _NEXT))
            continue
        layout.store(coefficients, row, index, now)
        if operations[index].rate is Rate.GLIDING:
            change = value(index, _NEXT) - now
            layout.store(coefficients, row + operations[index].width, index, change)


def _process(layout: Layout, unit: Unit, span: Span) -> None:
    for each in layout.passes:
        _SampleLoop(layout, each, unit, span).run()


class _SampleLoop:
    """One pass over the span. Its state is in registers meanwhile."""

    def __init__(self, layout: Layout, pass_: Pass, unit: Unit, span: Span) -> None:
        self._layout, self._pass, self._span = layout, pass_, span
        self._graph = graph = layout.graph
        lanes = layout.lanes
        self._cells, self._coefficients, self._scratch = unit.cells, unit.coefficients, unit.scratch
        own = {index: layout.graph.operations[index] for index in pass_.operations}
        self._inputs = {
            index: [layout.ports(unit.buffers, p, p in lanes.shared_inputs) for p in each.detail]
            for index, each in own.items()
            if each.name == "input"
        }
        self._outputs = [
            (index, layout.ports(unit.buffers, port, lanes.are_summed))
            for port, index in enumerate(layout.graph.outputs, lanes.input_count)
            if index in own
        ]
        self._lines = [Pointer(unit.lines[number], F32) for number in range(len(graph.lines))]
        self._tables = [
            Pointer(unit.tables[number], I32 if table.dtype.kind == "i" else F32)
            for number, table in enumerate(graph.tables)
        ]
        self._states = {
            index: Variable(layout.load(self._cells, row, index))
            for index, row in layout.state_row.items()
            if index in own
        }
        self._known: dict[int, Value] = {}

    def run(self) -> None:
        tick_frame = self._span.tick_frame
        for position in loop(self._span.stop, start=self._span.first):
            self._position, self._frame = position, tick_frame + position.to(I32)
            self._sample()
        for index, state in self._states.items():
            self._layout.store(self._cells, self._layout.state_row[index], index, state)

    def _sample(self) -> None:
        layout, pass_, value = self._layout, self._pass, self._value
        # Every read comes before any write, because a write may reuse the same memory.
        for index in (*pass_.loads, *pass_.operations):
            value(index)
        for index, state in self._states.items():
            state.set(value(self._graph.updates[index]))
        for number in pass_.lines:
            if (line := self._graph.lines[number]).written is not None:
                width = line.width * layout.lanes.count
                start = (self._frame & (line.length - 1)) * width
                self._lines[number].vectors(width)[start] = value(line.written)
        for index, row in pass_.stores.items():
            layout.store(self._scratch, self._carried(index, row), index, value(index))
        for index, buffers in self._outputs:
            self._write(buffers, layout.spread(value(index)))

    def _carried(self, index: int, row: int) -> Value:
        return self._position * self._graph.operations[index].width + row * TICK

    def _value(self, index: int) -> Value:
        if index not in self._known:
            self._known[index] = self._work_out(index, self._graph.operations[index])
        return self._known[index]

    def _work_out(self, index: int, operation: Operation) -> Value:
        layout, loads = self._layout, self._pass.loads
        if index in layout.coefficient_row:
            return self._coefficient(index, operation)
        if index in loads:
            return layout.load(self._scratch, self._carried(index, loads[index]), index)
        if index in self._states:
            return self._states[index].get()
        if index in self._inputs:
            return self._read(self._inputs[index]).reinterpret(operation.type)
        if operation.name == "rarely":
            return self._rarely(operation.detail, *map(self._value, operation.operands[:2]))
        operands = list(map(self._value, operation.operands))
        if operation.name == "tap":
            return self._tap(operation, self._frame - operands[0])
        if operation.name == "lookup":
            return self._tables[int(operation.detail)].gather(operands[0])
        if operation.name == "routine":
            return self._routine(operation, operands)
        return _compute(layout, operation, operands)

    def _coefficient(self, index: int, operation: Operation) -> Value:
        layout, coefficients = self._layout, self._coefficients
        if index in layout.tabulated:
            return layout.table(coefficients, index)[self._position]
        row = layout.coefficient_row[index]
        value = layout.load(coefficients, row, index)
        if operation.rate is Rate.GLIDING:
            change = layout.load(coefficients, row + operation.width, index)
            return value + change * self._span.progress[self._position]
        return value

    def _rarely(self, work: int, condition: Value, usual: Value) -> Value:
        result, outside = Variable(self._layout.spread(usual)), dict(self._known)
        with when(condition.any()):
            result.set(select(condition, self._value(work), usual))
        self._known = outside  # What the branch computed does not exist beyond it.
        return result.get()

    def _read(self, channels: list[list[Pointer]]) -> Value:
        lanes = range(self._layout.lanes.count)
        samples = [[buffer[self._position] for buffer in buffers] for buffers in channels]
        return join([channel[lane % len(channel)] for channel in samples for lane in lanes])

    def _write(self, buffers: list[Pointer], value: Value) -> None:
        if self._layout.lanes.are_summed:
            buffers[0][self._position] += value.reduce("add")
            return
        for lane, buffer in enumerate(buffers):
            buffer[self._position] = value.shuffle([lane])

    def _tap(self, operation: Operation, frames: Value) -> Value:
        number: int = operation.detail
        memory, line = self._lines[number], self._graph.lines[number]
        stored, wanted = (each.width * self._layout.lanes.count for each in (line, operation))
        starts = (frames & (line.length - 1)) * stored
        if frames.type.lanes == 1:
            return memory.vectors(stored)[starts]
        starts = starts.shuffle([lane % frames.type.lanes for lane in range(wanted)])
        return memory.gather(starts + constant(I32, *(lane % stored for lane in range(wanted))))

    def _routine(self, operation: Operation, operands: list[Value]) -> Value:
        routine, lanes = operation.detail, self._layout.lanes.count
        given = [scratch(operand.type.scalar, lanes) for operand in operands]
        for numbers, operand in zip(given, operands, strict=True):
            numbers.vectors(lanes)[0] = operand
        results = scratch(F32, operation.width * lanes)
        for lane in loop(lanes):
            memory = self._lines[routine.line] + lane * self._graph.lines[routine.line].length
            age, *inputs = (numbers[lane] for numbers in given)
            with when(age == 0):
                for word in loop(routine.cleared):
                    memory[word] = 0
            tables = (self._tables[number] for number in routine.tables)
            for channel, result in enumerate(routine.function(memory, *tables, *inputs)):
                results[lane + channel * lanes] = result
        return results.vectors(operation.width * lanes)[0]
