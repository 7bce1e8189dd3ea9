"""The MIDI ports on every system that this machine has: ALSA, JACK, CoreMIDI or Windows."""

import importlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import mido

_BACKEND = f"{__package__}.backend"


def systems() -> list[Any]:
    """Raises ImportError if the machine lacks a library that MIDI needs."""
    apis = importlib.import_module(_BACKEND).working_apis()
    return [mido.Backend(_BACKEND, api=api, use_environ=False) for api in apis]


def virtual_ports(backends: list[Any]) -> tuple[list[Any], list[Any]]:
    """An input and an output for other programs to connect to. Windows has no such thing."""
    inputs, outputs = [], []
    for backend in backends:
        with suppress(OSError):
            inputs.append(backend.open_input("in", virtual=True))
            outputs.append(backend.open_output("out", virtual=True))
    return inputs, outputs


class Ports:
    """Keeps open the inputs, or the outputs, whose names contain one of `wanted`."""

    def __init__(self, backends: list[Any], direction: str, wanted: Sequence[str]) -> None:
        self._backends, self._direction = backends, direction
        self._wanted = [part.lower() for part in wanted]
        self.open: dict[str, Any] = {}

    def available(self) -> dict[str, Callable[[str], Any]]:
        """How to open each port, by name."""
        found: dict[str, Callable[[str], Any]] = {}
        for backend in self._backends:
            with suppress(OSError):
                names = getattr(backend, f"get_{self._direction}_names")()
                found |= dict.fromkeys(names, getattr(backend, f"open_{self._direction}"))
        return found

    def refresh(self) -> list[str]:
        """Returns the names of the ports that have gone. RtMidi gives no notice of either."""
        available, ports = self.available() if self._wanted else {}, dict(self.open)
        gone = [name for name in ports if name not in available]
        for name in gone:
            ports.pop(name).close()
        for name, open_port in available.items():
            if name not in ports and any(part in name.lower() for part in self._wanted):
                with suppress(OSError):
                    ports[name] = open_port(name)
        self.open = ports
        return gone

    def missing(self) -> list[str]:
        return [p for p in self._wanted if p and not any(p in name.lower() for name in self.open)]

    def close(self) -> None:
        for port in self.open.values():
            port.close()
