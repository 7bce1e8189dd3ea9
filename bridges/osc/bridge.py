"""OSC over UDP, on FAUST's ports."""

import logging
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ...engine.session.session import Session
from ...engine.values.errors import SidemanError, quoted
from . import packets
from .translate import Translator

PORT, OUT_PORT, ERROR_PORT = 5510, 5511, 5512
SPARE_PORTS = range(5513, 5613)
LOOPBACK = "127.0.0.1"

_LARGEST_PACKET = 65_535


class OscBridge:
    """Replies go only to the host that asked. `senders` limits who is heard on the network."""

    def __init__(
        self,
        session: Session,
        port: int | None = None,
        out_port: int = OUT_PORT,
        error_port: int = ERROR_PORT,
        *,
        lan: bool = False,
        senders: Sequence[str] = (),
    ) -> None:
        self._session, self._out_port, self._error_port = session, out_port, error_port
        self._senders = {LOOPBACK, *map(_resolve, senders)} if senders else None
        self._socket = _listen("0.0.0.0" if lan or senders else LOOPBACK, port)
        self._host, self.port = self._socket.getsockname()
        self._has_moved = port is None and self.port != PORT
        self._refused = 0
        self._is_open = True
        self._thread = threading.Thread(target=self._serve, name="osc", daemon=True)
        self._thread.start()

    def status(self) -> dict[str, Any]:
        moved = f"UDP port {PORT} is taken, so OSC listens on {self.port}"
        return {
            "osc": {
                "host": self._host,
                "port": self.port,
                "out_port": self._out_port,
                "error_port": self._error_port,
                "refused": self._refused,
            },
            "warnings": [moved] if self._has_moved else [],
        }

    def close(self) -> None:
        self._is_open = False
        self._send(b"", LOOPBACK, self.port)  # Wakes the thread.
        self._thread.join(1)
        self._socket.close()

    def _serve(self) -> None:
        while self._is_open:
            # Windows reports a reply that nobody received as an error on the next read.
            with suppress(OSError):
                packet, (host, port) = self._socket.recvfrom(_LARGEST_PACKET)
                is_own = host == LOOPBACK and port == self.port
                if self._senders is not None and host not in self._senders:
                    self._refused += 1
                elif not is_own:
                    self._handle(packet, host)

    def _handle(self, packet: bytes, host: str) -> None:
        translator = Translator(
            self._session, lambda reply: self._send(reply, host, self._out_port)
        )
        try:
            translator.handle(packets.parse(packet))
        except packets.BadPacket as error:
            self._complain(f"a packet was dropped: {error}", host)
        except SidemanError as error:
            self._complain(str(error), host)
        except Exception:
            logging.getLogger(__name__).exception("an OSC packet failed")

    def _complain(self, text: str, host: str) -> None:
        self._refused += 1
        self._send(packets.build("/sideman/error", text[:1000]), host, self._error_port)

    def _send(self, packet: bytes, host: str, port: int) -> None:
        with suppress(OSError):
            self._socket.sendto(packet, (host, port))


def _resolve(host: str) -> str:
    try:
        return socket.gethostbyname(host)
    except (OSError, UnicodeError) as error:
        raise SidemanError("bad_argument", f"no host is called {quoted(host)}") from error


def _listen(host: str, port: int | None) -> socket.socket:
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    for candidate in [PORT, *SPARE_PORTS] if port is None else [port]:
        try:
            listener.bind((host, candidate))
        except OSError as error:
            reason = error.strerror
        else:
            return listener
    listener.close()
    message = f"OSC cannot listen on UDP port {port or PORT}: {reason}"
    raise SidemanError("port_in_use", message, "Choose another with --osc-port")
