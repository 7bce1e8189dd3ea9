"""`sideman mcp serve`."""

from contextlib import closing
from pathlib import Path
from typing import Any

from ..bridges.mcp.server import serve_stdio
from ..engine.commands.client import Client
from ..engine.commands.table import Caller, Reply
from ..engine.values.folders import Folders
from .commands import TABLE
from .home import home
from .launch import absolute_files, absolute_folders, ensure_engine
from .printing import Output


def serve(user: Caller, output: Output, patch: str = "", **flags: Any) -> Reply:
    output.is_done = True  # Standard output belongs to the protocol.
    allowed = absolute_folders(flags.pop("allow", [])) or _working_folder()
    if "nodes" in flags:
        flags["nodes"] = absolute_files(flags["nodes"])

    def start_engine() -> None:
        with closing(Client(home(), Caller("mcp", user.folders))) as starter:
            if ensure_engine(starter, home(), flags) and patch:
                starter.ask("load", patch=patch)

    model = Caller("mcp", Folders(allowed[0] if allowed else ".", tuple(allowed)))
    serve_stdio(TABLE, Client(home(), model, start_engine))
    return {}


def _working_folder() -> list[str]:
    """Claude Desktop starts servers in `/`, which must not come to mean every file."""
    here = Path.cwd()
    return [] if Path.home().resolve().is_relative_to(here) or here == here.parent else [str(here)]
