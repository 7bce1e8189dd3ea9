"""Twenty seconds each on JACK's dummy driver, at 48 kHz with 128-frame blocks."""

import time
from contextlib import closing

from bench.rigs import fresh_home, jack_server
from bench.twin import HERE
from stack import Controller

SECONDS = 20


def perform(name, patch, is_busy):
    with fresh_home() as home, closing(Controller()) as osc:
        (home.path / "patch.yaml").write_text(patch)
        home.play(home.path / "patch.yaml", "--device", "system")
        osc.port = home.status()["osc"]["port"]
        before, end = home.status(), time.monotonic() + SECONDS
        if is_busy:
            home.client.ask("note", notes=list(range(40, 72)), duration=2 * SECONDS)
        while time.monotonic() < end:
            if is_busy:
                osc.send("/lead/filter/cutoff/norm", time.monotonic() % 1)
            time.sleep(0.001)
        after = home.status()
    counts = ", ".join(f"{after[k] - before[k]} {k}" for k in ("blocks", "xruns", "late_blocks"))
    print(f"  {name}: {counts}, load {after['load']:.1%}, slowest {after['slowest_load']:.0%}")


def main():
    with jack_server():
        perform("idle", "controls: {silence: 0}\nnodes: {}\nout: silence", is_busy=False)
        perform("32 voices under a stream of OSC", (HERE / "voices.yaml").read_text(), is_busy=True)
