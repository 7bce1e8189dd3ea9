import pytest

from support import Rig, key_down

DESK = """
    nodes:
      a: {nodes: {o: {type: sine, level: -6dB}, m: {type: meter, in: o}}, out: m}
      b: {nodes: {o: {type: sine, level: -18dB}, m: {type: meter, in: o}}, out: m}
      tuner: {type: pitch, in: a}
      v: {voices: 4, nodes: {m: {type: meter, in: note.velocity}}, out: m}
    out: b
"""


def test_meters_read_as_paths_even_where_nothing_is_heard():
    rig = Rig(DESK)
    assert rig.get("a/m/peak")["display"] == "-inf dB"
    for key, velocity in [(60, 127), (62, 13)]:
        key_down(rig, key, velocity)
    rig.seconds(1)
    readings = rig.do("get", paths=["a/m/peak", "b/m/peak", "tuner/freq", "v/m/peak"])["values"]
    assert [each["value"] for each in readings] == pytest.approx([-6, -18, 440, -19.8], abs=0.05)
    assert rig.do("status")["warnings"] == []


def test_a_meter_cannot_be_set():
    assert Rig(DESK).call("set", values={"a/m/peak": 0})["error"]["code"] == "read_only"
