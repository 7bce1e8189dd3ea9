"""The commands that need no engine."""

import json
import sys
from pathlib import Path

import mido
import numpy as np
import pytest
import soundfile

from sideman.tools.cli import main
from sideman.tools.commands import TABLE
from stack import envelope, sideman
from support import EXAMPLES, RATE, db, level_at, peak, pitch, tone

SYNTH = EXAMPLES / "synth.yaml"


@pytest.fixture
def run(capsys):
    def run(*words):
        code, reply = main([*map(str, words), "--json"]), json.loads(capsys.readouterr().out)
        assert code == (0 if reply["ok"] else 2)
        return reply

    return run


@pytest.fixture
def wire():
    Path("wire.yaml").write_text("nodes: {g: {type: gain, in: input}}\nout: g")
    return "wire.yaml"


def test_render_writes_float_stereo_at_any_block_size(run):
    takes = []
    for block in (128, 1, 7, 513):
        words = "--note", "A3", "--seconds", "1", "--set", "room/mix=50%", "--block", block
        reply = run("render", SYNTH, "-o", "a.wav", "--overwrite", *words)
        takes.append(soundfile.read("a.wav")[0])
        assert db(peak(takes[-1] - takes[0])) < -100
    assert (soundfile.info("a.wav").subtype, takes[0].shape) == ("FLOAT", (RATE, 2))
    assert level_at(takes[0][:, 0], 220) > 100 * level_at(takes[0][:, 0], 330)
    assert reply["metrics"]["peak_db"] == pytest.approx(db(peak(takes[0])), abs=0.01)


def test_render_compensates_latency_and_keeps_the_rate_of_its_input(run, wire):
    given = np.random.default_rng(0).uniform(-0.5, 0.5, (50_000, 2)).astype(np.float32)
    soundfile.write("in.wav", given, 44_100, "FLOAT")
    run("render", wire, "-o", "out.wav", "--input", "in.wav")
    rendered, rate = soundfile.read("out.wav", dtype="float32")
    assert rate == 44_100
    assert np.array_equal(rendered, given)


def test_render_resamples_and_raw_skips_the_limiter(run, wire):
    soundfile.write("in.flac", 0.5 * tone(1000, rate=44_100), 44_100)
    words = "--input", "in.flac", "--rate", 96_000, "--set", "g/gain=12", "--raw"
    run("render", wire, "-o", "out.wav", *words)
    rendered = soundfile.read("out.wav")[0]
    assert rendered.shape == (96_000,)
    assert level_at(rendered, 1000, 96_000) == pytest.approx(1.99, abs=0.01)


def test_render_plays_a_midi_file_on_time_and_keeps_the_tail(run):
    song = mido.MidiFile(ticks_per_beat=480)
    song.add_track().extend(
        [
            mido.MetaMessage("set_tempo", tempo=1_000_000),
            mido.Message("note_on", note=69, time=240),
            mido.Message("note_off", note=69, time=480),
        ]
    )
    song.save("song.mid")
    run("render", SYNTH, "-o", "out.wav", "--midi-file", "song.mid")
    rendered = soundfile.read("out.wav")[0][:, 0]
    assert np.flatnonzero(rendered)[0] == pytest.approx(RATE / 2, abs=2)
    assert pitch(rendered) == pytest.approx(440, abs=1)
    assert len(rendered) > 4 * RATE
    assert db(peak(rendered[-1000:])) < -80


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["-o", "kept.wav"], "file_exists"),
        (["-o", "kept.wav", "--overwrite", "--note", "H4"], "bad_value"),
        (["-o", "kept.wav", "--overwrite", "--input", "kept.wav"], "bad_file"),
        (["-o", "out.wav", "--midi-file", "kept.wav"], "bad_file"),
        (["-o", "out.wav", "--input", "missing.wav"], "file_not_found"),
        (["-o", "out.wav", "--set", "cutof=1"], "unknown_path"),
        (["-o", "out.wav", "--seconds", "-1"], "bad_value"),
        (["-o", "out.wav", "--seconds", "0"], "bad_value"),
        (["-o", "no/folder.wav"], "bad_file"),
        (["-o", "out.txt"], "bad_argument"),
        ([], "bad_argument"),
    ],
)
def test_a_render_that_fails_loses_nothing(run, words, code):
    Path("kept.wav").write_text("precious")
    assert run("render", SYNTH, *words)["error"]["code"] == code
    assert sorted(path.name for path in Path().iterdir()) == ["home", "kept.wav"]
    assert Path("kept.wav").read_text() == "precious"


def test_check_passes_a_good_patch_and_lists_each_error_in_a_bad_one():
    assert envelope("check", SYNTH)["voices"] == 8
    Path("bad.yaml").write_text(SYNTH.read_text().replace("adsr", "asdr"))
    checked = sideman("check", "bad.yaml")
    assert checked.returncode == 2
    cause = "there is no node type 'asdr'. Did you mean 'adsr'?"
    assert checked.stderr.splitlines() == [f"{Path.cwd()}/bad.yaml:{n}: {cause}" for n in (10, 16)]


def test_a_live_command_with_no_engine_says_how_to_start_one(run):
    assert "sideman play" in run("status")["error"]["hint"]


@pytest.mark.parametrize("name", TABLE)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit):
        main([*name.split(), "--help"])
    assert f"usage: sideman {name}" in capsys.readouterr().out


def test_the_shell_starts_without_the_heavy_libraries():
    shell = [sys.executable, "-X", "importtime", "-m", "sideman.tools"]
    imported = {line.split()[-1] for line in sideman("get", command=shell).stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "llvmlite", "mcp", "yaml", "rich"}


def test_doctor_names_what_is_missing_and_how_to_get_it(home):
    home.write_rig("")
    hidden = (
        "import ctypes.util as u; u.find_library = lambda _: None; import sideman.tools.__main__"
    )
    said = sideman("doctor", "--json", command=[sys.executable, "-c", hidden]).stdout
    checks = {check["name"]: check for check in json.loads(said)["checks"]}
    assert checks["compiler"]["ok"]
    assert "apt install libportaudio2" in checks["audio"]["fix"]


def test_devices_lists_jack(jack):
    assert "system" in [device["name"] for device in envelope("devices")["audio"]]
