"""MIDI files."""

from pathlib import Path

import mido
import numpy as np

from ...engine.values.errors import SidemanError


def midi_take(path: Path, rate: int) -> list[tuple[int, mido.Message]]:
    """Each message with its frame."""
    if not path.is_file():
        raise SidemanError("file_not_found", f"there is no file at {path}")
    try:
        messages = list(mido.MidiFile(path, clip=True))
    except (OSError, EOFError, ValueError, TypeError, LookupError, mido.KeySignatureError) as error:
        message = f"{path} is not a MIDI file that can be read: {error or 'it is cut short'}"
        raise SidemanError("bad_file", message) from error
    seconds = np.cumsum([message.time for message in messages])
    return [(round(at * rate), message) for at, message in zip(seconds, messages, strict=True)]
