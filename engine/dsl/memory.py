"""What a node remembers between samples. All of it starts, and resets, at zero."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..native.operators import clamp, minimum, select
from ..native.types import F32, I32
from .graph import Line, Operation, Rate, Signal, as_signal, current, sample_rate

# Room for interpolation, and for a span to be written before any of it is read.
_HEADROOM = 64
_FITS_IN_REGISTERS = 4


class State(Signal):
    """A signal whose value is whatever it was `set` to one sample ago."""

    def __init__(self, width: int = 1, *, integer: bool = False) -> None:
        updates = current.get().updates
        type_ = I32 if integer else F32
        super().__init__(Operation("state", (), len(updates), type_, width, Rate.AUDIO))
        updates[self.index] = self.index

    def set(self, value: Signal | float) -> Signal:
        """Returns the value, for use in this sample."""
        signal = as_signal(value, self.type).widen(self.width)
        current.get().updates[self.index] = signal.index
        return signal


class Meter:
    """A state that the session reads. It holds the distance from its resting value."""

    def __init__(self, rest: float) -> None:
        self._rest, self.state = rest, State()
        current.get().watched.append(self.state.index)

    def show(self, value: Signal) -> Signal:
        self.state.set(value - self._rest)
        return value


class DelayLine:
    """The last `longest` frames of a signal. No read can leave its memory."""

    def __init__(self, longest: float, width: int = 1) -> None:
        lines = current.get().lines
        self._number, self._longest = len(lines), longest
        length = 1 << (int(longest) + _HEADROOM).bit_length()
        self._line = Line(length, width, hides=int(longest))
        lines.append(self._line)
        # What is older than the last reset reads as silence, so a reset need not clear megabytes.
        self._age = age()

    def write(self, value: Signal) -> None:
        self._line.written = as_signal(value).widen(self._line.width).index

    def tap(self, frames_ago: Signal | int) -> Signal:
        """What was written a whole number of frames ago, at least one.

        More channels of `frames_ago` than the line has make that many taps, channel by channel.
        """
        delay = as_signal(frames_ago, I32)
        width = max(self._line.width, delay.width)
        read = Operation("tap", (delay.index,), self._number, F32, width, Rate.AUDIO)
        return select(delay > self._age, 0.0, Signal(read))

    def read(self, frames_ago: Signal) -> Signal:
        """Reads between frames, at least two ago."""
        return interpolate(self.tap, clamp(frames_ago, 2.0, float(self._longest)))


class Table:
    """Numbers that are fixed at compile time, and shared by all lanes."""

    def __init__(self, numbers: ArrayLike) -> None:
        array, tables = np.asarray(numbers), current.get().tables
        self.type = I32 if array.dtype.kind == "i" else F32
        data = np.ascontiguousarray(array, self.type.numpy)
        self.size = data.size
        self.number = next((n for n, known in enumerate(tables) if known is data), len(tables))
        tables[self.number : self.number + 1] = [data]

    def __getitem__(self, index: Signal) -> Signal:
        """The index counts through all dimensions, and is held within the table."""
        index = clamp(as_signal(index, I32), 0, self.size - 1)
        read = Operation("lookup", (index.index,), self.number, self.type, index.width, Rate.AUDIO)
        return Signal(read)


def age() -> Signal:
    """Frames since the last reset. It stops counting after some hours."""
    graph = current.get()
    if graph.age is None:
        graph.age = frames = State(integer=True)
        frames.set(minimum(frames + 1, 1 << 30))
    return graph.age


def interpolate(at: Callable[[Signal], Signal], position: Signal) -> Signal:
    """Third-order Lagrange interpolation of `at`, which takes whole positions from -1 up."""
    whole = position.to_int()
    t = position - whole
    before, near, far, after = (at(whole + offset) for offset in (-1, 0, 1, 2))
    outer = (after * (t + 1) - before * (t - 2)) * (t * (t - 1) * (1 / 6))
    inner = (near * (t - 1) - far * t) * ((t + 1) * (t - 2) * 0.5)
    return outer + inner


def delayed(x: Signal, frames: int = 1) -> Signal:
    if frames > _FITS_IN_REGISTERS:
        line = DelayLine(frames, x.width)
        line.write(x)
        return line.tap(frames)
    for _ in range(frames):
        x, entering = State(x.width), x
        x.set(entering)
    return x


def slew(target: Signal, seconds: float) -> Signal:
    """Follows a switch at one unit per `seconds`, starting where the switch does."""
    level, step = State(target.width), 1 / (seconds * sample_rate())
    return level.set(select(age() > 0, clamp(target, level - step, level + step), target))
