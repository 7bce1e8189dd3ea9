"""From `sideman play synth.yaml` on JACK to the first sound, and the memory of all processes."""

import os
import pty
import statistics
import time

import psutil

from bench.rigs import fresh_home, jack_server
from sideman.engine.runtime.monitor import Monitor
from stack import SIDEMAN, eventually, stop
from support import EXAMPLES

ROUNDS = 5


def start(home):
    """The patch is silent until it gets a note, so one is played as soon as it would be heard."""
    began = time.monotonic()
    screen, terminal = pty.openpty()
    words = "play", EXAMPLES / "synth.yaml", "--device", "system"
    play = home.start(*SIDEMAN, *words, stdout=terminal)
    eventually(lambda: home.client.call("note", {"notes": ["C4"]})["ok"])
    monitor = Monitor.attach(home.status()["monitor"])
    eventually(lambda: max(monitor.peaks_db()[0]) > -60)
    seconds = time.monotonic() - began
    eventually(lambda: b"xruns" in os.read(screen, 65_536))
    parent = psutil.Process(play.pid)
    memory = [each.memory_full_info() for each in [parent, *parent.children(recursive=True)]]
    stop(play)
    return seconds, sum(each.pss for each in memory) / 1e6, sum(each.rss for each in memory) / 1e6


def main():
    rounds = []
    with jack_server():
        for _ in range(ROUNDS):
            with fresh_home() as home:
                rounds.append([start(home), start(home)])
    for name, results in zip(("cold", "warm"), zip(*rounds, strict=True), strict=True):
        seconds, shared_once, summed = zip(*results, strict=True)
        spread = f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s"
        print(f"  {name} cache: {spread}, {max(shared_once):.0f} MB PSS, {max(summed):.0f} MB RSS")
