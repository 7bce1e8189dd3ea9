"""MCP on standard input and output, for clients and for a line piped in by hand."""

from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from .traffic import Traffic

PARTING_SECONDS = 30

_GREETED = types.JSONRPCNotification(jsonrpc="2.0", method="notifications/initialized")


def serve_stdio(server: Server[Any], traffic: Traffic) -> None:
    anyio.run(_serve, server, traffic)


async def _serve(server: Server[Any], traffic: Traffic) -> None:
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    replies, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[object] = set()

    def note(arrow: str, message: types.JSONRPCMessage) -> None:
        if traffic.is_on:
            traffic.note(arrow, message.model_dump_json(by_alias=True, exclude_unset=True).encode())

    async def pass_in(reader: Any) -> None:
        """The SDK wants a handshake first, and drops what is unanswered when the input ends."""
        async with to_server:
            is_first = True
            async for item in reader:
                message = item.message if isinstance(item, SessionMessage) else None
                if message:
                    note("<-", message)
                if isinstance(message, types.JSONRPCRequest):
                    if is_first and _skips_handshake(message):
                        await to_server.send(SessionMessage(_GREETED))
                    is_first &= message.method == "ping"
                    unanswered.update([message.id] * (message.method != "subscriptions/listen"))
                elif isinstance(message, types.JSONRPCNotification):
                    is_first &= message.method != _GREETED.method
                    unanswered.discard(_cancelled(message))
                await to_server.send(item)
            with anyio.move_on_after(PARTING_SECONDS):
                while unanswered:
                    await anyio.sleep(0.01)

    async def pass_out(writer: Any) -> None:
        async with writer:
            async for item in from_server:
                note("->", item.message)
                await writer.send(item)
                unanswered.discard(getattr(item.message, "id", None))

    async with stdio_server() as (reader, writer), anyio.create_task_group() as tasks:
        tasks.start_soon(pass_in, reader)
        tasks.start_soon(pass_out, writer)
        await server.run(requests, replies, server.create_initialization_options())


def _skips_handshake(request: types.JSONRPCRequest) -> bool:
    meta = (request.params or {}).get("_meta")
    is_stateless = isinstance(meta, dict) and types.PROTOCOL_VERSION_META_KEY in meta
    return not is_stateless and request.method not in ("initialize", "ping")


def _cancelled(notice: types.JSONRPCNotification) -> object:
    named = (notice.params or {}).get("requestId")
    return (
        named
        if notice.method == "notifications/cancelled" and isinstance(named, str | int)
        else None
    )
