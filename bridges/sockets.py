"""Opening ports as FAUST does: a usual one that is taken moves up, and a chosen one is an error."""

import socket

from ..engine.values.errors import SidemanError, quoted

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
SPARE_PORTS = range(5513, 5613)

_BUFFER_BYTES = 1 << 22


def listen(what: str, flag: str, host: str, chosen: int | None, usual: int = 0) -> socket.socket:
    """`what` ends in TCP or UDP."""
    for port in [usual, *SPARE_PORTS] if chosen is None else [chosen]:
        try:
            if what.endswith("UDP"):
                return _bound(host, port)
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            return socket.create_server((host, port), family=family)
        except OSError as error:
            reason = error.strerror
    message = f"{what} cannot listen on {host}:{chosen or usual}: {reason}"
    raise SidemanError("port_in_use", message, f"Choose another port with {flag}")


def _bound(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        listener.bind((host, port))
    except OSError:
        listener.close()
        raise
    return listener


def moved(what: str, listener: socket.socket, chosen: int | None, usual: int) -> list[str]:
    """A warning, if it has had to."""
    port = listener.getsockname()[1]
    has_moved = chosen is None and usual not in (0, port)
    return [f"Port {usual} is taken, so {what} listens on {port}"] * has_moved


def resolve(host: str) -> str:
    try:
        return socket.gethostbyname(host)
    except (OSError, UnicodeError) as error:
        raise SidemanError("bad_argument", f"no host is called {quoted(host)}") from error
