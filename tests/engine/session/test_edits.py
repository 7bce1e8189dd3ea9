"""Changing the graph while it sounds."""

import numpy as np
import pytest

from quality.kit import hiss, wav
from support import (
    RATE,
    Rig,
    db,
    example,
    key_down,
    key_up,
    largest_step,
    level_at,
    peak,
    sine_step,
    tone,
)

HUM = """
nodes:
  hum:  {type: sine, freq: 100Hz, level: -6dB}
  flip: {type: expr, formula: hum}
out: flip
"""
IDLE = {"type": "gain"}


def inverted(fade_seconds=None):
    rig = Rig(HUM, raw=True)
    if fade_seconds is not None:
        rig.session.reviser.fade_seconds = fade_seconds
    before = rig.seconds(0.1025)
    rig.do("edit", rewire={"flip/formula": "-hum"})
    return np.concatenate([before, rig.seconds(0.1975)])


def test_inverting_a_sine_makes_no_step_and_keeps_its_phase():
    audio = inverted()
    assert largest_step(audio) < 2 * sine_step(100, 0.5)
    assert peak(audio[-4800:] + 10 ** (-6 / 20) * tone(100, 0.3)[-4800:]) < 1e-4


def test_without_the_fade_it_would():
    assert largest_step(inverted(fade_seconds=0)) > 2 * sine_step(100, 0.5)


def playing(text=None):
    rig = Rig(text or example("synth"), raw=True)
    for key in (48, 55, 64):
        key_down(rig, key)
    rig.seconds(0.5031)
    key_up(rig, 64)
    rig.seconds(0.1)
    return rig


@pytest.mark.parametrize(
    "change",
    [
        {"add": {"idle": IDLE | {"in": "echo"}}, "rewire": {"room/in": "idle"}},
        {"add": {"idle": IDLE | {"in": "room"}}, "rewire": {"out": "idle"}},
        {"add": {"lead/idle": IDLE | {"in": "osc"}}, "rewire": {"lead/filter/in": "idle"}},
        {"rewire": {"lead/voices": 24}},
        {"rewire": {"lead/voices": 4}},
        {"rewire": {"echo/mix": {"value": "20%", "max": "90%"}}},
        {"rewire": {"room/decay": {"value": "2.5s", "mod": {"lead": 0}}}},
        {"rewire": {"out": {"main": {"in": "room"}}}},
    ],
    ids=str,
)
def test_an_edit_that_changes_nothing_audible_is_not_heard(change):
    """So held notes, releases, echoes and the room have all gone on, through its undoing too."""
    edited, undisturbed = playing(), playing()
    edited.do("edit", **change)
    assert db(peak(edited.frames(RATE // 2) - undisturbed.frames(RATE // 2))) < -90
    edited.do("undo")
    for rig in (edited, undisturbed):
        key_up(rig, 48)
        key_down(rig, 72)
    assert db(peak(edited.frames(RATE) - undisturbed.frames(RATE))) < -90


def test_edits_in_one_block_follow_one_another():
    edited, undisturbed = playing(), playing()
    for number in range(5):
        source = f"idle{number - 1}" if number else "lead"
        edited.do(
            "edit",
            add={f"idle{number}": IDLE | {"in": source}},
            rewire={"echo/in": f"idle{number}"},
        )
    edited.do("panic")
    undisturbed.do("panic")
    for rig in (edited, undisturbed):
        rig.seconds(0.03)
        key_down(rig, 60)
    assert db(peak(edited.frames(RATE) - undisturbed.frames(RATE))) < -90
    assert edited.session.programs.playing.edits_under_way == 0


CHAIN = """
nodes:
  hum:  {type: sine, freq: 100Hz, level: -12dB}
  flip: {type: expr, formula: hum}
  echo: {type: delay, in: flip, time: 103ms, mix: 50%}
  late: {type: delay, in: echo, time: 57ms, mix: 50%}
out: late
"""


@pytest.mark.parametrize(
    "change",
    [
        {"rewire": {"flip/formula": "-hum"}},
        {"rewire": {"late/in": "hum"}, "remove": ["echo"]},
        {"rewire": {"late/in": "flip", "echo/in": "late", "out": "echo"}},
        {"add": {"new": "{type: delay, in: late, time: 71ms, mix: 50%}"}, "rewire": {"out": "new"}},
        {"replace": {"echo": "{type: chorus, in: flip}"}},
        {"replace": {"hum": "{type: triangle, freq: 100Hz, level: -12dB}"}},
        {"replace": {"flip": "{type: pan, in: hum, position: -1}"}},
        {"rewire": {"out": "hum"}},
        {"rewire": {"hum/level": "-40dB"}},
    ],
    ids=str,
)
def test_no_edit_clicks_now_or_in_a_later_echo(change):
    rig = Rig(CHAIN, raw=True)
    rig.seconds(5)
    before = rig.frames(4920)
    rig.do("edit", **change)
    audio = np.concatenate([before, rig.frames(RATE)])
    assert peak(np.diff(audio, axis=0)) < 2 * sine_step(100, 0.25)


def test_a_tail_rings_on_when_its_source_is_removed():
    rig = Rig(example("synth"))
    rig.do("note", notes=["C4"], duration=10)
    rig.seconds(1)
    rig.do("edit", replace={"lead": "{type: sine, level: -inf dB}"}, rewire={"midi": []})
    assert db(level_at(rig.seconds(1)[-24_000:], 261.6)) > -50


def test_an_edit_of_one_strip_leaves_the_others_alone():
    strip = "{o: {type: saw, freq: FREQ}, f: {type: lowpass, in: o}, d: {type: delay, in: f}}"
    strips = [f"  s{n}: {{nodes: {strip.replace('FREQ', f'{n}00')}, out: d}}" for n in range(1, 6)]
    text = "\n".join(["nodes:", *strips, "out: [s1, s2, s3, s4, s5]"])
    edited, undisturbed = playing(text), playing(text)
    edited.do("edit", add={"s2/idle": IDLE | {"in": "o"}}, rewire={"s2/f/in": "idle"})
    assert db(peak(edited.frames(RATE) - undisturbed.frames(RATE))) < -90


def test_a_convolution_keeps_its_tail_through_a_change_to_its_own_range():
    room = f"{{type: convolve, in: n, file: {wav(hiss(0.5))}}}"
    text = f"nodes: {{n: {{type: noise}}, c: {room}}}\nout: c"
    edited, undisturbed = playing(text), playing(text)
    edited.do("edit", rewire={"c/level": {"value": 0, "max": 6}})
    assert (edited.frames(RATE) == undisturbed.frames(RATE)).all()


def test_ramps_and_scheduled_changes_outlive_an_edit_unless_their_node_goes():
    rig = playing()
    rig.do("start")
    rig.set("room/mix", 1, over="1s")
    rig.set("filter/q", 5, at="in 2 bars")
    rig.set("echo/mix", 1, over="9s")
    rig.set("echo/feedback", 0, at="in 2 bars")
    rig.seconds(0.5)
    rig.do("edit", remove=["echo"], rewire={"room/in": "lead", "midi": [], "osc": []})
    rig.seconds(5)
    assert [rig.get(path)["value"] for path in ("room/mix", "filter/q")] == [1, 5]
    assert rig.do("pending")["changes"] == []


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"remove": ["echo"]}, "nothing is called 'echo'"),
        ({"remove": ["ecko"]}, "Did you mean 'echo'?"),
        ({"add": {"room": IDLE}}, "already"),
        ({"add": {"a": IDLE | {"in": "room"}, "b": {"type": "gian"}}}, "Did you mean 'gain'?"),
        ({"add": {"a": "{type: gain"}}, "not valid YAML"),
        ({"add": {"a": "&a [*a]"}}, "alias"),
        ({"rewire": {"echo/in": "echo\nout: lead"}}, "not valid YAML"),
        ({}, "nothing to edit"),
        (
            {
                "replace": {
                    "lead": "{voices: 512, nodes: {a: {type: tune, in: note.gate}}, out: a}"
                },
                "rewire": {"midi": []},
            },
            "70%",
        ),
    ],
    ids=str,
)
def test_a_bad_edit_changes_nothing(change, said):
    edited, undisturbed = playing(), playing()
    error = edited.call("edit", **change)["error"]
    assert said in error["message"] + error["hint"]
    assert (edited.frames(4800) == undisturbed.frames(4800)).all()
    assert edited.call("undo")["error"]["code"] == "nothing_to_undo"


def test_a_removed_node_takes_along_what_names_it():
    rig = Rig(
        example("synth")
        + "scenes:\n  wet: {room/mix: 60%, echo/mix: 30%}\n  dry:\n    /synth/room/mix: 0%\n"
        + "controls: {far: {targets: {room/decay: [1s, 9s], echo/mix: [0%, 50%]}}}\n"
        + "exempt: [room/*, echo/time]\npatterns: {wash: {to: room/mix, steps: 10% 20%}}\n"
    )
    before = rig.do("describe", text=True)["text"]
    assert "room/in" in rig.call("edit", rewire={"room": "lead"})["error"]["hint"]
    (warning,) = rig.do("edit", remove=["room"], rewire={"out": "echo"})["warnings"]
    assert "room/mix in 'midi'" in warning
    after = rig.do("describe", text=True)["text"].replace("a room.", "")
    assert "room" not in after and after.count("echo/") == before.count("echo/")
    rig.do("undo")
    assert rig.do("describe", text=True)["text"] == before
