"""The typed graph that nodes trace into. Every signal knows how often it can change."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from ..native.operators import COMPARISONS, Operators, select
from ..native.types import BOOL, F32, I32, Type, common

_READS = ("input", "state", "tap", "routine")


class Rate(IntEnum):
    CONSTANT = 0
    STEPPED = 1  # Follows gates, choices and notes. Computed when they change.
    GLIDING = 2  # Follows smoothed parameters. Computed while they move, then interpolated.
    AUDIO = 3


class Operation(NamedTuple):
    name: str
    operands: tuple[int, ...]
    detail: Any
    type: Type
    width: int
    rate: Rate


@dataclass
class Line:
    """Delay memory: `length` frames, a power of two, of `width` channels."""

    length: int
    width: int
    hides: int  # The most frames for which it can be silent and then sound again.
    written: int | None = None
    runs_once: bool = False  # Two units may not share it, even for a moment.


class Surroundings(Protocol):
    """What the compiler gives the node that it is tracing."""

    def seed(self) -> "Signal": ...

    def clock(self, name: str) -> "Signal": ...

    def stream(self, line: int, file: Path) -> None: ...


class Graph:
    """Operations in an order that can be run. Each is known by its index."""

    def __init__(self, sample_rate: int, surroundings: Surroundings) -> None:
        self.sample_rate = sample_rate
        self.surroundings = surroundings
        self.operations: list[Operation] = []
        self.updates: dict[int, int] = {}  # From each state to its value at the next sample.
        self.lines: list[Line] = []
        self.tables: list[NDArray[Any]] = []
        self.age: Signal | None = None
        self.outputs: list[int] = []
        self.watched: list[int] = []  # States that the runtime reads, though no output does.
        self._known: dict[Operation, int] = {}

    def add(self, operation: Operation) -> int:
        if operation not in self._known:
            self._known[operation] = len(self.operations)
            self.operations.append(operation)
        return self._known[operation]

    def structure(self) -> Hashable:
        """Equal for graphs that compile to the same code."""
        lines = tuple((line.length, line.written) for line in self.lines)
        memory = tuple(self.updates.items()), lines, tuple(map(id, self.tables))
        return tuple(self.operations), memory, tuple(self.outputs)

    @contextmanager
    def tracing(self) -> Iterator[None]:
        outer = current.set(self)
        try:
            yield
        finally:
            current.reset(outer)


current: ContextVar[Graph] = ContextVar("graph")


class Signal(Operators["Signal"]):
    """One sample of `width` channels. Arithmetic works per channel, repeating a narrower side."""

    def __init__(self, operation: Operation) -> None:
        self.index = current.get().add(operation)
        self.type, self.width, self.rate = operation.type, operation.width, operation.rate

    @classmethod
    def apply(cls, name: str, *operands: Any) -> Any:
        conditions, values = (operands[:1], operands[1:]) if name == "select" else ((), operands)
        type_ = _arithmetic_type(values)
        signals = [*conditions, *(as_signal(value, type_) for value in values)]
        if name == "mul" and type_.is_float:
            signals = _slow_factors_together(*signals)
        return derive(name, signals, BOOL if name in COMPARISONS else type_)

    def to_int(self) -> "Signal":
        """Rounds toward zero. Integers have 32 bits, and wrap."""
        return derive("convert", [self], I32)

    def to_float(self) -> "Signal":
        return derive("convert", [self], F32)

    def pick(self, channels: Iterable[int]) -> "Signal":
        order = tuple(channels)
        if order == tuple(range(self.width)):
            return self
        return Signal(Operation("pick", (self.index,), order, self.type, len(order), self.rate))

    def __getitem__(self, channel: int) -> "Signal":
        return self.pick([range(self.width)[channel]])

    def widen(self, width: int) -> "Signal":
        if width % self.width:
            raise ValueError(f"{self.width} channels do not fit into {width}")
        return self.pick(channel % self.width for channel in range(width))

    def fold(self, operation: str, width: int = 1) -> "Signal":
        """Joins halves with "add", "min" or "max" until `width` channels are left."""
        if self.width <= width:
            return self
        half = self.width // 2
        low, high = self.pick(range(half)), self.pick(range(half, self.width))
        joined: Signal = self.apply(operation, low, high)
        return joined.fold(operation, width)

    def mono(self) -> "Signal":
        return self.fold("add") * (1 / self.width) if self.width > 1 else self


def derive(name: str, operands: list[Signal], type_: Type) -> Signal:
    width = max(operand.width for operand in operands)
    rate = max(operand.rate for operand in operands)
    if rate is Rate.GLIDING and not type_.is_float:
        rate = Rate.AUDIO  # A result that jumps cannot be interpolated.
    indices = tuple(operand.widen(width).index for operand in operands)
    return Signal(Operation(name, indices, None, type_, width, rate))


def _slow_factors_together(*factors: Signal) -> list[Signal]:
    """(audio * a) * b becomes audio * (a * b), which takes a multiplication out of the loop.

    Two gliding factors stay apart, since their product does not move in a straight line.
    """
    slow, fast = sorted(factors, key=lambda factor: factor.rate)
    operations = current.get().operations
    product = operations[fast.index]
    if product.name == "mul" and slow.rate < fast.rate == Rate.AUDIO:
        inner, audio = (Signal(operations[index]) for index in product.operands)
        if inner.rate < Rate.AUDIO and min(inner.rate, slow.rate) < Rate.GLIDING:
            return [inner * slow, audio]
    return [slow, fast]


def _arithmetic_type(operands: Iterable[Signal | float]) -> Type:
    traced = [operand.type for operand in operands if isinstance(operand, Signal)]
    has_fraction = any(isinstance(operand, float) for operand in operands)
    return F32 if has_fraction or not traced else common(*traced)


def as_signal(value: Signal | float, type_: Type = F32) -> Signal:
    if not isinstance(value, Signal):
        return constants(value, type_=type_)
    return value if value.type == type_ else derive("convert", [value], type_)


def constants(*numbers: float, type_: Type = F32) -> Signal:
    """A signal with one number in each channel."""
    return Signal(Operation("constant", (), numbers, type_, len(numbers), Rate.CONSTANT))


def rarely(condition: Signal, work: Callable[[], Signal], otherwise: Signal | float) -> Signal:
    """Like `select`, but the work is skipped in each sample where no lane wants it."""
    operations = current.get().operations
    first = len(operations)
    choice = select(condition, work(), otherwise)
    if choice.rate is not Rate.AUDIO:
        return choice
    asked, result, usual = operations[choice.index].operands

    # The compiler is shown only what the work reads, so it keeps the work itself in one piece.
    inside, reads = {result}, set()
    for index in range(result, -1, -1):
        if index in inside:
            operation = operations[index]
            if index < first or operation.rate < Rate.AUDIO or operation.name in _READS:
                reads.add(index)
            else:
                inside.update(operation.operands)
    operands = (asked, usual, *sorted(reads))
    return Signal(Operation("rarely", operands, result, choice.type, choice.width, Rate.AUDIO))


def sample_rate() -> int:
    return current.get().sample_rate


def seed() -> Signal:
    """An integer that is the same on every run, and differs by path and by voice."""
    return current.get().surroundings.seed().to_int()


def beat() -> Signal:
    """Beats since the song started. Below zero in a count-in, and far below while stopped."""
    return current.get().surroundings.clock("beats")


def pulse_in_bar() -> Signal:
    """The metre's own beats since the bar line, or below zero while stopped."""
    return current.get().surroundings.clock("pulses")


def song_frame() -> Signal:
    """As `beat`, in whole frames."""
    return current.get().surroundings.clock("song_frames")


def round_trip() -> Signal:
    """Frames from a sound leaving a patch to its coming back at the live input."""
    return current.get().surroundings.clock("round_trips")


def tempo() -> Signal:
    return current.get().surroundings.clock("tempos")
