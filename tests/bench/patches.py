"""Each bundled patch with every voice in use: its load, and its slowest blocks."""

import time

import numpy as np

from performer import live_input, patch_rig
from sideman.engine.patch.source import bundled
from support import RATE, key_down, key_up

BLOCK, BLOCKS = 128, 6000


def block_shares(rig, audio_in, before_block=lambda _: None):
    """Of the period, in CPU time. Each includes a few microseconds of Python."""
    shares, machine = np.zeros(BLOCKS), rig.session.machine
    for number in range(BLOCKS):
        before_block(number)
        piece = audio_in[number * BLOCK % (len(audio_in) - BLOCK) :][:BLOCK]
        began = time.thread_time()
        machine.advance(BLOCK, piece)
        shares[number] = (time.thread_time() - began) * RATE / BLOCK
    return shares


def main():
    for name in bundled():
        rig = patch_rig(name, inputs=8)

        def strike(number, rig=rig):
            """More keys than any group has voices, so that voices are being stolen too."""
            if number % 100 == 0:
                rig.session.tend()
                for key in range(36, 68):
                    key_up(rig, key)
                    key_down(rig, key)

        shares = block_shares(rig, live_input(name), strike)
        slowest = np.quantile(shares, 0.999)
        print(f"  {name:12}load {shares.mean():5.1%}   99.9th percentile {slowest:5.1%}")
