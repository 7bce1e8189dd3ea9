"""The catalogue of nodes, and users' own."""

import json
import os
import re
from pathlib import Path

import jsonschema
import numpy as np
import psutil
import pytest
import soundfile
import yaml

from sideman.engine.nodes import NODE_TYPES
from sideman.engine.patch.schema import patch_schema
from sideman.engine.patch.source import BUNDLED
from stack import envelope, eventually, sideman
from support import EXAMPLES, ROOT, peak, tone

GUIDE = (ROOT / "docs" / "writing-a-node.md").read_text()
OWN_NODE = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1]
PATCH = "nodes: {a: {type: sine, freq: 100}, it: {type: octave, in: a, mix: 100%}}\nout: it"


@pytest.fixture
def files():
    Path("mine.py").write_text(OWN_NODE)
    Path("patch.yaml").write_text(PATCH)


def test_the_manual_is_current():
    assert sideman("nodes", "--manual").stdout == (ROOT / "docs" / "nodes.md").read_text()


def test_nodes_lists_and_explains():
    assert {each["type"] for each in envelope("nodes")["nodes"]} == NODE_TYPES.keys()
    assert envelope("nodes", "Limiter")["latency"] == 87
    assert envelope("nodes", "limitter")["error"]["hint"] == "Did you mean 'limiter'?"


def test_the_schema_takes_real_patches_and_catches_slips():
    schema = json.loads(sideman("nodes", "--schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(patch_schema())
    for path in {*BUNDLED.rglob("*.yaml"), *EXAMPLES.glob("*.yaml")} - {
        *BUNDLED.rglob("show.yaml")
    }:
        validator.validate(yaml.safe_load(path.read_text()))
    for right, wrong in [("lowpass", "lowpas"), ("q: 2", "qq: 2"), ("voices", "voice")]:
        slipped = (EXAMPLES / "synth.yaml").read_text().replace(right, wrong)
        assert not validator.is_valid(yaml.safe_load(slipped))


def test_the_node_in_the_guide_works(files):
    assert envelope("render", "patch.yaml", "-o", "a.wav", "--nodes", "mine.py", "--raw")["ok"]
    late = soundfile.read("a.wav")[0][-48_000:]
    assert peak(late - (abs(tone(100)) - 2 / np.pi)) < 0.05
    assert "bypass" in sideman("nodes", "octave", "--nodes", "mine.py").stdout
    assert "no node type 'octave'" in sideman("check", "patch.yaml").stderr


def test_an_engine_keeps_them_when_its_compiler_restarts(files, home):
    home.play("patch.yaml", "--nodes", "mine.py")
    (worker,) = (
        p for p in psutil.Process(home.status()["pid"]).children() if "worker" in str(p.cmdline())
    )
    worker.kill()
    eventually(lambda: worker.status() == psutil.STATUS_ZOMBIE)
    home.client.ask("load", text=PATCH)


def test_an_entry_point_brings_them(files, monkeypatch):
    (info := Path("mine-1.dist-info")).mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[sideman.nodes]\nmine = mine\n")
    monkeypatch.setenv("PYTHONPATH", os.fspath(Path.cwd()))
    assert envelope("check", "patch.yaml")["ok"]


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("abs(x)", "x if x > 0 else -x", r"patch.yaml:1: .*use select\(\).*mine.py:\d"),
        ("import", "imprt", "mine.py would not load: SyntaxError"),
        ("x: Audio", "x", "x needs an annotation"),
        ("def octave", "def saw", "there is a node type 'saw' already"),
    ],
)
def test_a_fault_in_one_is_explained(files, right, wrong, said):
    Path("mine.py").write_text(OWN_NODE.replace(right, wrong))
    checked = sideman("check", "patch.yaml", "--nodes", "mine.py")
    assert checked.returncode == 2
    assert re.search(said, checked.stderr)


def test_check_reports_latency_for_each_output_and_render_removes_it():
    Path("two.yaml").write_text(
        "nodes: {slow: {type: limiter, in: input}, slower: {type: limiter, in: slow}}\n"
        "out: {main: {in: slower}, ears: {in: slow, channels: [3, 4]}}"
    )
    latencies = envelope("check", "two.yaml")["latency"]
    assert [(each["output"], each["frames"]) for each in latencies] == [
        ("main", 206),
        ("ears", 119),
    ]
    soundfile.write("in.wav", 0.5 * tone(300), 48_000, "FLOAT")
    envelope("render", "two.yaml", "-o", "out.wav", "--input", "in.wav", "--seconds", 1)
    assert peak(soundfile.read("out.wav")[0][:, 2] - 0.5 * tone(300)) < 1e-6
