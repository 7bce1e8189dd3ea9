"""The `ai` section, tried by every route that a model has."""

from pathlib import Path

import numpy as np
import pytest

from sideman.engine.values.errors import SidemanError
from sideman.engine.values.units import Quantity
from support import RATE, Rig, db, example, midi, peak, rms

VOCAL = example("vocal")
BARE = VOCAL.partition("\nai:")[0]
TONE = "nodes:\n  osc: {type: sine, freq: 1kHz, level: -20dB}\nout: osc\n"


def from_file(text, name="vocal.yaml"):
    Path(name).write_text(text)
    return Rig(Path(name).absolute(), inputs=1)


@pytest.fixture
def vocal():
    return from_file(VOCAL)


def code(reply):
    return reply["ok"] or reply["error"]["code"]


def value(rig, path):
    rig.seconds(0.5)
    return rig.get(path)["value"]


def assert_still_bound(rig):
    assert value(rig, "comp/threshold") == -20
    assert code(rig.claude("set", values={"comp/threshold": "-40dB"})) == "locked"
    assert rig.claude("set", values={"echo/feedback": "95%"})["values"][0]["value"] == 0.7


def test_a_lock_refuses_the_whole_call_and_binds_only_a_model(vocal):
    refused = vocal.claude("set", values={"hall/mix": "50%"}, by={"comp/ratio": 1})
    assert (code(refused), value(vocal, "hall/mix")) == ("locked", 0.15)
    assert "/vocal/comp/ratio" in refused["error"]["message"]
    assert vocal.set("comp/ratio", 8)["value"] == 8
    assert vocal.set("echo/feedback", "95%")["value"] == 0.95


@pytest.mark.parametrize("timing", [{}, {"over": "100ms"}, {"at": "100ms"}])
def test_a_limit_clamps_and_says_so(vocal, timing):
    reply = vocal.claude("set", values={"echo/feedback": "95%"}, by={"master": "9dB"}, **timing)
    assert [each["clamped"] for each in reply["values"]] == [True, True]
    assert reply["held_by_ai_rules"] == ["/vocal/echo/feedback", "/sideman/master"]
    assert (value(vocal, "echo/feedback"), value(vocal, "master")) == (0.7, 0)


def test_a_model_never_moves_the_wrong_way_from_beyond_a_limit(vocal):
    vocal.set("master", 6)
    moved = [vocal.claude("set", by={"master": step})["values"][0]["value"] for step in (2, -2, 1)]
    assert moved == [6, 4, 4]


def test_the_performer_may_allow_more_than_0_db():
    rig = from_file(TONE + "ai: {limits: {master: {max: 4dB}}}")
    assert rig.claude("set", values={"master": 12})["values"][0]["value"] == 4


@pytest.mark.parametrize(("rules", "seconds"), [("", 0.15), ("ai: {glide: 400ms}", 0.4)])
def test_a_models_change_glides_and_reads_back_as_set(rules, seconds):
    rig = from_file(TONE + rules)
    rig.seconds(0.1)
    assert rig.claude("set", values={"level": "-40dB"})["values"][0]["value"] == -40
    levels = db(abs(rig.seconds(0.5)).reshape(-1, 48).max(axis=1))
    assert rig.get("level")["value"] == -40
    assert np.argmax(levels < -39.95) / 1000 == pytest.approx(seconds, abs=0.005)


RULED = """
nodes:
  osc:  {type: saw, level: -20dB}
  tone: {type: lowpass, in: osc, cutoff: 1kHz, q: 1}
out: tone
controls:
  inner: {value: 0%, targets: {osc/level: [-20dB, 0dB], tone/q: [1, 9], tone/cutoff: [1kHz, 4kHz]}}
  outer: {value: 0%, targets: {inner: [0%, 100%]}}
scenes:
  calm: {inner: 0%}
  wild: {inner: 100%, master: 9dB}
ai:
  locked: [tone/q]
  limits: {osc/level: {max: -10dB}}
"""


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("set", {"values": {"inner": "100%"}}),
        ("set", {"values": {"outer": "100%"}}),
        ("set", {"values": {"morph": "100%"}}),
        ("scene", {"name": "wild"}),
        ("scene", {"name": "wild", "at": "armed"}),
    ],
)
def test_macros_scenes_and_morphs_are_bound(command, arguments):
    rig = from_file(RULED)
    assert rig.claude(command, **arguments)["ok"]
    rig.do("fire")
    found = [value(rig, path) for path in ("tone/cutoff", "tone/q", "osc/level", "master")]
    assert found == [4000, 1, -10, 0]
    rig.do("undo")
    rig.do("redo")
    assert [value(rig, path) for path in ("tone/q", "osc/level")] == [1, -10]


def test_a_limited_macro_moves_its_targets_no_further_than_itself():
    rig = from_file(RULED.replace("osc/level: {max: -10dB}", "inner: {max: 50%}"))
    rig.claude("scene", name="wild")
    assert (value(rig, "inner"), value(rig, "tone/cutoff")) == (0.5, pytest.approx(2000))


def test_undo_cancel_and_fire_are_bound(vocal):
    vocal.do("set", values={"master": 6})
    vocal.do("set", values={"comp/ratio": 8, "master": -10, "hall/mix": 0.5})
    assert vocal.claude("undo")["held_by_ai_rules"] == ["/vocal/comp/ratio", "/sideman/master"]
    assert [value(vocal, path) for path in ("comp/ratio", "master", "hall/mix")] == [8, 0, 0.15]

    vocal.do("set", values={"comp/ratio": 2}, at="armed")
    assert "locked" in vocal.claude("fire")["warnings"][0]
    assert value(vocal, "comp/ratio") == 8
    vocal.do("fire")
    assert value(vocal, "comp/ratio") == 2

    vocal.do("set", values={"comp/ratio": 4}, over="400ms")
    assert code(vocal.claude("cancel")) == "locked"
    assert value(vocal, "comp/ratio") == 4


@pytest.mark.parametrize(
    "edit",
    [
        {"remove": ["comp"], "rewire": {"echo/in": "rumble"}},
        {"replace": {"comp": {"type": "gain", "in": "rumble"}}},
        {"replace": {"/vocal/Echo": {"type": "delay", "in": "comp", "feedback": "20%"}}},
        {"add": {"g": {"type": "gain", "in": "rumble"}}, "rewire": {"comp/in": "g"}},
        {"rewire": {"comp/sidechain": "rumble"}},
        {"rewire": {"hall/in": "rumble"}},
        {"rewire": {"out": "hall"}},
        {"rewire": {"comp/threshold": "-40dB"}},
        {"rewire": {"comp/bypass": "on"}},
        {"rewire": {"echo/feedback": "95%"}},
        {"rewire": {"echo/feedback": {"value": "60%", "mod": {"space": "35%"}}}},
        {"rewire": {"echo/feedback": "space"}},
        {"rewire": {"set": {"comp/ratio": "20:1"}}},
        {"rewire": {"ai": {"locked": []}}},
        {"rewire": {"AI": {"glide": "1s"}}},
        {"rewire": {"scenes": {"loud": {"master": "12dB"}}}},
        {"rewire": {"midi": [{"cc": 2, "path": "comp/ratio"}]}},
        {"rewire": {"controls": {"space": {"targets": {"level/gain": ["0dB", "12dB"]}}}}},
        {"add": {"x": {"use": "loose.yaml"}}},
    ],
    ids=str,
)
def test_edits_that_are_refused(vocal, edit):
    Path("loose.yaml").write_text(TONE + "ai: {limits: {master: {max: 12dB}}}")
    refused = vocal.claude("edit", **edit)
    assert (code(refused), bool(refused["error"]["hint"])) == ("locked", True)
    assert vocal.do("describe", text=True)["text"] == VOCAL


def test_a_model_may_edit_around_what_is_covered(vocal):
    added = {"add": {"wide": {"type": "chorus", "in": "echo"}}, "rewire": {"hall/in": "wide"}}
    assert vocal.claude("edit", **added)["ok"]
    assert vocal.claude("edit", rewire={"echo/feedback": "60%"})["ok"]
    assert [vocal.claude("undo")["ok"] for _ in range(2)] == [True, True]
    assert_still_bound(vocal)


def test_a_rename_keeps_the_rules(vocal):
    assert vocal.claude("edit", rewire={"name": "other"})["ok"]
    assert_still_bound(vocal)


@pytest.mark.parametrize(
    ("to", "steps", "outcome"),
    [
        ("echo/feedback", "10% 60%", True),
        ("echo/feedback", "10% 90%", "locked"),
        ("comp/ratio", "2 9", "locked"),
    ],
)
def test_patterns_are_bound(vocal, to, steps, outcome):
    assert code(vocal.claude("pattern", name="p", to=to, steps=steps)) == outcome


def test_what_drives_a_bound_parameter_is_bound():
    rig = from_file("""
        controls: {amount: -20dB, push: 0%}
        nodes:
          wobble: {type: lfo}
          osc:  {type: saw, level: amount}
          tone: {type: lowpass, in: osc, cutoff: {value: 1kHz, mod: {wobble: 1oct, push: 2oct}}}
        out: tone
        patterns: {sweep: {to: tone/cutoff, steps: 1kHz 9kHz, on: off}}
        ai: {limits: {osc/level: {max: -10dB}, tone/cutoff: {max: 2kHz}}}
    """)
    assert rig.claude("set", values={"amount": 0})["values"][0]["value"] == -10
    for path in ("push", "tone/cutoff/mod/wobble", "wobble/rate", "sweep/on"):
        assert code(rig.claude("set", values={path: 1})) == "locked"


def test_a_bypass_cannot_get_round_a_limit_on_a_level():
    rig = from_file(VOCAL.replace("level/gain: {max: 0dB}", "comp/threshold: {max: -9dB}"))
    rig.claude("set", values={"comp/bypass": "on"})
    assert value(rig, "comp/bypass") == 0
    assert rig.claude("set", values={"echo/bypass": "on"})["ok"]


@pytest.mark.parametrize("text", [BARE, BARE + "\nai: {}", BARE.replace("name: vocal", "name: x")])
def test_rules_stay_in_force_over_text_and_are_saved_with_it(vocal, text):
    assert vocal.claude("load", text=text.replace("mix: 15%", "mix: 40%"))["ok"]
    assert value(vocal, "hall/mix") == 0.4
    assert_still_bound(vocal)
    assert vocal.claude("save", file="again.yaml")["ok"]
    assert_still_bound(Rig(Path("again.yaml").absolute()))


@pytest.mark.parametrize(
    "text",
    [
        TONE,
        BARE.replace("comp", "squash").replace("squashressor", "compressor"),
        BARE.replace("threshold: -20dB", "threshold: -40dB"),
        BARE.replace("feedback: 30%", "feedback: 95%"),
        "use: vocal.yaml\nset: {comp/ratio: 9}",
        "songs: [{patch: vocal.yaml, set: {comp/ratio: 9}}]",
    ],
    ids=range(6),
)
def test_text_that_is_refused(vocal, text):
    assert code(vocal.claude("load", text=text)) == "locked"
    assert_still_bound(vocal)


def test_a_load_leaves_a_locked_value_where_the_performer_put_it(vocal):
    vocal.set("comp/ratio", 7)
    for command, arguments in [("load", {"text": BARE}), ("load", {"patch": "vocal.yaml"})]:
        assert vocal.claude(command, **arguments)["ok"]
        assert value(vocal, "comp/ratio") == 7
    ratio = vocal.session.parameters.paths.find("comp/ratio")
    vocal.session.touch({ratio: Quantity(9.0)}, "midi")
    assert vocal.claude("undo")["ok"]
    assert value(vocal, "comp/ratio") == 9


def test_a_detour_through_another_patch_does_not_shake_the_rules_off(vocal):
    assert vocal.claude("load", patch="keys")["ok"]
    assert code(vocal.claude("load", text=BARE.replace("-20dB", "-40dB"))) == "locked"
    assert vocal.claude("load", text=BARE)["ok"]
    assert_still_bound(vocal)
    vocal.do("load", text=BARE)
    assert vocal.claude("set", values={"comp/threshold": "-40dB"})["ok"]


def test_a_models_own_rules_can_only_be_stricter():
    rig = Rig()
    rules = "ai: {locked: [osc/freq], limits: {master: {max: 12dB}}, glide: 0, show: on}"
    assert rig.claude("load", text=TONE + rules)["ok"]
    assert code(rig.claude("set", values={"freq": 100})) == "locked"
    assert rig.claude("set", values={"master": 12})["values"][0]["value"] == 0
    assert (rig.session.policy.rules.glide, value(rig, "show")) == (0.15, 0)


def test_a_model_cannot_undo_the_arrival_of_rules():
    rig = from_file(BARE)
    Path("vocal.yaml").write_text(VOCAL)
    for _ in range(2):
        rig.session.watcher.poll()
    assert code(rig.claude("undo")) == "locked"
    assert_still_bound(rig)


def test_a_model_cannot_save_over_rules_or_over_what_is_playing(vocal):
    assert vocal.claude("save")["ok"]
    Path("part.yaml").write_text(TONE)
    vocal.do("load", text="nodes: {a: {use: part.yaml}}\nout: a")
    for name, text in (("vocal.yaml", VOCAL), ("part.yaml", TONE)):
        assert code(vocal.claude("save", file=name, overwrite=True)) == "locked"
        assert Path(name).read_text() == text


def test_included_rules_apply_under_the_group_and_a_star_matches_any_part():
    Path("strip.yaml").write_text(VOCAL)
    rig = from_file(
        "nodes: {a: {use: strip.yaml, in: input}, b: {use: strip.yaml}}\nout: [a, b]\n"
        "ai: {limits: {'*/hall/mix': {max: 30%}}}",
        "desk.yaml",
    )
    assert rig.claude("describe")["locked"] == ["a/comp/*", "b/comp/*"]
    assert rig.claude("set", values={"b/hall/mix": 1})["values"][0]["value"] == 0.3
    assert code(rig.claude("edit", remove=["a"], rewire={"out": "b"})) == "locked"


def test_a_rigs_rules_apply_to_every_song():
    Path("rig.yaml").write_text(
        "nodes: {pa: {type: gain, in: song}}\nout: pa\nai: {limits: {pa/gain: {max: 0dB}}}"
    )
    Path("tone.yaml").write_text(TONE)
    songs = "[{patch: tone.yaml}, {patch: tone.yaml, set: {/rig/pa/gain: 9dB, master: 6dB}}]"
    rig = from_file(f"rig: rig.yaml\nsongs: {songs}", "show.yaml")
    assert rig.claude("next")["ok"]
    rig.seconds(0.5)
    assert db(peak(rig.seconds(0.1))) == pytest.approx(-20, abs=0.01)
    assert code(rig.claude("edit", rewire={"/rig/out": "song"})) == "locked"


def test_show_mode():
    rig = from_file(RULED + "midi: [{cc: 9, path: show}]")
    assert rig.claude("edit", add={"spare": {"type": "lfo"}})["ok"]
    midi(rig, "control_change", control=9, value=127)
    assert rig.claude("describe")["show_mode"]
    for command, arguments in [
        ("edit", {"remove": ["spare"]}),
        ("load", {"patch": "keys"}),
        ("load", {"text": RULED}),
        ("pattern", {"name": "p", "to": "tone/cutoff", "steps": "1kHz 2kHz"}),
        ("map", {"path": "tone/cutoff"}),
        ("undo", {}),
    ]:
        assert code(rig.claude(command, **arguments)) == "show_mode"
    assert code(rig.claude("set", values={"show": "off"})) == "locked"
    assert rig.claude("scene", name="wild")["ok"]
    assert rig.claude("undo")["ok"]
    assert rig.claude("audition", remove=["spare"])["ok"]
    assert rig.do("edit", remove=["spare"])["ok"]
    rig.set("show", "off")
    assert rig.claude("load", patch="keys")["ok"]


def test_a_patch_can_start_in_show_mode_and_no_undo_of_a_model_ends_it():
    rig = from_file(TONE + "ai: {show: on}")
    assert code(rig.claude("load", patch="keys")) == "show_mode"
    rig.set("show", "off")
    rig.set("show", "on")
    assert rig.claude("undo")["held_by_ai_rules"] == ["/sideman/show"]
    assert value(rig, "show") == 1


def test_panic_works_whatever_is_locked():
    rig = from_file(example("synth") + "\nai: {locked: [transport, tempo, '*']}")
    rig.do("start")
    rig.do("note", notes=["C3"], duration=9)
    assert rms(rig.seconds(0.3)) > 0.01
    assert [code(rig.claude(each)) for each in ("stop", "tap", "panic")] == ["locked"] * 2 + [True]
    assert peak(rig.seconds(0.3)[RATE // 10 :]) == 0


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ("{lockd: [osc]}", "Did you mean 'locked'?"),
        ("{locked: [osk/*]}", "there is no parameter at 'osk'"),
        ("{locked: ['*/q']}", "no parameter matches '*/q'"),
        ("{limits: {osc/level: {max: 3kHz}}}", "is a frequency"),
        ("{limits: {osc/level: {min: 0dB, max: -6dB}}}", "is above its 'max'"),
        ("{limits: {osc/level: -6dB}}", "must be a mapping"),
    ],
)
def test_a_rule_that_would_bind_nothing_is_an_error(rules, said):
    with pytest.raises(SidemanError) as caught:
        Rig(f"{TONE}ai: {rules}")
    assert said in str(caught.value) and ":4:" in str(caught.value)


LINE = """\
nodes:
  o: {type: saw}
  e: {type: delay, in: o, time: 1/8}
  lvl: {type: gain, in: e, gain: -6dB}
out: lvl
"""


def test_a_looser_limit_stays_with_its_own_patch():
    rig = from_file(LINE)
    Path("loud.yaml").write_text(TONE + "ai: {limits: {master: {max: 12dB}}}")
    assert rig.claude("load", patch="loud.yaml")["ok"] and rig.claude("undo")["ok"]
    assert rig.claude("set", values={"master": 12})["values"][0]["value"] == 0


def test_a_node_that_a_model_added_is_limited_but_still_its_own():
    rig = from_file(LINE + "ai: {limits: {'*/mix': {max: 50%}}}")

    def add(mix):
        room = {"r": {"type": "reverb", "in": "lvl", "mix": mix}}
        return code(rig.claude("edit", add=room, rewire={"out": "r"}))

    assert (add("90%"), add("30%")) == ("locked", True)
    assert rig.claude("set", values={"r/mix": 1})["values"][0]["value"] == 0.5
    assert rig.claude("edit", remove=["r"], rewire={"out": "lvl"})["ok"]
    assert [rig.claude("undo")["ok"] for _ in range(3)] == [True] * 3


def test_a_locked_value_outlasts_a_detour_and_a_song_begun_again():
    rig = from_file(LINE + "ai: {locked: [lvl/gain]}", "line.yaml")
    rig.set("lvl/gain", -30)
    assert rig.claude("load", patch="keys")["ok"] and rig.claude("load", patch="line.yaml")["ok"]
    assert value(rig, "lvl/gain") == -30
    rig.do("load", text="songs: [{patch: line.yaml, set: {e/mix: 9%}}]")
    rig.set("lvl/gain", -20)
    rig.claude("goto", song="1")
    assert (value(rig, "lvl/gain"), value(rig, "e/mix")) == (-20, 0.09)
    rig.do("goto", song="1")
    assert value(rig, "lvl/gain") == -6


@pytest.mark.parametrize(
    "text",
    [
        "controls: {k: 1}\n" + LINE.replace("-6dB", "{value: -6dB, mod: {k: 12dB}}"),
        "controls: {k: 6dB}\n" + LINE.replace("-6dB", "k"),
        "nodes: {s: {use: line.yaml, set: {lvl/gain: 6dB}}}\nout: s",
    ],
    ids=range(3),
)
def test_text_after_a_detour_has_no_side_door(text):
    rig = from_file(LINE + "ai: {locked: [lvl/gain]}", "line.yaml")
    rig.claude("load", patch="keys")
    assert code(rig.claude("load", text=text)) == "locked"
    assert rig.claude("load", text="nodes: {s: {use: line.yaml}}\nout: s")["ok"]


def test_the_tempo_cannot_stretch_a_time_past_its_limit():
    rig = from_file(LINE + "ai: {limits: {e/time: {max: 300ms}}}")
    assert rig.claude("set", values={"tempo": 20})["values"][0]["value"] == pytest.approx(100)


def test_show_mode_does_not_come_back_in_a_models_own_file():
    rig = Rig()
    rig.claude("load", text=TONE + "ai: {show: on}")
    assert rig.claude("save", file="a.yaml")["ok"] and rig.claude("load", patch="a.yaml")["ok"]
    assert value(rig, "show") == 0


def test_an_audition_leaves_out_the_glide_and_tells_of_a_limit():
    rig = from_file(TONE + "ai: {glide: 2s}")
    assert rig.claude("audition", by={"master": -30})["change"]["peak_db"] == -30
    assert rig.claude("audition", by={"master": 6})["warnings"] == [
        "/sideman/master would stop at 0 dB"
    ]
