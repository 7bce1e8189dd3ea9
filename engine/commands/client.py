"""How the shell, MCP and any other process talk to the engine."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from multiprocessing import AuthenticationError, connection
from pathlib import Path
from typing import Any

from ..values.errors import ENGINE_FAULT, SidemanError
from . import channel
from .table import Caller, Reply, enveloped, unwrap

PATIENCE_SECONDS = 150


class Client:
    """Connects on first need, and again if the engine has been replaced. Calls may overlap."""

    def __init__(
        self, home: Path, caller: Caller, start_engine: Callable[[], object] | None = None
    ) -> None:
        self._home, self._caller, self._start_engine = home, caller, start_engine
        self._lock = threading.Lock()
        self._idle: list[connection.Connection] = []
        self._last_change = 0

    def call(
        self, command: str, arguments: Mapping[str, Any] | None = None, name: str = ""
    ) -> Reply:
        """Returns the envelope, and never raises. `name` is the client that it speaks for."""
        folders = self._caller.folders
        request = {
            "command": command,
            "arguments": arguments or {},
            "source": self._caller.source,
            "name": f"{self._caller.name} {name}",
            "base": str(Path(folders.base).absolute()),
            "allowed": folders.allowed,
        }
        return enveloped(command, lambda: self._exchange(request))

    def ask(self, command: str, **arguments: Any) -> Reply:
        """Like `call`, but raises the error."""
        return unwrap(self.call(command, arguments))

    def changes(self) -> list[Reply]:
        """The change feed: what has happened since this client last asked."""
        reply = self.ask("changes", since=self._last_change)
        self._last_change = reply["latest"]
        return list(reply["changes"])

    def claim(self, **status: Any) -> Reply:
        """Makes this client the engine's one owner, for as long as it stays connected.

        The engine adds `status` to its own meanwhile.
        """
        return unwrap(self._exchange({"command": "claim", "status": status}))

    def is_engine_running(self) -> bool:
        with self._lock:
            line = self._take_line()
            self._idle += [line] if line else []
        return line is not None

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _exchange(self, request: Reply) -> Reply:
        with self._line() as line:
            channel.send(line, request)
            if not line.poll(PATIENCE_SECONDS):
                raise TimeoutError
            return dict(channel.receive(line))

    @contextmanager
    def _line(self) -> Iterator[connection.Connection]:
        with self._lock:
            line = self._take_line()
            if line is None and self._start_engine:
                self._start_engine()
                line = self._take_line()
        if line is None:
            raise SidemanError("not_running", "no engine is running", "Start one: sideman play")
        try:
            yield line
        except (OSError, EOFError) as error:
            line.close()
            message, hint = "the engine stopped answering", f"See {self._home / 'engine.log'}"
            raise SidemanError("engine_lost", message, hint, exit_code=ENGINE_FAULT) from error
        with self._lock:
            self._idle.append(line)

    def _take_line(self) -> connection.Connection | None:
        while self._idle:
            line = self._idle.pop()
            # An engine never speaks first, so a line with something to read has been closed.
            if not connection.wait([line], 0):
                return line
            line.close()
        try:
            door = channel.Door.read(self._home)
            return connection.Client(door.address, authkey=door.secret.encode())
        except (OSError, EOFError, ValueError, AuthenticationError):
            return None
