import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from support import Rig, example, largest_step, midi, peak, sine_step, turn


def displays(rig, *paths):
    rig.seconds(0.3)
    return [each["display"] for each in rig.do("get", paths=list(paths))["values"]]


def test_undo_glides_back_and_leaves_what_the_player_has_moved():
    rig = Rig(example("synth"))
    rig.do("set", values={"filter/cutoff": 500, "room/mix": 0.5, "echo/time": "100ms"})
    turn(rig, 74, 0, 127)
    rig.seconds(0.3)
    rig.do("undo")
    rig.seconds(0.1)
    assert rig.get("room/mix")["value"] == pytest.approx(0.375, abs=0.01)
    assert displays(rig, "filter/cutoff", "room/mix", "echo/time") == ["8 kHz", "25%", "1/8D"]
    rig.do("redo")
    assert displays(rig, "filter/cutoff", "room/mix", "echo/time") == ["8 kHz", "50%", "100 ms"]


def test_undo_cancels_a_change_that_is_still_waiting():
    rig = Rig(example("synth"))
    rig.do("start")
    rig.seconds(0.1)
    rig.set("room/mix", 1, at="bar")
    rig.do("undo")
    rig.seconds(3)
    assert displays(rig, "room/mix") == ["25%"]


def test_undoing_a_load_brings_back_the_patch_with_its_edits_and_values():
    rig = Rig(example("synth"))
    rig.do("edit", add={"trim": "{type: gain, in: room}"}, rewire={"out": "trim"})
    rig.do("set", values={"trim/gain": -7, "tempo": 80})
    rig.do("load", patch="aurora")
    rig.do("undo")
    assert displays(rig, "/synth/trim/gain", "tempo") == ["-7 dB", "80 BPM"]
    for command in ("undo", "undo", "redo", "redo"):
        rig.do(command)
    assert displays(rig, "/synth/trim/gain") == ["-7 dB"]
    rig.do("redo")
    assert rig.do("status")["patch"] == "aurora"


def test_the_history_says_who_changed_what():
    rig = Rig(example("synth"))
    rig.set("room/mix", 0.5)
    for value in range(100):
        midi(rig, "control_change", control=74, value=value)
    rig.do("edit", rewire={"room/in": "lead"})
    rig.do("undo")
    assert rig.do("history")["history"] == [
        {"source": "test", "what": "set /synth/room/mix 50%"},
        {"source": "midi", "what": "moved /synth/lead/filter/cutoff"},
        {"source": "test", "what": "rewire room/in", "undone": True},
    ]


PATCH = """
name: p
nodes:
  hum: {type: sine, freq: 100Hz, level: -6dB}
  a: {type: vca, in: hum}
  b: {type: vca, in: a}
out: b
scenes: {low: {a/amount: 0.25, b/amount: 0.5}, high: {a/amount: 1}}
midi: [{cc: 1, path: a/amount, takeover: jump}]
"""
SCENES = {"low": {"a": 0.25, "b": 0.5}, "high": {"a": 1}}
AMOUNTS = st.sampled_from([0, 0.25, 0.5, 0.75, 1])


class Performance(RuleBasedStateMachine):
    """Against a model of where each value is heading. The sound must match, and never click."""

    def __init__(self):
        super().__init__()
        self.rig, self.last = Rig(PATCH, raw=True), np.zeros(1)
        self.values, self.done, self.undone = {"a": 1, "b": 1}, [], []
        self.listen(33)

    def listen(self, frames):
        audio = np.concatenate([self.last, self.rig.frames(frames)[:, 0]])
        assert largest_step(audio) < 2 * sine_step(100, 0.5)
        self.last = audio[-1:]
        return audio

    def change(self, values):
        """None stands for a node that is not there."""
        self.done.append([{name: self.values.get(name) for name in values}, values])
        self.undone.clear()
        self.apply(values)

    def apply(self, values):
        self.values = {name: v for name, v in (self.values | values).items() if v is not None}

    @rule(data=st.data(), amount=AMOUNTS, over=st.sampled_from([0, "100ms", "1/8"]))
    def set_or_ramp(self, data, amount, over):
        name = data.draw(st.sampled_from(sorted(self.values)))
        self.rig.set(f"{name}/amount", amount, over=over)
        self.change({name: amount})

    @rule(name=st.sampled_from(sorted(SCENES)))
    def scene(self, name):
        self.rig.do("scene", name=name)
        self.change(dict(SCENES[name]))

    @rule(value=st.sampled_from([0, 127]))
    def hand(self, value):
        midi(self.rig, "control_change", control=1, value=value)
        self.values["a"] = value / 127
        for entry in self.done + self.undone:
            for side in entry:
                side.pop("a", None)

    @rule()
    def edit(self):
        self.listen(1100)
        if "c" in self.values:
            self.rig.do("edit", remove=["c"], rewire={"b/in": "a"})
            self.change({"c": None})
        else:
            self.rig.do("edit", add={"c": "{type: vca, in: a, amount: 50%}"}, rewire={"b/in": "c"})
            self.change({"c": 0.5})

    @precondition(lambda self: self.done)
    @rule()
    def undo(self):
        self.listen(1100)
        self.rig.do("undo")
        self.undone.append(self.done.pop())
        self.apply(self.undone[-1][0])

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.listen(1100)
        self.rig.do("redo")
        self.done.append(self.undone.pop())
        self.apply(self.done[-1][1])

    @rule(frames=st.integers(1, 3000))
    def wait(self, frames):
        self.listen(frames)

    @rule()
    def settle(self):
        heard = peak(self.listen(24_000)[-4800:])
        assert heard == pytest.approx(
            10 ** (-6 / 20) * np.prod(list(self.values.values())), abs=1e-4
        )

    @invariant()
    def every_value_is_heading_where_the_model_says(self):
        readings = self.rig.do("get", paths=["/p"])["values"]
        amounts = {
            r["path"].split("/")[2]: r.get("target", r["value"])
            for r in readings
            if "amount" in r["path"]
        }
        assert amounts == self.values

    def teardown(self):
        self.settle()


TestPerformance = Performance.TestCase
TestPerformance.settings = settings(
    max_examples=100, stateful_step_count=30, deadline=None, derandomize=True, database=None
)
