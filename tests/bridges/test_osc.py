import struct
import time
from contextlib import closing

import pytest

from sideman.bridges.osc.bridge import OscBridge
from sideman.bridges.osc.packets import build
from sideman.engine.values.errors import SidemanError
from stack import Controller
from support import Rig, example, pitch

CUTOFF = "/synth/lead/filter/cutoff"


@pytest.fixture
def rig():
    return Rig(example("synth"))


@pytest.fixture
def osc(rig):
    with closing(Controller()) as controller:
        ports = controller.out_port, controller.error_port
        with closing(OscBridge(rig.session, 0, *ports)) as bridge:
            controller.port, controller.bridge = bridge.port, bridge
            yield controller


def bundle(*parts, ahead=None):
    tag = 1 if ahead is None else int((time.time() + 2_208_988_800 + ahead) * 2**32)
    sized = (struct.pack(">i", len(part)) + part for part in parts)
    return b"#bundle\0" + struct.pack(">Q", tag) + b"".join(sized)


def nested(depth):
    return bundle(nested(depth - 1)) if depth else build(CUTOFF, 1.0)


def test_it_listens_on_loopback_only(osc):
    assert osc.bridge.status()["osc"]["host"] == "127.0.0.1"


def test_set_and_get(osc):
    osc.send("/LEAD/filter/cutoff", 800)
    osc.send(CUTOFF, "get")
    assert osc.reply() == (CUTOFF, [800, 20, 20_000])


def test_norm_runs_along_the_scale(osc):
    osc.send(f"{CUTOFF}/norm", 0.5)
    assert osc.get(CUTOFF) == pytest.approx(20 * 1000**0.5)


def test_an_alias_from_the_patch(osc):
    osc.send("/1/fader1", 0.5)
    assert osc.get("/synth/echo/feedback") == pytest.approx(0.4)


@pytest.mark.parametrize("address", ["/sideman/note", "/synth/lead/note"])
def test_osc_alone_plays_a_polyphonic_patch(rig, osc, address):
    osc.send(address, 57.0, 100.0)
    osc.get(CUTOFF)
    assert pitch(rig.seconds(1)) == pytest.approx(220, abs=1)
    osc.send(address, 57, 0)
    osc.get(CUTOFF)
    rig.seconds(2)
    assert rig.do("status")["voices"] == 0


def test_a_bundle_dated_ahead_waits_and_holds_up_nothing(rig, osc):
    osc.send_bytes(bundle(build(CUTOFF, 100.0), ahead=3599))
    osc.send_bytes(bundle(build(CUTOFF, 200.0), ahead=60))
    osc.send(CUTOFF, 300.0)
    assert osc.get(CUTOFF) == 300
    rig.seconds(61)
    assert osc.get(CUTOFF) == 200


@pytest.mark.parametrize(
    ("packet", "said"),
    [
        (bundle() + struct.pack(">i", -4), "wrong size"),
        (nested(400), "nested"),
        (build("/" + "*" * 14 + "x", 1.0), "no parameter"),
        (b"/\xff\xfe\0,f\0\0\0\0\0\0", "not valid OSC"),
        (build(CUTOFF, 1.0)[:-2], "cut short"),
        (b"hello", "not OSC"),
        (build("/synth/lead/filter/cutof", 1.0), CUTOFF),
        (build(CUTOFF), "one finite number"),
        (build(CUTOFF, "loud"), "not a frequency"),
        (build(CUTOFF, float("nan")), "one finite number"),
        (build(f"{CUTOFF}/norm", float("inf")), "one finite number"),
        (build("/synth/lead/osc/freq", 1.0), "driven by"),
        (build("/sideman/note", 200, 100), "0 to 127"),
        (bundle(build(CUTOFF, 500.0), build("/nowhere", 1.0)), "no parameter"),
        (bundle(build(CUTOFF, 500.0), ahead=1e6), "clock"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_bad_packet_is_answered_and_counted_and_changes_nothing(rig, osc, packet, said):
    before = rig.do("get")
    osc.send_bytes(packet)
    assert said in osc.error()
    assert (rig.do("get"), osc.bridge.status()["osc"]["refused"]) == (before, 1)
    osc.send(CUTOFF, 640.0)
    assert osc.get(CUTOFF) == 640


def test_the_root_answers_in_full_straight_after_each_load(rig, osc):
    for name in ["mixer", "synth"] * 15:
        rig.do("load", text=example(name))
        osc.send("/", "get")
        paths = [each["path"] for each in rig.do("get")["values"]]
        assert [osc.reply()[0] for _ in paths] == paths


def test_a_port_that_is_taken_is_an_error(rig, osc):
    with pytest.raises(SidemanError, match="cannot listen"):
        OscBridge(rig.session, osc.port)
