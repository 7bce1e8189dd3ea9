"""Real processes for tests and benchmarks: the `sideman` command, JACK and an OSC controller."""

import inspect
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import mcp
import soundfile
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg
from pythonosc.osc_packet import OscPacket

from sideman.engine.commands.client import Client
from sideman.engine.commands.table import Caller
from sideman.tools.launch import wait_for_end
from support import CACHE, ROOT

SIDEMAN = [sys.executable, "-P", "-m", "sideman.tools"]
PATIENCE = 30

_servers = count()


def eventually(condition):
    """Waits for a true result and returns it, so that no test depends on how fast a machine is."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def sideman(*words, command=SIDEMAN):
    words = [*command, *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)


def claude(*words, cwd=None, **options):
    """The SDK's client, with a server of its own on standard input and output."""
    arguments = [*SIDEMAN[1:], "mcp", "serve", *map(str, words)]
    server = mcp.StdioServerParameters(
        command=SIDEMAN[0], args=arguments, env=dict(os.environ), cwd=cwd
    )
    return mcp.Client(server, **options)


async def call(client, name, /, **arguments):
    result = await client.call_tool(f"sideman_{name}", arguments)
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.is_error == (not result.structured_content["ok"])
    assert not result.is_error or result.structured_content["error"]["hint"]
    return result.structured_content


def envelope(*words):
    return json.loads(sideman(*words, "--json").stdout)


def in_own_network(function):
    """Runs a test's function in a network namespace, where nothing else can connect.

    It has the address 10.9.8.7. Returns what the function does, through JSON.
    """
    setup = "ip link set lo up && ip link add lan type veth peer name far && ip link set far up"
    setup += " && ip addr add 10.9.8.7/24 dev lan && ip link set lan up"
    file = Path(inspect.getfile(function))
    script = f"import json, sys; sys.path[:0] = {[str(ROOT / 'tests'), str(file.parent)]}\n"
    script += f"import {file.stem}; print(json.dumps({file.stem}.{function.__name__}()))"
    words = [
        "unshare",
        "-nr",
        "sh",
        "-c",
        f'{setup} && exec "$@"',
        "sh",
        sys.executable,
        "-c",
        script,
    ]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def stop(process, how=signal.SIGTERM):
    if process.poll() is None:
        process.send_signal(how)
    try:
        return process.wait(PATIENCE)
    finally:
        process.kill()


class Home:
    """Its rig.yaml keeps every engine off the speakers and off the usual ports."""

    def __init__(self, path, *, warm=True):
        self.path = path
        path.mkdir()
        self.write_rig("device: null")
        if warm:
            (path / "cache").symlink_to(CACHE)
        self.client = Client(path, Caller("test"))
        self._processes = []

    def write_rig(self, lines):
        (self.path / "rig.yaml").write_text(
            f"osc_port: 0\nhttp_port: 0\nmidi: [sideman-test]\n{lines}\n"
        )

    def start(self, *words, **options):
        self._processes.append(subprocess.Popen(list(map(str, words)), **options))
        return self._processes[-1]

    def play(self, *words, command=SIDEMAN):
        """Returns once the patch is loaded. What it prints is in `output`."""
        self._output = self.path / f"play-{len(self._processes)}.txt"
        with self._output.open("w") as file:
            process = self.start(*command, "play", *words, stdout=file, stderr=file)
        eventually(lambda: "playing" in self.output or process.poll() is not None)
        assert process.poll() is None, self.output
        return process

    def serve_http(self, *words, address="127.0.0.1:0"):
        """Returns the address of an MCP server."""
        server = self.start(
            *SIDEMAN, "mcp", "serve", "--http", address, *words, stderr=subprocess.PIPE, text=True
        )
        return server.stderr.readline().split()[-1]

    @property
    def output(self):
        return self._output.read_text()

    def status(self):
        return self.client.ask("status")

    def value(self, path):
        return self.client.ask("get", paths=[path])["values"][0]["value"]

    def wait_seconds(self, seconds):
        """On the audio clock."""
        status = self.status()
        end = status["blocks"] + seconds * status["rate"] / status["block"]
        eventually(lambda: self.status()["blocks"] >= end)

    def close(self):
        while self._processes:
            stop(self._processes.pop())
        if self.client.call("quit")["ok"]:
            wait_for_end(self.path)
        self.client.close()


class Jack:
    """A server on the dummy driver. It waits for slow clients, so that recordings have no gaps."""

    def __init__(self, rate=48_000, period=128, *, waits=True):
        self.name = f"sideman-{os.getpid()}-{next(_servers)}"
        driver = ["-d", "dummy", "-r", str(rate), "-p", str(period)]
        self._process = subprocess.Popen(
            ["jackd", "-n", self.name, *["-S", "-t", "5000"] * waits, *driver],
            env=os.environ | {"JACK_NO_AUDIO_RESERVATION": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        eventually(self.ports)

    def _run(self, *words):
        environment = os.environ | {"JACK_DEFAULT_SERVER": self.name}
        done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=60)
        return done.stdout

    def ports(self):
        return self._run("jack_lsp").splitlines()

    def record(self, port, seconds=1):
        file = Path(f"{self.name}.wav")
        self._run("jack_rec", "-f", file, "-d", str(seconds), "-b", "32", "-B", "262144", port)
        return soundfile.read(file)[0]

    def close(self):
        stop(self._process)


class Controller:
    """The far end of OSC: it sends, and listens for replies and for errors."""

    def __init__(self):
        self._replies, self._errors = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
        for each in (self._replies, self._errors):
            each.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
            each.bind(("127.0.0.1", 0))
            each.settimeout(PATIENCE)
        self.out_port, self.error_port = (s.getsockname()[1] for s in (self._replies, self._errors))
        self.port, self.shown = None, []

    def send_bytes(self, packet):
        self._replies.sendto(packet, ("127.0.0.1", self.port))

    def send(self, address, *arguments):
        self.send_bytes(build_msg(address, list(arguments)).dgram)

    def reply(self):
        """Passes over feedback, which has one argument, and keeps it in `shown`."""
        while True:
            for message in (
                each.message for each in OscPacket(self._replies.recv(65_535)).messages
            ):
                if len(message.params) != 1 or isinstance(message.params[0], str):
                    return message.address, message.params
                self.shown.append((message.address, message.params[0]))

    def feedback(self):
        """All that has come so far."""
        self.get("/sideman/count_in")
        return self.shown

    def error(self):
        return OscMessage(self._errors.recv(65_535)).params[0]

    def get(self, address):
        """Packets are handled in order, so this also waits for all that were sent before it."""
        self.send(address, "get")
        return next(given for said, given in iter(self.reply, None) if said != "/sideman/level")[0]

    def close(self):
        for each in (self._replies, self._errors):
            with suppress(OSError):
                each.close()
