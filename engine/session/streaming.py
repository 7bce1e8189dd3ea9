"""Keeps each player's memory a few seconds ahead of it."""

import logging
from collections.abc import Iterable
from pathlib import Path

from ..dsl.sound import at_most_stereo
from ..dsl.streams import CHUNK, HEADER_WORDS, KEPT, RING, WORDS, StreamHeader, place_of
from ..dsl.take import AudioTake
from ..native.records import Rows, address_of
from ..runtime.machine import Machine
from ..values.errors import SidemanError
from ..values.folders import stamp


class _Stream:
    def __init__(self, memory: Rows, file: Path, machine: Machine) -> None:
        self.stamp, self._store, self._memory = stamp(file), machine.store, memory
        self._take, self._next = AudioTake(file, machine.format.rate), 0
        self._header = memory[:HEADER_WORDS].view(StreamHeader.dtype)
        self._tags = self._header["tags"][0]
        self._chunks = memory[HEADER_WORDS:WORDS].reshape(-1, CHUNK, 2)
        self._tags[:] = 0

    def feed(self) -> None:
        wanted = self._store.acquire(address_of(self._header["wanted"]))
        last = -(-self._take.frames // CHUNK)
        for chunk in (*range(min(KEPT, last)), *range(wanted, min(wanted + RING - 2, last))):
            if self._tags[place := place_of(chunk)] != chunk + 1:
                self._store.release(address_of(self._tags, place), 0)
                if chunk != self._next:
                    self._take.seek(chunk * CHUNK)
                audio, self._next = at_most_stereo(self._take.read(CHUNK)), chunk + 1
                self._chunks[place, : len(audio)], self._chunks[place, len(audio) :] = audio, 0
                self._store.release(address_of(self._tags, place), chunk + 1)


class Streams:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._streams = machine, dict[int, _Stream]()
        self.problems: list[str] = []

    def feed(self, wanted: Iterable[tuple[Rows, Path]]) -> None:
        """Takes every stream that may sound, and forgets the rest."""
        streams, problems = {}, []
        for memory, file in wanted:
            try:
                stream = self._streams.get(address_of(memory))
                if stream is None or stamp(file) not in (stream.stamp, None):
                    stream = _Stream(memory, file, self._machine)
                streams[address_of(memory)] = stream
                stream.feed()
            except (SidemanError, RuntimeError) as error:
                problems.append(f"The backing track cannot play: {error}")
        if problems != self.problems:
            logging.getLogger(__name__).warning("%s", problems)
        self._streams, self.problems = streams, problems
