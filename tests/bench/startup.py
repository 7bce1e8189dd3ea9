"""From `sideman play synth.yaml` on JACK to the first sound, and the memory of all processes."""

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
    with (home.path / "play.txt").open("w") as file:
        words = "play", EXAMPLES / "synth.yaml", "--device", "system"
        play = home.start(*SIDEMAN, *words, stdout=file)
    eventually(lambda: home.client.call("note", {"notes": ["C4"]})["ok"])
    monitor = Monitor.attach(home.status()["monitor"])
    eventually(lambda: max(monitor.peaks_db()[0]) > -60)
    seconds = time.monotonic() - began
    parent = psutil.Process(play.pid)
    megabytes = sum(each.memory_info().rss for each in [parent, *parent.children(True)]) / 1e6
    stop(play)
    return seconds, megabytes


def main():
    rounds = []
    with jack_server():
        for _ in range(ROUNDS):
            with fresh_home() as home:
                rounds.append([start(home), start(home)])
    for name, results in zip(("cold", "warm"), zip(*rounds, strict=True), strict=True):
        seconds, megabytes = zip(*results, strict=True)
        spread = f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s"
        print(f"  {name} cache: {spread}, {max(megabytes):.0f} MB resident")
