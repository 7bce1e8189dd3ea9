import numpy as np
import pytest

from support import RATE, Rig, key_down, midi, peak, turn

# Its output is the value of its controls.
PROBE = """
tempo: 97
controls:
  a: {value: 0, smooth: off}
  b: {value: 0, smooth: off}
nodes: {it: {type: join, left: a, right: b}}
out: it
midi:
  - {cc: 1, path: a}
  - {cc: 80, do: fire}
  - {cc: 81, do: tap}
"""
SMOOTH = PROBE.replace(", smooth: off", "", 1)
BEAT = RATE * 60 / 97


def running(patch=PROBE, **format_):
    rig = Rig(patch, raw=True, **format_)
    rig.frames(77)
    rig.do("start")
    rig.frames(1234)
    return rig


def ends_of_ramp(audio):
    """From the line through its middle, since 32 bits cannot show the first step of a slow ramp."""
    frames = np.flatnonzero((audio > 0.01) & (audio < 0.99))
    slope, offset = np.polyfit(frames, audio[frames].astype(float), 1)
    assert (audio[: round(-offset / slope) - 1] == 0).all() and audio[-1] == 1
    return 1234 - offset / slope, 1234 + (1 - offset) / slope


@pytest.mark.parametrize("block", [64, 128, 1000])
def test_a_ramp_over_four_bars_at_the_next_bar_starts_and_ends_on_its_frames(block):
    rig = running(SMOOTH, block=block)
    rig.set("a", 1, over="4bars", at="bar")
    assert ends_of_ramp(rig.seconds(14)) == pytest.approx((4 * BEAT, 20 * BEAT), abs=1)


def test_ramps_and_waits_in_beats_follow_the_tempo():
    rig = running(SMOOTH)
    rig.set("a", 1, over="4bars", at="bar")
    rig.set("b", 1, at="in 4 bars")
    first = rig.frames(change := round(10 * BEAT) - 1234)
    rig.set("tempo", 60)
    a, b = np.concatenate([first, rig.frames(11 * RATE)]).T
    slip = (10 - (change + 1234) / BEAT) * RATE
    assert np.argmax(a == 1) == pytest.approx(change + slip + 10 * RATE, abs=1)
    assert np.argmax(b == 1) == pytest.approx(change + slip + 6 * RATE, abs=1)
    assert a[change + 5 * RATE] == pytest.approx(11 / 16, abs=1e-4)


def test_the_position_counts_bars_and_beats_through_a_change_of_metre():
    rig = running()
    rig.frames(round(5.5 * BEAT) - 1000)

    def position():
        status = rig.do("status")
        return status["bar"], status["beat"], status["metre"]

    assert position() == (2, 2.5, "4/4")
    rig.do("metre", metre="7/8")
    rig.frames(round(3.5 * BEAT))
    assert position() == (3, 3.01, "7/8")
    rig.set("a", 1, at="bar")
    assert np.argmax(rig.seconds(3)) == pytest.approx(2.5 * BEAT - 234, abs=2)
    rig.do("stop")
    rig.frames(1)
    assert position() == (1, 1, "7/8")


def test_tap_tempo_forgives_one_bad_tap():
    rig = Rig(PROBE)
    for seconds in (0.4, 0.4, 0.8, 0.4, 0.4):
        midi(rig, "control_change", control=81, value=127)
        midi(rig, "control_change", control=81, value=0)
        rig.seconds(seconds)
    assert rig.get("tempo")["value"] == 150


def test_stop_releases_notes():
    rig = Rig("nodes: {v: {voices: 2, nodes: {o: {type: sine}}, out: o}}\nout: v")
    key_down(rig, 60)
    rig.seconds(0.1)
    rig.do("stop")
    assert peak(rig.seconds(0.1)[1000:]) == 0


def test_an_armed_change_waits_for_the_footswitch():
    rig = running()
    rig.do("set", values={"a": 1}, at="armed")
    assert peak(rig.seconds(5)) == 0
    assert [each["state"] for each in rig.do("pending")["changes"]] == ["armed"]
    midi(rig, "control_change", control=80, value=127)
    assert rig.frames(1)[0, 0] == 1
    assert rig.do("pending")["changes"] == []


def test_pending_changes_are_listed_and_cancelled():
    rig = running()
    rig.set("a", 1, over="2s")
    rig.set("b", 1, at="in 2 bars")
    rig.do("set", values={"master": -6}, at="armed")
    rig.seconds(0.5)
    moving, waiting, armed = rig.do("pending")["changes"]
    assert (moving["state"], waiting["state"], armed["state"]) == ("moving", "waiting", "armed")
    assert (waiting["what"], waiting["source"]) == ("set /untitled/b 1", "test")
    rig.do("cancel", id=moving["id"])
    assert len(rig.do("pending")["changes"]) == 2
    rig.do("cancel")
    rig.do("fire")
    assert rig.frames(8 * RATE)[-1] == pytest.approx([0.25, 0])
    assert rig.call("cancel", id=moving["id"])["error"]["code"] == "bad_argument"


def test_the_hand_ends_the_ramp_on_what_it_touches_and_no_other():
    rig = running()
    rig.do("set", values={"a": 1, "b": 1}, over="2s")
    rig.seconds(1)
    turn(rig, 1, 127, 0)
    assert rig.frames(2 * RATE)[-1] == pytest.approx([0, 1])
