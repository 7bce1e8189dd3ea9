"""Levels, a spectrum and the sound itself, from the engine's shared memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

import numpy as np

from ...engine.commands.table import Reply
from ...engine.runtime.monitor import Monitor

BANDS, LOWEST_HZ, HIGHEST_HZ = 96, 30, 20_000
PIECE_SECONDS = 0.02
LATEST_SECONDS = 0.5  # A listener that is further behind than this skips ahead.

_WINDOW = np.hanning(4096).astype(np.float32)


class Sound:
    def __init__(self) -> None:
        self._monitor: Monitor | None = None
        self._name = ""

    def attach(self, status: Reply) -> None:
        if (name := status.get("monitor")) and name != self._name:
            with suppress(OSError):
                self._monitor, self._name = Monitor.attach(name), name

    def meters(self) -> Reply:
        if not (monitor := self._monitor):
            return {}
        rate, now = monitor.count("rate"), monitor.count("frame")
        audio = monitor.between(now - len(_WINDOW), now, 0, min(monitor.count("outputs"), 2))
        amplitudes = abs(np.fft.rfft(audio * _WINDOW)).max(axis=0) * 2 / _WINDOW.sum()
        edges = (
            np.geomspace(LOWEST_HZ, min(HIGHEST_HZ, rate / 2), BANDS + 1)[:-1] * len(_WINDOW) / rate
        )
        between = np.interp(edges, np.arange(len(amplitudes)), amplitudes)
        strongest = np.maximum.reduceat(amplitudes, np.round(edges).astype(int))
        bands = np.where(np.gradient(edges) > 1, strongest, between)
        outputs, inputs = monitor.peaks_db()
        return {
            "outputs": outputs,
            "inputs": inputs,
            "limiting": monitor.is_limiting(),
            "spectrum": np.round(20 * np.log10(bands + 1e-6)).astype(int).tolist(),
        }

    async def pieces(self) -> AsyncIterator[bytes]:
        """The first two outputs from now on, as interleaved 16-bit samples."""
        sent = 0
        while not self._monitor:
            await asyncio.sleep(PIECE_SECONDS)
        while monitor := self._monitor:
            now, channels = monitor.count("frame"), min(monitor.count("outputs"), 2)
            sent = (
                sent if 0 <= now - sent < LATEST_SECONDS * monitor.count("rate") and sent else now
            )
            audio, sent = monitor.between(sent, now, 0, channels)[[0, -1]], now
            if audio.size:
                yield np.round(audio.T * 32_767).astype("<i2").tobytes()
            await asyncio.sleep(PIECE_SECONDS)
