import numpy as np
import pytest

from sideman.engine.values.errors import SidemanError
from support import Rig, key_down, key_up, midi


def group(mode):
    """Its left channel is the key, and its right the gate."""
    node = "{type: join, left: note.key, right: note.gate}"
    return Rig(f"nodes: {{v: {{mode: {mode}, nodes: {{it: {node}}}, out: it}}}}\nout: v", raw=True)


def now(rig):
    return tuple(rig.frames(200)[-1])


@pytest.mark.parametrize("mode", ["mono", "legato"])
def test_the_newest_key_has_the_voice_and_hands_it_back(mode):
    rig = group(mode)
    for key in (60, 64, 67):
        key_down(rig, key)
        assert now(rig) == (key, 1)
    for key, left in [(64, (67, 1)), (67, (60, 1)), (60, (60, 0))]:
        key_up(rig, key)
        assert now(rig) == left
    key_down(rig, 72)
    assert now(rig) == (72, 1)
    key_up(rig, 72)
    assert now(rig) == (72, 0)


@pytest.mark.parametrize(("mode", "edges"), [("mono", 1), ("legato", 0)])
def test_only_mono_strikes_again_while_a_key_is_down(mode, edges):
    rig = group(mode)
    key_down(rig, 60)
    rig.frames(64)
    key_down(rig, 62)
    assert (np.diff(rig.frames(500)[:, 1]) > 0).sum() == edges


def test_more_keys_than_it_remembers_leave_no_note_hanging():
    rig = group("legato")
    for key in range(30, 90):
        key_down(rig, key)
    assert now(rig) == (89, 1)
    for key in reversed(range(30, 90)):
        key_up(rig, key)
    assert now(rig)[1] == 0


def test_keys_from_before_all_sound_off_are_forgotten():
    rig = group("mono")
    key_down(rig, 60)
    midi(rig, "control_change", control=120, value=0)
    key_down(rig, 62)
    rig.frames(1000)
    key_up(rig, 62)
    assert now(rig) == (62, 0)


def test_a_mono_group_has_one_voice():
    with pytest.raises(SidemanError, match="a mono group has one voice"):
        group("mono, voices: 4")
