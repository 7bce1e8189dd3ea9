"""OSC over UDP and TCP. Nothing that it sends can block, so a slow client delays nobody."""

import logging
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ...engine.session.session import Session
from ...engine.values.errors import SidemanError
from .. import osc_packets as packets
from .. import sockets
from ..sockets import EVERYWHERE, LOOPBACK
from .addresses import Addresses
from .faust import Faust
from .feedback import Feedback
from .framing import Framing
from .settings import OUT_PORT, PORT, OscSettings
from .subscribers import Subscriber, Subscribers
from .translate import Arrival, Translator, device_of

FEEDBACK_SECONDS = 1 / 30
TURN_SECONDS = 0.004
MOST_A_TURN = 40  # Messages to one subscriber.
MOST_CONNECTIONS = 16

_BURST, _BURST_SECONDS = 4096, 0.0003
_REST = 20  # Times as long as a turn of feedback took, so that listening comes first.
_BUNDLED = 16  # Messages, which then fit one Ethernet frame.
_LARGEST_BACKLOG = 1 << 23
_NO_WAITING = getattr(socket, "MSG_DONTWAIT", 0)


class OscBridge:
    def __init__(self, session: Session, settings: OscSettings) -> None:
        self._session, self._settings = session, settings
        named = {n.lower(): sockets.resolve(n) for n in (*settings.osc_host, *settings.lan_from)}
        self._senders = {LOOPBACK, *map(sockets.resolve, settings.lan_from)}
        host = EVERYWHERE if settings.lan or settings.lan_from else LOOPBACK
        if host == LOOPBACK and not all(each.startswith("127.") for each in named.values()):
            raise SidemanError("bad_argument", "--osc-host names another machine", "Add --lan")
        self._udp = sockets.listen("OSC over UDP", "--osc-port", host, settings.osc_port, PORT)
        self.port = self._udp.getsockname()[1]
        usual = OUT_PORT if self.port == settings.http_port else self.port
        self._tcp = sockets.listen(
            "OSC over TCP", "--osc-tcp-port", host, settings.osc_tcp_port, usual
        )
        self._warnings = sockets.moved("OSC", self._udp, settings.osc_port, PORT)
        self._warnings += sockets.moved(
            "OSC over TCP", self._tcp, settings.osc_tcp_port, usual * (settings.osc_port != 0)
        )

        self._subscribers = Subscribers(settings.osc_out_port, settings.osc_error_port)
        if settings.osc_xmit is not None:
            for name in settings.osc_host or [LOOPBACK]:
                self._subscribers.of((sockets.resolve(name), 0)).xmit = settings.osc_xmit
        addresses, named = Addresses(session.parameters), named | {ip: ip for ip in named.values()}
        commands = Faust(session, addresses, self._subscribers, self.port, named)
        self._translator = Translator(session, addresses, commands, self._complain)
        self._feedback = Feedback(session, addresses)
        self._refused, self._is_open = 0, True
        self._connections: dict[socket.socket, bytearray] = {}  # With what each has yet to take.
        self._sending, self._answering = threading.Lock(), threading.Lock()
        for serve in (self._serve_udp, self._accept, self._send_for_ever):
            threading.Thread(target=serve, name="osc", daemon=True).start()

    def status(self) -> dict[str, Any]:
        return {
            "osc": {
                "host": self._udp.getsockname()[0],
                "port": self.port,
                "tcp_port": self._tcp.getsockname()[1],
                "out_port": self._settings.osc_out_port,
                "error_port": self._settings.osc_error_port,
                "subscribers": sum(each.is_listening for each in self._subscribers.all),
                "refused": self._refused,
            },
            "warnings": self._warnings,
        }

    def close(self) -> None:
        self._is_open = False
        for each in (self._udp, self._tcp, *self._connections):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)  # Wakes its thread.
            each.close()

    def _is_welcome(self, host: str) -> bool:
        is_welcome = not self._settings.lan_from or host in self._senders
        self._refused += not is_welcome
        return is_welcome

    def _serve_udp(self) -> None:
        """Under a flood it reads ahead, so that many sets share one write."""
        finished = 0.0
        while self._is_open:
            received = []
            # Windows reports a reply that nobody received as an error on the next read.
            with suppress(OSError, ValueError):
                received.append(self._udp.recvfrom(packets.LARGEST))
                is_flood = time.monotonic() - finished < _BURST_SECONDS
                while is_flood and len(received) < _BURST and self._may_have_more():
                    received.append(self._udp.recvfrom(packets.LARGEST, _NO_WAITING))
            self._handle(
                (packet, self._subscribers.of(sender), sender)
                for packet, sender in received
                if sender and sender != (LOOPBACK, self.port) and self._is_welcome(sender[0])
            )
            finished = time.monotonic()

    def _may_have_more(self) -> bool:
        return bool(_NO_WAITING or select.select([self._udp], [], [], 0)[0])

    def _handle(self, arrivals: Iterator[Arrival]) -> None:
        try:
            self._translator.handle(arrivals)
            for each in self._subscribers.all:
                if each.replies:
                    self._answer(each, 1)
        except SidemanError:
            self._refused += 1
        except Exception:
            logging.getLogger(__name__).exception("an OSC packet failed")

    def _accept(self) -> None:
        while self._is_open:
            with suppress(OSError):
                connection, sender = self._tcp.accept()
                if self._is_welcome(sender[0]) and len(self._connections) < MOST_CONNECTIONS:
                    self._connections[connection] = bytearray()
                    threading.Thread(
                        target=self._serve_tcp, args=(connection, sender), daemon=True
                    ).start()
                else:
                    connection.close()

    def _serve_tcp(self, connection: socket.socket, sender: tuple[str, int]) -> None:
        framing, backlog, session = Framing(), self._connections[connection], self._session

        def write(packet: bytes) -> None:
            with self._sending:
                backlog.extend(framing.framed(packet))
                self._flush(connection, backlog)

        with session.lock:
            asker = self._subscribers.connected(sender[0], write)
        try:
            with suppress(OSError, ValueError):
                connection.setblocking(False)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
                while select.select([connection], [], []) and (received := connection.recv(2048)):
                    self._handle(
                        iter([(each, asker, sender) for each in framing.packets(received)])
                    )
        except packets.BadPacket as error:
            self._complain(asker, f"the connection was closed: {error}")
        finally:
            del self._connections[connection]
            connection.close()
            with session.lock:
                self._subscribers.remove(asker)
                session.notes.unplug(device_of(asker))

    def _flush(self, connection: socket.socket, backlog: bytearray) -> None:
        with suppress(OSError):
            if len(backlog) > _LARGEST_BACKLOG:
                backlog.clear()
                connection.shutdown(socket.SHUT_RDWR)
            del backlog[: connection.send(backlog)]

    def _send_for_ever(self) -> None:
        next_gathering = 0.0
        while self._is_open:
            subscribers, is_due = self._subscribers.all, time.monotonic() >= next_gathering
            began = time.thread_time()
            try:
                if is_due:
                    next_gathering = time.monotonic() + FEEDBACK_SECONDS
                    self._feedback.gather(subscribers)
                for each in subscribers:
                    self._take_turn(
                        each, self._feedback.levels if is_due and each.wants_meters else None
                    )
                with self._sending:
                    for connection, backlog in list(self._connections.items()):
                        if backlog:
                            self._flush(connection, backlog)
            except Exception:
                logging.getLogger(__name__).exception("OSC feedback failed")
            is_behind = any(each.due or each.replies for each in self._subscribers.all)
            rest = _REST * (time.thread_time() - began)
            time.sleep(max(rest, TURN_SECONDS if is_behind else FEEDBACK_SECONDS))

    def _take_turn(self, subscriber: Subscriber, levels: Callable[[], bytes] | None) -> None:
        self._answer(subscriber, MOST_A_TURN)
        messages = [levels()] if levels else []
        for _ in range(MOST_A_TURN):
            if subscriber.due and len(messages) < MOST_A_TURN:
                messages += self._feedback.take(subscriber)
        if subscriber.bundles:
            starts = range(0, len(messages), _BUNDLED)
            messages = [packets.bundle(messages[start : start + _BUNDLED]) for start in starts]
        for packet in messages:
            self._send(subscriber, packet, subscriber.desthost, subscriber.out_port)

    def _answer(self, asker: Subscriber, most: int) -> None:
        """Answers keep their order. A long one goes out a part at a time."""
        if not self._answering.acquire(blocking=False):
            return
        try:
            while asker.replies:
                try:
                    part = list(islice(asker.replies[0], most + 1))
                except SidemanError as error:
                    part = []
                    self._complain(asker, str(error))
                for packet in part:
                    self._send(asker, packet, asker.host, asker.out_port)
                if len(part) > most:
                    return
                asker.replies.popleft()
        finally:
            self._answering.release()

    def _complain(self, asker: Subscriber, text: str) -> None:
        self._refused += 1
        self._send(
            asker, packets.build("/sideman/error", text[:1000]), asker.host, asker.error_port
        )

    def _send(self, subscriber: Subscriber, packet: bytes, host: str, port: int) -> None:
        with suppress(OSError):
            if subscriber.write:
                subscriber.write(packet)
            else:
                self._udp.sendto(packet, _NO_WAITING, (host, port))
