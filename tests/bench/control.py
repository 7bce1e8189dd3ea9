"""Round trips through each interface, on a small patch and a large one (median, in ms)."""

import statistics
import time
from contextlib import closing

import anyio

from bench.rigs import fresh_home
from stack import Controller, claude, sideman
from support import example

STRIP = "{{nodes: {{o: {{type: saw, level: -60}}, f: {{type: {}, in: o}}}}, out: f}}"
DESK = "\n".join(
    [
        "nodes:",
        *(f"  s{n}: {STRIP.format('lowpass' if n % 2 else 'highpass')}" for n in range(200)),
        f"  room: {{type: reverb, in: [{', '.join(f's{n}' for n in range(200))}]}}",
        "out: room",
    ]
)


def milliseconds(action, rounds=200):
    def once():
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return 1000 * statistics.median(once() for _ in range(rounds))


async def mcp_set():
    async with claude() as client:

        def call():
            anyio.from_thread.run(client.call_tool, "sideman_set", {"values": {"room/mix": 0.3}})

        return await anyio.to_thread.run_sync(milliseconds, call)


def measure(home, osc, text):
    def load():
        home.client.ask("load", text=text)

    def round_trip(*message, answer):
        return milliseconds(lambda: (osc.send(*message), answer()))

    return {
        "load, cold cache": milliseconds(load, 1),
        "load, warm cache": milliseconds(load, 5),
        "OSC set, then get": round_trip("/room/mix", 0.3, answer=lambda: osc.get("/room/mix")),
        "OSC unknown path": round_trip("/rom/mix", 0.3, answer=osc.error),
        "OSC malformed packet": milliseconds(lambda: (osc.send_bytes(b"#bundle\0"), osc.error())),
        "MCP set": anyio.run(mcp_set),
        "shell set": milliseconds(lambda: sideman("set", "room/mix=0.3"), 10),
        "status": milliseconds(home.status),
        "describe": milliseconds(lambda: home.client.ask("describe"), 20),
    }


def main():
    with fresh_home() as home, closing(Controller()) as osc:
        home.play("keys", "--osc-out-port", osc.out_port, "--osc-error-port", osc.error_port)
        osc.port = home.status()["osc"]["port"]
        osc.send("/sideman", "xmit", 0)  # Unread feedback would crowd out the replies.
        small, large = (measure(home, osc, text) for text in (example("synth"), DESK))
    print(f"  {'':24}{'7 nodes':>10}{'401 nodes':>10}")
    for name in small:
        print(f"  {name:24}{small[name]:10.2f}{large[name]:10.2f}")
