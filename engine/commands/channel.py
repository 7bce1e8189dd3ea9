"""The local channel to an engine: JSON over a socket, or a named pipe on Windows.

The engine leaves its address and a secret in a file that only its user can read.
"""

import json
import os
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

LARGEST_MESSAGE = 1 << 24


@dataclass(frozen=True)
class Door:
    address: str
    secret: str

    @staticmethod
    def file(home: Path) -> Path:
        return home / "engine.json"

    @staticmethod
    def read(home: Path) -> "Door":
        return Door(**json.loads(Door.file(home).read_bytes()))

    def write(self, home: Path) -> None:
        Door.file(home).unlink(missing_ok=True)
        private = os.open(Door.file(home), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(private, "w") as file:
            json.dump(vars(self), file)


def send(connection: Connection, message: object) -> None:
    """In pieces, because `dumps` would hold the GIL throughout, and every knob would wait."""
    connection.send_bytes("".join(json.JSONEncoder().iterencode(message)).encode())


def receive(connection: Connection) -> Any:
    return json.loads(connection.recv_bytes(LARGEST_MESSAGE))
