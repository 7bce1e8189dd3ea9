import json
import os
import pty
import signal
import subprocess

import numpy as np
import psutil
import pytest

from sideman.engine.commands.client import Client
from sideman.engine.commands.table import Caller
from sideman.engine.runtime.monitor import Monitor
from sideman.tools.launch import ensure_engine
from stack import SIDEMAN, envelope, eventually, sideman, stop
from support import EXAMPLES, largest_step, peak, sine_step


def test_the_first_patch_sounds_by_itself_and_the_shell_can_drive_it(home):
    play = home.play()
    eventually(lambda: home.status()["peak_db"] > -40)
    assert {"xruns", "blocks", "load", "device", "peak_db"} <= envelope("status").keys()
    assert sideman("set", "brightness=2kHz").stdout.split() == ["/aurora/brightness", "2", "kHz"]
    assert envelope("set", "--by", "master=-3dB", "--over", "1h")["error"]["code"] == "bad_value"
    assert envelope("get", "brightness")["values"][0]["value"] == 2000
    eventually(lambda: "shell: /aurora/brightness 2 kHz" in home.output)

    refused = sideman("set", "brightnes=1")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "/aurora/brightness" in refused.stderr
    assert envelope("play", "keys")["error"]["code"] == "already_running"
    assert home.status()["patch"] == "aurora"
    assert envelope("quit")["saved"][0].endswith("patch.yaml")
    assert play.wait(30) == 0


def test_ctrl_c_fades_out_and_leaves_no_process(home, tmp_path):
    (tmp_path / "hum.yaml").write_text("nodes: {a: {type: sine, freq: 100, level: -6}}\nout: a")
    play = home.play("hum.yaml")
    home.wait_seconds(0.2)
    monitor, family = Monitor.attach(home.status()["monitor"]), psutil.Process(play.pid).children(1)
    assert stop(play, signal.SIGINT) == 0
    audio = monitor.recent(2.5)[0]
    assert peak(audio) > 0.5 and not audio[-100:].any()
    assert largest_step(audio) < 1.1 * sine_step(100, 0.5)
    assert np.ptp(np.flatnonzero(audio)) > 0.5 * 48_000
    eventually(lambda: all(not p.is_running() or p.status() == "zombie" for p in family))


@pytest.mark.parametrize(("flags", "is_same"), [((), True), (("--block", 64), False)])
def test_play_takes_over_an_engine_that_mcp_started(home, flags, is_same):
    ensure_engine(home.client, home.path, {})
    home.client.ask("load", patch="keys")
    home.client.ask("set", values={"room/mix": 0.9, "master": "-20dB"})
    engine = home.status()["pid"]
    home.play(*flags)
    assert (home.value("/keys/room/mix"), home.value("master")) == (0.9, -20)
    assert (home.status()["pid"] == engine) is is_same


def test_a_terminal_gets_the_live_view(home):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"}
    play = home.start(*SIDEMAN, "play", EXAMPLES / "mixer.yaml", stdout=theirs, env=environment)
    os.close(theirs)
    screen = bytearray()

    def shows(*texts):
        screen.extend(os.read(ours, 65_536))
        return all(text.encode() in screen for text in texts)

    eventually(lambda: shows("playing Mixer on null", "OSC", "out 1", "█", "load", "xruns"))
    Client(home.path, Caller("mcp")).ask("set", values={"Channel_1/Mute": "on"})
    eventually(lambda: shows("mcp   /Mixer/Channel_1/Mute  on"))
    play.send_signal(signal.SIGINT)
    assert play.wait(30) == 0
    os.close(ours)


def test_with_json_every_line_is_an_envelope(home):
    play = home.start(*SIDEMAN, "play", "keys", "--json", stdout=subprocess.PIPE)
    assert json.loads(play.stdout.readline())["patch"] == "keys"
    play.terminate()
    assert all(json.loads(line)["ok"] for line in play.stdout)


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["nowhere.yaml"], "file_not_found"),
        (["--device", "no such interface"], "unknown_device"),
        (["--rate", "fast"], "bad_value"),
        (["--devcie", "null"], "bad_argument"),
    ],
)
def test_a_play_that_fails_says_why_and_leaves_no_engine(home, words, code):
    assert envelope("play", *words)["error"]["code"] == code
    assert not home.client.is_engine_running()


def test_a_slip_in_rig_yaml_is_named(home):
    home.write_rig("devise: null")
    assert "rig.yaml:4" in (said := sideman("play").stderr)
    assert "Did you mean 'device'?" in said


def test_an_engine_that_dies_is_reported_and_the_next_one_starts(home):
    play = home.play("keys")
    os.kill(home.status()["pid"], signal.SIGKILL)
    assert play.wait(30) == 1
    assert "stopped unexpectedly" in home.output
    home.play("keys")
    assert home.status()["patch"] == "keys"


def test_only_the_user_can_open_the_channel(home):
    home.play("keys")
    door = home.path / "engine.json"
    kept = door.read_text()
    assert door.stat().st_mode & 0o077 == 0
    door.write_text(json.dumps(json.loads(kept) | {"secret": "a guess"}))
    assert not Client(home.path, Caller("test")).is_engine_running()
    door.write_text(kept)
