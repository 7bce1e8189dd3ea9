"""Where a rig keeps its settings, cache, log and the way to its engine."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    chosen = os.environ.get("SIDEMAN_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("sideman", False)


def cache_folder() -> Path:
    return home() / "cache"
