"""Files beside a patch, for what is captured or learnt live. The patch itself stays as written."""

import os
import zlib
from pathlib import Path

from ..patch.source import BUNDLED, PatchSource
from ..values.errors import SidemanError
from ..values.folders import Folders, write_whole


def sidecar(kind: str, source: PatchSource, name: str, home: Path | None) -> Path | None:
    """In the rig's folder if the patch has no folder of the user's."""
    if _is_the_users(source):
        return source.path and source.path.with_suffix(f".{kind}.yaml")
    safe = "".join(each for each in name if each.isalnum())
    return home and home / kind / f"{safe}-{zlib.crc32(name.encode()):08x}.yaml"


def writable(file: Path | None, source: PatchSource, folders: Folders) -> Path:
    if file is None:
        raise SidemanError(
            "bad_file", "this patch has no file to keep that beside", "Save it first"
        )
    if _is_the_users(source):
        return folders.reach(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def copy_sidecars(old: PatchSource, name: str, home: Path | None, new: PatchSource) -> None:
    """For a patch that is saved under another name. Any that are there already stay."""
    for kind in ("scenes", "mappings"):
        kept, copy = (sidecar(kind, each, name, home) for each in (old, new))
        if kept and copy and kept.is_file() and not os.path.lexists(copy):
            write_whole(copy, kept.read_bytes())


def _is_the_users(source: PatchSource) -> bool:
    return bool(source.path and not source.path.is_relative_to(BUNDLED))
