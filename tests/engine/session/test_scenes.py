from pathlib import Path

import pytest

from sideman.engine.values.errors import SidemanError
from support import RATE, Rig, db, example, midi, rms, tone, turn

VOCAL = example("vocal")
SPACE = ["space", "hall/mix", "hall/decay", "echo/mix"]


def numbers(rig, paths=SPACE):
    return [each["value"] for each in rig.do("get", paths=paths)["values"]]


def at_space(space, echo):
    return pytest.approx([space, 0.05 + 0.5 * space, 6**space, echo], abs=2e-3)


def test_a_macro_writes_its_targets_when_it_moves_and_an_explicit_target_wins():
    rig = Rig(VOCAL)
    assert numbers(rig) == [0.2, 0.15, 1.4, 0.1]
    turn(rig, 1, 0, 127)
    assert numbers(rig) == at_space(1, 0.1)
    rig.do("set", values={"hall/decay": 2, "space": 0})
    assert numbers(rig) == [0, 0.05, 2, 0.1]


def test_a_macro_ramps_its_targets_along_their_scales():
    rig = Rig(VOCAL)
    rig.set("space", 0)
    rig.seconds(0.1)
    rig.set("space", 1, over="2s")
    rig.seconds(1)
    assert numbers(rig) == at_space(0.5, 0.1)


def test_the_scenes_of_the_example_are_heard_and_its_footswitch_glides_over_a_bar():
    tails = {}
    for scene in ("verse", "chorus"):
        rig = Rig(VOCAL, inputs=1)
        rig.do("scene", name=scene)
        rig.through(0.1 * tone(440))
        tails[scene] = db(rms(rig.seconds(2)[RATE:]))
    assert tails["chorus"] > tails["verse"] + 10
    rig.do("scene", name="Verse")
    rig.seconds(1)
    assert numbers(rig) == at_space(0.15, 0.05)
    midi(rig, "control_change", control=80, value=127)
    midi(rig, "control_change", control=80, value=0)
    rig.seconds(2 * 60 / 92)
    assert numbers(rig) == at_space(0.375, 0.15)
    rig.seconds(2)
    assert numbers(rig) == at_space(0.6, 0.25)


def test_the_morph_fader_runs_between_two_scenes_and_the_hand_wins():
    rig = Rig(VOCAL.replace("midi:", "midi:\n  - {cc: 2, path: echo/mix, max: 90%}"))
    rig.set("morph", 0.5)
    assert numbers(rig) == at_space(0.375, 0.15)
    rig.do("morph", name="chorus", to="verse")
    rig.set("morph", 1, over="2s")
    rig.seconds(1)
    turn(rig, 2, 0, 127)
    rig.seconds(2)
    assert numbers(rig) == at_space(0.15, 0.9)


def test_exempt_parameters_stay_out_of_scenes():
    rig = Rig(VOCAL + "exempt: [hall/decay, level]")
    rig.do("capture", name="all")
    rig.set("level/gain", -9)
    for scene in ("all", "chorus"):
        rig.do("scene", name=scene)
        rig.seconds(1)
    assert numbers(rig, ["hall/decay", "level/gain", "hall/mix"]) == [1.4, -9, 0.35]


def test_captured_scenes_are_stored_beside_the_patch_and_survive_a_restart():
    (path := Path("vocal.yaml").absolute()).write_text(VOCAL)
    rig = Rig(path)
    rig.do("set", values={"echo/time": "1/8D", "hall/mix": 0.4, "comp/ratio": 8})
    rig.do("capture", name="Big: one")
    rig.set("hall/mix", 0.9)
    for _ in range(2):
        rig.do("capture", name="wet", paths=["hall/mix"])
    assert Path("vocal.scenes.yaml").read_text().endswith("\n  wet:\n    hall/mix: 90%\n")
    assert path.read_text() == VOCAL

    path.write_text(VOCAL.replace("rumble", "thud"))
    again = Rig(path)
    assert [each["name"] for each in again.do("scenes")["scenes"]] == [
        "verse",
        "chorus",
        "Big: one",
        "wet",
    ]
    again.do("scene", name="wet", over=0)
    assert numbers(again, ["hall/mix", "comp/ratio"]) == [0.9, 3]
    again.do("scene", name="big: one", over=0)
    assert numbers(again, ["hall/mix", "comp/ratio"]) == [0.4, 8]
    assert again.get("echo/time")["display"] == "1/8D"
    again.do("capture", name="wet")
    assert "rumble/cutoff" in Path("vocal.scenes.yaml").read_text()


def test_a_damaged_file_of_scenes_is_named_and_never_written_over():
    (path := Path("vocal.yaml").absolute()).write_text(VOCAL)
    Path("vocal.scenes.yaml").write_text("scenes: [")
    rig = Rig(path)
    rig.do("scene", name="verse")
    assert "vocal.scenes.yaml" in rig.do("scenes")["warnings"][0]
    assert not rig.call("capture", name="new")["ok"]
    assert Path("vocal.scenes.yaml").read_text() == "scenes: ["


def test_an_included_patch_brings_its_scenes_and_macros_under_its_path():
    Path("vocal.yaml").write_text(VOCAL)
    rig = Rig("nodes: {mic: {use: vocal.yaml}}\nout: mic")
    rig.do("scene", name="mic/chorus", over=0)
    assert numbers(rig) == at_space(0.6, 0.25)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("hall/decay: [", "hall/decy: [", "/vocal/hall/decay"),
        ("[1s, 6s]", "[1s, 99s]", "out of range"),
        ("hall/mix: [5%, 55%]", "space: [0, 1]", "would move itself"),
        ("echo/mix: 5%", "echo/mix: 5", "'5%'"),
        ("scene: chorus, over: 1bar", "do: nxt", "Did you mean 'next'?"),
        ("scene: chorus, over: 1bar", "do: load secret.yaml", "no command for a controller"),
        ("over: 1bar", "at: soon", "not a moment"),
    ],
)
def test_a_slip_is_explained(right, wrong, said):
    with pytest.raises(SidemanError) as refusal:
        Rig(VOCAL.replace(right, wrong))
    assert said in str(refusal.value)
