"""The files that `render` reads."""

from pathlib import Path

import mido
import numpy as np
import soundfile
import soxr

from ..engine.native.records import Rows
from ..engine.runtime.program import MAX_CHANNELS
from ..engine.values.errors import SidemanError


def _require_file(path: Path) -> Path:
    if not path.is_file():
        raise SidemanError("file_not_found", f"there is no file at {path}")
    return path


class AudioTake:
    """An audio file, read a piece at a time, at `rate` or else at its own."""

    def __init__(self, path: Path, rate: int | None) -> None:
        try:
            self._file = soundfile.SoundFile(_require_file(path))
        except soundfile.LibsndfileError as error:
            message = f"{path} is not audio that can be read: {error.error_string}"
            raise SidemanError("bad_file", message.rstrip(".")) from error
        self.channels, own_rate = self._file.channels, self._file.samplerate
        if self.channels > MAX_CHANNELS:
            raise SidemanError("too_large", f"{path} has over {MAX_CHANNELS} channels")
        self.rate = rate or own_rate
        self.frames = round(self._file.frames * self.rate / own_rate)
        self._resampler = soxr.ResampleStream(own_rate, self.rate, self.channels)
        self._ready = np.empty((0, self.channels), np.float32)
        self._has_ended = False

    def read(self, frames: int) -> Rows:
        """Fewer frames once the file runs out."""
        while len(self._ready) < frames and not self._has_ended:
            piece = self._file.read(max(frames, 4096), "float32", always_2d=True)
            self._has_ended = not len(piece)
            if self.rate != self._file.samplerate:
                finite = np.nan_to_num(piece, posinf=0, neginf=0)
                piece = self._resampler.resample_chunk(finite, last=self._has_ended)
            self._ready = np.concatenate([self._ready, piece])
        piece, self._ready = self._ready[:frames], self._ready[frames:]
        return np.asarray(piece)


def midi_take(path: Path, rate: int) -> list[tuple[int, mido.Message]]:
    """Each message with its frame."""
    try:
        messages = list(mido.MidiFile(_require_file(path), clip=True))
    except (OSError, EOFError, ValueError, TypeError, LookupError, mido.KeySignatureError) as error:
        message = f"{path} is not a MIDI file that can be read: {error or 'it is cut short'}"
        raise SidemanError("bad_file", message) from error
    seconds = np.cumsum([message.time for message in messages])
    return [(round(at * rate), message) for at, message in zip(seconds, messages, strict=True)]
