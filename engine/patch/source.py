"""Where a patch's text comes from."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from ..values.errors import SidemanError, nearest, quoted, spelling_hint
from ..values.folders import Folders

BUNDLED = Path(__file__).resolve().parents[2] / "patches"
LARGEST_FILE = 1 << 20


@dataclass(frozen=True)
class PatchSource:
    """A patch is its text. `path` is None for text that came in a command."""

    text: bytes
    path: Path | None
    folders: Folders

    @property
    def file(self) -> str:
        return str(self.path or "<text>")

    def decoded(self) -> str:
        return self.text.decode(encoding_of(self.text))

    @staticmethod
    def from_text(text: str, folders: Folders) -> "PatchSource":
        return PatchSource(_within_limit(text.encode(errors="replace"), "the text"), None, folders)

    @staticmethod
    def open(name: str, folders: Folders) -> "PatchSource":
        """A file if there is one by that name, or else a bundled patch."""
        try:
            path = _locate(name, folders)
            with path.open("rb") as file:
                text = _within_limit(file.read(LARGEST_FILE + 1), quoted(name))
        except OSError as error:
            message = f"{quoted(name)} cannot be read: {error.strerror}"
            raise SidemanError("bad_file", message) from error
        allowed = None if path.is_relative_to(BUNDLED) else folders.allowed
        return PatchSource(text, path, Folders(str(path.parent), allowed))


def encoding_of(text: bytes) -> str:
    return yaml.reader.Reader(text).encoding or "utf-8"


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*.yaml"))}


def bundled_shows() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(BUNDLED.glob("shows/*/show.yaml"))}


def _locate(name: str, folders: Folders) -> Path:
    named = bundled() | bundled_shows()
    if name.lower() in named and not (Path(folders.base) / name).is_file():
        return named[name.lower()]
    path = Folders(folders.base).reach(name)
    if not path.is_relative_to(BUNDLED):
        folders.reach(name)
    if path.is_file():
        return path
    beside = [near.name for near in path.parent.glob("*.y*ml")]
    hint = f"The bundled patches are {', '.join(named)}"
    if nearest(path.name, [*beside, *named]):
        hint = spelling_hint(path.name, [*beside, *named])
    raise SidemanError("file_not_found", f"there is no patch file at {path}", hint)


def _within_limit(text: bytes, what: str) -> bytes:
    if len(text) > LARGEST_FILE:
        raise SidemanError("too_large", f"{what} is over the {LARGEST_FILE >> 20} MB for a patch")
    return text
