"""What a node remembers between samples. All of it starts, and resets, at zero."""

from ..native.operators import clamp, minimum, select
from ..native.types import F32, I32
from .graph import Line, Operation, Rate, Signal, as_signal, current

# Room for interpolation, and for a span to be written before any of it is read.
_HEADROOM = 64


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


class DelayLine:
    """The last `longest` frames of a signal. No read can leave its memory."""

    def __init__(self, longest: float, width: int = 1) -> None:
        lines = current.get().lines
        self._number, self._longest = len(lines), longest
        self._line = Line(1 << (int(longest) + _HEADROOM).bit_length(), width)
        lines.append(self._line)
        # What is older than the last reset reads as silence, so a reset need not clear megabytes.
        self._age = State(integer=True)
        self._age.set(minimum(self._age + 1, self._line.length))

    def write(self, value: Signal) -> None:
        self._line.written = as_signal(value).widen(self._line.width).index

    def tap(self, frames_ago: Signal) -> Signal:
        """What was written a whole number of frames ago, at least one."""
        delay = as_signal(frames_ago, I32)
        read = Operation("tap", (delay.index,), self._number, F32, self._line.width, Rate.AUDIO)
        return select(delay > self._age, 0.0, Signal(read))

    def read(self, frames_ago: Signal) -> Signal:
        """Reads between frames, at least two ago, by third-order Lagrange interpolation."""
        frames_ago = clamp(frames_ago, 2.0, float(self._longest))
        whole = frames_ago.to_int()
        t = frames_ago - whole
        newer, near, far, older = (self.tap(whole + offset) for offset in (-1, 0, 1, 2))
        outer = (older * (t + 1) - newer * (t - 2)) * (t * (t - 1) * (1 / 6))
        inner = (near * (t - 1) - far * t) * ((t + 1) * (t - 2) * 0.5)
        return outer + inner
