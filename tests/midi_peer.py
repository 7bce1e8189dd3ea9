"""A MIDI controller on JACK. It sends each line of hex that it reads, and prints what it hears."""

import os
import select
import signal
import sys

from sideman.bridges.midi.backend import rtmidi

out = rtmidi.MidiOut(rtmidi.RtMidiAPI.UNIX_JACK, "sideman-test-keys")
out.open_virtual_port("out")
lights = rtmidi.MidiIn(rtmidi.RtMidiAPI.UNIX_JACK, "sideman-test-lights")
lights.ignore_types(timing=False)
lights.open_virtual_port("in")

signal.signal(signal.SIGTERM, lambda *_: sys.exit())
try:
    while True:
        if select.select([0], [], [], 0.002)[0]:
            for line in os.read(0, 4096).decode().splitlines():
                out.send_message(list(bytes.fromhex(line)))
        while received := lights.get_message():
            print(bytes(received[0]).hex(" "), flush=True)
finally:  # JACK would wait for a client that left without a word.
    out.delete()
    lights.delete()
