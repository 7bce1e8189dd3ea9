"""A mido backend on supriya-midi, the RtMidi binding that has wheels for every current Python.

Inputs are polled. A callback would run Python on JACK's real-time thread.
"""

import ctypes
from contextlib import suppress
from functools import cache
from typing import Any

import mido

# The wheel's own libjack speaks an older protocol than today's servers. Loading the system's first
# puts its functions in front.
with suppress(OSError):
    ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)

import supriya_midi as rtmidi

CLIENT = "Sideman"

_QUEUE = 8192


@cache
def _scouts(api: str) -> tuple[rtmidi.MidiIn, rtmidi.MidiOut]:
    """Kept, because every new client shows up in other programs' lists."""
    system = rtmidi.RtMidiAPI[api]
    return rtmidi.MidiIn(system, CLIENT), rtmidi.MidiOut(system, CLIENT)


@cache
def working_apis() -> list[str]:
    working = []
    for api in rtmidi.get_compiled_apis():
        with suppress(RuntimeError, rtmidi.RtMidiError):
            if api is not rtmidi.RtMidiAPI.RTMIDI_DUMMY:
                _scouts(api.name)[0].get_ports()
                working.append(api.name)
    return working


def get_devices(api: str, **_: Any) -> list[dict[str, Any]]:
    try:
        inputs, outputs = (scout.get_ports() for scout in _scouts(api))
    except rtmidi.RtMidiError as error:
        raise OSError(str(error)) from error
    return [
        {"name": name, "is_input": name in inputs, "is_output": name in outputs}
        for name in dict.fromkeys(inputs + outputs)
        if not name.startswith(CLIENT)
    ]


def _client(direction: str, virtual: bool) -> str:
    """JACK would number clients of the same name, and people look for the virtual ports by name."""
    return f"{CLIENT} {direction}" if virtual else CLIENT


def _connect(port: rtmidi.MidiIn | rtmidi.MidiOut, name: str, virtual: bool) -> None:
    try:
        if virtual:
            port.open_virtual_port(f"{CLIENT} {name}")
        else:
            port.open_port(port.get_ports().index(name), CLIENT)
    except (ValueError, NotImplementedError, rtmidi.RtMidiError) as error:
        port.delete()
        raise OSError(f"{name} would not open: {error}") from error


class Input(mido.ports.BaseInput):  # type: ignore[misc]
    def _open(self, api: str, virtual: bool = False, **_: Any) -> None:
        self._port = rtmidi.MidiIn(rtmidi.RtMidiAPI[api], _client("in", virtual), _QUEUE)
        self._port.ignore_types(timing=False)
        _connect(self._port, self.name, virtual)

    def _close(self) -> None:
        self._port.close_port()
        self._port.delete()

    def next_message(self) -> mido.Message | None:
        """In place of mido's `poll`, which takes several times as long to find nothing."""
        while received := self._port.get_message():
            with suppress(ValueError):
                return mido.Message.from_bytes(received[0])
        return None


class Output(mido.ports.BaseOutput):  # type: ignore[misc]
    def _open(self, api: str, virtual: bool = False, **_: Any) -> None:
        self._port = rtmidi.MidiOut(rtmidi.RtMidiAPI[api], _client("out", virtual))
        _connect(self._port, self.name, virtual)

    def _close(self) -> None:
        self._port.close_port()
        self._port.delete()

    def _send(self, message: mido.Message) -> None:
        self._port.send_message(message.bytes())
