"""`sideman mcp serve`."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..bridges.mcp.backstage import Backstage
from ..bridges.mcp.server import SidemanServer
from ..bridges.mcp.stdio import serve_stdio
from ..bridges.mcp.traffic import Traffic
from ..engine.commands.client import Client
from ..engine.commands.table import Caller, Command, Reply
from ..engine.values.errors import SidemanError, quoted, spelling_hint
from ..engine.values.folders import Folders
from .commands import TABLE
from .home import home, music_folder, token
from .launch import absolute_files, absolute_folders, ensure_engine
from .printing import Output

TOOL_SETS = ("live", "widgets")


def serve(
    user: Caller,
    output: Output,
    patch: str = "",
    http: str = "",
    tools: str = "live",
    name: str = "",
    version: str = "",
    extend: Sequence[str] = (),
    log: str = "",
    **flags: Any,
) -> Reply:
    output.is_done = True  # Standard output belongs to the protocol.
    for unknown in set(sets := tools.lower().replace(",", " ").split()) - set(TOOL_SETS):
        hint = spelling_hint(unknown, TOOL_SETS)
        raise SidemanError("bad_argument", f"tools: there is no set {quoted(unknown)}", hint)
    server = SidemanServer(
        backstage(user, patch, flags),
        has_widgets="widgets" in sets,
        name=name,
        version=version,
        extensions=absolute_files(extend),
    )
    traffic = Traffic(user.folders.reach(log) if log else None)
    if http:
        _serve_http(server, traffic, http)
    else:
        serve_stdio(server, traffic)
    return {}


def backstage(user: Caller, patch: str, flags: dict[str, Any]) -> Backstage:
    allowed = absolute_folders(flags.pop("allow", [])) or [str(_working_folder())]
    model = Caller("mcp", Folders(allowed[0], tuple(allowed)), str(os.getpid()))
    onlooker = Client(home(), model)
    if "nodes" in flags:
        flags["nodes"] = absolute_files(flags["nodes"])

    def start_engine() -> None:
        with closing(Client(home(), user)) as starter:
            if ensure_engine(starter, home(), flags) and patch:
                starter.ask("load", patch=patch)

    def run_here(command: Command, arguments: Mapping[str, Any]) -> Reply:
        nodes = onlooker.call("status").get("node_files", flags.get("nodes"))
        return command.run({**arguments, "nodes": nodes}, model, Output(as_json=True))

    @cache
    def first_outline() -> Reply:
        from .outline import outline_of

        return outline_of(patch, user.folders, flags.get("nodes", ()))

    client = Client(home(), model, start_engine)
    return Backstage(TABLE, model.folders, client, onlooker, run_here, first_outline)


def _working_folder() -> Path:
    """Claude Desktop starts servers in `/`, which must not come to mean every file."""
    here = Path.cwd().resolve()
    is_too_wide = Path.home().resolve().is_relative_to(here) or here == here.parent
    return music_folder() if is_too_wide else here


def _serve_http(server: SidemanServer, traffic: Traffic, address: str) -> None:
    from ..bridges.gate import is_loopback
    from ..bridges.mcp.http import serve_http
    from ..bridges.sockets import listen

    try:
        parts = urlsplit(f"//:{address}" if address.isdigit() else f"//{address}")
        host, port = parts.hostname or "127.0.0.1", int(str(parts.port))
    except ValueError:
        message = f"http: {quoted(address)} is not an address"
        raise SidemanError("bad_argument", message, "Write it like 127.0.0.1:8765") from None
    listener = listen("MCP over TCP", "--http", host, port)
    secret = None if is_loopback(listener.getsockname()[0]) else token()
    shown = f"[{host}]" if ":" in host else host
    print(f"MCP at http://{shown}:{listener.getsockname()[1]}/mcp", file=sys.stderr)
    if secret:
        print(f"Clients must send the header Authorization: Bearer {secret}", file=sys.stderr)
    serve_http(server, traffic, listener, host, secret)
