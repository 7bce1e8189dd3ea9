"""How a file that is read as it plays lies in a routine's memory.

It comes in chunks of stereo frames. The first few always stay, so that a song can start at once,
and the rest go round a ring. Each place is tagged with its chunk's number plus one.
"""

from typing import TypeVar

from ..native import I64, Array, Field, Record, Value, select

CHUNK_BITS = 12
CHUNK = 1 << CHUNK_BITS
KEPT, RING = 24, 128

Index = TypeVar("Index", int, Value)


class StreamHeader(Record):
    wanted = Field(I64)  # The chunk that is playing.
    tags = Array(I64, KEPT + RING)


HEADER_WORDS = StreamHeader.dtype.itemsize // 4
WORDS = HEADER_WORDS + (KEPT + RING) * CHUNK * 2


def place_of(chunk: Index) -> Index:
    circling = KEPT + (chunk & (RING - 1))
    if isinstance(chunk, int):
        return chunk if chunk < KEPT else circling
    return select(chunk < KEPT, chunk, circling)
