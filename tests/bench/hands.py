"""Controllers, each for a process of its own. They return when each message was sent."""

import ctypes
import ctypes.util
import random
import socket
import time

from sideman.bridges.osc_packets import build

FIRST_HERTZ = 100


def turn_by_osc(port, path, seconds):
    """Each value is a hertz above the last, so that a write shows which messages it covers."""
    sent, gaps, end = [], random.Random(1), time.monotonic() + seconds
    with socket.socket(type=socket.SOCK_DGRAM) as line:
        while time.monotonic() < end:
            time.sleep(gaps.uniform(0.001, 0.009))
            packet = build(path, float(FIRST_HERTZ + len(sent)))
            sent.append(time.monotonic())
            line.sendto(packet, ("127.0.0.1", port))
    return sent


def flood(port, ranges, rate, seconds):
    """Returns the rate that it reached, and each path's last value."""
    chance, paths = random.Random(1), list(ranges)
    last, packets = {}, []
    for number in range(rate * seconds):
        path = paths[number % len(paths)]
        last[path] = chance.uniform(*ranges[path])
        packets.append(build(path, last[path]))
    with socket.socket(type=socket.SOCK_DGRAM) as line:
        began, each_millisecond = time.monotonic(), rate // 1000
        for start in range(0, len(packets), each_millisecond):
            time.sleep(max(0, began + start / rate - time.monotonic()))
            for packet in packets[start : start + each_millisecond]:
                line.sendto(packet, ("127.0.0.1", port))
    return len(packets) / (time.monotonic() - began), last


def turn_by_midi(cc, seconds):
    """Writes from inside JACK's cycle, which then goes on to Sideman's port."""
    jack, pointer = ctypes.CDLL(ctypes.util.find_library("jack")), ctypes.c_void_p
    for name in ("client_open", "port_register", "port_get_buffer"):
        getattr(jack, f"jack_{name}").restype = pointer
    client = pointer(jack.jack_client_open(b"bench-knob", 0, None))
    is_output, kind = ctypes.c_ulong(2), b"8 bit raw midi"
    port = pointer(jack.jack_port_register(client, b"out", kind, is_output, ctypes.c_ulong(0)))
    sent, chance, end = [], random.Random(1), 0

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint32, pointer)
    def process(frames, _):
        jack.jack_midi_clear_buffer(buffer := pointer(jack.jack_port_get_buffer(port, frames)))
        if time.monotonic() < end and chance.random() < 0.5:
            message = bytes([0xB0, cc, len(sent) % 128])
            jack.jack_midi_event_write(buffer, 0, message, ctypes.c_size_t(3))
            sent.append(time.monotonic())
        return 0

    jack.jack_set_process_callback(client, process, None)
    jack.jack_activate(client)
    assert jack.jack_connect(client, b"bench-knob:out", b"Sideman in:Sideman in") == 0
    time.sleep(0.1)
    end = time.monotonic() + seconds
    time.sleep(seconds + 0.1)
    jack.jack_client_close(client)
    return sent
