"""OSCQuery: the patch as a tree of JSON, and its values on a WebSocket."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket

from ...engine.commands.table import Reply
from ...engine.values.paths import fold
from .. import osc_packets
from ..sockets import LOOPBACK
from .hub import Hub, Viewer
from .sockets import until_one_ends

ATTRIBUTES = (
    "FULL_PATH",
    "CONTENTS",
    "TYPE",
    "ACCESS",
    "VALUE",
    "RANGE",
    "DESCRIPTION",
    "UNIT",
    "CLIPMODE",
)
EXTENSIONS = (*ATTRIBUTES[3:], "LISTEN", "PATH_CHANGED", "PATH_ADDED", "PATH_REMOVED")

_UNITS = {"Hz": "time.hz", "s": "time.second", "dB": "gain.db", "BPM": "time.bpm"}
_READ, _WRITE = 1, 2
_MOST_NOTICES = 100


def host_info(status: Reply) -> Reply:
    return {
        "NAME": "Sideman",
        "EXTENSIONS": dict.fromkeys(EXTENSIONS, True),
        "OSC_PORT": status["osc"]["port"],
        "OSC_TRANSPORT": "UDP",
    }


def nodes(outline: Reply, values: dict[str, float]) -> dict[str, Reply]:
    """Every node of the tree, by its folded path. The root's is empty."""
    found: dict[str, Reply] = {"": {"FULL_PATH": "/", "ACCESS": 0, "CONTENTS": {}}}

    def node_at(path: str) -> Reply:
        if fold(path) not in found:
            parent, _, name = path.rpartition("/")
            found[fold(path)] = node = {"FULL_PATH": path, "ACCESS": 0}
            node_at(parent).setdefault("CONTENTS", {})[name] = node
        return found[fold(path)]

    for each in (*outline["parameters"], *outline["house"]):
        node_at(each["path"]).update(_method(each, values.get(each["path"], each["default"])))
    for name in ("panic", "start", "stop", "tap", "next", "previous", "undo", "redo", "fire"):
        node_at(f"/sideman/{name}").update(TYPE="N", ACCESS=_WRITE)
    node_at("/sideman/scene").update(TYPE="s", ACCESS=_WRITE, RANGE=[{"VALS": outline["scenes"]}])
    node_at("/sideman/note").update(TYPE="ii", ACCESS=_WRITE, RANGE=[{"MIN": 0, "MAX": 127}] * 2)
    return found


def _method(parameter: Reply, number: float) -> Reply:
    value, extent = _typed(parameter, number), {"MIN": parameter["min"], "MAX": parameter["max"]}
    method = {
        "TYPE": {bool: "T", str: "s", float: "f"}[type(value)],
        "ACCESS": _READ if parameter["kind"] == "meter" else _READ | _WRITE,
        "VALUE": [value],
        "DESCRIPTION": parameter["help"] or parameter["labels"][-1],
    }
    if isinstance(value, str):
        method["RANGE"] = [{"VALS": parameter["choices"]}]
    elif isinstance(value, float):
        method |= {"RANGE": [extent], "CLIPMODE": ["both"]}
    return method | ({"UNIT": [unit]} if (unit := _UNITS.get(parameter["unit"])) else {})


def _typed(parameter: Reply, number: float) -> float | bool | str:
    if parameter["choices"]:
        return str(parameter["choices"][round(number)])
    return bool(number) if parameter["kind"] in ("toggle", "button") else float(number)


class Listener:
    def __init__(self, hub: Hub, socket: WebSocket) -> None:
        self._hub, self._socket = hub, socket
        self._wanted: set[str] = set()
        self._parameters: dict[str, Reply] = {}
        self._values: dict[str, float] = {}
        self._engine: asyncio.StreamWriter | None = None
        self._replies = asyncio.Future[asyncio.StreamReader]()

    async def serve(self) -> None:
        await self._socket.accept()
        try:
            with self._hub.viewer() as viewer:
                await until_one_ends(self._send(viewer), self._receive(), self._pass_back())
        finally:
            if self._engine:
                self._engine.close()

    async def _send(self, viewer: Viewer) -> None:
        while True:
            news = await viewer.next_news()
            for command, path in self._notices(news["outline"]) if "outline" in news else ():
                await self._socket.send_json({"COMMAND": command, "DATA": path})
            for path, (number, *_) in news["values"].items():
                was, self._values[path] = self._values.get(path), number
                if was != number and fold(path) in self._wanted:
                    value = _typed(self._parameters[path], number)
                    await self._socket.send_bytes(osc_packets.build(path, value))

    def _notices(self, outline: Reply) -> Iterator[tuple[str, str]]:
        before = self._parameters
        self._parameters = now = {p["path"]: p for p in (*outline["parameters"], *outline["house"])}
        notices = [("PATH_REMOVED", path) for path in before if path not in now]
        notices += [("PATH_ADDED", path) for path in now if path not in before]
        if before and before != now:
            yield from notices * (len(notices) <= _MOST_NOTICES)
            yield "PATH_CHANGED", "/"

    async def _receive(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                if packet := message.get("bytes"):
                    await self._pass_on(packet)
                else:
                    self._subscribe(json.loads(message.get("text") or ""))

    def _subscribe(self, request: Any) -> None:
        path = fold(str(request["DATA"])[:1000])
        if request["COMMAND"] == "LISTEN" and len(self._wanted) < 20_000:
            self._wanted.add(path)
        elif request["COMMAND"] == "IGNORE":
            self._wanted.discard(path)

    async def _pass_on(self, packet: bytes) -> None:
        """To the engine's own OSC port, so that a message means here all that it means there."""
        if self._socket.scope.get("only_reads") or len(packet) > osc_packets.LARGEST:
            return
        packets = [packet]
        if not self._engine:
            port = (await self._hub.call("status"))["osc"]["tcp_port"]
            replies, self._engine = await asyncio.open_connection(LOOPBACK, port)
            self._replies.set_result(replies)
            packets.insert(0, osc_packets.build("/sideman", "xmit", 0))  # LISTEN is its feedback.
        self._engine.writelines(len(each).to_bytes(4) + each for each in packets)
        await self._engine.drain()

    async def _pass_back(self) -> None:
        replies = await self._replies
        with suppress(asyncio.IncompleteReadError):
            while size := int.from_bytes(await replies.readexactly(4)):
                await self._socket.send_bytes(await replies.readexactly(size))
