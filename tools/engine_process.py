"""The engine process: the runtime, the session, OSC and MIDI, and nothing slow."""

import gc
import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from ..engine.commands.table import Reply, enveloped
from ..engine.compiler.worker import Worker
from ..engine.values.errors import SidemanError
from .launch import LOCK

SWITCH_SECONDS = 0.00025  # How long one busy thread can keep a controller waiting.
TEND_SECONDS = 0.01
DISK_SECONDS = 0.05
WATCH_SECONDS = 0.05
FADE_SECONDS = 0.4
LINGER_SECONDS = 60

Settings = TypeVar("Settings")


class Engine:
    def __init__(self, home: Path, parts: ExitStack) -> None:
        self._home, self._parts = home, parts
        self._ending, self._has_ended = threading.Event(), threading.Event()
        self._farewell: Reply | None = None

    def start(self, flags: dict[str, Any]) -> Reply:
        keep = self._parts.enter_context
        worker = keep(closing(Worker(self._home / "cache")))
        # The rest loads while the worker does, on another core.
        self._take_the_lock()
        from ..bridges.midi.bridge import MidiBridge, MidiSettings
        from ..bridges.osc.bridge import OscBridge
        from ..bridges.osc.settings import OscSettings
        from ..engine.runtime import devices
        from ..engine.runtime.machine import Format, Machine
        from ..engine.session.server import Server
        from ..engine.session.session import Session
        from .commands import TABLE
        from .rig import read_defaults

        self._rig = rig = read_defaults(self._home) | flags
        worker.load_nodes(rig.get("nodes", ()))
        block = rig.get("block", Format.block)
        choice = devices.choose(rig.get("device"), rig.get("input"), rig.get("rate"), block)
        machine = Machine(worker.runtime(), choice.format, shared=True)
        self._parts.callback(machine.monitor.unlink)
        self._session = session = Session(machine, worker, self._home)
        osc = keep(closing(OscBridge(session, _settings(OscSettings, rig))))
        midi = keep(closing(MidiBridge(session, _settings(MidiSettings, rig))))
        driver = keep(closing(devices.Driver(choice, machine)))
        session.status_parts = [driver.status, osc.status, midi.status, self._status]
        session.end, session.wait = self._end, time.sleep
        session.put_aside = ThreadPoolExecutor(1, "aside").submit
        self._server = keep(closing(Server(session, TABLE, self._home, rig)))
        self._repeat(session.serve_disk, DISK_SECONDS)
        self._repeat(session.watcher.poll, WATCH_SECONDS)
        self._repeat(session.show.replenish, WATCH_SECONDS)
        gc.freeze()  # Or every full collection would walk the libraries, with the GIL held.
        gc.set_threshold(700, 5, 400)  # Short collections, and rarely a full one: cycles are few.
        return {}

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        def run() -> None:
            while not self._has_ended.wait(seconds):
                try:
                    chore()
                except Exception:
                    logging.getLogger(__name__).exception("%s failed", chore.__name__)

        threading.Thread(target=run, name=chore.__name__, daemon=True).start()

    def _take_the_lock(self) -> None:
        from filelock import FileLock, Timeout

        try:
            self._parts.enter_context(FileLock(self._home / LOCK, timeout=0))
        except Timeout:
            raise SidemanError("already_running", "another engine is starting or ending") from None

    def _status(self) -> Reply:
        monitor, files = self._session.machine.monitor.name, self._rig.get("nodes", [])
        return {"pid": os.getpid(), "monitor": monitor, "node_files": files}

    def _end(self) -> Reply:
        from ..engine.session import unsaved

        with self._session.turn:
            if self._farewell is None:
                try:
                    saved = unsaved.save(self._session, self._home / "unsaved")
                    self._farewell = {"saved": list(map(str, saved))}
                except (OSError, SidemanError) as error:
                    self._farewell = {"warnings": [f"Live changes were not saved: {error}"]}
        self._ending.set()
        return self._farewell

    def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._ending.set())
        linger = max(1, self._rig.get("linger", LINGER_SECONDS))
        self._repeat(self._session.tend, TEND_SECONDS)
        while not self._ending.is_set() and self._server.seconds_alone() < linger:
            time.sleep(TEND_SECONDS)
        self._end()
        self._server.close()
        with suppress(SidemanError):
            self._session.fade_out(FADE_SECONDS)
        format_ = self._session.machine.format
        time.sleep(FADE_SECONDS + 0.1 + 3 * format_.block / format_.rate)
        self._session.recorder.stop()
        self._has_ended.set()


def _settings(kind: type[Settings], rig: dict[str, Any]) -> Settings:
    """A bridge's settings are named as the flags are."""
    return kind(**{name: rig[name] for name in rig.keys() & kind.__annotations__.keys()})


def main(home: Path, flags: dict[str, Any]) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    # Only the greeting may reach the launcher's pipe, whatever a library prints.
    launcher = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    with ExitStack() as parts:
        engine = Engine(home, parts)
        greeting = enveloped("play", lambda: engine.start(flags))
        with suppress(OSError), launcher:
            print(json.dumps(greeting), file=launcher)
        if greeting["ok"]:
            engine.run()


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
