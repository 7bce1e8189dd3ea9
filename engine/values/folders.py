"""Which files a caller may reach."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from .errors import SidemanError, listed, quoted

Stamp: TypeAlias = tuple[int, int] | None


def stamp(path: Path) -> Stamp:
    """Changes whenever the file does. None if there is no file."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size


def write_whole(path: Path, data: bytes) -> None:
    """The file is as it was or as it should be, whenever the power goes."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".sideman-") as folder:
            with (draft := Path(folder) / path.name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise SidemanError("bad_file", f"{path} cannot be written: {error.strerror}") from error


@dataclass(frozen=True)
class Folders:
    """Relative names start from `base`. `allowed` is None for a user at their own shell."""

    base: str = "."
    allowed: tuple[str, ...] | None = None

    def allows(self, real_path: Path) -> bool:
        folders = (Path(folder).resolve() for folder in self.allowed or ())
        return self.allowed is None or any(map(real_path.is_relative_to, folders))

    def reach(self, name: str | Path) -> Path:
        """The real path behind a name, if the caller may have it."""
        try:
            path = (Path(self.base) / Path(name).expanduser()).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise SidemanError("bad_file", f"{quoted(name)} is not a usable file name") from error
        if self.allows(path):
            return path
        message = f"{quoted(name)} is outside the allowed folders"
        hint = f"Allowed: {listed(self.allowed or ['none'])}. The user can add one with --allow DIR"
        raise SidemanError("path_not_allowed", message, hint)

    def destination(self, name: str | Path, ending: str, overwrite: bool) -> Path:
        """A file to write. Nothing is overwritten unasked."""
        if not (path := self.reach(name)).name.lower().endswith(ending):
            message = f"{quoted(name)} does not end in {ending}"
            raise SidemanError("bad_argument", message, "Add that ending")
        if path.exists() and not overwrite:
            hint = "Choose another name, or add overwrite"
            raise SidemanError("file_exists", f"{path} exists", hint)
        return path
