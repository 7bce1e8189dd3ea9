"""The SDK's own client against `sideman mcp serve`, on standard input and output."""

import json
import os
import re
import subprocess

import mcp
import psutil
import pytest

from stack import SIDEMAN, eventually
from support import EXAMPLES, example

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def claude(*words, cwd=None, **options):
    arguments = [*SIDEMAN[1:], "mcp", "serve", *map(str, words)]
    server = mcp.StdioServerParameters(
        command=SIDEMAN[0], args=arguments, env=dict(os.environ), cwd=cwd
    )
    return mcp.Client(server, **options)


async def call(client, name, /, **arguments):
    result = await client.call_tool(f"sideman_{name}", arguments)
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.is_error == (not result.structured_content["ok"])
    return result.structured_content


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["stateless", "handshake"])
async def test_every_tool(home, options):
    async with claude(**options) as client:
        tools = (await client.list_tools()).tools
        names = ["describe", "get", "set", "note", "load", "status", "panic", "edit", "pattern"]
        names += ["save", "record", "transport", "scene", "song", "pending", "history"]
        assert [tool.name for tool in tools] == [f"sideman_{name}" for name in names]
        assert all(
            tool.title and re.search(r"Shell: sideman \w", tool.description) for tool in tools
        )
        assert not home.client.is_engine_running()

        silent = await call(client, "status")
        assert (silent["patch"], silent["peak_db"], silent["device"]) == (None, -120, "null")
        assert (await call(client, "load", text=example("synth")))["patch"] == "synth"
        assert "/synth/room" in (await call(client, "describe"))["flow"]
        await call(client, "set", values={"filter/cutoff": "800Hz"}, by={"master": "-3dB"})
        values = (await call(client, "get", paths=["filter/cutoff", "master"]))["values"]
        assert [each["value"] for each in values] == [800, -3]
        await call(client, "note", notes=["C3", "G3"], to="lead", duration="100bars")
        eventually(lambda: home.status()["peak_db"] > -30)
        added = {
            "add": {"g": {"type": "gain", "in": "room", "mute": False}},
            "rewire": {"out": "g"},
        }
        assert (await call(client, "edit", **added))["ok"]
        assert (await call(client, "history", action="undo"))["undone"] == "add g, rewire out"
        assert "'undo'" in (await call(client, "history", action="udno"))["error"]["hint"]
        await call(client, "panic")
        eventually(lambda: home.status()["peak_db"] == -120)


async def test_arguments_as_clients_really_send_them():
    async with claude(EXAMPLES / "synth.yaml") as client:
        assert (await call(client, "set", values='{"room/mix": 0.4}'))["values"][0]["value"] == 0.4
        assert (await call(client, "set", values={"room/mix": "0.5"}))["values"][0]["value"] == 0.5
        assert (await call(client, "set", values={"room/mix": "nan"}))["ok"] is False
        assert (await call(client, "get", paths='["room/mix"]'))["values"][0]["value"] == 0.5
        assert (await call(client, "note", notes=[60, "E4"]))["notes"] == ["C4", "E4"]
        assert (await call(client, "quit"))["error"]["code"] == "unknown_command"


async def test_two_servers_share_one_engine_and_either_may_close():
    async with claude("keys") as second:
        async with claude("keys") as first:
            await call(first, "set", values={"room/mix": 0.9})
            engine = (await call(first, "status"))["pid"]
            assert (await call(second, "status"))["pid"] == engine
        assert (await call(second, "status"))["pid"] == engine
        assert (await call(second, "get", paths=["room/mix"]))["values"][0]["value"] == 0.9


async def test_a_model_reaches_only_allowed_folders(tmp_path):
    (songs := tmp_path / "songs").mkdir()
    for folder in (songs, tmp_path):
        (folder / "song.yaml").write_text(example("mixer"))
    async with claude("--allow", songs) as client:
        assert (await call(client, "load", patch="song.yaml"))["file"] == str(songs / "song.yaml")
        for outside in ({"patch": "../song.yaml"}, {"text": "use: ../song.yaml"}):
            assert (await call(client, "load", **outside))["error"]["code"] == "path_not_allowed"
    async with claude(cwd="/") as client:
        refused = await call(client, "load", patch=str(tmp_path / "song.yaml"))
        assert refused["error"]["code"] == "path_not_allowed"
        assert (await call(client, "load", patch="keys"))["ok"]


async def test_an_engine_left_alone_saves_its_work_and_ends(home):
    async with claude("--linger", 2) as client:
        await call(client, "load", text=example("mixer"))
        engine = psutil.Process((await call(client, "status"))["pid"])
    eventually(lambda: not engine.is_running() or engine.status() == psutil.STATUS_ZOMBIE)
    assert [path.read_text() for path in home.path.glob("unsaved/*/patch.yaml")] == [
        example("mixer")
    ]


def test_standard_output_holds_nothing_but_json_rpc(home):
    """The MIDI libraries complain of each system that they lack, and the patch is broken."""
    pipe = subprocess.PIPE
    server = home.start(*SIDEMAN, "mcp", "serve", stdin=pipe, stdout=pipe, text=True)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    requests = [
        ("initialize", hello | {"clientInfo": {"name": "test", "version": "1"}}),
        ("tools/call", {"name": "sideman_status"}),
        ("tools/call", {"name": "sideman_load", "arguments": {"text": "nodes: ["}}),
    ]
    for number, (method, params) in enumerate(requests):
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        print(json.dumps(request), file=server.stdin, flush=True)
        reply = json.loads(server.stdout.readline())
        assert (reply["jsonrpc"], reply["id"]) == ("2.0", number)
        print('{"jsonrpc":"2.0","method":"notifications/initialized"}', file=server.stdin)
    assert reply["result"]["structuredContent"]["error"]["code"] == "invalid_patch"
    assert server.communicate()[0] == ""
    assert "JACK" in (home.path / "engine.log").read_text()
