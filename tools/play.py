"""`sideman play`: starts or takes over the engine, and shows what it is doing."""

import io
import signal
import sys
import time
from contextlib import closing
from typing import Any

from ..bridges.web.server import WebServer
from ..engine.commands.channel import Door
from ..engine.commands.client import Client
from ..engine.commands.table import Caller, Reply
from ..engine.values.errors import ENGINE_FAULT, SidemanError
from .home import home, token
from .launch import absolute_files, absolute_folders, ensure_engine, wait_for_end
from .plain_view import PlainView
from .printing import Output

FIRST_PATCH = "aurora"
REFRESH_SECONDS, LONGEST_REST_SECONDS = 0.05, 0.5
REST = 10  # Times as long as a look took, so that a busy engine is left to its work.


def play(caller: Caller, output: Output, patch: str = "", **flags: Any) -> Reply:
    if "allow" in flags:
        flags["allow"] = absolute_folders(flags["allow"])
    if "nodes" in flags:
        flags["nodes"] = absolute_files(flags["nodes"])
    stops: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: stops.append(number))

    client = Client(home(), caller)
    is_new = ensure_engine(client, home(), flags)
    rig = client.claim()["rig"]
    if not is_new and any(rig.get(n) != value for n, value in flags.items() if n != "http_port"):
        patch, is_new = _replace_engine(client, caller, output, patch, rig, flags), True
        rig = client.claim()["rig"]
    try:
        if patch or not client.ask("status")["patch"]:
            client.ask("load", patch=patch or FIRST_PATCH)
        rig |= flags
        secret = token() if rig.get("lan") or rig.get("lan_from") else None
        panel = Client(home(), Caller("panel"))
        web = WebServer(panel, rig.get("http_port"), secret, rig.get("lan_from", ()))
    except SidemanError:
        if is_new:
            _quit(client)
        raise

    client.claim(panel={"url": web.url, "port": web.port}, warnings=web.warnings)
    if secret:
        _show_invitation(output, f"{web.url}?token={secret}")
    with closing(web):
        _watch(client, output, stops)
        farewell = _quit(client)
    output.is_done = output.as_json
    return farewell


def _show_invitation(output: Output, url: str) -> None:
    """The token is never in `status`, which a model can read."""
    import segno

    picture = io.StringIO()
    segno.make(url).terminal(picture, compact=True, border=2)
    lines = [*picture.getvalue().splitlines(), f"Open {url}"]
    output.show({"ok": True, "command": "invitation", "url": url}, lines)


def _replace_engine(
    client: Client, caller: Caller, output: Output, patch: str, rig: Reply, flags: Reply
) -> str:
    """Restarts with new settings, once they look sound. Returns the patch to go on with."""
    from ..engine.runtime import devices
    from .check import check

    if patch:
        check(caller, output, patch, nodes=flags.get("nodes", ()))
    if flags.get("device", devices.NULL) not in (devices.NULL, rig.get("device")):
        devices.choose(flags["device"], flags.get("input"), None, 1)
    status = client.ask("status")
    master = client.ask("get", paths=["master"])["values"][0]["value"]
    saved = _quit(client).get("saved", []) * ("song" not in status)
    ensure_engine(client, home(), flags)
    client.claim()
    client.ask("set", values={"master": master})  # Or the sound could come back far louder.
    return patch or next(iter(saved), status["file"]) or ""


def _watch(client: Client, output: Output, stops: list[int]) -> None:
    """Returns when the user stops it, or when a client has told the engine to quit."""
    view = PlainView(client, output)
    if sys.stdout.isatty() and not output.as_json:
        from .live_view import LiveView

        view = LiveView(client, output)
    with closing(view):
        try:
            view.open()
            while not stops:
                began = time.monotonic()
                view.update()
                rest = min(REST * (time.monotonic() - began), LONGEST_REST_SECONDS)
                time.sleep(max(REFRESH_SECONDS, rest))
        except SidemanError as error:
            if Door.file(home()).exists():  # An engine that ends on purpose takes this with it.
                message, hint = "the engine stopped unexpectedly", f"See {home() / 'engine.log'}"
                raise SidemanError("engine_lost", message, hint, exit_code=ENGINE_FAULT) from error


def _quit(client: Client) -> Reply:
    reply = client.call("quit")
    client.close()
    wait_for_end(home())
    return {key: reply[key] for key in ("saved", "warnings") if key in reply}
