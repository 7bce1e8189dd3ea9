import numpy as np
import pytest

from support import Rig, db, example, key_down, key_up, largest_step, level_at, peak, sine_step

DRONE = "nodes: {{osc: {{type: sine, freq: {}, level: -12dB}}}}\nout: osc"


@pytest.fixture
def synth():
    return Rig(example("synth"))


def test_set_answers_in_the_documented_envelope(synth):
    reading = {
        "path": "/synth/lead/filter/cutoff",
        "value": 800.0,
        "display": "800 Hz",
        "unit": "Hz",
        "min": 20.0,
        "max": 20000.0,
        "clamped": False,
    }
    reply = synth.call("set", values={"filter/cutoff": "800Hz"})
    assert reply == {"ok": True, "command": "set", "values": [reading]}
    assert synth.get("filter/cutoff") == reading
    synth.frames(1)
    assert synth.get("filter/cutoff") == reading


def test_out_of_range_is_clamped_and_says_so(synth):
    reading = synth.set("filter/cutoff", "30kHz")
    assert (reading["value"], reading["clamped"]) == (20_000, True)


def test_relative_moves(synth):
    by = {"master": "-3dB", "filter/cutoff": "1oct", "room/mix": "-5%", "echo/time": "1/16"}
    displays = [each["display"] for each in synth.do("set", by=by)["values"]]
    assert displays == ["-3 dB", "2.4 kHz", "20%", "1/4"]


@pytest.mark.parametrize(
    ("more", "code", "said"),
    [
        ({"values": {"filter/cutof": 1}}, "unknown_path", "/synth/lead/filter/cutoff"),
        ({"values": {"mix": 0}}, "ambiguous_path", "/synth/room/mix"),
        ({"values": {"osc/freq": 1}}, "driven_parameter", "note.freq"),
        ({"values": {"room/mix": 30}}, "bad_value", "'30%'"),
        ({"values": {"room/mix": float("nan")}}, "bad_value", "nan"),
        ({"values": {"room/mix": [1]}}, "bad_argument", "not a number or text"),
        ({"values": {"filter/cutoff": True}}, "bad_value", "not a frequency"),
        ({"by": {"master": "1dB"}}, "bad_argument", "twice"),
        ({"over": "-1s"}, "bad_value", "out of range"),
        ({"at": "barr"}, "bad_value", "'bar'"),
        ({"ovr": "1s"}, "bad_argument", "'over'"),
    ],
)
def test_a_set_with_any_error_changes_nothing(synth, more, code, said):
    before = synth.do("get")
    values = {"master": "-6dB"} | more.get("values", {})
    error = synth.call("set", **more | {"values": values})["error"]
    assert (error["code"], error["exit_code"]) == (code, 2)
    assert said in error["message"] + error["hint"]
    synth.frames(128)
    assert synth.do("get") == before


def test_describe_maps_the_patch(synth):
    described = synth.do("describe")
    assert described["flow"]["echo"].startswith("delay, in: lead, time 1/8D, feedback 35%")
    assert "freq from note.freq" in described["flow"]["lead/osc"]
    assert all(each["help"] for each in synth.do("describe", path="room")["parameters"])


def test_a_note_with_nobody_to_hear_it_is_an_error():
    assert Rig(example("mixer")).call("note", notes=["C4"])["error"]["code"] == "no_voices"


def test_loading_has_no_click_and_frees_the_old_patch():
    rig = Rig(DRONE.format(100))
    before = rig.seconds(0.1025)
    rig.do("load", text=DRONE.format(150))
    audio = np.concatenate([before, rig.seconds(1)])
    assert largest_step(audio) < 1.5 * sine_step(150, 0.25)
    assert db(level_at(audio[-24_000:], 100)) < -90 < -13 < db(level_at(audio[-24_000:], 150))
    assert rig.do("status")["ringing"] == 0


def test_a_held_note_and_its_tail_outlive_a_load(synth):
    undisturbed = Rig(example("synth"))
    for rig in (synth, undisturbed):
        key_down(rig, 57)
        rig.seconds(0.2)
    synth.do("load", text=DRONE.format(100).replace("-12dB", "-inf dB"))
    assert (synth.seconds(0.5) == undisturbed.seconds(0.5)).all()
    for rig in (synth, undisturbed):
        key_up(rig, 57)
    assert (synth.seconds(1) == undisturbed.seconds(1)).all()
    synth.seconds(15)
    assert synth.do("status")["ringing"] == 0


def test_an_endless_tail_is_faded_after_thirty_seconds():
    rig = Rig("nodes: {a: {type: sine}, d: {type: delay, in: a, feedback: 1}}\nout: d")
    rig.seconds(1)
    rig.do("load", text=DRONE.format(100).replace("-12dB", "-inf dB"))
    assert db(peak(rig.seconds(29)[-48_000:])) > -40
    assert peak(rig.seconds(2)[-4800:]) == 0


def test_many_loads_in_a_row_leave_nothing_behind():
    rig = Rig()
    for _ in range(100):
        rig.do("load", text=example("synth"))
        rig.do("note", notes=["C4"], duration="10ms")
        rig.seconds(0.02)
    rig.seconds(15)
    assert rig.do("status")["ringing"] == 0


def test_a_bad_load_leaves_the_sound_alone():
    rig, undisturbed = Rig(example("mixer")), Rig(example("mixer"))
    error = rig.call("load", text=DRONE.format("loud"))["error"]
    assert (error["code"], error["problems"][0]["line"]) == ("invalid_patch", 1)
    assert (rig.seconds(0.1) == undisturbed.seconds(0.1)).all()


def test_panic_clears_notes_tails_and_ramps_and_the_next_note_sounds(synth):
    key_down(synth, 48)
    synth.set("room/mix", 1, over="10s")
    synth.seconds(1)
    synth.do("panic")
    assert peak(synth.seconds(2)[1000:]) == 0
    assert synth.get("room/mix")["value"] == pytest.approx(0.325, abs=0.001)
    key_down(synth, 48)
    assert db(peak(synth.seconds(0.1))) > -20
