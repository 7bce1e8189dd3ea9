"""Choosing an audio device, and driving the callback from it or from the null clock."""

import threading
from dataclasses import dataclass
from typing import Any

from ..native.records import address_of
from ..values.errors import SidemanError, listed, quoted, spelling_hint
from .machine import Format, Machine
from .program import MAX_CHANNELS

NULL = "null"
NULL_OUTPUTS = 8
USUAL_RATE = 48_000
CLOSING_SECONDS = 2.0
PORTAUDIO_HINT = "On Debian and Ubuntu: sudo apt install libportaudio2"


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    system: str
    inputs: int
    outputs: int
    rate: int
    is_default: bool

    def usable(self, channels: int) -> int:
        """ALSA's software devices claim dozens of channels, and scatter any beyond two."""
        is_software = self.system == "ALSA" and "(hw:" not in self.name
        return min(channels, 2 if is_software else MAX_CHANNELS)


@dataclass(frozen=True)
class Choice:
    output: Device | None  # None is the null clock.
    input: Device | None
    format: Format
    notice: str = ""


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise SidemanError("no_portaudio", "PortAudio is not installed", PORTAUDIO_HINT) from error
    return sounddevice


def find_devices() -> list[Device]:
    portaudio = _portaudio()
    return [
        Device(
            found["index"],
            found["name"],
            portaudio.query_hostapis(found["hostapi"])["name"],
            found["max_input_channels"],
            found["max_output_channels"],
            round(found["default_samplerate"]),
            found["index"] == portaudio.default.device[1],
        )
        for found in portaudio.query_devices()
    ]


def named(name: str, devices: list[Device], direction: str) -> Device:
    """An exact name, or else words that only one device's name and audio system have."""
    words = name.lower().split()
    matches = [device for device in devices if device.name.lower() == name.lower()] or [
        device
        for device in devices
        if all(w in f"{device.name} {device.system}".lower() for w in words)
    ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        hint = f"Write one of: {listed(repr(f'{each.name} {each.system}') for each in matches)}"
        raise SidemanError("ambiguous_device", f"{quoted(name)} matches several devices", hint)
    hint = spelling_hint(name, [device.name for device in devices]) or "This machine has none"
    raise SidemanError(
        "unknown_device", f"there is no audio {direction} called {quoted(name)}", hint
    )


def choose(output_name: str | None, input_name: str | None, rate: int | None, block: int) -> Choice:
    """Input opens only on a device that the user has named, because a laptop would howl."""
    devices = [] if output_name == NULL else find_devices()
    outputs = [device for device in devices if device.outputs]
    if output_name == NULL or not (outputs or output_name):
        if input_name:
            message = "audio input needs an output device to keep time"
            raise SidemanError("unknown_device", message, "See 'sideman devices'")
        notice = "" if output_name else "This machine has no audio output, so nothing will be heard"
        return Choice(None, None, Format(rate or USUAL_RATE, block, NULL_OUTPUTS), notice)

    if output_name:
        output = named(output_name, outputs, "output")
    else:
        output = max(outputs, key=lambda device: device.is_default)
    inputs = [device for device in devices if device.inputs and device.system == output.system]
    source = output if output_name and output.inputs else None
    if input_name:
        source = named(input_name, inputs, f"input on {output.system}")
    channels = output.usable(output.outputs), source.usable(source.inputs) if source else 0
    return Choice(output, source, Format(rate or _best_rate(output), block, *channels))


def _best_rate(device: Device) -> int:
    portaudio = _portaudio()
    try:
        portaudio.check_output_settings(device.index, 1, "float32", samplerate=USUAL_RATE)
    except portaudio.PortAudioError:
        return device.rate
    return USUAL_RATE


class Driver:
    """Calls the machine back in real time until it is closed."""

    def __init__(self, choice: Choice, machine: Machine) -> None:
        self._choice, self._machine = choice, machine
        self._stream = _open_stream(choice, choice.output, machine) if choice.output else None
        self._clock = threading.Thread(target=machine.keep_time, name="null clock", daemon=True)
        if not self._stream:
            self._clock.start()

    def status(self) -> dict[str, Any]:
        choice = self._choice
        return {
            "device": choice.output.name if choice.output else NULL,
            "input": choice.input.name if choice.input else None,
            "warnings": [choice.notice] if choice.notice else [],
        }

    def close(self) -> None:
        self._machine.stop_time()
        closing = self._clock
        if self._stream:
            # Closing a stream whose device has gone can block for ever.
            closing = threading.Thread(target=self._stream.close, daemon=True)
            closing.start()
        closing.join(CLOSING_SECONDS)


def _open_stream(choice: Choice, output: Device, machine: Machine) -> Any:
    portaudio, format_, source = _portaudio(), choice.format, choice.input
    try:
        # Only this private class takes a native callback.
        stream = portaudio._StreamBase(
            "duplex" if source else "output",
            device=(source.index, output.index) if source else output.index,
            channels=(format_.inputs, format_.outputs) if source else format_.outputs,
            samplerate=format_.rate,
            blocksize=format_.block,
            dtype="float32",
            latency="low",
            callback=portaudio._ffi.cast("void*", machine.callback),
            userdata=portaudio._ffi.cast("void*", address_of(machine.core)),
        )
        # A looper takes this from what it records, so that it lines up with what was heard.
        machine.core["round_trips"] += round(sum(stream.latency) * format_.rate) if source else 0
        delay = round((stream.latency[1] if source else stream.latency) * format_.rate)
        machine.wall.frames_until_heard = format_.block + format_.latency + delay
        stream.start()
    except portaudio.PortAudioError as error:
        message = f"{quoted(output.name)} would not open at {format_.rate} Hz: {error}"
        hint = f"Its own rate is {output.rate} Hz. Check that no other program holds it"
        raise SidemanError("device_failed", message, hint) from error
    return stream
