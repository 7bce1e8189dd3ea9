"""Object code on disk, by IR and processor."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from ..native import Target, jit

MOST_FILES = 4000

_DIGEST_BYTES = 32


def key_of(ir: str, target: Target) -> str:
    return hashlib.sha256(
        f"{jit.LLVM_VERSION} {jit.SPEED_LEVEL} {target}\n{ir}".encode()
    ).hexdigest()


class ObjectCache:
    """Each file starts with a checksum, because LLVM crashes on a damaged object."""

    def __init__(self, folder: Path, target: Target) -> None:
        self.target = target
        self._folder = folder

    def object_code(self, ir: str) -> bytes:
        path = self._folder / key_of(ir, self.target)
        with suppress(OSError):
            stored = path.read_bytes()
            digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
            if hashlib.sha256(code).digest() == digest:
                os.utime(path)
                return code
        code = jit.compile_object(ir, self.target)
        # A full or read-only disk costs time, not the sound.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            path.write_bytes(hashlib.sha256(code).digest() + code)
            self._prune()
        return code

    def _prune(self) -> None:
        if len(files := list(self._folder.iterdir())) > MOST_FILES:
            for path in sorted(files, key=lambda file: file.stat().st_mtime)[: MOST_FILES // 4]:
                path.unlink()
