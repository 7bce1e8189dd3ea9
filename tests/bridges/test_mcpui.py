"""What carries over from FAUST's McpUI."""

import json
import subprocess
from pathlib import Path

import mcp
import pytest

from sideman.bridges.mcp.widgets import mcpui_name
from stack import SIDEMAN, call, claude, eventually, sideman

pytestmark = pytest.mark.anyio

MIXER = """
name: My Mixer
controls: {Level (dB): -6dB, Play/Pause: {type: toggle}, a-b: 0, a.b: 0, a_b: 0}
nodes:
  Channel 3:
    controls: {Level: 0, play: {type: button}}
    nodes:
      osc: {type: sine, level: -12dB}
      amp: {type: vca, in: osc, amount: play}
    out: amp
out: Channel 3
"""
HOOK = '''
def register(sideman):
    sideman.version = "2.1.0"

    @sideman.tool
    def swell(decibels: float, bars: int = 1):
        """Moves the master."""
        return sideman.call("set", by={"master": decibels})["values"][0]["display"] * (1 // bars)
'''


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["Mixer", "Channel 3", "Level"], "Level_Channel_3_Mixer"),
        (["Mixer", "Level (dB)"], "Level_dB_Mixer"),
        (["Mixer", "Play/Pause"], "Play_Pause_Mixer"),
        (["Mixer -", " a - b"], "a_b_Mixer"),
        (["é"], "param"),
        (["x" * 30, "y" * 30], "y" * 30 + "_" + "x" * 19),
    ],
)
def test_names(labels, name):
    assert mcpui_name(labels) == name


async def test_a_tool_for_each_parameter(home):
    Path("mixer.yaml").write_text(MIXER)
    async with claude("mixer.yaml", "--tools", "widgets", mode="legacy") as client:

        async def move(name, value):
            return (await client.call_tool(f"{name}_My_Mixer", {"value": value})).content[0].text

        assert client.server_info.name == "My Mixer"
        tools = {each.name: each for each in (await client.list_tools()).tools}
        assert not home.client.is_engine_running()
        assert {"Level_dB_My_Mixer", "Play_Pause_My_Mixer", "sideman_set"} < tools.keys()
        assert [name for name in tools if "a_b" in name] == [
            f"a_b_My_Mixer{n}" for n in ("", "_2", "_3")
        ]
        level = tools["Level_Channel_3_My_Mixer"]
        assert (
            level.description == "Control Level (Channel 3 > My Mixer): range [0.000000, 1.000000]"
        )
        assert level.input_schema["required"] == ["value"]

        assert (
            await move("Level_Channel_3", "0.8") == "Level (Channel 3 > My Mixer) set to 0.800000"
        )
        assert await move("Level_Channel_3", 7) == "Level (Channel 3 > My Mixer) set to 1.000000"
        assert (
            await move("freq_osc_Channel_3", "2kHz")
            == "freq (osc > Channel 3 > My Mixer) set to 2000.000000"
        )
        assert "bad_value" in await move("Level_Channel_3", "nan")
        await move("play_Channel_3", "1")
        home.wait_seconds(0.6)
        assert home.status()["peak_db"] == pytest.approx(-12, abs=0.1)
        await move("play_Channel_3", "0")
        eventually(lambda: home.status()["peak_db"] == -120)
        with pytest.raises(mcp.MCPError) as caught:
            await move("Nothing", "1")
        assert caught.value.code == -32602


@pytest.mark.parametrize(
    ("request_", "key"),
    [
        ('"method": "tools/list"', "tools"),
        ('"method": "tools/call", "params": {"name": "sideman_status"}', "content"),
    ],
)
def test_one_bare_line_gets_an_answer_and_is_logged(request_, key):
    line = f'{{"jsonrpc": "2.0", "id": "1", {request_}}}\n'
    words = [*SIDEMAN, "mcp", "serve", "--log", "traffic.log"]
    done = subprocess.run(words, input=line, capture_output=True, text=True, check=True, timeout=60)
    assert (reply := json.loads(done.stdout))["id"] == "1" and reply["result"][key]
    logged = [each.split(" ", 2) for each in Path("traffic.log").read_text().splitlines()]
    assert [(arrow, json.loads(text)) for _, arrow, text in logged] == [
        ("<-", json.loads(line)),
        ("->", reply),
    ]


async def test_ones_own_name_version_and_tools():
    Path("mine.py").write_text(HOOK)
    async with claude("--extend", "mine.py", "--name", "Desk", mode="legacy") as client:

        async def swell(**arguments):
            return (await client.call_tool("swell", arguments)).structured_content

        assert (client.server_info.name, client.server_info.version) == ("Desk", "2.1.0")
        own = (await client.list_tools()).tools[-1]
        assert (own.description, own.input_schema["required"]) == (
            "Moves the master.",
            ["decibels"],
        )
        assert [(await swell(decibels=n))["result"] for n in ("-4", 9)] == ["-4 dB", "0 dB"]
        assert (await swell())["error"]["code"] == "bad_argument"
        assert "mine.py:8" in (await swell(decibels=1, bars=0))["error"]["message"]
        assert (await call(client, "status"))["ok"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--extend", "none.py"], "none.py"),
        (["--tools", "widget"], "'widgets'"),
        (["--http", "x:y"], "8765"),
    ],
)
def test_a_bad_flag_is_explained(words, said):
    done = sideman("mcp", "serve", *words)
    assert (done.returncode, done.stdout) == (2, "") and said in done.stderr
