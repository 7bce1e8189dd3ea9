import os
from pathlib import Path

import numpy as np
import pytest

from sideman.engine.values.errors import SidemanError
from support import RATE, Rig, db, example, key_down, key_up, level_at, midi, peak, tone

SHOW = """
rig: stage.yaml
songs:
  - {name: One, patch: tone.yaml, tempo: 100, notes: Capo 2}
  - {name: Two, patch: tone.yaml, scene: high, metre: 3/4, set: {osc/level: -20dB, trim/gain: -6dB}}
  - {name: Keys, patch: synth.yaml}
"""
FILES = {
    "show.yaml": SHOW,
    "tone.yaml": "nodes: {osc: {type: sine, freq: 300, level: -12}}\nout: osc\n"
    "scenes: {high: {osc/freq: 700}}",
    "synth.yaml": example("synth"),
    "stage.yaml": "nodes: {trim: {type: gain, in: [song, input]}}\nout: trim\n"
    "midi: [{cc: 87, do: next}, {program: 5, do: goto keys}]",
}


@pytest.fixture
def show():
    for name, text in FILES.items():
        Path(name).write_text(text)
    return Rig(Path("show.yaml").absolute(), inputs=1, raw=True)


def heard(rig, *hertz):
    audio = rig.seconds(0.5)[4800:]
    return [round(max(db(level_at(audio, each)), -80)) for each in hertz]


def test_songs_start_with_their_scene_and_values_and_are_reset_on_return(show):
    status = show.do("status")
    assert [status[key] for key in ("song", "number", "tempo", "notes")] == [
        "One",
        1,
        100,
        "Capo 2",
    ]
    show.set("osc/level", -3)
    midi(show, "control_change", control=87, value=127)
    assert (heard(show, 300, 700), show.do("status")["metre"]) == ([-80, -26], "3/4")
    show.do("previous")
    assert heard(show, 300, 700) == [-18, -80]
    midi(show, "program_change", program=5)
    assert show.do("next")["song"] == "Keys"
    assert show.call("goto", song="Three")["error"]["code"] == "unknown_song"


def test_a_change_of_song_compiles_nothing_and_is_heard_in_the_next_block(show):
    show.frames(1000)
    show.session.stagehand.compiler = None
    show.do("goto", song="keys")
    key_down(show, 60)
    show.frames(128)
    assert show.do("status")["voices"] == 1


def test_the_rig_goes_on_through_a_change_of_song(show):
    show.do("goto", song="keys")
    show.seconds(0.1)
    sound = 0.5 * tone(1000, 0.1).astype(np.float32)
    show.do("goto", song="keys")
    assert (show.through(sound)[:, 0] == sound).all()


def test_held_notes_and_tails_ring_out_through_the_rig(show):
    show.do("goto", song="keys")
    key_down(show, 57)
    show.seconds(0.5)
    show.do("goto", song="1")
    assert heard(show, 220)[0] > -30
    key_up(show, 57)
    assert heard(show, 220)[0] > -50
    show.seconds(15)
    assert (heard(show, 220), show.do("status")["ringing"]) == ([-80], 0)


def test_a_change_on_the_bar_lands_on_its_frame_and_can_be_changed_or_cancelled(show):
    show.set("osc/level", "-inf dB")
    show.do("start")
    show.frames(1000)
    show.do("goto", song="keys", at="bar")
    show.frames(1000)
    assert show.do("previous", at="bar")["song"] == "Two"
    assert show.do("status")["song"] == "One"
    assert np.flatnonzero(show.seconds(3))[0] + 2000 == pytest.approx(4 * 0.6 * RATE, abs=1)
    status = show.do("status")
    assert (status["song"], status["bar"], status["ringing"]) == ("Two", 1, 0)
    show.do("next", at="bar")
    show.do("cancel")
    show.seconds(3)
    assert show.do("status")["song"] == "Two"
    assert show.do("next")["song"] == "Keys"


def test_undo_returns_to_the_song_as_it_was_left(show):
    show.set("osc/level", -3)
    show.do("goto", song="keys")
    show.do("undo")
    assert (show.do("status")["song"], heard(show, 300)) == ("One", [-3])


def test_an_edit_stays_with_its_song_and_the_rig_can_be_edited(show):
    show.do("edit", add={"cut": "{type: gain, in: osc, gain: -10}"}, rewire={"out": "cut"})
    show.do("edit", rewire={"/stage/trim/gain": -1})
    show.do("goto", song="keys")
    show.do("goto", song="one")
    assert heard(show, 300) == [-23]


def test_the_list_and_songs_that_are_not_playing_are_watched(show):
    show.set("osc/level", -3)
    Path("show.yaml").write_text(SHOW.replace("songs:", "songs:\n  - {name: New, patch: keys}"))
    Path("synth.yaml").write_text(example("synth").replace("q: 2", "q: 5.5"))
    os.utime("show.yaml", (1, 1))
    for _ in range(2):
        show.session.watcher.poll()
    assert (show.do("status")["number"], heard(show, 300)) == (2, [-3])
    show.do("goto", song="4")
    assert show.get("filter/q")["value"] == 5.5


def test_loading_a_patch_ends_the_rig(show):
    show.do("load", patch="keys")
    show.seconds(1)
    assert peak(show.through(tone(100))) == 0
    assert show.call("next")["error"]["code"] == "no_set_list"


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("synth.yaml", "sinth.yaml", "show.yaml:6: Keys: there is no patch file"),
        (
            "scene: high",
            "scene: hihg",
            "show.yaml:5: scene: there is no scene 'hihg'. Did you mean 'high'?",
        ),
        ("-20dB", "20dB", "show.yaml:5: set: '20dB' is out of range"),
        ("tempo:", "tmpo:", "show.yaml:4: a song has no key 'tmpo'"),
        ("rig:", "format: 2\nrig:", "Upgrade Sideman"),
    ],
)
def test_a_slip_is_explained_and_the_show_goes_on(show, right, wrong, said):
    Path("show.yaml").write_text(SHOW.replace(right, wrong))
    with pytest.raises(SidemanError) as refusal:
        show.do("load", patch="show.yaml")
    assert said in str(refusal.value)
    assert heard(show, 300) == [-12]
