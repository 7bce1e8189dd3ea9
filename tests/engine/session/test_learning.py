from pathlib import Path

import pytest

import support
from support import Rig, example, key_down

FILE, KEPT = Path("synth.yaml"), Path("synth.mappings.yaml")


def start():
    return Rig(FILE.absolute())


@pytest.fixture
def rig():
    rules = "ai: {locked: [lead/env], limits: {echo/mix: {max: 40%}}}\n"
    FILE.write_text(example("synth") + "scenes: {wet: {room/mix: 90%}}\n" + rules)
    return start()


def turn(rig, *positions, **fields):
    support.turn(rig, *positions, **fields)
    rig.seconds(0.01)


def test_the_next_knob_is_learnt_and_survives_a_restart(rig):
    assert "room/decay" in rig.claude("map", path="room/decay", max="4s")["learning"]
    key_down(rig, 60)
    turn(rig, 64, 127)
    assert "learning" in rig.do("status")
    turn(rig, 21, 3, device="nano:nano MIDI 1 24:0")
    assert "learning" not in rig.do("status") and rig.get("room/decay")["value"] == 2.5
    again = start()
    turn(again, 21, 0, 127, device="other")
    assert again.get("room/decay")["value"] == 2.5
    turn(again, 21, 0, 127, device="nano:nano MIDI 1 28:0")
    assert again.get("room/decay")["value"] == 4
    assert FILE.read_text().startswith(example("synth"))


def test_it_takes_a_knob_from_the_patch_until_it_is_undone_or_removed(rig):
    rig.do("map", path="echo/feedback", max="80%", cc=74)
    turn(rig, 74, 0, 127)
    assert (rig.get("echo/feedback")["value"], rig.get("cutoff")["value"]) == (0.8, 1200)
    rig.do("undo")
    assert "CC 74: lead/filter/cutoff" in rig.do("describe")["midi"]
    rig.do("redo")
    assert rig.do("map", path="echo/feedback", remove=True)["removed"] == 1
    rig.seconds(0.01)
    assert "CC 74: lead/filter/cutoff" in start().do("describe")["midi"]


def test_a_pad_can_learn_a_scene(rig):
    rig.do("map", scene="WET")
    key_down(rig, 36), key_down(rig, 36)
    rig.seconds(0.5)
    assert (rig.get("room/mix")["value"], rig.do("status")["voices"]) == (0.9, 0)


def test_it_gives_up_after_a_minute_or_on_cancel(rig):
    for end in (lambda: rig.seconds(61), lambda: rig.do("cancel")):
        rig.do("map", path="room/mix")
        end()
        turn(rig, 21, 64)
        assert not KEPT.exists()


def test_a_model_maps_within_the_rules(rig):
    assert rig.claude("map", path="env/attack")["error"]["code"] == "locked"
    rig.claude("map", path="echo/mix", cc=21)
    turn(rig, 21, 0, 127)
    assert rig.get("echo/mix")["value"] == 0.4


@pytest.mark.parametrize(
    "arguments",
    [{}, {"path": "room/mix", "do": "tap"}, {"do": "quit"}, {"path": "q", "max": "1kHz"}],
)
def test_a_bad_target_is_refused_at_once(rig, arguments):
    assert rig.call("map", **arguments)["error"]["hint"]
    assert "learning" not in rig.do("status")


def test_stale_entries_are_kept_and_a_damaged_file_is_left_alone(rig):
    KEPT.write_text("format: 1\nmidi:\n  - {cc: 3, path: gone/mix}\n  - {cc: 4, path: room/mix}\n")
    rig = start()
    rig.do("map", path="master", cc=5)
    rig.seconds(0.01)
    assert "gone/mix" in KEPT.read_text()
    assert rig.do("describe")["midi"][-2:] == ["CC 4: room/mix", "CC 5: /sideman/master"]
    KEPT.write_text("midi: [")
    rig = start()
    assert "Learnt mappings" in rig.do("status")["warnings"][0]
    assert (rig.call("map", path="master", cc=5)["ok"], KEPT.read_text()) == (False, "midi: [")


@pytest.mark.parametrize(
    ("messages", "learnt"),
    [
        ([(5, 9), (37, 1)], "cc14: 5"),
        ([(37, 1), (5, 9)], "cc14: 5"),
        ([(99, 2), (98, 44), (6, 9), (38, 0)], "nrpn: 300"),
        ([(5, 1)] * 3, "encoder: twos"),
        ([(5, 63)] * 3, "encoder: offset"),
        ([(5, 1)] * 3 + [(5, 65)], "encoder: signed"),
        ([(5, 1), (5, 1), (5, 127)], "encoder: twos"),
        ([(5, 65)] * 3 + [(5, 1)], "encoder: signed"),
        ([(5, 126), (5, 127), (5, 126)], "{cc: 5, channel: 1, device: keys, path: room/mix}"),
    ],
)
def test_the_kind_of_control_is_learnt_too(rig, messages, learnt):
    rig.do("map", path="room/mix")
    for message in messages:
        turn(rig, *message)
    assert learnt in KEPT.read_text()
    assert rig.get("room/mix")["value"] == pytest.approx(0.25, abs=0.1)


def test_a_pot_that_repeats_its_end_is_no_encoder(rig):
    rig.do("map", path="room/mix")
    turn(rig, 5, 100, 110, 120, 127, 127, 127)
    assert "encoder" not in KEPT.read_text()


def test_an_encoder_is_known_whenever_it_turns_back_and_stays_one_for_other_targets(rig):
    rig.do("map", path="room/mix")
    turn(rig, 5, 1)
    rig.do("map", do="start")
    turn(rig, 80, 127, 0)
    rig.seconds(10)
    turn(rig, 5, 1, 1, 65)
    rig.do("map", path="echo/mix", cc=5, also=True)
    before = rig.get("echo/mix")["value"]
    turn(rig, 5, 1, 65), turn(rig, 80, 127)
    assert rig.get("echo/mix")["value"] == pytest.approx(before, abs=0.05)
    assert KEPT.read_text().count("encoder: signed") == 2 and rig.do("status")["running"]


@pytest.mark.parametrize("target", [{"scene": "wet", "mode": "momentary"}, {"do": "undo"}])
def test_a_switch_does_not_undo_its_own_lesson(rig, target):
    rig.do("map", **target)
    turn(rig, 80, 127, 0, 127, 0)
    assert "cc: 80" in KEPT.read_text()


def test_numbered_ports_are_different_devices(rig):
    for number, path in enumerate(["room/mix", "echo/mix"], 1):
        rig.do("map", path=path)
        turn(rig, 5, 30, device=f"system:midi_capture_{number}")
    assert KEPT.read_text().count("cc: 5") == 2


def test_a_pedal_that_is_mapped_while_it_is_down_still_comes_up(rig):
    turn(rig, 64, 127)
    rig.do("map", do="tap", cc=64)
    turn(rig, 64, 0)
    key_down(rig, 60), support.key_up(rig, 60)
    rig.seconds(5)
    assert rig.do("status")["voices"] == 0


def test_one_knob_can_learn_several_targets(rig):
    rig.do("map", path="room/mix", cc=5)
    rig.do("map", path="echo/feedback", cc=5, also=True, min="60%", max="10%")
    turn(rig, 5, 127)
    assert [rig.get(path)["value"] for path in ("room/mix", "echo/feedback")] == [1, 0.1]
