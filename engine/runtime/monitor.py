"""Counters and the last seconds of every channel, in memory that other processes can map."""

from multiprocessing import resource_tracker
from multiprocessing.shared_memory import SharedMemory

import numpy as np

from ..native import F32, F64, I32, I64, Array, Field, Record
from ..native.records import Rows, allocate
from ..values.units import decibels

TAP_FRAMES = 1 << 18
GAIN_FRAMES = 16
PROBES = 2
METER_SECONDS = 0.2


class Counters(Record):
    frame = Field(I64)
    blocks = Field(I64)
    xruns = Field(I64)
    late_blocks = Field(I64)
    blowups = Field(I64)
    lost_reports = Field(I64)
    limited_at = Field(I64)
    load = Field(F64)
    slowest = Field(F64)  # The largest share of its period that a block has taken.
    rate = Field(I32)
    outputs = Field(I32)
    inputs = Field(I32)
    gains = Array(F32, TAP_FRAMES // GAIN_FRAMES)  # A ring of the lowest that any limiter has.


_HEADER_BYTES = -(-Counters.dtype.itemsize // 128) * 128


class Monitor:
    """The counters, then a ring of `TAP_FRAMES` for each output, input and probe."""

    def __init__(self, memory: Rows, shared: SharedMemory | None) -> None:
        self._shared = shared
        self.name = shared.name if shared else ""
        self.counters = memory[: Counters.dtype.itemsize].view(Counters.dtype)
        self.taps = memory[_HEADER_BYTES:].view(np.float32)

    @classmethod
    def create(cls, rate: int, outputs: int, inputs: int, *, shared: bool) -> "Monitor":
        size = _HEADER_BYTES + (outputs + inputs + PROBES) * TAP_FRAMES * 4
        block = SharedMemory(create=True, size=size) if shared else None
        memory = np.ndarray(size, np.uint8, block.buf) if block else allocate(np.uint8, size)
        memory.fill(0)
        monitor = cls(memory, block)
        for name, value in {"rate": rate, "outputs": outputs, "inputs": inputs, "gains": 1}.items():
            monitor.counters[name] = value
        return monitor

    @classmethod
    def attach(cls, name: str) -> "Monitor":
        # Python 3.13's `track=False`. A tracker would destroy the engine's memory as we exit.
        register, resource_tracker.register = resource_tracker.register, lambda *_: None
        try:
            block = SharedMemory(name)
        finally:
            resource_tracker.register = register
        return cls(np.ndarray(block.size, np.uint8, block.buf), block)

    def unlink(self) -> None:
        if self._shared:
            self._shared.unlink()

    def count(self, name: str) -> int:
        return int(self.counters[name][0])

    def recent(self, seconds: float, *, is_input: bool = False) -> Rows:
        """The outputs or the inputs up to now, as channels by frames."""
        outputs, now = self.count("outputs"), self.count("frame")
        start = now - min(round(seconds * self.count("rate")), TAP_FRAMES)
        rings = (outputs, self.count("inputs")) if is_input else (0, outputs)
        return self.between(start, now, *rings)

    def between(self, start: int, stop: int, first: int, count: int) -> Rows:
        """Of `count` rings, from the `first`."""
        rings = self.taps[first * TAP_FRAMES : (first + count) * TAP_FRAMES]
        frames = np.arange(start, stop) & (TAP_FRAMES - 1)
        return rings.reshape(count, TAP_FRAMES).take(frames, axis=1)

    def gains_between(self, start: int, stop: int) -> Rows:
        steps = np.arange(start // GAIN_FRAMES, stop // GAIN_FRAMES)
        return np.asarray(self.counters["gains"][0][steps % (TAP_FRAMES // GAIN_FRAMES)])

    def peaks_db(self) -> tuple[list[float], list[float]]:
        recent = (self.recent(METER_SECONDS, is_input=side) for side in (False, True))
        outputs, inputs = (abs(audio).max(axis=1) for audio in recent)
        return list(map(decibels, outputs.tolist())), list(map(decibels, inputs.tolist()))

    def is_limiting(self) -> bool:
        last = self.count("limited_at")
        return last > 0 and self.count("frame") - last < METER_SECONDS * self.count("rate")
