"""The compiled runtime with its memory. It knows no patch, and outlives any stream."""

import ctypes
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..native.host import this_host
from ..native.jit import Library
from ..native.records import Rows, address_of
from .core import Core
from .monitor import Monitor
from .program import MAX_CHANNELS
from .safety import LATENCY
from .store import Store
from .wall import WallClock


@dataclass(frozen=True)
class Format:
    rate: int = 48_000
    block: int = 128
    outputs: int = 2
    inputs: int = 0
    is_raw: bool = False  # Leaves out the limiter. Only `render --raw` asks for it.

    @property
    def latency(self) -> int:
        return 0 if self.is_raw else LATENCY

    @property
    def input_width(self) -> int:
        """How many channels `input` has in a patch."""
        return 1 if self.inputs == 1 else 2


class Machine:
    def __init__(self, code: bytes, format_: Format, *, shared: bool = False) -> None:
        self.format, self._code = format_, code
        self.monitor = Monitor.create(format_.rate, format_.outputs, format_.inputs, shared=shared)
        self.wall = WallClock(self.monitor, format_.rate, format_.block)
        self.core = core = Core.allocate()
        core["host"] = this_host()
        core["clock"]["rate"] = format_.rate
        core["clock"]["bar_beats"], core["clock"]["pulse_beats"] = 4, 1
        core["round_trips"] = format_.latency
        core["inputs"], core["outputs"] = format_.inputs, format_.outputs
        core["is_raw"] = format_.is_raw
        core["counters"], core["taps"] = map(address_of, (self.monitor.counters, self.monitor.taps))
        core["channels"]["gain_to"] = 1
        core["channels"]["limiter"] = np.arange(MAX_CHANNELS)

        self._library = library = Library(code)
        self.store = Store(core, library)
        self.callback = library.address("callback")
        word, address = ctypes.c_int64, ctypes.c_void_p
        advance = ctypes.CFUNCTYPE(None, address, address, address, word, word)
        self._advance = advance(library.address("advance"))
        self._keep_time = ctypes.CFUNCTYPE(None, address, address, word)(
            library.address("keep_time")
        )

    def advance(self, frames: int, audio_in: Rows | None = None) -> Rows:
        """Runs the callback now, with no device. Audio is frames by channels."""
        source = np.zeros((frames, self.format.inputs), np.float32)
        if audio_in is not None:
            source[: len(audio_in)] = audio_in
        sink = np.empty((frames, self.format.outputs), np.float32)
        self._advance(*map(address_of, (self.core, source, sink)), frames, self.format.block)
        return sink

    def twin(self, **changes: Any) -> "Machine":
        """Another like it, with no device."""
        return Machine(self._code, replace(self.format, block=Format.block, **changes))

    def beat(self, frame: float | None = None) -> float:
        """The audio thread may be changing the tempo meanwhile, so this is only for judging by."""
        clock = self.core["clock"][0]
        frames = (clock["frame"] if frame is None else frame) - clock["anchor_frame"]
        return float(clock["anchor_beat"] + frames * clock["beats_per_frame"])

    def keep_time(self) -> None:
        """Runs the callback in real time, without the GIL, until `stop_time`."""
        sink = np.ones((self.format.block, self.format.outputs), np.float32)
        self._keep_time(address_of(self.core), address_of(sink), self.format.block)

    def stop_time(self) -> None:
        self.store.release(address_of(self.core["stop_clock"]), 1)
