"""Counters and the last seconds of every channel, in memory that other processes can map."""

from multiprocessing import resource_tracker
from multiprocessing.shared_memory import SharedMemory

import numpy as np

from ..native import F64, I32, I64, Field, Record
from ..native.records import Rows, allocate
from ..values.units import decibels

TAP_FRAMES = 1 << 17
METER_SECONDS = 0.2

_HEADER_BYTES = 128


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


class Monitor:
    """The counters, then a ring of `TAP_FRAMES` for each output and then each input."""

    def __init__(self, memory: Rows, shared: SharedMemory | None) -> None:
        self._shared = shared
        self.name = shared.name if shared else ""
        self.counters = memory[: Counters.dtype.itemsize].view(Counters.dtype)
        self.taps = memory[_HEADER_BYTES:].view(np.float32)

    @classmethod
    def create(cls, rate: int, outputs: int, inputs: int, *, shared: bool) -> "Monitor":
        size = _HEADER_BYTES + (outputs + inputs) * TAP_FRAMES * 4
        block = SharedMemory(create=True, size=size) if shared else None
        memory = np.ndarray(size, np.uint8, block.buf) if block else allocate(np.uint8, size)
        memory.fill(0)
        monitor = cls(memory, block)
        monitor.counters[0] = Counters.row(rate=rate, outputs=outputs, inputs=inputs)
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

    def recent(self, seconds: float) -> tuple[Rows, Rows]:
        """The outputs and the inputs up to now, each as channels by frames."""
        outputs, now = self.count("outputs"), self.count("frame")
        audio = self.between(now - min(round(seconds * self.count("rate")), TAP_FRAMES), now)
        return audio[:outputs], audio[outputs:]

    def between(self, start: int, stop: int) -> Rows:
        channels = self.count("outputs") + self.count("inputs")
        rings = self.taps[: channels * TAP_FRAMES].reshape(channels, TAP_FRAMES)
        return rings.take(np.arange(start, stop) & (TAP_FRAMES - 1), axis=1)

    def peaks_db(self) -> tuple[list[float], list[float]]:
        outputs, inputs = (abs(audio).max(axis=1) for audio in self.recent(METER_SECONDS))
        return list(map(decibels, outputs.tolist())), list(map(decibels, inputs.tolist()))

    def is_limiting(self) -> bool:
        last = self.count("limited_at")
        return last > 0 and self.count("frame") - last < METER_SECONDS * self.count("rate")
