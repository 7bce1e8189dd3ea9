"""Listens to MIDI inputs as they come and go."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import Any

from ...engine.session.session import Session
from . import translate
from .ports import Ports, systems

POLL_SECONDS = 0.001
RESCAN_SECONDS = 0.5


class MidiBridge:
    """With no `inputs` named, it listens to all. Feedback goes only to `outputs` that are named."""

    def __init__(
        self, session: Session, inputs: Sequence[str] = (), outputs: Sequence[str] = ()
    ) -> None:
        self._session, self._fault = session, ""
        try:
            backends = systems()
        except ImportError as error:
            backends, self._fault = [], f"MIDI is off: {error}. See 'sideman doctor'"
        self._inputs = Ports(backends, "input", inputs or [""])
        self._outputs = Ports(backends, "output", outputs)
        self._last_change = 0
        self._rescan()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="midi", daemon=True)
        self._thread.start()

    def status(self) -> dict[str, Any]:
        missing = self._inputs.missing() + self._outputs.missing()
        waiting = [f"No MIDI port has '{name}' in its name yet" for name in missing]
        return {
            "midi": {"inputs": list(self._inputs.open), "outputs": list(self._outputs.open)},
            "warnings": [self._fault] if self._fault else waiting,
        }

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)

    def _serve(self) -> None:
        while not self._closing.wait(POLL_SECONDS if self._is_connected() else RESCAN_SECONDS):
            try:
                self._poll()
            except Exception:
                logging.getLogger(__name__).exception("a MIDI message failed")
        self._inputs.close()
        self._outputs.close()

    def _is_connected(self) -> bool:
        return bool(self._inputs.open or self._outputs.open)

    def _poll(self) -> None:
        for name, port in self._inputs.open.items():
            for message in port.iter_pending():
                translate.handle(self._session, message, name)
        if self._session.feed.latest != self._last_change:
            self._send_feedback()
        if time.monotonic() >= self._next_scan:
            self._rescan()

    def _send_feedback(self) -> None:
        session = self._session
        with session.lock:
            changes, self._last_change = session.feed.since(self._last_change), session.feed.latest
            messages = list(translate.feedback(session, changes)) if self._outputs.open else []
        for port in self._outputs.open.values():
            for message in messages:
                port.send(message)

    def _rescan(self) -> None:
        self._next_scan = time.monotonic() + RESCAN_SECONDS
        self._outputs.refresh()
        for name in self._inputs.refresh():
            translate.unplug(self._session, name)
