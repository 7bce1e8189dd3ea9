"""The whole stack: JACK's dummy driver, PortAudio, liblo, a JACK MIDI port and the MCP SDK."""

import os
import subprocess
import sys
import time
from contextlib import closing

import anyio
import mcp
import numpy as np
import pytest

from stack import SIDEMAN, Controller, Jack, envelope, eventually, stop
from support import ROOT, db, level_at, pitch, rms

PATCH = """
name: rig
nodes:
  tone:  {type: sine, freq: 400Hz, level: -12dB}
  fader: {type: gain, in: tone}
  keys:
    voices: 2
    nodes: {osc: {type: sine, freq: note.freq, level: -20dB}}
    out: osc
out: [fader, keys]
midi:
  - {cc: 1, path: tone/freq, min: 100Hz, max: 1370Hz}
  - {cc: 2, path: tone/level, min: -40dB, max: -6dB}
  - {cc: 7, path: fader/gain, min: -30dB, max: 0dB}
"""
OUTPUT = "PortAudio:out_0"


class Keyboard:
    def __init__(self, home):
        self._heard = home.path / "midi.txt"
        with self._heard.open("w") as file:
            peer = ROOT / "tests" / "midi_peer.py"
            self.process = home.start(sys.executable, peer, stdin=subprocess.PIPE, stdout=file)

    def send(self, hex_):
        self.process.stdin.write(f"{hex_}\n".encode())
        self.process.stdin.flush()

    def heard(self):
        return self._heard.read_text().splitlines()


@pytest.fixture
def patch(tmp_path):
    (tmp_path / "rig.yaml").write_text(PATCH)
    return tmp_path / "rig.yaml"


def test_each_bridge_moves_a_parameter_that_the_others_see_and_the_audio_follows(jack, home, patch):
    with closing(Controller()) as osc:
        keyboard = Keyboard(home)
        flags = "--device", "system", "--osc-out-port", osc.out_port, "--midi-out", "test-lights"
        home.play(patch, *flags)
        eventually(lambda: all(home.status()["midi"].values()))
        osc.port = home.status()["osc"]["port"]

        def heard():
            home.wait_seconds(0.1)
            audio = jack.record(OUTPUT)
            return round(pitch(audio)), round(float(db(rms(audio) * np.sqrt(2))), 1)

        async def perform():
            server = mcp.StdioServerParameters(
                command=SIDEMAN[0], args=[*SIDEMAN[1:], "mcp", "serve"], env=dict(os.environ)
            )
            async with mcp.Client(server) as claude:

                async def claude_reads(path):
                    result = await claude.call_tool("sideman_get", {"paths": [path]})
                    return result.structured_content["values"][0]["value"]

                assert heard() == (400, -12)

                await claude.call_tool("sideman_set", {"values": {"tone/freq": "1370Hz"}})
                assert osc.get("/rig/tone/freq") == 1370
                eventually(lambda: "b0 01 7f" in keyboard.heard())
                assert heard() == (1370, -12)

                oscsend = ["oscsend", "127.0.0.1", str(osc.port), "/rig/tone/level", "f", "-6"]
                subprocess.run(oscsend, check=True)
                eventually(lambda: "b0 02 7f" in keyboard.heard())
                assert await claude_reads("tone/level") == -6
                assert heard() == (1370, -6)

                keyboard.send("b0 07 00")
                eventually(lambda: osc.get("/rig/fader/gain") == -30)
                assert await claude_reads("fader/gain") == -30
                assert heard() == (1370, -36)

        anyio.run(perform)
    eventually(lambda: "midi: /rig/fader/gain -30 dB" in home.output)
    assert "mcp: /rig/tone/freq 1.37 kHz" in home.output
    assert "osc: /rig/tone/level -6 dB" in home.output


def test_a_keyboard_plugged_in_late_plays_and_lets_go_when_it_is_pulled_out(jack, home, patch):
    home.write_rig("")
    home.play(patch, "--device", "system")
    keyboard = Keyboard(home)
    eventually(lambda: home.status()["midi"]["inputs"])
    keyboard.send("90 51 64")
    eventually(lambda: home.status()["voices"] == 1)
    assert db(level_at(jack.record(OUTPUT), 880)) == pytest.approx(-20, abs=0.2)
    stop(keyboard.process)
    eventually(lambda: home.status()["voices"] == 0)
    keyboard = Keyboard(home)
    eventually(lambda: home.status()["midi"]["inputs"])
    keyboard.send("90 51 64")
    eventually(lambda: home.status()["voices"] == 1)


def test_the_field_cases_and_learning_on_a_jack_port(jack, home, patch):
    more = (
        "  - {cc: 20, path: tempo, takeover: pickup}\n  - {cc14: 21, path: osc/level, max: -20}\n"
    )
    patch.write_text(PATCH + more.replace("osc/", "keys/osc/"))
    keyboard = Keyboard(home)
    play = home.play(patch, "--device", "system")
    eventually(lambda: home.status()["midi"]["inputs"])
    home.wait_seconds(0.5)  # Or a knob could be taken for the echo of the first feedback.

    def moves(messages, path):
        """The last message is a marker, which shows that the others have been taken."""
        marker = 127 * (home.value("fader/gain") < 0)
        keyboard.send("\n".join([*messages, f"b0 07 {marker:02x}"]))
        eventually(lambda: (home.value("fader/gain") == 0) == bool(marker))
        return home.value(path)

    assert moves(["b0 14 7f", "b0 14 5a"], "tempo") == 120
    assert moves(["b0 14 1e", "b0 14 00"], "tempo") == 20
    steps = [divmod(n, 128) for n in (*range(16_383, 0, -500), 0)]
    assert moves([f"b0 35 {low:02x}\nb0 15 {high:02x}" for high, low in steps], "osc/level") == -120
    moves(["90 3c 64", "b0 40 7f", "b0 7b 00"], "tempo")
    home.wait_seconds(0.2)
    assert home.status()["voices"] == 1
    keyboard.send("b0 78 00")
    eventually(lambda: home.status()["voices"] == 0)

    assert envelope("map", "master", "--max", "0dB")["learning"]
    keyboard.send("b0 1e 40")
    eventually(patch.with_suffix(".mappings.yaml").exists)
    stop(play)
    home.play(patch, "--device", "system")
    eventually(lambda: home.status()["midi"]["inputs"])
    assert moves(["b0 1e 00"], "master") == -120


def test_clock_goes_out_and_comes_in_and_the_virtual_port_plays(jack, home, patch):
    keyboard = Keyboard(home)
    flags = "--midi-clock-out", "test-lights", "--midi", "no-such-port", "--midi-clock", "Sideman"
    home.play(patch, "--device", "system", *flags)
    eventually(lambda: home.status()["midi"]["outputs"])
    home.client.ask("start")
    eventually(lambda: keyboard.heard()[-30:] == ["f8"] * 30 and "fa" in keyboard.heard())
    home.client.ask("stop")
    eventually(lambda: "fc" in keyboard.heard())

    subprocess.run(["jack_connect", "sideman-test-keys:out", "Sideman in:Sideman in"], check=True)
    keyboard.send("90 51 64\nfa")
    eventually(lambda: home.status()["voices"] == 1)

    def is_following():
        keyboard.send("f8")
        time.sleep(0.01)
        return home.status().get("clock") == "Sideman"

    eventually(is_following)
    assert home.status()["running"]
    eventually(lambda: "clock" not in home.status())


@pytest.mark.parametrize(("rate", "block"), [(44_100, 100), (96_000, 256)])
def test_a_duplex_stream_passes_live_input(home, tmp_path, monkeypatch, rate, block):
    with closing(Jack(rate, 256)) as jack:
        monkeypatch.setenv("JACK_DEFAULT_SERVER", jack.name)
        (tmp_path / "loop.yaml").write_text(
            "nodes:\n  tone: {type: sine, freq: 1kHz, level: -12dB}\n"
            "  mic: {type: gain, in: input.1, gain: -6dB}\n"
            "out: {pa: {in: mic, channels: 1}, test: {in: tone, channels: 2}}"
        )
        home.play("loop.yaml", "--device", "system", "--rate", rate, "--block", block)
        subprocess.run(["jack_connect", "PortAudio:out_1", "PortAudio:in_0"], check=True)
        home.wait_seconds(0.2)
        assert db(level_at(jack.record(OUTPUT), 1000, rate)) == pytest.approx(-18, abs=0.2)
        home.close()


def test_live_input_stays_shut_until_the_user_names_a_device(jack, home, tmp_path):
    (home.path / "rig.yaml").write_text("osc_port: 0\nhttp_port: 0\nmidi: [sideman-test]")
    (tmp_path / "mic.yaml").write_text("nodes: {mic: {type: gain, in: input}}\nout: mic")
    home.play("mic.yaml")
    assert home.status()["input"] is None
    assert "Live input is muted" in home.output
    assert "--input" in home.output
