"""MCP calls over stdio with the SDK's client, while a patch plays on JACK (in ms)."""

import json
import statistics
import subprocess
import time

import anyio

from bench.control import DESK
from bench.rigs import fresh_home, jack_server
from stack import SIDEMAN, call, claude
from support import example

CALLS = {
    "set": ("set", {"values": {"room/mix": 0.3}}, 500),
    "describe": ("describe", {}, 30),
    "describe, with find": ("describe", {"find": "room"}, 30),
    "listen": ("listen", {}, 30),
    "listen to 5 s": ("listen", {"seconds": 5}, 10),
    "listen with a spectrogram": ("listen", {"spectrogram": True}, 10),
    "listen to a node for 0.4 s": ("listen", {"source": "room", "seconds": 0.4}, 3),
    "audition of 3 s": ("audition", {"values": {"room/mix": 0.9}}, 5),
}


def initialize(*words):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "bench", "version": "1"}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    began, pipe = time.perf_counter(), subprocess.PIPE
    with subprocess.Popen([*SIDEMAN, "mcp", "serve", *words], stdin=pipe, stdout=pipe) as server:
        server.stdin.write(f"{line}\n".encode())
        server.stdin.flush()
        assert b"serverInfo" in server.stdout.readline()
        return 1000 * (time.perf_counter() - began)


async def calls():
    times = {}
    async with claude() as client:
        for label, (name, arguments, rounds) in CALLS.items():
            for _ in range(rounds):
                began = time.perf_counter()
                assert (await call(client, name, **arguments))["ok"]
                times.setdefault(label, []).append(1000 * (time.perf_counter() - began))
    return times


def spread(times):
    return f"median {statistics.median(times):7.1f}, worst {max(times):7.1f}"


def counted(home, before):
    after = home.status()
    return ", ".join(f"{after[k] - before[k]} {k}" for k in ("blocks", "xruns", "late_blocks"))


def main():
    with jack_server(), fresh_home() as home:
        for words in ([], ["keys", "--tools", "widgets"]):
            times = [initialize(*words) for _ in range(7)]
            print(f"  {' '.join(['initialize', *words]):32}{spread(times)}")
        home.play("keys", "--device", "system")
        for name, text in (("7 nodes", example("synth")), ("401 nodes", DESK)):
            home.client.ask("load", text=text)
            home.client.call("note", {"notes": ["C3 G3 E4"], "duration": 120})
            before = home.status()
            home.wait_seconds(6)
            print(f"  {name}, left alone: {counted(home, before)}")
            before = home.status()
            for label, times in anyio.run(calls).items():
                print(f"    {label:30}{spread(times)}")
            print(f"    meanwhile: {counted(home, before)}")
