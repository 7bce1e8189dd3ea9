import json
import socket
import struct
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pythonosc import slip

from sideman.bridges.osc.bridge import OscBridge
from sideman.bridges.osc.settings import OscSettings
from sideman.bridges.osc_packets import build, parse
from sideman.engine.values.errors import SidemanError
from stack import PATIENCE, Controller, eventually
from support import RATE, Rig, example, pitch

CUTOFF = "/synth/lead/filter/cutoff"


@pytest.fixture
def rig():
    (made := Rig(example("synth"))).frames(128)
    return made


@pytest.fixture
def osc(rig):
    with closing(Controller()) as controller:
        ports = {"osc_out_port": controller.out_port, "osc_error_port": controller.error_port}
        with closing(OscBridge(rig.session, OscSettings(0, **ports))) as bridge:
            controller.port, controller.bridge = bridge.port, bridge
            yield controller


@pytest.fixture
def other(osc):
    """A second controller on the same host, with ports of its own."""
    with closing(Controller()) as controller:
        controller.port = osc.port
        controller.send("/synth", "outport", controller.out_port)
        controller.send("/synth", "errport", controller.error_port)
        yield controller


def told(rig, controller, address, value=None):
    """Runs the engine until some feedback has come, and returns all that has, by address."""

    def has_come():
        rig.frames(480)
        shown = dict(controller.feedback())
        return address in shown and value in (None, round(shown[address], 4))

    eventually(has_come)
    return dict(controller.shown)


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


def test_an_address_that_has_been_heard_before_is_still_checked(rig, osc):
    for value, expected in [(500.0, 500), (1e9, 20_000), (700, 700), (800, 800)]:
        osc.send(CUTOFF, value)
        assert osc.get(CUTOFF) == expected
    osc.send(CUTOFF, float("nan"))
    assert osc.error().startswith(f"{CUTOFF}: one finite number")
    osc.send("/synth/room/mix", "alias", CUTOFF, 0.0, 1000.0)
    osc.send(CUTOFF, 250.0)
    assert osc.get("/synth/room/mix") == 0.25
    rig.do("load", patch="keys")
    osc.send(CUTOFF, 250.0)
    assert "there is no parameter" in osc.error()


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
        (build("/synth/" + "?" * 300, 1.0), "at most 256"),
        (build("/synth", "desthost", "192.0.2.9"), "not the sender"),
        (build("/synth", "outport", 70_000), "1 to 65535"),
        (build(CUTOFF, "alias", "/a", 1, 1), "must differ"),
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
    for name in ["mixer", "synth"] * 50:
        rig.frames(4800)
        rig.do("load", text=example(name))
        osc.send("/", "get")
        paths = [each["path"] for each in rig.do("get")["values"]]
        assert [osc.reply()[0] for _ in paths] == paths


def test_a_port_that_is_taken_is_an_error(rig, osc):
    with pytest.raises(SidemanError, match="cannot listen"):
        OscBridge(rig.session, OscSettings(osc.port))


def test_a_usual_port_that_is_taken_moves_up_and_says_so(rig, osc, monkeypatch):
    monkeypatch.setattr("sideman.bridges.osc.bridge.PORT", osc.port)
    with closing(OscBridge(rig.session, OscSettings())) as moved:
        assert moved.port >= 5513
        assert f"so OSC listens on {moved.port}" in moved.status()["warnings"][0]


def test_liblo_sends_every_type_over_udp_and_tcp(rig, osc):
    tcp = f"osc.tcp://127.0.0.1:{osc.bridge.status()['osc']['tcp_port']}"
    for where in (["127.0.0.1", str(osc.port)], [tcp]):
        for path, words, wanted in [
            (CUTOFF, ["i", "500"], 500),
            (CUTOFF, ["h", "600"], 600),
            (CUTOFF, ["f", "700.5"], 700.5),
            (CUTOFF, ["d", "800.25"], 800.25),
            (CUTOFF, ["s", "1.5kHz"], 1500),
            ("/synth/room/bypass", ["T"], 1),
            ("/synth/room/bypass", ["F"], 0),
        ]:
            subprocess.run(["oscsend", *where, path, *words], check=True)
            eventually(lambda path=path, wanted=wanted: rig.get(path)["value"] == wanted)


def test_liblo_hears_feedback(rig, osc, home):
    with socket.socket(type=socket.SOCK_DGRAM) as spare:
        spare.bind(("127.0.0.1", 0))
        port = str(spare.getsockname()[1])
    with Path("dump.txt").open("w") as file:
        home.start("oscdump", "-L", port, stdout=file)
    for words in (["si", "outport", port], ["si", "xmit", "1"], ["si", "bundle", "1"]):
        subprocess.run(["oscsend", "127.0.0.1", str(osc.port), "/synth", *words], check=True)
    mixes = iter(np.tile([0.5, 0.75], 5000).tolist())

    def is_dumped():
        rig.set("room/mix", next(mixes))
        rig.frames(480)
        return "/synth/room/mix f 0.750000" in Path("dump.txt").read_text()

    eventually(is_dumped)
    assert osc.bridge.status()["osc"]["subscribers"] == 1


def test_patterns_set_and_get(rig, osc):
    osc.send("/synth/{echo,room}/m[a-z]x", 0.75)
    osc.send("/lead/*/release/norm", 0.0)
    osc.send("/synth/*/mi?", "get")
    assert [osc.reply() for _ in "ab"] == [
        (f"/synth/{n}/mix", [0.75, 0, 1]) for n in ("echo", "room")
    ]
    assert {rig.get(f"{name}/release")["value"] for name in ("env", "sweep")} == {0}


def test_time_tags_keep_their_distance_on_the_audio_clock(rig, osc):
    rig.do(
        "load",
        text="""
        controls: {step: {value: 0, smooth: 0}}
        nodes: {v: {voices: 1, nodes: {g: {type: gain, in: note.gate, gain: -12dB}}, out: g}}
        out: [step, v]
    """,
    )
    base = time.time() + 5

    def at(offset, *parts):
        return bundle(*parts, ahead=base + offset - time.time())

    note_on, note_off = (build("/sideman/note", 60, velocity) for velocity in (100, 0))
    steps = [
        at(0, build("/step", 0.5)),
        at(0.1, note_on),
        at(0.25, note_off),
        at(0.3, build("/step", 0.1)),
    ]
    osc.send_bytes(bundle(*steps))
    osc.get("/step")
    edges = np.flatnonzero(abs(np.diff(rig.seconds(6))) > 0.1)
    assert edges[1:] - edges[0] == pytest.approx([0.1 * RATE, 0.25 * RATE, 0.3 * RATE], abs=24)


def test_a_dated_scene_waits_and_a_note_cannot_end_before_it_begins(rig, osc):
    rig.do("load", text=example("synth") + "scenes: {wet: {room/mix: 90%}}")
    osc.send_bytes(bundle(build("/sideman/scene", "wet"), build("/sideman/note", 60, 99), ahead=20))
    osc.send("/sideman/note", 60, 0)
    osc.get(CUTOFF)
    rig.seconds(5)
    assert osc.get("/room/mix") == 0.25
    rig.seconds(20)
    assert (osc.get("/room/mix"), rig.do("status")["voices"]) == (pytest.approx(0.9), 0)


def test_waiting_bundles_are_bounded_and_leave_room_for_the_performer(rig, osc):
    for _ in range(11):
        osc.send_bytes(bundle(*[bundle(build(CUTOFF, 1e2), ahead=900 + n) for n in range(100)]))
    assert "can wait" in osc.error()
    rig.frames(128)
    assert rig.call("note", notes=["C4"], at="1s")["ok"]


def test_a_press_and_its_release_in_one_burst_are_both_heard(rig, osc):
    rig.do("load", text="controls: {hit: {type: button}}\nnodes: {}\nout: hit")
    with rig.session.lock:
        for value in [0.0] * 5 + [1.0, 0.0]:
            osc.send("/hit", value)
    assert osc.get("/hit") == 0 and rig.seconds(0.1).max() > 0.8


def test_fausts_hello_get_and_json(osc):
    osc.send("/*", "hello")
    assert osc.reply() == ("/synth", ["127.0.0.1", osc.port, osc.out_port, osc.error_port])
    osc.send("/synth", "get")
    assert [osc.reply()[1] for _ in range(8)] == [
        ["xmit", 0],
        ["bundle", 0],
        ["desthost", "127.0.0.1"],
        ["json"],
        ["outport", osc.out_port],
        ["errport", osc.error_port],
        ["alias", "/1/fader1", 0, 1],
        [-12, -120, 12],
    ]
    osc.send("/synth", "json")
    text = next(given[1] for _, given in iter(osc.reply, None) if given[0] == "json")
    (root,) = json.loads(text)["ui"]
    decay = root["items"][-1]["items"][0]
    assert (root["label"], decay["type"], decay["init"]) == ("synth", "hslider", 2.5)
    assert decay["address"] == "/synth/room/decay" and {"unit": "s"} in decay["meta"]


def test_fausts_aliases_are_linear_and_take_several_values(osc):
    for path, alias in ((CUTOFF, "/xy/0"), ("/synth/room/mix", "/xy/1"), (CUTOFF, "/knob")):
        osc.send(path, "alias", alias, -1.0, 1.0)
    osc.send("/xy", 0.0, 0.5, 9.0)
    assert (osc.get(CUTOFF), osc.get("/synth/room/mix")) == (10_010, 0.75)
    osc.send(CUTOFF, "alias", "/xy/0")
    osc.send("/xy", 1.0, 1.0)
    assert (osc.get(CUTOFF), osc.get("/synth/room/mix")) == (10_010, 1)
    osc.send(CUTOFF, "alias")
    osc.send("/knob", 1.0)
    assert "no parameter" in osc.error()


def test_xmit_and_its_filter(rig, osc):
    osc.send("/synth", "xmit", 1)
    osc.send("/synth", "xmitfilter", "/synth/room")
    osc.get(CUTOFF)
    rig.do("set", values={"room/mix": 0.6, "echo/feedback": 0.4})
    shown = told(rig, osc, "/1/fader1", 0.5)
    assert shown["/synth/echo/feedback"] == pytest.approx(0.4) and "/synth/room/mix" not in shown

    osc.send("/synth", "xmit", 2)
    osc.send(CUTOFF, 99.0)
    assert "only aliases" in osc.error()
    osc.feedback().clear()
    rig.do("set", values={"cutoff": 300, "echo/feedback": 0.2})
    assert told(rig, osc, "/1/fader1", 0.25).keys() == {"/1/fader1"}


def test_feedback_takes_each_senders_form_and_is_never_an_echo(rig, osc, other):
    osc.send("/synth", "outport", osc.out_port)
    osc.send("/synth", "errport", osc.error_port)
    for step in range(1, 201):
        osc.send("/Lead/Filter/Cutoff/norm", step / 400)
    other.send("/synth/room/mix", 0.75)
    told(rig, osc, "/room/mix/norm", 0.75)
    osc.send("/Lead/Filter/Cutoff/norm", 1.0)
    told(rig, other, CUTOFF, 20_000)
    assert "/Lead/Filter/Cutoff/norm" not in dict(osc.shown)
    assert "/synth/room/mix" not in dict(other.shown)
    rig.set("cutoff", 20)
    told(rig, osc, "/Lead/Filter/Cutoff/norm", 0)


def test_a_controller_is_told_what_a_passing_tool_on_its_host_has_set(rig, osc):
    osc.send("/room/mix/norm", 0.1), osc.send("/room/mix/norm", 0.2)
    osc.get("/room/mix")
    with socket.socket(type=socket.SOCK_DGRAM) as tool:
        tool.sendto(build("/synth/room/mix", 0.75), ("127.0.0.1", osc.port))
    told(rig, osc, "/room/mix/norm", 0.75)


def test_feedback_is_coalesced_follows_ramps_and_stops_for_xmit_0(rig, osc, other):
    other.send("/synth", "xmit", 1)
    other.get(CUTOFF)
    with rig.session.lock:
        for hertz in range(1000, 2001):
            rig.set("cutoff", hertz)
        rig.frames(128)
    told(rig, other, CUTOFF, 2000)
    assert len([value for address, value in other.shown if address == CUTOFF]) <= 2
    rig.set("room/mix", 1, over="1s")
    for value in (0.4, 0.55):
        rig.seconds(0.2)
        eventually(
            lambda value=value: (
                dict(other.feedback()).get("/synth/room/mix") == pytest.approx(value, abs=0.02)
            )
        )
    other.send("/synth", "xmit", 0)
    other.send(CUTOFF, 100.0)
    other.get(CUTOFF)
    assert osc.bridge.status()["osc"]["subscribers"] == 0


def test_a_scene_or_a_request_brings_everything_and_meters_come_when_asked(rig, osc):
    extra = "  vu: {type: meter, in: room}\nout: vu\nscenes: {wet: {room/mix: 90%}}"
    rig.do("load", text=example("synth").replace("out: room", extra))
    everything = {p.path for p in rig.session.parameters.paths.items.values() if p.is_lasting}
    for cause in (lambda: osc.send("/sideman/sync"), lambda: rig.do("scene", name="wet")):
        osc.feedback().clear()
        cause()
        eventually(lambda: told(rig, osc, "/sideman/master").keys() == everything)
    osc.send("/sideman/meters", 1)
    rig.do("note", notes=["C4"], duration=900)
    eventually(lambda: told(rig, osc, "/synth/vu/peak")["/synth/vu/peak"] > -30)
    eventually(lambda: osc.reply()[1][0] > -30)


def connect(osc):
    address = "127.0.0.1", osc.bridge.status()["osc"]["tcp_port"]
    return socket.create_connection(address, PATIENCE)


def test_tcp_answers_on_its_connection_and_its_notes_end_with_it(rig, osc):
    with connect(osc) as line:
        packets = build("/sideman/note", 60, 100), build(CUTOFF, "get")
        line.sendall(slip.END.join(packets) + slip.END)
        assert parse(slip.decode(line.recv(999)))[0][:2] == (CUTOFF, [1200, 20, 20_000])
        assert rig.seconds(0.1).any()
    eventually(lambda: len(rig.seconds(0.5)) and rig.do("status")["voices"] == 0)


def test_a_web_page_cannot_speak_to_the_tcp_port(rig, osc):
    with connect(osc) as line:
        line.sendall(b"POST / HTTP/1.1\r\n\r\n" + slip.encode(build(CUTOFF, 99.0)))
        while line.recv(999):
            pass
    assert osc.get(CUTOFF) == 1200


def test_a_client_that_never_reads_delays_nobody(rig, osc):
    with socket.socket() as line:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        line.connect(("127.0.0.1", osc.bridge.status()["osc"]["tcp_port"]))
        for hertz in range(100, 400):
            line.sendall(slip.encode(build("/synth", "json")) * 3)
            osc.send(CUTOFF, hertz)
            assert osc.get(CUTOFF) == hertz
