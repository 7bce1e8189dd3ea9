import numpy as np
import pytest

from support import Rig, db, key_down, key_up, largest_step, level_at, peak, pitch, sine_step


def organ(voices=2, notes="{}", release="50ms"):
    return f"""
        nodes:
          organ:
            voices: {voices}
            notes: {notes}
            nodes:
              osc: {{type: sine, freq: note.freq, level: -12dB}}
              env: {{type: adsr, gate: note.gate, attack: 10ms, sustain: 1, release: {release}}}
              amp: {{type: vca, in: osc, amount: env}}
            out: amp
        out: organ
    """


def hertz(key):
    return 440 * 2 ** ((key - 69) / 12)


def sounding(rig, keys):
    audio = rig.seconds(0.5)[4800:]
    return [key for key in keys if db(level_at(audio, hertz(key))) > -30]


def test_stealing_takes_the_oldest_note_without_a_click():
    rig, pieces = Rig(organ(), raw=True), []
    for key in (33, 38, 43):
        key_down(rig, key)
        pieces.append(rig.seconds(0.1045))
    assert largest_step(np.concatenate(pieces)) < 3 * sine_step(hertz(43), 0.25)
    assert sounding(rig, [33, 38, 43]) == [38, 43]


def test_a_released_note_is_stolen_before_a_held_one():
    rig = Rig(organ(release="20s"), raw=True)
    key_down(rig, 50)
    key_down(rig, 60)
    rig.seconds(0.1)
    key_up(rig, 60)
    key_down(rig, 70)
    assert sounding(rig, [50, 60, 70]) == [50, 70]


def test_a_voice_ends_once_it_is_released_and_silent():
    rig = Rig(organ(), raw=True)
    rig.do("note", notes=["A4"], duration="200ms")
    assert pitch(rig.seconds(0.2)) == pytest.approx(440, abs=0.5)
    assert rig.do("status")["voices"] == 1
    rig.seconds(0.3)
    assert rig.do("status")["voices"] == 0
    assert peak(rig.seconds(0.1)) == 0


def test_every_voice_of_a_large_group_sounds():
    rig, keys = Rig(organ(voices=40), raw=True), list(range(60, 100))
    rig.do("note", notes=keys)
    assert sounding(rig, range(55, 105)) == keys


def test_a_tap_shorter_than_a_block_is_heard():
    rig = Rig(organ(), raw=True)
    rig.frames(5)
    key_down(rig, 69)
    key_up(rig, 69)
    assert db(peak(rig.seconds(0.1))) > -50


def test_a_group_hears_only_its_notes():
    notes = "{device: nord, channel: 2, keys: [C4, B4], velocity: [50%, 100%], transpose: 1oct}"
    rig = Rig(organ(8, notes), raw=True)
    key_down(rig, 60, channel=1, device="Nord Stage")
    key_down(rig, 62, channel=0, device="Nord Stage")
    key_down(rig, 64, channel=1, device="Pads")
    key_down(rig, 65, channel=1, device="Nord Stage", velocity=20)
    key_down(rig, 72, channel=1, device="Nord Stage")
    assert sounding(rig, range(55, 90)) == [72]


def test_note_signals():
    patch = "nodes: {{v: {{voices: 1, nodes: {{it: {{type: vca, in: {}}}}}, out: it}}}}\nout: v"
    for name, value in {"freq": 220, "gate": 1, "velocity": 0.25, "key": 57}.items():
        rig = Rig(patch.format(f"note.{name}"), raw=True)
        rig.do("note", notes=["A3"], velocity="25%")
        assert rig.seconds(0.1)[-1] == pytest.approx(value)
