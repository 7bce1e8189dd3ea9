"""Who may reach Sideman over HTTP. Every HTTP server of ours stands behind this."""

import hmac
import ipaddress
import socket
from collections.abc import Iterator
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..engine.values.errors import SidemanError


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def listening_socket(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"HTTP cannot listen on {host}:{port}: {error.strerror}"
        raise SidemanError("port_in_use", message, "Choose another port") from error


class Gate:
    """Refuses other websites, names that a stranger could point here, and a missing `token`."""

    def __init__(self, app: ASGIApp, token: str | None, names: tuple[str, ...] = ()) -> None:
        self._app, self._token = app, token
        own = socket.gethostname().lower()
        self._names = {
            *map(str.lower, names),
            *([own, f"{own.partition('.')[0]}.local"] * bool(token)),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = scope["type"] != "lifespan" and next(self._refusals(HTTPConnection(scope)), None)
        await (refusal or self._app)(scope, receive, send)

    def _refusals(self, request: HTTPConnection) -> Iterator[PlainTextResponse]:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name = _host_in(f"//{host}")
        if not (is_loopback(name) or name in self._names or name == request.scope["server"][0]):
            yield PlainTextResponse("That Host is not this machine", 421)
        if origin is not None and not is_loopback(_host_in(origin)):
            yield PlainTextResponse("Requests from other websites are refused", 403)
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_shown = scheme.lower() == "bearer"
        if self._token and not (
            is_shown and hmac.compare_digest(given.encode(), self._token.encode())
        ):
            yield PlainTextResponse("This needs the token", 401, {"WWW-Authenticate": "Bearer"})


def _host_in(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if parts.username is not None else parts.hostname or ""
