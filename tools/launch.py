"""Starting an engine process, and waiting for one to end."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..engine.commands.client import Client
from ..engine.commands.table import unwrap
from ..engine.values.errors import ENGINE_FAULT, SidemanError, quoted

LONGEST_LOG = 1 << 20
PATIENCE_SECONDS = 20
LOCK = "engine.lock"  # Held by the one engine of a home, for as long as it lives.


def absolute_folders(names: list[str]) -> list[str]:
    folders = [Path(name).expanduser().resolve() for name in names]
    for folder in folders:
        if not folder.is_dir():
            raise SidemanError("bad_argument", f"allow: there is no folder {quoted(folder)}")
    return list(map(str, folders))


def absolute_files(names: Sequence[str]) -> list[str]:
    return [str(Path(name).expanduser().resolve()) for name in names]


def ensure_engine(client: Client, home: Path, flags: dict[str, Any]) -> bool:
    """True if this call started it. Another one may be on its way up or down meanwhile."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not client.is_engine_running():
        try:
            _launch(home, flags)
        except SidemanError as error:
            if error.code != "already_running" or time.monotonic() > deadline:
                raise
        else:
            return True
    return False


def wait_for_end(home: Path) -> None:
    from filelock import FileLock, Timeout

    with suppress(Timeout), FileLock(home / LOCK, timeout=PATIENCE_SECONDS):
        pass


def _launch(home: Path, flags: dict[str, Any]) -> None:
    """Returns once it is sounding, empty. It has a session of its own, out of Ctrl-C's reach."""
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    log_file = home / "engine.log"
    is_long = log_file.exists() and log_file.stat().st_size > LONGEST_LOG
    with log_file.open("wb" if is_long else "ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.engine_process", home, json.dumps(flags)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=home,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # Its idle threads spin, unused.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    threading.Thread(target=process.wait, daemon=True).start()  # Or it would end as a zombie.
    assert process.stdout
    with process.stdout:
        greeting = process.stdout.readline()
    if not greeting:
        message = "the engine ended as it was starting"
        raise SidemanError("engine_lost", message, f"See {log_file}", exit_code=ENGINE_FAULT)
    unwrap(json.loads(greeting))
