"""The HTTP server, on a thread of its own. Its port is open at once, and the rest loads on use."""

import logging
import select
import socket
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

from ...engine.commands.client import Client
from .. import sockets

PORT = 5510


class WebServer:
    """With a `token`, it is open to the network, or to `guests` alone if there are any."""

    def __init__(
        self, client: Client, port: int | None, token: str | None, guests: Sequence[str] = ()
    ) -> None:
        self._client, self._token = client, token
        self._guests = list(map(sockets.resolve, guests))
        host = sockets.EVERYWHERE if token else sockets.LOOPBACK
        self._listener = sockets.listen("HTTP over TCP", "--http-port", host, port, PORT)
        self.port: int = self._listener.getsockname()[1]
        self.addresses = lan_addresses() if token else []
        self.warnings = sockets.moved("the panel", self._listener, port, PORT)
        self._server: Any = None
        self._thread = threading.Thread(target=self._serve, name="web", daemon=True)
        self._thread.start()
        self._adverts = ExitStack()
        if self.addresses:
            threading.Thread(target=self._advertise, daemon=True).start()

    @property
    def url(self) -> str:
        return f"http://{next(iter(self.addresses), sockets.LOOPBACK)}:{self.port}/"

    def close(self) -> None:
        self._adverts.close()
        if self._server:
            self._server.should_exit = True
            self._thread.join(3)

    def _serve(self) -> None:
        select.select([self._listener], [], [])
        import uvicorn

        from .app import make_app

        config = uvicorn.Config(
            make_app(self._client, self._token, self._guests),
            log_config=None,
            access_log=False,
            proxy_headers=False,
            ws="websockets-sansio",
            ws_max_size=1 << 20,
            ws_per_message_deflate=False,
            ws_ping_interval=2,
            ws_ping_timeout=5,
            timeout_graceful_shutdown=0,
        )
        # It would write over the live view.
        logging.getLogger("uvicorn").setLevel(logging.CRITICAL)
        self._server = uvicorn.Server(config)
        self._server.run([self._listener])

    def _advertise(self) -> None:
        import zeroconf

        osc_port = self._client.call("status").get("osc", {}).get("port")
        with suppress(OSError, zeroconf.Error):
            self._adverts.callback((responder := zeroconf.Zeroconf(self.addresses)).close)
            for kind, port in (("_oscjson._tcp.local.", self.port), ("_osc._udp.local.", osc_port)):
                name = f"Sideman on {socket.gethostname().partition('.')[0][:40]}.{kind}"
                host = f"{socket.gethostname().partition('.')[0]}.local."
                info = zeroconf.ServiceInfo(
                    kind, name, port, parsed_addresses=self.addresses, server=host
                )
                responder.register_service(info, allow_name_change=True)


def lan_addresses() -> list[str]:
    """The one on the usual route comes first. Connecting a datagram socket sends nothing."""
    import ifaddr

    every = (each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips)
    own = [each for each in every if isinstance(each, str) and not each.startswith("127.")]
    with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
        probe.connect(("192.0.2.1", 9))
        own.sort(key=lambda each: each != probe.getsockname()[0])
    return own
