"""The panel's two WebSockets."""

import asyncio
import json
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from ...engine.commands.table import Reply, failure
from ...engine.values.errors import SidemanError, quoted
from .hub import Hub, Viewer

# None of these names a file. The first two keep their order, and the rest hold nothing up.
IN_ORDER = ("touch", "key")
COMMANDS = {"set", "panic", "start", "stop", "tap", "scene", "capture", "morph", "next", "previous"}
COMMANDS |= {"goto", "undo", "redo", "fire", "cancel", "map"}
MOST_AT_ONCE = 4


async def until_one_ends(*work: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.create_task(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with suppress(WebSocketDisconnect, RuntimeError, OSError):
            done.pop().result()
    finally:
        for task in tasks:
            task.cancel()


class PanelSocket:
    def __init__(self, hub: Hub, socket: WebSocket) -> None:
        self._hub, self._socket, self._name = hub, socket, str(id(self))
        self._running: set[asyncio.Task[None]] = set()
        self._held: set[str] = set()

    async def serve(self) -> None:
        await self._socket.accept()
        try:
            with self._hub.viewer() as viewer:
                await until_one_ends(self._send(viewer), self._receive(viewer))
        finally:  # A tablet that has gone cannot lift its fingers.
            await self._hub.call("key", {}, self._name)
            await self._hub.call("touch", {"positions": dict.fromkeys(self._held, 0)})

    async def _send(self, viewer: Viewer) -> None:
        while True:
            await self._socket.send_json(await viewer.next_news())

    async def _receive(self, viewer: Viewer) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            try:
                request = json.loads(message.get("text") or "")
                command, arguments = str(request["command"]), dict(request.get("arguments", {}))
                self._held = set(map(str, request.get("held", self._held)))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                command, arguments = "", {}
            if command in IN_ORDER:
                await self._do(command, arguments, viewer)
            elif command == "panic" or (command in COMMANDS and len(self._running) < MOST_AT_ONCE):
                self._running.add(task := asyncio.create_task(self._do(command, arguments, viewer)))
                task.add_done_callback(self._running.discard)
            else:
                error = SidemanError("busy", "the commands before this one have not ended yet")
                if command not in COMMANDS:
                    error = SidemanError("unknown_command", f"a panel cannot {quoted(command)}")
                viewer.tell({"reply": failure(command, error)})

    async def _do(self, command: str, arguments: Reply, viewer: Viewer) -> None:
        reply = await self._hub.call(command, arguments, self._name)
        if command not in IN_ORDER or not reply["ok"]:
            viewer.tell({"reply": reply})


async def serve_audio(hub: Hub, socket: WebSocket) -> None:
    async def play() -> None:
        async for piece in hub.sound.pieces():
            await socket.send_bytes(piece)

    await socket.accept()
    await until_one_ends(play(), socket.receive())
