"""Listens to MIDI inputs as they come and go, and keeps the outputs informed."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import mido

from ...engine.session.session import Session
from ...engine.values.errors import SidemanError
from . import clock
from .feedback import Feedback
from .ports import Ports, systems, virtual_ports
from .switches import SOURCE
from .translate import Translator

# Polling is quicker for a while after each message.
BUSY_POLL_SECONDS, IDLE_POLL_SECONDS, BUSY_SECONDS = 0.00025, 0.0007, 5
FEEDBACK_SECONDS = 0.02
RESCAN_SECONDS = 0.1
VIRTUAL = "Sideman"


@dataclass(frozen=True)
class MidiSettings:
    """With no input named, it listens to all. It sends only to the outputs that are named."""

    midi: Sequence[str] = ()
    midi_out: Sequence[str] = ()
    midi_clock: str = ""
    midi_clock_out: Sequence[str] = ()


class MidiBridge:
    def __init__(self, session: Session, settings: MidiSettings) -> None:
        self._session, self._settings, self._fault = session, settings, ""
        try:
            backends = systems()
        except ImportError as error:
            backends, self._fault = [], f"MIDI is off: {error}. See 'sideman doctor'"
        self._inputs = Ports(backends, "input", settings.midi or [""])
        outputs = (each for each in (*settings.midi_out, *settings.midi_clock_out))
        self._outputs = Ports(
            backends, "output", [n for n in outputs if n.lower() != VIRTUAL.lower()]
        )
        self._own_inputs, self._own_outputs = virtual_ports(backends)
        self._translator = Translator(session)
        self._feedback = Feedback(session, self._translator.controls)
        self._clock_in, self._clock_out = clock.ClockIn(session), clock.ClockOut(session)
        self._busy_until = self._next_feedback = 0.0
        self._rescan(time.monotonic())
        self._is_open = True
        self._thread = threading.Thread(target=self._serve, name="midi", daemon=True)
        if backends:
            self._thread.start()

    def status(self) -> dict[str, Any]:
        missing = self._inputs.missing() + self._outputs.missing()
        waiting = [f"No MIDI port has '{name}' in its name yet" for name in missing]
        ports = {"inputs": list(self._inputs.open), "outputs": list(self._outputs.open)}
        return {
            "midi": ports | {"virtual": bool(self._own_inputs)},
            "warnings": [self._fault] if self._fault else waiting,
        }

    def close(self) -> None:
        self._is_open = False
        if self._thread.is_alive():
            self._thread.join(1)

    def _serve(self) -> None:
        while self._is_open:
            now = time.monotonic()
            try:
                self._poll(now)
            except SidemanError as error:
                self._session.announce(SOURCE, "midi", f"failed: {error.message}")
            except Exception:
                logging.getLogger(__name__).exception("a MIDI message failed")
            time.sleep(BUSY_POLL_SECONDS if now < self._busy_until else IDLE_POLL_SECONDS)
        self._send(self._clock_ports, [mido.Message("stop")])
        for port in (self._inputs, self._outputs, *self._own_inputs, *self._own_outputs):
            port.close()

    def _poll(self, now: float) -> None:
        session = self._session
        for name, port in self._sources:
            while message := port.next_message():
                self._busy_until = now + BUSY_SECONDS
                if message.type not in clock.MESSAGES:
                    self._translator.handle(message, name, now)
                elif self._follows(name):
                    with session.lock:
                        self._clock_in.take(
                            message, name, now, session.machine.wall.frame_heard_at(now)
                        )
        if self._clock_ports:
            self._send(
                self._clock_ports,
                list(self._clock_out.due(session.machine.wall.frame_heard_at(now))),
            )
        if now >= self._next_feedback:
            self._next_feedback = now + FEEDBACK_SECONDS
            self._translator.check(now)
            self._clock_in.check(now)
            self._send_feedback(now)
        if now >= self._next_scan:
            self._rescan(now)

    def _follows(self, name: str) -> bool:
        """A rig that sends clock follows none unasked, since that could be its own echo."""
        wanted = self._settings.midi_clock.lower()
        is_echo = not wanted and self._settings.midi_clock_out
        return wanted != "off" and wanted in name.lower() and not is_echo

    def _send_feedback(self, now: float) -> None:
        outputs = self._named(self._settings.midi_out)
        if not (outputs or self._own_outputs):
            return
        with self._session.lock:
            due = list(self._feedback.due(now))
        for knob, messages in due:
            # A device's input and output have different names after the colon.
            device = knob.device.lower().partition(":")[0]
            own = [port for name, port in outputs.items() if device in name.lower()]
            ports = own or list(outputs.values()) * (len(outputs) == 1)
            self._send([*ports, *self._own_outputs], messages)

    def _named(self, parts: Sequence[str]) -> dict[str, Any]:
        ports = self._outputs.open.items()
        return {name: port for name, port in ports if any(p.lower() in name.lower() for p in parts)}

    def _send(self, ports: list[Any], messages: list[mido.Message]) -> None:
        for port in ports if messages else ():
            for message in messages:
                port.send(message)

    def _rescan(self, now: float) -> None:
        self._next_scan, known = now + RESCAN_SECONDS, set(self._outputs.open)
        self._outputs.refresh()
        if self._outputs.open.keys() - known:
            self._feedback.forget()
        for name in self._inputs.refresh():
            self._translator.unplug(name)
        self._sources = [
            *self._inputs.open.items(),
            *((VIRTUAL, each) for each in self._own_inputs),
        ]
        wanted = self._settings.midi_clock_out
        self._clock_ports = list(self._named(wanted).values())
        self._clock_ports += self._own_outputs * (VIRTUAL.lower() in map(str.lower, wanted))
