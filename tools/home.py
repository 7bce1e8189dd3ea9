"""Where a rig keeps its settings, cache, log and the way to its engine."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path, user_music_path


def home() -> Path:
    chosen = os.environ.get("SIDEMAN_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("sideman", False)


def cache_folder() -> Path:
    return home() / "cache"


def music_folder() -> Path:
    """The user's own Sideman folder, for a model that was given no other."""
    folder = home() / "music" if os.environ.get("SIDEMAN_HOME") else user_music_path() / "Sideman"
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


def token() -> str:
    """What HTTP asks for beyond loopback. It lasts until its file is deleted."""
    home().mkdir(parents=True, exist_ok=True, mode=0o700)
    with suppress(FileExistsError):
        (home() / "token").touch(mode=0o600, exist_ok=False)
    if not (kept := (home() / "token").read_text().strip()):
        (home() / "token").write_text(kept := secrets.token_urlsafe(24))
    return kept
