import pytest

from support import Rig, example, key_down, key_up, level_at, midi, peak, pitch, turn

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
    rig.midi.unplug("keys")
    assert not is_sounding(rig)


FINGERS = """
nodes:
  v:
    voices: 4
    nodes:
      o: {type: sine, freq: note.freq, level: -20dB}
      amp: {type: vca, in: o, amount: {value: 10%, mod: {note.pressure: 40%, note.timbre: 50%}}}
    out: amp
out: v
midi: [{cc: 74, path: master}]
"""


def levels(rig, *hertz):
    audio = rig.seconds(0.6)[4800:]
    return pytest.approx([10 * level_at(audio, each) for each in hertz], abs=0.005)


def test_aftertouch_by_channel_and_by_key():
    rig = Rig(FINGERS)
    key_down(rig, 57), key_down(rig, 69)
    midi(rig, "polytouch", note=69, value=127)
    assert levels(rig, 220, 440) == [0.1, 0.5]
    midi(rig, "aftertouch", value=127)
    assert levels(rig, 220, 440) == [0.5, 0.5]


@pytest.mark.parametrize("how", ["announced", "asked for"])
def test_mpe_gives_each_finger_its_own_bend_pressure_and_timbre(how):
    rig = Rig(
        FINGERS.replace(
            "voices: 4", "voices: 4\n    notes: {channel: 1, mpe: %s}" % (how == "asked for")
        )
    )
    for message in [(101, 0), (100, 6), (6, 15)] * (how == "announced"):
        turn(rig, *message)
    turn(rig, 74, 127, channel=1)  # Before its note, as MPE has it.
    key_down(rig, 57, channel=1), key_down(rig, 64, channel=2)
    midi(rig, "pitchwheel", pitch=2048, channel=1)
    midi(rig, "aftertouch", value=127, channel=2)
    assert levels(rig, 440.04, 329.63) == [0.6, 0.5]
    midi(rig, "pitchwheel", pitch=-8192, channel=0)
    assert levels(rig, 392.03, 293.66) == [0.6, 0.5]

    turn(rig, 64, 127)
    key_up(rig, 57, channel=1)
    midi(rig, "pitchwheel", pitch=0, channel=1)  # For the channel's next note.
    assert levels(rig, 392.03) == [0.6]
    turn(rig, 64, 0)
    assert levels(rig, 392.03, 293.66) == [0, 0.5]


def test_splits_by_channel_and_key():
    group = "{voices: 2, notes: %s, nodes: {o: {type: sine, freq: %d, level: -20}}, out: o}"
    splits = {"{keys: [C1, B2]}": 100, "{keys: [C3, C6], channel: 1}": 200, "{channel: 10}": 300}
    nodes = "".join(f"  g{hertz}: {group % (notes, hertz)}\n" for notes, hertz in splits.items())
    rig = Rig(f"nodes:\n{nodes}out: [g100, g200, g300]")
    for key, channel, heard in [(40, 0, [1, 0, 0]), (60, 0, [0, 1, 0]), (60, 9, [0, 0, 1])]:
        key_down(rig, key, channel=channel)
        assert levels(rig, 100, 200, 300) == heard
        key_up(rig, key, channel=channel)
