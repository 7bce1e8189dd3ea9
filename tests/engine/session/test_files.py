"""Hot reload and save."""

import os
from itertools import count
from pathlib import Path

import pytest
import soundfile

from sideman.engine.commands.table import Caller
from sideman.engine.patch.splice import Splicer
from sideman.engine.session import unsaved
from sideman.engine.values.folders import Folders
from sideman.tools.commands import TABLE
from support import RATE, Rig, db, example, key_down, peak, pitch, tone

_times = count(1)


def write(name, text):
    """With a time of its own, however coarse the file system's clock."""
    (path := Path(name).absolute()).write_bytes(text if isinstance(text, bytes) else text.encode())
    os.utime(path, (when := next(_times), when))
    return path


def look(rig):
    for _ in range(2):
        rig.session.watcher.poll()
    rig.seconds(0.05)


def values(rig, *paths):
    return [each["display"] for each in rig.do("get", paths=list(paths))["values"]]


def test_live_values_stay_unless_the_file_changed_them():
    rig = Rig(write("synth.yaml", example("synth")))
    key_down(rig, 57)
    rig.do("set", values={"room/mix": "60%", "echo/mix": "5%"})
    write(
        "synth.yaml",
        example("synth")
        .replace("mix: 20%", "mix: 30%")
        .replace("110", "90")
        .replace("saw", "sine"),
    )
    look(rig)
    assert values(rig, "room/mix", "echo/mix", "tempo") == ["60%", "30%", "90 BPM"]
    assert pitch(rig.seconds(1)) == pytest.approx(220, abs=1)
    rig.do("undo")
    rig.seconds(0.5)
    assert values(rig, "room/mix", "echo/mix", "tempo") == ["60%", "5%", "110 BPM"]


@pytest.mark.parametrize(
    "broken", [example("synth")[:300], "", example("synth").replace("saw", "sw"), None]
)
def test_a_broken_file_changes_nothing_and_is_shown_until_it_is_mended(broken):
    rig, undisturbed = Rig(path := write("synth.yaml", example("synth"))), Rig(example("synth"))
    path.unlink() if broken is None else write("synth.yaml", broken)
    for each in (rig, undisturbed):
        key_down(each, 57)
        look(each)
    assert (rig.frames(4800) == undisturbed.frames(4800)).all()
    assert "synth.yaml" in rig.do("status")["warnings"][0]
    write("synth.yaml", example("synth").replace("q: 2", "q: 3"))
    look(rig)
    assert (rig.do("status")["warnings"], values(rig, "filter/q")) == ([], ["3"])


def test_a_file_that_is_still_being_written_is_left_alone():
    rig = Rig(write("synth.yaml", example("synth")))
    for q in (3, 4, 5):
        write("synth.yaml", example("synth").replace("q: 2", f"q: {q}"))
        rig.session.watcher.poll()
        assert values(rig, "filter/q") == ["2"]


def test_included_patches_and_samples_are_watched():
    part = "nodes: {{s: {{type: sampler, file: a.wav, gate: on, loop: on, level: {}}}}}\nout: s"
    soundfile.write("a.wav", tone(300), RATE)
    write("part.yaml", part.format(-6))
    rig = Rig(write("song.yaml", "nodes: {p: {use: part.yaml}}\nout: p"))
    write("part.yaml", part.format(-20))
    look(rig)
    assert db(peak(rig.seconds(0.1))) == pytest.approx(-20, abs=0.1)
    soundfile.write("a.wav", tone(500, 2), RATE)
    look(rig)
    assert pitch(rig.seconds(1)) == pytest.approx(500, abs=1)


AUTHORED = """\
# Café piece ♪
name: piece   # short

controls:
  tone: 1kHz
  wide: {value: 20%, words: [wider]}
nodes:
  # The source.
  osc:    {type: saw, freq: A2}   # low
  wobble: {type: lfo}
  filter:
    type: lowpass
    in: osc
    cutoff: {from: tone, mod: {wobble: 1oct}}  # moves

  keys:   {use: keys}
  spare:  {type: gain, in: osc}
  echo:   {type: delay, in: {filter: -6dB}, time: 1/8D}
out: [echo, keys, spare]
# The end.
"""
SAVED = """\
# Café piece ♪
name: piece   # short

controls:
  tone: 2kHz
  wide: {value: 50%, words: [wider]}
nodes:
  # The source.
  osc:    {type: saw, freq: A2, level: -9dB}   # low
  wobble: {type: lfo}
  filter:
    type: lowpass
    in: osc
    cutoff: {from: tone, mod: {wobble: 7st}}  # moves
    q: 3

  keys:   {use: keys, set: {room/mix: 0%}}
  echo:   {type: delay, in: {filter: -3dB}, time: 1/4T}
  room: {type: reverb, in: echo, bypass: on}
out: [room, keys]
tempo: 97
# The end.
"""
SAVINGS = {
    "plain": str.encode,
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("saved_as", SAVINGS.values(), ids=SAVINGS)
def test_save_writes_edits_and_values_and_keeps_all_else(saved_as):
    rig = Rig(path := write("piece.yaml", saved_as(AUTHORED)))
    path.chmod(0o640)
    rig.do(
        "edit",
        add={"room": {"type": "reverb", "in": "echo"}},
        remove=["spare"],
        rewire={"out": ["room", "keys"]},
    )
    moves = {
        "tone": "2k",
        "wide": 0.5,
        "osc/level": -9,
        "filter/cutoff/mod/wobble": 7,
        "/piece/filter/q": 3,
    }
    moves |= {
        "keys/room/mix": 0,
        "echo/in/filter": -3,
        "echo/time": "1/4T",
        "room/bypass": "on",
        "tempo": 97,
    }
    rig.do("set", values=moves)
    assert (path.read_bytes(), rig.do("status")["saved"]) == (saved_as(AUTHORED), False)
    rig.do("save")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved_as(SAVED), 0o640)
    history = rig.do("history")
    look(rig)
    assert (rig.do("history"), rig.do("status")["saved"]) == (history, True)
    assert Rig(path).do("get") == rig.do("get")


def test_save_never_writes_over_a_changed_file_or_another_file_unasked():
    rig = Rig(path := write("synth.yaml", example("synth")))
    write("synth.yaml", "# half typed")
    write("other.yaml", "precious")
    assert rig.call("save")["error"]["code"] == "file_changed"
    assert rig.call("save", file="other.yaml")["error"]["code"] == "file_exists"
    assert (path.read_text(), Path("other.yaml").read_text()) == ("# half typed", "precious")
    rig.do("save", overwrite=True)
    assert path.read_text() == example("synth")


def test_a_bundled_patch_saves_only_to_a_new_file_which_plays_the_same():
    rig = Rig()
    rig.do("load", patch="aurora")
    rig.do("set", values={"pad/root/pitch": 80, "bells/first/place/position": 1})
    assert "file of your own" in rig.call("save")["error"]["message"]
    rig.do("save", file="mine.yaml")
    assert Rig(Path("mine.yaml").absolute()).do("get") == rig.do("get")


BLOCKS = """\
controls:
  depth:
    max: 2
nodes:
  wobble: {type: lfo}
  tone:
    type: lowpass
    in: osc
    cutoff:
      mod: {wobble: 1oct}
  osc:
    type: saw
  keys:
    use: keys
out: [tone, keys]
"""


@pytest.mark.parametrize("text", [BLOCKS, AUTHORED, example("synth")], ids=range(3))
def test_every_value_at_once_is_saved_without_a_parse_for_each(text, monkeypatch):
    rig = Rig(path := write("all.yaml", text))
    lasting = [each for each in rig.plan.surface.parameters.values() if each.is_lasting]
    free = [each for each in lasting if each.domain.continuous and not each.driven_by]
    rig.do("set", values={each.path: f"{each.domain.from_position(0.37):.3g}" for each in free})
    parses, parse = [], Splicer._parse
    monkeypatch.setattr(Splicer, "_parse", lambda self: parses.append(parse(self)))
    rig.do("save")
    assert len(parses) <= 6 < len(free) / 2
    assert Rig(path).do("get") == rig.do("get")


def test_a_value_behind_an_anchor_is_saved_without_changing_its_twin():
    nodes = "  a: &osc {type: saw, level: -6}\n  b: *osc\n  c: {<<: *osc}"
    rig = Rig(path := write("a.yaml", f"nodes:\n{nodes}\nout: [a, b, c]\n"))
    rig.do("set", values={"a/level": -20, "c/level": -30})
    rig.do("save")
    assert values(Rig(path), "a/level", "b/level", "c/level") == ["-20 dB", "-6 dB", "-30 dB"]
    assert rig.call("edit", rewire={"a/freq": 100})["error"]["code"] == "shared_text"


def test_a_model_reaches_no_new_file_through_an_edit_a_save_or_a_recording(tmp_path):
    (allowed := tmp_path / "allowed").mkdir()
    write("part.yaml", example("mixer"))
    write("secret.yaml", example("mixer"))
    rig = Rig(write("song.yaml", "nodes: {p: {use: part.yaml}}\nout: p"))

    def as_model(command, **arguments):
        caller = Caller("mcp", Folders(str(allowed), (str(allowed),)))
        return TABLE[command].run(arguments, rig.session, caller).get("error", {}).get("code")

    assert as_model("edit", add={"g": "{type: gain, in: p}"}) is None
    assert as_model("edit", add={"s": "{use: secret.yaml}"}) == "path_not_allowed"
    assert as_model("save") == as_model("save", file="../x.yaml") == "path_not_allowed"
    assert as_model("record", file="../x.wav") == "path_not_allowed"


def test_unsaved_edits_and_values_are_kept_as_a_patch_that_plays(tmp_path):
    write("part.yaml", example("synth"))
    rig = Rig(write("song.yaml", "nodes: {p: {use: part.yaml}}\nout: p"))
    assert unsaved.save(rig.session, tmp_path / "unsaved") == []
    rig.do("edit", add={"g": "{type: gain, in: p}"}, rewire={"out": "g"})
    rig.do("set", values={"filter/cutoff": 700, "echo/time": "1/4T", "tempo": 97})
    (kept,) = unsaved.save(rig.session, tmp_path / "unsaved")
    assert Rig(kept).do("get") == rig.do("get")
