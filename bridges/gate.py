"""Who may reach Sideman over HTTP. Every HTTP server of ours stands behind this."""

import hmac
import ipaddress
import socket
from collections.abc import Iterator
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def host_in(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if parts.username is not None else parts.hostname or ""


class Gate:
    """Refuses other websites, names that a stranger could point here, and a missing `token`."""

    def __init__(self, app: ASGIApp, token: str | None, names: tuple[str, ...] = ()) -> None:
        self._app, self._token, self._names = app, token, set(map(str.lower, names))
        if token:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own.partition('.')[0]}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = scope["type"] != "lifespan" and next(self._refusals(HTTPConnection(scope)), None)
        await (refusal or self._app)(scope, receive, send)

    def _refusals(self, request: HTTPConnection) -> Iterator[PlainTextResponse]:
        name = host_in("//" + request.headers.get("host", ""))
        if not (is_loopback(name) or name in self._names or name == request.scope["server"][0]):
            yield PlainTextResponse("That Host is not this machine", 421)
        if self.is_foreign(request):
            yield PlainTextResponse("Requests from other websites are refused", 403)
        needed = self._token and self.needs_token(request) and self._token.encode()
        if needed and not hmac.compare_digest(self.token_in(request).encode(), needed):
            yield PlainTextResponse("This needs the token", 401, {"WWW-Authenticate": "Bearer"})

    def is_foreign(self, request: HTTPConnection) -> bool:
        origin = request.headers.get("origin")
        return origin is not None and not is_loopback(host_in(origin))

    def needs_token(self, request: HTTPConnection) -> bool:
        return True

    def token_in(self, request: HTTPConnection) -> str:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        return given if scheme.lower() == "bearer" else ""
