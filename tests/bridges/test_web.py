"""OSCQuery, FAUST's HTTP, and who may use them, against a real `play`."""

import json
import os
import re
import socket
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
import zeroconf
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from sideman.bridges.osc_packets import build, parse
from stack import PATIENCE, Controller, Home, envelope, eventually, in_own_network, sideman, stop
from support import EXAMPLES, example

CUTOFF = "/synth/lead/filter/cutoff"


def get(address, path, source=None, **headers):
    connection = HTTPConnection(address, timeout=PATIENCE, source_address=source and (source, 0))
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    response = connection.getresponse()
    text, is_json = response.read().decode(), "json" in response.getheader("Content-Type", "")
    return response.status, json.loads(text) if is_json else text


@pytest.fixture
def web(home):
    home.play(EXAMPLES / "synth.yaml")
    return f"127.0.0.1:{home.status()['panel']['port']}"


def test_oscquery_and_fausts_http(home, web):
    assert f"PANEL http://{web}/" in home.output
    info = get(web, "/?HOST_INFO")[1]
    assert (info["OSC_PORT"], info["EXTENSIONS"]["LISTEN"]) == (home.status()["osc"]["port"], True)
    node = get(web, "/")[1]["CONTENTS"]["synth"]["CONTENTS"]["room"]["CONTENTS"]["decay"]
    assert node == get(web, "/synth/room/decay")[1]
    assert [node[key] for key in ("TYPE", "ACCESS", "VALUE", "UNIT")] == [
        "f",
        3,
        [2.5],
        ["time.second"],
    ]
    assert get(web, f"{CUTOFF}?RANGE")[1] == {"RANGE": [{"MIN": 20, "MAX": 20_000}]}
    assert get(web, "/synth/room/bypass?VALUE")[1] == {"VALUE": [False]}
    assert [get(web, path)[0] for path in ("/synth/nope", "/synth?COLOUR", "/synth?VALUE")] == [
        404,
        400,
        204,
    ]

    assert get(web, "/JSON")[1]["ui"][0]["items"][-1]["label"] == "room"
    assert get(web, f"{CUTOFF}?value=640") == (200, f"{CUTOFF} 640.000000 \n")
    assert get(web, "/synth/room", Accept="text/plain")[1].startswith(
        "/synth/room/decay 2.500000 \n"
    )
    assert (get(web, f"{CUTOFF}?value=nan")[0], home.value("cutoff")) == (400, 640)
    assert get(web, "/%20panel/../app.py")[0] == 404


def test_listen_and_notices(home, web):
    with connect(f"ws://{web}/") as line:

        def heard(wanted):
            return next(m for m in iter(lambda: line.recv(PATIENCE), None) if wanted(m))

        for command, path in (
            ("LISTEN", "/synth/room/mix"),
            ("LISTEN", CUTOFF),
            ("IGNORE", "/synth/room/mix"),
        ):
            line.send(json.dumps({"COMMAND": command, "DATA": path}))
        line.send("[not json"), line.send(b"\xff")
        assert b"it is not OSC" in heard(lambda m: m.startswith(b"/sideman/error"))
        line.send(build("/synth/echo/mix", 0.5))
        eventually(lambda: home.value("echo/mix") == 0.5)
        home.client.ask("set", values={"room/mix": 0.9, "cutoff": 900}, over="200ms")
        assert heard(
            lambda m: parse(m)[0][:2] == (CUTOFF, [900]) or parse(m)[0].address != CUTOFF
        ) == build(CUTOFF, 900.0)
        home.client.ask("edit", add={"g": "{type: vca, in: room}"}, rewire={"out": "g"})
        notices = [json.loads(heard(lambda m: isinstance(m, str))) for _ in range(2)]
        assert notices == [
            {"COMMAND": "PATH_ADDED", "DATA": "/synth/g/amount"},
            {"COMMAND": "PATH_CHANGED", "DATA": "/"},
        ]


def test_the_socket_takes_all_that_the_tree_offers_and_its_notes_end_with_it(home, web):
    with connect(f"ws://{web}/") as line:
        line.send(build("/sideman/start")), line.send(build("/sideman/note", 60, 100))
        eventually(lambda: home.status()["running"] and home.status()["voices"])
    eventually(lambda: not home.status()["voices"])


def test_a_monitor_that_connects_before_its_panel_waits_for_the_sound(web):
    with connect(f"ws://{web}/%20panel/audio") as monitor, connect(f"ws://{web}/%20panel/socket"):
        assert len(monitor.recv(PATIENCE)) % 4 == 0


def test_other_websites_and_names_are_refused(home, web):
    for headers, status in [
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "same-site"}, 403),
        ({"Referer": f"http://{web}.example/"}, 403),
        ({"Host": "a.example"}, 421),
        ({"Host": web.replace("127.0.0.1", "0.0.0.0")}, 421),
    ]:
        assert get(web, f"{CUTOFF}?value=99", **headers)[0] == status
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://{web}/%20panel/socket", origin="http://127.0.0.1:1")
    assert home.value("cutoff") == 1200


def test_a_panel_runs_only_its_own_commands_and_lets_go_when_it_leaves(home, web):
    home.client.ask("load", text=example("synth") + "controls: {hit: {type: button}}")
    with connect(f"ws://{web}/%20panel/socket") as line:
        for request in [
            {"command": "key", "arguments": {"key": 60}},
            {"command": "touch", "arguments": {"positions": {"hit": 1}}, "held": ["hit"]},
            {"command": "save", "arguments": {"file": "a.yaml"}},
        ]:
            line.send(json.dumps(request))
        news = (json.loads(text) for text in iter(lambda: line.recv(PATIENCE), None))
        assert (
            next(each for each in news if "reply" in each)["reply"]["error"]["code"]
            == "unknown_command"
        )
        eventually(lambda: (home.status()["voices"], home.value("hit")) == (1, 1))
    eventually(lambda: (home.status()["voices"], home.value("hit")) == (0, 0))


def test_a_panel_that_never_reads_holds_up_no_other(home, web):
    home.client.ask("load", patch="mixer")
    stuck = socket.socket()
    stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    stuck.connect(("127.0.0.1", int(web.partition(":")[2])))
    address = f"ws://{web}/%20panel/socket"
    with connect(address, sock=stuck, max_queue=1, close_timeout=0), connect(address) as line:
        for gain in range(1, 25):
            home.client.ask("load", patch="mixer")
            home.client.ask("set", values={"master": -gain})
            while json.loads(line.recv(PATIENCE))["values"].get("/sideman/master", [0])[0] != -gain:
                pass


def test_a_chosen_port_that_is_taken_is_an_error(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = sideman("play", "keys", "--http-port", taken.getsockname()[1])
    assert done.returncode == 2 and "--http-port" in done.stderr
    assert not home.client.is_engine_running()


def on_the_network():
    def services():
        with closing(zeroconf.Zeroconf(["10.9.8.7"])) as responder:
            name = f"Sideman on {socket.gethostname().partition('.')[0][:40]}._oscjson._tcp.local."
            info = responder.get_service_info("_oscjson._tcp.local.", name, 2500)
            return info and [info.parsed_addresses(), info.port]

    def status(path, **options):
        return get("10.9.8.7:5510", path, **options)[0]

    found = {}
    os.environ["SIDEMAN_HOME"] = str(Path("lan").absolute())
    with closing(Home(Path("lan").absolute())) as home:
        (home.path / "rig.yaml").write_text("device: null")
        play = home.play("keys")
        found["closed"] = home.status()["osc"], services()
        stop(play)
        play = home.play("keys", "--lan")
        token = re.search(r"Open http://10.9.8.7:5510/\?token=(\S+)", home.output)[1]
        found["open"] = [status(path) for path in ("/", "/JSON", "/master?value=-9", "/?token=x")]
        found["open"] += [
            status(f"/master?value=-3&token={token}"),
            status("/", Authorization=f"Bearer {token}"),
        ]
        found |= {
            "master": home.value("master"),
            "mdns": eventually(services),
            "code": "█" in home.output,
        }
        found["is_secret"] = token not in json.dumps(home.status())
        stop(play)
        subprocess.run(["ip", "addr", "add", "10.9.8.9/24", "dev", "lan"], check=True)
        home.play("keys", "--lan-from", "10.9.8.9")
        paths = "/?HOST_INFO", "/master?value=-9", f"/master?value=-9&token={token}"
        found["guests"] = [
            [status(path, source=ip) for path in paths] for ip in ("10.9.8.9", "10.9.8.7")
        ]
    return found


def test_the_network_is_closed_until_it_is_asked_for():
    found = in_own_network(on_the_network)
    osc, services = found.pop("closed")
    assert (osc["host"], osc["port"], osc["tcp_port"], services) == ("127.0.0.1", 5510, 5511, None)
    assert found == {
        "open": [401] * 4 + [200] * 2,
        "master": -3,
        "mdns": [["10.9.8.7"], 5510],
        "code": True,
        "is_secret": True,
        "guests": [[200, 401, 200], [403] * 3],
    }


def widgets(holder):
    for each in (*holder.get("tabs", ()), *holder.get("widgets", ())):
        yield from (each, *widgets(each))


def test_every_widget_of_an_exported_layout_works(home):
    text = example("synth") + "controls: {way: {choices: ['#{1}', b]}}\nscenes: {'JS{x}': {way: b}}"
    Path("synth.yaml").write_text(text)
    with closing(Controller()) as osc:
        home.play("synth.yaml", "--osc-out-port", osc.out_port)
        osc.port = home.status()["osc"]["port"]
        assert envelope("export")["outputs"][0]["path"] == str(Path("synth.json").absolute())
        assert envelope("export", "synth.yaml")["error"]["code"] == "file_exists"
        every = list(widgets(json.loads(Path("synth.json").read_bytes())["content"]))
        assert len({each["id"] for each in every}) == len(every)
        assert not [
            each
            for each in every
            if re.search(r"(#|JS)\{", str(each.get("values") or each.get("label")))
        ]
        sending = {each["address"]: each for each in every if "address" in each}
        assert {each["target"] for each in sending.values()} == {f"127.0.0.1:{osc.port}"}

        osc.send("/sideman/sync/norm", 1)
        own = {address for address in sending if address.startswith("/synth/")}
        assert len(own) == len(home.client.ask("get", paths=["/synth"])["values"])
        eventually(lambda: own <= dict(osc.feedback()).keys())
        for address in sending.keys() - {
            f"/sideman/{n}" for n in ("next", "previous", "undo", "morph/norm")
        }:
            osc.send(address, 1.0)
        osc.get("/sideman/master")
        assert home.status()["osc"]["refused"] == 0
