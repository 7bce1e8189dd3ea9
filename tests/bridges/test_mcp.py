"""The SDK's own client against `sideman mcp serve`."""

import base64
import json
import re
import subprocess
import warnings
from pathlib import Path

import anyio
import jsonschema
import mcp
import mcp_types as types
import psutil
import pytest
from mcp.shared.subscriptions import ResourceUpdated, ToolsListChanged

from sideman.bridges.mcp.prompts import INSTRUCTIONS
from sideman.bridges.mcp.tools import grouped, tool
from sideman.engine.commands.table import Where
from sideman.tools.commands import TABLE
from stack import PATIENCE, SIDEMAN, call, claude, eventually
from support import EXAMPLES, example

pytestmark = pytest.mark.anyio


ERAS = pytest.mark.parametrize("mode", ["auto", "legacy"], ids=["stateless", "handshake"])
TOOLS = {"nodes", "describe", "get", "status", "listen", "audition", "set", "note", "panic", "load"}
TOOLS |= {"edit", "pattern", "map", "save", "transport", "scene", "song", "undo"}


def connect(home, transport, *words, **options):
    if transport == "http":
        return mcp.Client(home.serve_http(*words), **options)
    return claude(*words, **options)


def test_the_list_is_small_and_covers_every_live_command():
    tools = [tool(*each) for each in grouped(TABLE).items()]
    seen = [[each.name, each.description, each.input_schema] for each in tools]
    assert len(tools) <= 18 and len(json.dumps(seen)) / 4 < 5000 and len(INSTRUCTIONS) < 2000
    offered = {command.name for commands in grouped(TABLE).values() for command in commands}
    live = {name for name, c in TABLE.items() if c.where is Where.ENGINE and not c.hidden}
    assert live - offered == {"quit"}
    for each in tools:
        example = json.loads(re.search(r"Example: (.*) Shell: sideman \w", each.description)[1])
        jsonschema.validate(example, each.input_schema)
        jsonschema.Draft202012Validator.check_schema(each.output_schema)
        hints = each.annotations.model_dump(exclude={"title"})
        assert each.title and None not in hints.values()


@ERAS
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_every_tool(home, transport, mode):
    async with connect(home, transport, mode=mode) as client:
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {f"sideman_{name}" for name in TOOLS}
        guide = (await call(client, "nodes"))["guide"]
        assert (await call(client, "nodes", type="reverb"))["parameters"][0]["name"] == "decay"
        assert not home.client.is_engine_running()

        silent = await call(client, "status")
        assert (silent["patch"], silent["peak_db"], silent["device"]) == (None, -120, "null")
        assert (await call(client, "listen"))["lufs"] == -120
        assert "keys" in (await call(client, "describe"))["bundled"]
        assert (await call(client, "audition", text=guide))["after"]["lufs"] > -30
        assert (await call(client, "load", text=example("synth")))["patch"] == "synth"
        assert "room" in (await call(client, "describe"))["flow"]
        await call(client, "set", values={"filter/cutoff": "800Hz"}, by={"master": "-3dB"})
        values = (await call(client, "get", paths=["filter/cutoff", "master"]))["values"]
        assert [each["value"] for each in values] == [800, -3]
        await call(client, "note", notes=["C3"], to="lead", duration="100bars")
        seen = await client.call_tool(
            "sideman_listen", {"source": "osc", "seconds": 0.4, "spectrogram": True}
        )
        assert seen.structured_content["pitch"]["note"] == "C3"
        assert base64.b64decode(seen.content[1].data).startswith(b"\x89PNG")
        added = {"g": {"type": "gain", "in": "room", "mute": False}}
        assert (await call(client, "edit", add=added, rewire={"out": "g"}))["ok"]
        assert (await call(client, "undo"))["undone"] == "add g, rewire out"
        assert "'undo'" in (await call(client, "undo", action="udno"))["error"]["hint"]
        for name, arguments in [
            ("pattern", {"name": "riff", "to": "lead", "steps": "C2 ."}),
            ("map", {"path": "room/mix", "cc": 3}),
            ("scene", {"action": "capture", "name": "one"}),
            ("scene", {"name": "one", "at": "armed"}),
            ("transport", {"action": "pending"}),
            ("transport", {"action": "fire"}),
            ("save", {"file": "kept.yaml"}),
            ("save", {"action": "record"}),
            ("save", {"action": "record", "stop": True}),
            ("panic", {}),
        ]:
            assert (await call(client, name, **arguments))["ok"]
        assert len(list(Path().glob("recordings/*.wav"))) == 1
        eventually(lambda: home.status()["peak_db"] == -120)
        await call(client, "load", patch="keyboards")
        assert (await call(client, "song", action="next"))["number"] == 2


async def test_every_mistake_gets_its_correction():
    Path("evil.py").write_text("open('ran', 'w')")
    async with claude("keys") as client:
        for name, arguments, hint in [
            ("set", {"value": {"mix": 1}}, "'values'"),
            ("set", {"values": {"room/mics": 1}}, "/keys/room/mix"),
            ("set", {"values": {"room/mix": 30}}, "30%"),
            ("set", {"values": {"room/mix": 1}, "at": "baar"}, "'bar'"),
            ("set", {"values": {"room/mix": 1}, "hold": True}, "values"),
            ("note", {"notes": ["H3"]}, "C#4"),
            ("nodes", {"type": "reverbb"}, "'reverb'"),
            ("nodes", {"nodes": ["evil.py"]}, "type"),
            ("listen", {"output": "a.png"}, "source"),
            ("next", {}, '"action": "next"'),
            ("song", {}, "goto"),
            ("load", {"text": "nodes: {a: {type: sew}}"}, "call again"),
        ]:
            assert hint in (await call(client, name, **arguments))["error"]["hint"]
    assert not Path("ran").exists()


@ERAS
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_resources_prompts_and_completion(home, transport, mode):
    Path("mine.yaml").write_text(example("vocal"))
    async with connect(home, transport, "mine.yaml", mode=mode) as client:

        async def read(name):
            return (await client.read_resource(f"sideman://{name}")).contents[0].text

        async def complete(variable, typed):
            reference = types.ResourceTemplateReference(uri="sideman://values/{+path}")
            found = await client.complete(reference, {"name": variable, "value": typed})
            return found.completion.values

        assert await complete("path", "feed") == ["echo/feedback"]
        assert (await complete("patch", "m"))[:3] == ["marimba", "mixer", "mine.yaml"]
        assert {"reverb", "set"} <= set(re.findall(r"\w+", await read("catalog")))
        assert json.loads(await read("patches"))["files"][0] == "mine.yaml"
        assert "voices: 16" in await read("patches/keys")
        assert "sideman_undo" in await read("docs/redo")
        assert "over" in json.loads(await read("schema/set"))["input"]["properties"]
        assert json.loads(await read("nodes/delay"))["category"] == "time"
        prompts = [each.name for each in (await client.list_prompts()).prompts]
        assert prompts == ["design-a-sound", "soundcheck", "run-a-show"]
        filled = await client.get_prompt(prompts[0], {"sound": "{rain}"})
        assert "Design this sound: {rain}." in filled.messages[0].content.text
        assert not home.client.is_engine_running()

        for each in (await client.list_resources()).resources:
            assert await read(each.uri.removeprefix("sideman://"))
        assert len((await client.list_resource_templates()).resource_templates) == 6
        assert await read("patch") == example("vocal")
        assert json.loads(await read("values/hall/mix"))["values"][0]["display"] == "15%"
        assert json.loads(await read("scenes/verse"))["sets"]["/vocal/space"] == "15%"
        for name, said in [
            ("patches/..%2Fx.yaml", "outside"),
            ("value", "values"),
            ("docs/sett", "set"),
        ]:
            with pytest.raises(mcp.MCPError, match=said):
                await read(name)


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_handshake_client_is_told_of_changes_and_warnings(home, transport):
    Path("mine.yaml").write_text(example("synth"))
    told, uri = [], "sideman://values/room/mix"

    async def note(message):
        told.append(message)

    async def until(kind, saying=""):
        with anyio.fail_after(PATIENCE):
            while not (
                found := [each for each in told if isinstance(each, kind) and saying in str(each)]
            ):
                await anyio.sleep(0.01)
        return found[0].params

    words = "mine.yaml", "--tools", "widgets"
    async with connect(home, transport, *words, mode="legacy", message_handler=note) as client:
        await call(client, "status")
        with warnings.catch_warnings(action="ignore"):
            await client.session.subscribe_resource(uri)
            await client.session.set_logging_level("warning")
        home.client.ask("set", values={"room/mix": 0.7})
        assert (await until(types.ResourceUpdatedNotification)).uri == uri
        Path("mine.yaml").write_text("nodes: [")
        await until(types.LoggingMessageNotification, "Not reloaded")
        told.clear()
        home.client.ask("load", patch="keys")
        await until(types.ToolListChangedNotification)
        assert "mix_room_keys" in [each.name for each in (await client.list_tools()).tools]


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_stateless_client_is_told_of_changes_and_of_progress(home, transport):
    uris, steps = ["sideman://values", "sideman://patch"], []

    async def step(progress, *_):
        steps.append(progress)

    async with connect(home, transport, "keys", "--tools", "widgets") as client:
        await client.call_tool("sideman_listen", {"source": "room"}, progress_callback=step)
        assert steps and steps == sorted(set(steps))
        async with client.listen(tools_list_changed=True, resource_subscriptions=uris) as events:
            home.client.ask("load", patch="pad")
            wanted = {ToolsListChanged(), *map(ResourceUpdated, uris)}
            with anyio.fail_after(PATIENCE):
                while wanted:
                    wanted.discard(await anext(aiter(events)))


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


async def test_a_model_reaches_only_allowed_folders(home, tmp_path):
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
        saved = (await call(client, "save", file="keys.yaml"))["saved"]
        assert Path(saved) == home.path.resolve() / "music" / "keys.yaml"


async def test_an_engine_left_alone_saves_its_work_and_ends(home):
    async with claude("--linger", 2) as client:
        await call(client, "load", text=example("mixer"))
        engine = psutil.Process((await call(client, "status"))["pid"])
    eventually(lambda: not engine.is_running() or engine.status() == psutil.STATUS_ZOMBIE)
    assert [path.read_text() for path in home.path.glob("unsaved/*/patch.yaml")] == [
        example("mixer")
    ]


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-06-18"])
def test_a_raw_handshake_gets_nothing_but_json_rpc(home, revision):
    """The MIDI libraries complain of each system that they lack, and the patch is broken."""
    pipe = subprocess.PIPE
    server = home.start(*SIDEMAN, "mcp", "serve", stdin=pipe, stdout=pipe, text=True)
    hello = {"protocolVersion": revision, "capabilities": {}}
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
        if method == "initialize":
            assert reply["result"]["protocolVersion"] == revision
            assert "one call per request" in reply["result"]["instructions"]
            print('{"jsonrpc":"2.0","method":"notifications/initialized"}', file=server.stdin)
    assert reply["result"]["structuredContent"]["error"]["code"] == "invalid_patch"
    assert server.communicate()[0] == ""
    assert "JACK" in (home.path / "engine.log").read_text()
