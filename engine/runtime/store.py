"""The only way in to the audio thread, and its reports on the way back."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from ..native.jit import Library
from ..native.records import Rows, address_of
from ..values.errors import SidemanError
from .events import PENDING_SIZE, RING_SIZE, Action, Event

# With this many events unread, plain sets wait here instead, where the latest replaces the rest.
BACKLOG = 1024
RESERVED_FOR_NOTE_OFFS = 4096

Fields: TypeAlias = dict[str, float]


class Report(NamedTuple):
    """The fields of an `Event` that say what became of it."""

    id: int
    action: int
    source: int
    slot: int
    value: float
    value_in_beats: int
    outcome: int
    frame: int
    key: float
    batch: int
    pool: int
    note: int
    player: int
    bend: float
    length: float
    length_in_beats: int
    glide: float
    shift: float
    pressure: float
    timbre: float


class Store:
    """Writers take turns at a lock. The audio thread never sees that lock, and never waits."""

    def __init__(self, core: Rows, library: Library) -> None:
        # PYFUNCTYPE keeps the GIL, which would cost far more to win back than the call takes.
        word, address = ctypes.c_int64, ctypes.c_void_p
        self.acquire = ctypes.PYFUNCTYPE(word, address)(library.address("acquire"))
        self.release = ctypes.PYFUNCTYPE(None, address, word)(library.address("release"))
        inbox, reports = core["inbox"], core["reports"]
        self._inbox, self._reports = inbox["events"][0], reports["events"][0]
        self._inbox_written, self._inbox_read = map(address_of, (inbox["written"], inbox["read"]))
        self._reports_written = address_of(reports["written"])
        self._reports_read = address_of(reports["read"])
        self._last_id = address_of(core["last_id"])
        self._pending_count = core["pending_count"]
        self._lock, self._is_held = threading.RLock(), False
        self._ids = count(1)
        self._written = self._reports_taken = 0
        self._waiting: dict[float, Fields] = {}

    def post(self, batch: list[Fields]) -> None:
        """Gives each event its `id`. All of them land in one block, or none is sent."""
        with self._lock:
            unread = self._written - self.acquire(self._inbox_read)
            can_wait = unread >= BACKLOG and not self._is_held and all(map(_is_plain_set, batch))
            added = sum(not (can_wait and event["slot"] in self._waiting) for event in batch)
            self._require_room(batch, RING_SIZE - unread - len(self._waiting) - added)
            for event in batch:
                event["id"] = next(self._ids)
                if can_wait:
                    self._waiting.pop(event["slot"], None)
                    self._waiting[event["slot"]] = event
            if not can_wait:
                self._publish(batch)

    @contextmanager
    def together(self) -> Iterator[None]:
        """All that is posted inside lands in one block."""
        with self._lock:
            self._is_held = True
            try:
                yield
            finally:
                self._is_held = False
                self.release(self._inbox_written, self._written)

    def flush(self) -> None:
        """Sends the sets that were waiting, once the audio thread has caught up."""
        with self._lock:
            if self._waiting and self._written - self.acquire(self._inbox_read) < BACKLOG:
                self._publish([])

    def _require_room(self, batch: list[Fields], spare: int) -> None:
        are_note_offs = all(event["action"] == Action.NOTE_OFF for event in batch)
        if spare < (0 if are_note_offs else RESERVED_FOR_NOTE_OFFS):
            message = "the audio thread is not taking events, so this one was not sent"
            raise SidemanError("busy", message, "Check that the audio device is running")
        timed = sum(map(_needs_pending_room, batch))
        if timed and self._pending_count[0] + timed > PENDING_SIZE:
            message = f"no more than {PENDING_SIZE} notes and changes can wait for their time"
            raise SidemanError("busy", message, "Let some finish, or clear them with panic")

    def _publish(self, batch: list[Fields]) -> None:
        for event in (*self._waiting.values(), *batch):
            self._inbox[self._written % RING_SIZE] = Event.row(**event)
            self._written += 1
        self._waiting.clear()
        if not self._is_held:
            self.release(self._inbox_written, self._written)

    @property
    def waiting_count(self) -> int:
        """Of the events that wait for their time, and of those that may once they are read."""
        return int(self._pending_count[0] + self._written - self.acquire(self._inbox_read))

    def has_arrived(self, event_id: int) -> bool:
        return bool(self.acquire(self._last_id) >= event_id)

    def take_reports(self) -> list[Report]:
        """Each event that was applied, cancelled or dropped since the last call."""
        with self._lock:
            first, self._reports_taken = self._reports_taken, self.acquire(self._reports_written)
            if first == self._reports_taken:
                return []
            rows = self._reports[np.arange(first, self._reports_taken) % RING_SIZE]
            self.release(self._reports_read, self._reports_taken)
        return list(map(Report._make, rows[list(Report._fields)].tolist()))


def _is_plain_set(event: Fields) -> bool:
    return event["action"] == Action.SET and not (event.get("length") or _is_scheduled(event))


def _is_scheduled(event: Fields) -> bool:
    return bool(event.get("due") or event.get("grid") or event.get("frame"))


def _needs_pending_room(event: Fields) -> bool:
    return _is_scheduled(event) or (event["action"] == Action.NOTE_ON and bool(event.get("length")))
