"""An audio file that is read a piece at a time."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..values.errors import SidemanError
from .sound import open_audio


class AudioTake:
    """At `rate`, or else at its own."""

    def __init__(self, path: Path, rate: int | None) -> None:
        self._file = open_audio(path)
        self.channels: int = self._file.channels
        self.rate: int = rate or self._file.samplerate
        self.frames: int = round(self._file.frames * self.rate / self._file.samplerate)
        self.seek(0)

    def seek(self, frame: int) -> None:
        import soxr

        own_rate = self._file.samplerate
        # From a whole second before, where both rates have a frame and the filter can settle.
        second = min(max(0, frame // self.rate - 1), self._file.frames // own_rate)
        self._file.seek(second * own_rate)
        self._resampler = soxr.ResampleStream(own_rate, self.rate, self.channels)
        self._ready = np.empty((0, self.channels), np.float32)
        self._has_ended = False
        self.read(frame - second * self.rate)

    def read(self, frames: int) -> NDArray[np.float32]:
        """Fewer frames once the file runs out."""
        while len(self._ready) < frames and not self._has_ended:
            try:
                piece = self._file.read(min(max(frames, 4096), 1 << 18), "float32", always_2d=True)
            except RuntimeError as error:
                raise SidemanError("bad_file", f"{self._file.name} is damaged: {error}") from error
            self._has_ended = not len(piece)
            piece = np.nan_to_num(piece, posinf=0, neginf=0)
            if self.rate != self._file.samplerate:
                piece = self._resampler.resample_chunk(piece, last=self._has_ended)
            self._ready = np.concatenate([self._ready, piece])
        piece, self._ready = self._ready[:frames], self._ready[frames:]
        return np.asarray(piece)

    def close(self) -> None:
        self._file.close()
