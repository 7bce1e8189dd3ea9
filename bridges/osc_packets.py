"""OSC packets, checked before python-osc sees them: some malformed ones hang or mislead it."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from pythonosc import osc_message
from pythonosc.osc_message_builder import build_msg

DEEPEST_BUNDLE = 8
LARGEST = 65_507  # Bytes in a datagram.

_BUNDLE = b"#bundle\0"
_AT_ONCE = 1
_UNIX_EPOCH = 2_208_988_800  # In OSC's seconds since 1900.
_NUMBER_SIZES = {"i": 4, "f": 4, "h": 8, "d": 8, "T": 0, "F": 0, "N": 0}
_ONE_NUMBER = {b",f\0\0": struct.Struct(">f"), b",i\0\0": struct.Struct(">i")}


class BadPacket(Exception):
    pass


class Message(NamedTuple):
    address: str
    arguments: list[Any]
    time: float  # Unix time, or 0 for at once.


def parse(packet: bytes) -> list[Message]:
    try:
        return list(_messages(packet, 0.0, 0))
    except (osc_message.ParseError, struct.error, ValueError) as error:
        raise BadPacket("it is cut short, or is not valid OSC") from error


def split_number(packet: bytes) -> tuple[bytes, float] | None:
    """What comes before the number, and the number, of a message of one float or int."""
    reader = _ONE_NUMBER.get(packet[-8:-4])
    if reader and _after_string(packet, 0) == len(packet) - 8:
        return packet[:-4], reader.unpack(packet[-4:])[0]
    return None


def _messages(packet: bytes, time: float, depth: int) -> Iterator[Message]:
    if not packet.startswith(_BUNDLE):
        _check_arguments(packet)
        message = osc_message.OscMessage(packet)
        yield Message(message.address, [each for each in message.params if each is not None], time)
        return
    if depth == DEEPEST_BUNDLE:
        raise BadPacket(f"its bundles are nested more than {DEEPEST_BUNDLE} deep")
    (tag,), position = struct.unpack_from(">Q", packet, len(_BUNDLE)), len(_BUNDLE) + 8
    time = max(time, 0.0 if tag == _AT_ONCE else tag / 2**32 - _UNIX_EPOCH)
    while position < len(packet):
        (size,), position = struct.unpack_from(">i", packet, position), position + 4
        if size <= 0 or size % 4 or position + size > len(packet):
            raise BadPacket("a bundle gives a wrong size for one of its parts")
        yield from _messages(packet[position : position + size], time, depth + 1)
        position += size


def _after_string(packet: bytes, start: int) -> int:
    return (packet.index(0, start) + 4) & ~3


def _check_arguments(packet: bytes) -> None:
    if not packet.startswith(b"/"):
        raise BadPacket("it is not OSC")
    tags_start = _after_string(packet, 0)
    if tags_start == len(packet):
        return
    position = _after_string(packet, tags_start)
    for tag in packet[tags_start + 1 : position].rstrip(b"\0").decode():
        if tag != "s" and tag not in _NUMBER_SIZES:
            raise BadPacket(f"it has an argument of type {tag!r}, where a number or text belongs")
        position = _after_string(packet, position) if tag == "s" else position + _NUMBER_SIZES[tag]
    if position > len(packet):
        raise BadPacket("it is cut short")


def build(address: str, *arguments: str | float) -> bytes:
    return build_msg(address, list(arguments)).dgram


def bundle(messages: list[bytes]) -> bytes:
    sized = (struct.pack(">i", len(each)) + each for each in messages)
    return _BUNDLE + struct.pack(">Q", _AT_ONCE) + b"".join(sized)
