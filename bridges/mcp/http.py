"""MCP over streamable HTTP, at /mcp."""

import socket
from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import Message, Receive, Scope, Send

from ..gate import Gate
from .traffic import Traffic


def serve_http(
    server: Server[Any], traffic: Traffic, listener: socket.socket, host: str, token: str | None
) -> None:
    # The SDK's own checks need every Host listed beforehand, which 0.0.0.0 does not allow.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = server.streamable_http_app(transport_security=unchecked)

    async def logged(scope: Scope, receive: Receive, send: Send) -> None:
        async def receiving() -> Message:
            traffic.note("<-", (message := await receive()).get("body", b""))
            return message

        async def sending(message: Message) -> None:
            traffic.note("->", message.get("body", b""))
            await send(message)

        await app(scope, receiving, sending)

    gated = Gate(logged, token, (host,))
    config = uvicorn.Config(gated, log_level="warning", timeout_graceful_shutdown=1, ws="none")
    uvicorn.Server(config).run([listener])
