"""What is served at each address, and to whom."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from ...engine.commands.client import Client
from ...engine.commands.table import Reply
from ...engine.values.errors import SidemanError
from ...engine.values.paths import fold
from ..faust_ui import faust_ui
from ..gate import Gate, host_in, is_loopback
from . import oscquery
from .hub import Hub
from .sockets import PanelSocket, serve_audio

# A space is in no parameter's path, so nothing of a patch can be hidden by these.
PANEL = "/ panel"

_FILES = {path.name: path for path in Path(__file__).with_name("panel").iterdir()}
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class PageGate(Gate):
    """Only the panel's own page is a friend: a site on another port of this machine is not.

    A browser does not say where an image request to another machine came from. So from the network
    every change needs the token, which is never in a cookie. A `guest` may read without it.
    """

    def __init__(self, app: ASGIApp, token: str | None, guests: Collection[str]) -> None:
        super().__init__(app, token)
        self._guests = guests

    def is_foreign(self, request: HTTPConnection) -> bool:
        headers, peer = request.headers, request.client.host if request.client else ""
        own = f"http://{headers.get('host')}"
        is_own_page = headers.get(
            "origin", own
        ) == own and f"{headers.get('referer', own)}/".startswith(f"{own}/")
        is_unwelcome = self._guests and peer not in self._guests and not is_loopback(peer)
        is_asked_for = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        return bool(is_unwelcome or not (is_own_page and is_asked_for))

    def needs_token(self, request: HTTPConnection) -> bool:
        peer, path = request.client.host if request.client else "", request.scope["path"]
        if is_loopback(peer) and is_loopback(host_in(f"//{request.headers['host']}")):
            return False
        is_file = request.scope["type"] == "http" and path.startswith(f"{PANEL}/")
        only_reads = not (
            path.startswith(PANEL) or "value" in request.query_params or self.token_in(request)
        )
        request.scope["only_reads"] = peer in self._guests and only_reads
        return not (is_file or request.scope["only_reads"])

    def token_in(self, request: HTTPConnection) -> str:
        return request.query_params.get("token") or super().token_in(request)


def make_app(client: Client, token: str | None, guests: Collection[str]) -> ASGIApp:
    hub = Hub(client)

    @asynccontextmanager
    async def watching(_app: Starlette) -> AsyncIterator[None]:
        watch = asyncio.create_task(hub.watch())
        yield
        watch.cancel()

    async def answer(request: Request) -> Response:
        try:
            response = await asyncio.to_thread(_answer, client, request)
        except SidemanError as error:
            status = {"unknown_path": 404, "not_running": 503}.get(error.code, 400)
            response = PlainTextResponse(str(error), status)
        response.headers.update(_HEADERS)
        return response

    async def connect(socket: WebSocket) -> None:
        if socket.scope["path"] == f"{PANEL}/socket":
            await PanelSocket(hub, socket).serve()
        elif socket.scope["path"] == f"{PANEL}/audio":
            await serve_audio(hub, socket)
        else:
            await oscquery.Listener(hub, socket).serve()

    routes = [Route("/{path:path}", answer), WebSocketRoute("/{path:path}", connect)]
    return PageGate(Starlette(routes=routes, lifespan=watching), token, guests)


def _answer(client: Client, request: Request) -> Response:
    path, accepts = request.scope["path"], request.headers.get("accept", "")
    asked = [key for key in request.query_params if key != "token"]
    is_page = path == "/" and not asked and "text/html" in accepts
    if file := _FILES.get("index.html" if is_page else path.partition(f"{PANEL}/")[2]):
        return Response(file.read_bytes(), media_type=_MEDIA[file.suffix])
    if asked == ["HOST_INFO"]:
        return JSONResponse(oscquery.host_info(client.ask("status")))
    if path == "/JSON":
        status = client.ask("status")
        return JSONResponse(
            faust_ui(client.ask("outline"), len(status["input_db"]), len(status["output_db"]))
        )
    if asked == ["value"] and request.method == "GET":
        client.ask("touch", values={path: request.query_params["value"]})
    if asked == ["value"] or (not asked and accepts.startswith("text/")):
        readings = client.ask("get", paths=[path])["values"]
        return PlainTextResponse("".join(f"{r['path']} {r['value']:f} \n" for r in readings))
    return _query(client, path, asked)


def _query(client: Client, path: str, asked: list[str]) -> Response:
    readings: list[Reply] = client.call("get", {"paths": [path]}).get("values", [])
    tree = oscquery.nodes(client.ask("outline"), {r["path"]: r["value"] for r in readings})
    if (node := tree.get(fold(path))) is None:
        raise SidemanError("unknown_path", "there is nothing at that path")
    if not asked:
        return JSONResponse(node)
    if len(asked) > 1 or asked[0] not in oscquery.ATTRIBUTES:
        raise SidemanError(
            "bad_argument", "that is not an attribute", json.dumps(oscquery.ATTRIBUTES)
        )
    return (
        JSONResponse({asked[0]: node[asked[0]]}) if asked[0] in node else Response(status_code=204)
    )
