"""The audio files that patches name."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..values.errors import SidemanError
from ..values.folders import stamp

LONGEST_SECONDS = 600
MOST_SAMPLES = 1 << 27

_LOUDEST = 1000.0


def open_audio(path: Path) -> Any:
    import soundfile

    if not path.is_file():
        raise SidemanError("file_not_found", f"there is no audio file at {path}")
    try:
        return soundfile.SoundFile(path)
    except soundfile.LibsndfileError as error:
        cause = error.error_string.rstrip(".") if path.stat().st_size else "it is empty"
        raise SidemanError("bad_file", f"{path} is not audio that can be read: {cause}") from error


class Sound:
    """A decoded file, in one or two channels."""

    def __init__(self, path: Path) -> None:
        self.path, self._stamp = path, stamp(path)
        with open_audio(path) as file:
            self.rate: int = file.samplerate
            self._refuse_if_large(file.frames, file.channels)
            try:
                audio = file.read(dtype="float32", always_2d=True)
            except RuntimeError as error:
                raise self.refusal(f"is damaged: {error}") from error
        if not len(audio):
            raise self.refusal("holds no audio")
        if not (abs(audio) < _LOUDEST).all():
            raise self.refusal("is damaged: some samples are not numbers, or are 60 dB too loud")
        self.audio: NDArray[np.float32] = at_most_stereo(audio)
        self._resampled = {self.rate: self.audio}

    def __repr__(self) -> str:
        """A node keeps its state across an edit only if this stays the same."""
        return f"Sound({self.path}, {self._stamp})"

    def _refuse_if_large(self, frames: int, channels: int) -> None:
        if frames > LONGEST_SECONDS * self.rate or frames * channels > MOST_SAMPLES:
            limits = f"{LONGEST_SECONDS // 60} minutes, or {MOST_SAMPLES >> 18} MB once decoded"
            raise self.refusal(f"is over the limit of {limits}")

    def refusal(self, cause: str, hint: str = "") -> SidemanError:
        return SidemanError("bad_file", f"{self.path} {cause}", hint)

    @property
    def seconds(self) -> float:
        return len(self.audio) / self.rate

    def at(self, rate: int) -> NDArray[np.float32]:
        """Frames by channels, at a sample rate. There is always at least one frame."""
        import soxr

        if rate not in self._resampled:
            padded = np.pad(self.audio, ((0, self.rate // rate + 1), (0, 0)))
            frames = max(1, round(self.seconds * rate))
            self._resampled[rate] = soxr.resample(padded, self.rate, rate)[:frames]
        return self._resampled[rate]


def at_most_stereo(audio: NDArray[np.float32]) -> NDArray[np.float32]:
    """The first two are left and right. Files disagree about the rest, so both sides get them."""
    if audio.shape[1] <= 2:
        return audio
    rest = audio[:, 2:].sum(axis=1, keepdims=True) / np.sqrt(2 * (audio.shape[1] - 2))
    return np.asarray(audio[:, :2] + rest, np.float32)
