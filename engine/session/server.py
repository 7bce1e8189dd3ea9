"""The engine's end of the local channel."""

import secrets
import threading
import time
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener, answer_challenge, deliver_challenge
from pathlib import Path

from ..commands import channel
from ..commands.table import Caller, Effect, Reply, Table, Where, failure, is_model
from ..values.errors import SidemanError, quoted
from ..values.folders import Folders
from .session import Session

HANG_UP_SECONDS = 0.1

_EARS = ("listen", "audition")


class Server:
    """A thread for each client. `rig` is what the owner is told when it claims the engine."""

    def __init__(self, session: Session, table: Table, home: Path, rig: Reply) -> None:
        self._session, self._table, self._home, self._rig = session, table, home, rig
        self._lock = threading.Lock()
        self._clients: set[Connection] = set()
        self._owner: Connection | None = None
        self._owners_status: Reply = {}
        session.status_parts.append(
            lambda: self._owners_status if self._owner in self._clients else {}
        )
        self._last_left = time.monotonic()
        self._is_open = True
        # Its socket is in a private folder with a short name, however long the home's is.
        self._listener = Listener(backlog=64)
        self._door = channel.Door(str(self._listener.address), secrets.token_hex())
        self._door.write(home)
        threading.Thread(target=self._accept, name="channel", daemon=True).start()

    def seconds_alone(self) -> float:
        with self._lock:
            return 0.0 if self._clients else time.monotonic() - self._last_left

    def close(self) -> None:
        """Hangs up on its clients too, so that none mistakes a fading engine for a running one."""
        channel.Door.file(self._home).unlink(missing_ok=True)
        self._is_open = False
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: Connection) -> None:
        with client, suppress(OSError, EOFError, ValueError, AuthenticationError):
            # The handshake runs here, so that a stalled client holds up no other.
            deliver_challenge(client, self._door.secret.encode())
            answer_challenge(client, self._door.secret.encode())
            with self._lock:
                self._clients.add(client)
            try:
                while self._is_open:
                    if client.poll(HANG_UP_SECONDS):
                        channel.send(client, self._answer(client, channel.receive(client)))
            finally:
                with self._lock:
                    self._clients.remove(client)
                    self._last_left = time.monotonic()

    def _answer(self, client: Connection, request: Reply) -> Reply:
        name = request["command"]
        if name == "claim":
            return self._claim(client, request["status"])
        command = self._table.get(name)
        if command is None or command.where is not Where.ENGINE:
            return failure(
                name, SidemanError("unknown_command", f"the engine has no {quoted(name)}")
            )
        allowed = request["allowed"]
        if allowed is not None:
            allowed = (*allowed, *self._rig.get("allow", ()))
        caller = Caller(request["source"], Folders(request["base"], allowed), request["name"])
        reply = command.run(request["arguments"], self._session, caller)
        if is_model(caller.source) and (
            command.effect not in (None, Effect.READS) or name in _EARS
        ):
            self._session.feed.add_call(name, request["arguments"], reply)
        return reply

    def _claim(self, client: Connection, status: Reply) -> Reply:
        with self._lock:
            if self._owner in self._clients - {client}:
                hint = "Change its patch with 'sideman load', or end it with 'sideman quit'"
                error = SidemanError("already_running", "another 'sideman play' is running", hint)
                return failure("claim", error)
            self._owner, self._owners_status = client, status
        return {"ok": True, "rig": self._rig}
