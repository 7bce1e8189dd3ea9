"""`--log FILE`: a line for each message, with its time and its direction."""

import os
from datetime import datetime
from functools import partial
from pathlib import Path

from ...engine.values.errors import SidemanError


class Traffic:
    """It appends, since a client may start several servers with one configuration."""

    def __init__(self, path: Path | None) -> None:
        try:
            self._file = path and open(path, "ab", 0, opener=partial(os.open, mode=0o600))  # noqa: SIM115
        except OSError as error:
            raise SidemanError("bad_file", f"{path} cannot be written: {error.strerror}") from error

    @property
    def is_on(self) -> bool:
        return self._file is not None

    def note(self, arrow: str, message: bytes) -> None:
        if self._file and message.strip():
            moment = datetime.now().astimezone().isoformat(timespec="milliseconds")
            line = f"{moment} {arrow} ".encode() + b" ".join(message.strip().splitlines())
            try:
                self._file.write(line + b"\n")
            except OSError:  # A full disk ends the log, and not the show.
                self._file = None
