"""From OSC or MIDI arriving to the store (in ms), and a flood of OSC, on JACK."""

import json
import math
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from multiprocessing import get_context

import anyio
import numpy as np
from websockets.sync.client import connect

from bench import hands
from bench.bandmate import counted
from bench.edits import PATCH
from bench.rigs import fresh_home, jack_server
from sideman.bridges.midi.backend import rtmidi
from sideman.bridges.osc_packets import build
from stack import Controller, call, claude, eventually

SECONDS, FLOOD_RATE = 15, 20_000
STRIPS = 334
WALL = "\n".join(
    [
        "nodes:",
        *(f"  osc{n}: {{type: pulse, level: -70dB}}" for n in range(STRIPS)),
        *(f"  tone{n}: {{type: bell, in: osc{n}}}" for n in range(STRIPS)),
        f"  mix: {{type: gain, in: [{', '.join(f'tone{n}' for n in range(STRIPS))}]}}",
        "  shape0: {type: expr, in: mix, formula: tanh(in)}",
        "  room: {type: reverb, in: shape0}",
        "out: room\n",
    ]
)
KNOB = "midi: [{cc: 1, path: room/mix, takeover: jump}]"


@contextmanager
def playing(text):
    with fresh_home() as home:
        flags = json.dumps({"device": "system"})
        words = sys.executable, "-m", "bench.stopwatch", home.path, flags
        home.engine = home.start(*words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        home.engine.stdout.readline()
        (home.path / "song.yaml").write_text(text + KNOB)
        home.play(home.path / "song.yaml")
        yield home


@contextmanager
def panels(home, number):
    """Each takes all that a browser would. The first also plays the monitor."""
    url = home.status()["panel"]["url"].replace("http", "ws")
    with ExitStack() as stack:
        for name in [*["socket"] * number, "audio"]:
            line = stack.enter_context(connect(f"{url}%20panel/{name}", max_size=None))
            threading.Thread(target=lambda line=line: sum(1 for _ in line)).start()
        yield


@contextmanager
def stalled_clients(home):
    """A panel, a monitor and an OSC subscriber that ask for everything and read nothing."""
    status = home.status()
    url = status["panel"]["url"].replace("http", "ws")
    with ExitStack() as stack:
        for name in ("socket", "audio"):
            options = {"max_size": None, "max_queue": 1, "ping_interval": None, "close_timeout": 0}
            stack.enter_context(connect(f"{url}%20panel/{name}", **options))
        line = stack.enter_context(socket.socket())
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        line.connect(("127.0.0.1", status["osc"]["tcp_port"]))
        for packet in map(build, ("/sideman/meters", "/sideman/sync")):
            line.sendall(len(packet).to_bytes(4) + packet)
        yield


@contextmanager
def claude_editing(home):
    """Edits that each have to be compiled, with half a second between them."""
    has_begun, must_end = threading.Event(), threading.Event()

    async def edit():
        async with claude() as client:
            for number in count():
                formula = f"tanh(in){' + 0 * in' * (number % 2)} * {1 + number / 100}"
                assert (await call(client, "edit", rewire={"shape0/formula": formula}))["ok"]
                has_begun.set()
                if await anyio.to_thread.run_sync(must_end.wait, 0.5):
                    return

    with panels(home, 3):
        (thread := threading.Thread(target=anyio.run, args=[edit])).start()
        assert has_begun.wait(60)
        yield
        must_end.set()
        thread.join()


def spread(seconds):
    median, p99, worst = 1000 * np.percentile(seconds, [50, 99, 100])
    return f"median {median:.2f}, p99 {p99:.2f}, worst {worst:.1f}"


def latencies(pool, text, company):
    with playing(text) as home:
        port = home.status()["osc"]["port"]
        with company(home):
            before = home.status()
            by_osc = pool.submit(hands.turn_by_osc, port, "/song/osc1/freq", SECONDS)
            by_midi = pool.submit(hands.turn_by_midi, 1, SECONDS)
            by_osc, by_midi = np.array(by_osc.result()), np.array(by_midi.result())
            blocks = counted(home, before)
        home.client.ask("quit")
        home.engine.wait()
        stamps = json.loads((home.path / "stamps.json").read_text())
    hertz, osc = np.array([each[1:] for each in stamps if each[0] == "osc"]).T
    midi = np.array([each[2] for each in stamps if each[0] == "midi"])
    osc = osc[np.searchsorted(hertz, hands.FIRST_HERTZ + np.arange(len(by_osc)))]
    return f"OSC {spread(osc - by_osc)}; MIDI {spread(midi - by_midi)}; {blocks}"


def flood(pool):
    with fresh_home() as home, closing(Controller()) as osc:
        (home.path / "song.yaml").write_text(WALL)
        home.play(home.path / "song.yaml", "--device", "system", "--osc-out-port", osc.out_port)
        readings = home.client.ask("get", paths=["/song"])["values"]
        knobs = [each for each in readings if each["unit"] or each["path"].endswith(("q", "width"))]
        ranges = {each["path"]: (each["min"], each["max"]) for each in knobs}
        before = home.status()
        osc.port = before["osc"]["port"]
        time.sleep(SECONDS)
        print(f"  {len(readings)} parameters, left alone: {counted(home, before)}")
        with panels(home, 3), stalled_clients(home):
            before = home.status()
            rate, last = pool.submit(hands.flood, osc.port, ranges, FLOOD_RATE, SECONDS).result()
            began = time.monotonic()
            osc.get("/song/room/mix")
            behind = 1000 * (time.monotonic() - began)
            print(
                f"  {rate:.0f} messages a second to {len(ranges)} of them: {counted(home, before)}"
            )
        landed = sum(math.isclose(osc.get(path), last[path], rel_tol=1e-5) for path in last)
        print(f"  it ended {behind:.1f} ms behind, and {landed} last values had landed")


def hot_plug():
    with fresh_home() as home:
        home.play("keys", "--device", "system")
        times = []
        for _ in range(10):
            port = rtmidi.MidiOut(rtmidi.RtMidiAPI.UNIX_JACK, "sideman-test-keys")
            port.open_virtual_port("out")
            began = time.monotonic()
            eventually(lambda: home.status()["midi"]["inputs"])
            times.append(time.monotonic() - began)
            port.delete()
            eventually(lambda: not home.status()["midi"]["inputs"])
        print(f"  a MIDI port is picked up: {spread(times)}")


def main():
    companies = {
        "idle": lambda _: ExitStack(),
        "stalled clients": stalled_clients,
        "Claude editing, 3 panels": claude_editing,
    }
    with jack_server(), ProcessPoolExecutor(2, get_context("spawn")) as pool:
        flood(pool)
        hot_plug()
        for size, text in (("50 nodes", PATCH), (f"{2 * STRIPS + 3} nodes", WALL)):
            for name, company in companies.items():
                print(f"  {size}, {name}: {latencies(pool, text, company)}", flush=True)
