"""OSC over TCP: packets behind their sizes as in 1.0, or between SLIP marks as in 1.1."""

import struct
from collections.abc import Iterator

from pythonosc import slip

from ..osc_packets import LARGEST, BadPacket


class Framing:
    """The first byte says which. A web page's request is neither, and so gets no further."""

    def __init__(self) -> None:
        self._is_slip: bool | None = None
        self._unread = b""

    def packets(self, received: bytes) -> Iterator[bytes]:
        if self._is_slip is None:
            if received[:1] not in (b"\0", b"/", b"#", slip.END):
                raise BadPacket("it is not OSC")
            self._is_slip = received[0] != 0
        data = self._unread + received
        if self._is_slip:
            *frames, self._unread = data.split(slip.END)
            if len(self._unread) > 2 * LARGEST:
                raise BadPacket(f"it is over {LARGEST} bytes")
            try:
                yield from map(slip.decode, filter(None, frames))
            except slip.ProtocolError as error:
                raise BadPacket("its SLIP framing is broken") from error
            return
        start = 0
        while len(data) >= start + 4:
            (size,) = struct.unpack_from(">I", data, start)
            if not 0 < size <= LARGEST:
                raise BadPacket(f"it is empty, or over {LARGEST} bytes")
            if len(data) < start + 4 + size:
                break
            yield data[start + 4 : (start := start + 4 + size)]
        self._unread = data[start:]

    def framed(self, packet: bytes) -> bytes:
        return slip.encode(packet) if self._is_slip else struct.pack(">I", len(packet)) + packet
