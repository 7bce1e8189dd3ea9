import pytest

from sideman.bridges.midi import translate
from support import Rig, example, key_down, key_up, midi, peak, pitch

ORGAN = "nodes: {v: {voices: 4, nodes: {o: {type: sine, freq: note.freq}}, out: o}}\nout: v"


def control(rig, number, value, **fields):
    midi(rig, "control_change", control=number, value=value, **fields)


def is_sounding(rig):
    return peak(rig.seconds(0.1)[1000:]) > 0


def test_a_knob_runs_along_the_scale_and_reaches_both_ends():
    rig = Rig(example("synth"))
    for value, hertz in [(0, 200), (127, 8000), (64, pytest.approx(200 * 40 ** (64 / 127)))]:
        control(rig, 74, value, channel=9)
        assert rig.get("filter/cutoff")["value"] == hertz


def test_a_knob_keeps_to_its_channel():
    rig = Rig(example("synth"))
    control(rig, 91, 127, channel=1)
    assert rig.get("room/mix")["value"] == 0.25
    control(rig, 91, 127, channel=0)
    assert rig.get("room/mix")["value"] == 1


def test_all_notes_off_waits_for_the_pedal_and_all_sound_off_does_not():
    rig = Rig(ORGAN)
    for ending in [(64, 0), (120, 0)]:
        key_down(rig, 60)
        control(rig, 64, 127)
        control(rig, 123, 0)
        assert is_sounding(rig)
        control(rig, *ending)
        assert not is_sounding(rig)


def test_a_key_struck_again_under_the_pedal_outlasts_it():
    rig = Rig(ORGAN)
    control(rig, 64, 127)
    key_down(rig, 60)
    key_up(rig, 60)
    key_down(rig, 60)
    control(rig, 64, 0)
    assert is_sounding(rig)
    key_down(rig, 60, velocity=0)
    assert not is_sounding(rig)


def test_pitch_bend_moves_its_own_channel_by_two_semitones():
    rig = Rig(ORGAN)
    key_down(rig, 67)
    midi(rig, "pitchwheel", pitch=-8192, channel=1)
    midi(rig, "pitchwheel", pitch=8191, channel=0)
    assert pitch(rig.seconds(1)) == pytest.approx(440, abs=0.2)


def test_an_unplugged_keyboard_leaves_no_note_hanging():
    rig = Rig(ORGAN)
    control(rig, 64, 127)
    key_down(rig, 60)
    translate.unplug(rig.session, "keys")
    assert not is_sounding(rig)
