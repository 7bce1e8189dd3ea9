"""A model reads and writes only inside the allowed folders."""

import shutil
from pathlib import Path

import pytest

from sideman.engine.patch.source import BUNDLED
from support import Rig, burst_file, example

TONE = "nodes: {o: {type: sine}}\nout: o\n"


@pytest.fixture
def rig(tmp_path, monkeypatch):
    for name in ("inside", "outside"):
        Path(name).mkdir()
    Path("outside/song.yaml").write_text(TONE)
    shutil.copy(burst_file(), "outside/hit.wav")
    monkeypatch.chdir("inside")
    Path("door").symlink_to(tmp_path / "outside")
    for name in ("new.yaml", "new.wav", "take.log.jsonl"):
        Path(name).symlink_to(tmp_path / "outside" / name)
    Path("mine.yaml").write_text(example("synth"))
    return Rig(Path("mine.yaml").absolute())


def sampler(file):
    return {"type": "convolve", "in": "room", "file": file}


@pytest.mark.parametrize("way", ["../outside", "door", "{outside}", "door/../outside"])
def test_every_way_out_is_refused(rig, tmp_path, way):
    way = way.format(outside=tmp_path / "outside")
    Path("uses.yaml").write_text(f"use: {way}/song.yaml")
    climb = f"{BUNDLED}/{'../' * len(BUNDLED.parts)}{tmp_path}/outside"
    for command, arguments in [
        ("load", {"patch": f"{way}/song.yaml"}),
        ("load", {"patch": f"{way}/missing.yaml"}),
        ("load", {"patch": "uses.yaml"}),
        ("load", {"text": f"folder: {way}\nuse: song.yaml"}),
        ("load", {"text": f"folder: {climb}\nuse: song.yaml"}),
        ("load", {"text": f"songs: [{{patch: {way}/song.yaml}}]"}),
        ("load", {"text": f"nodes: {{p: {{type: player, file: {way}/hit.wav}}}}\nout: p"}),
        ("edit", {"add": {"c": sampler(f"{way}/hit.wav")}}),
        ("audition", {"add": {"c": sampler(f"{way}/hit.wav")}}),
        ("audition", {"patch": f"{way}/song.yaml"}),
        ("save", {"file": f"{way}/copy.yaml"}),
        ("save", {"file": "new.yaml"}),
        ("record", {"file": f"{way}/take.wav"}),
        ("record", {"file": "new.wav"}),
        ("record", {"file": "take.wav"}),
    ]:
        assert rig.claude(command, **arguments)["error"]["code"] == "path_not_allowed", arguments
    assert sorted(path.name for path in Path("door").iterdir()) == ["hit.wav", "song.yaml"]


def test_nothing_is_written_beside_a_patch_that_is_outside(rig):
    rig.do("load", patch="door/song.yaml")
    for command, arguments in [("save", {}), ("capture", {"name": "a"}), ("map", {"path": "freq"})]:
        assert rig.claude(command, **arguments)["error"]["code"] == "path_not_allowed"


def test_an_edit_of_a_bundled_patch_is_no_way_out(rig, tmp_path):
    assert rig.claude("load", patch="aurora")["ok"]
    assert rig.claude("edit", rewire={"room/mix": "10%"})["ok"]
    refused = rig.claude("edit", add={"c": sampler(f"{tmp_path}/outside/hit.wav")})
    assert refused["error"]["code"] == "path_not_allowed"
    assert (
        rig.claude("save", file="copy.yaml")["ok"] and rig.claude("load", patch="copy.yaml")["ok"]
    )


def test_nothing_is_overwritten_unasked(rig):
    Path("old.yaml").write_text(TONE), Path("old.wav").write_text("take")
    assert rig.claude("capture", name="verse")["ok"]
    for command, arguments, code in [
        ("save", {"file": "old.yaml"}, "file_exists"),
        ("record", {"file": "old.wav"}, "file_exists"),
        ("capture", {"name": "Verse"}, "scene_exists"),
    ]:
        assert rig.claude(command, **arguments)["error"]["code"] == code
        assert rig.claude(command, **arguments, overwrite=True)["ok"]
    rig.do("record", stop=True)
