import json
import os
from pathlib import Path

import mcp
import pytest

from stack import call, envelope
from support import example

FILES = {
    "claude-code": ".claude.json",
    "claude-desktop": ".config/Claude/claude_desktop_config.json",
    "cursor": ".cursor/mcp.json",
}
THEIRS = {"theme": "dunkel ü", "mcpServers": {"other": {"command": "x", "env": {"A": "1"}}}}


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)


def write(client, data):
    (file := Path(FILES[client])).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file


@pytest.mark.parametrize("client", FILES)
def test_other_entries_are_untouched(client):
    file = write(client, json.dumps(THEIRS).encode("utf-8-sig"))
    file.chmod(0o600)
    for _ in range(2):
        assert [each["client"] for each in envelope("mcp", "install")["installed"]] == [client]
    whole = json.loads(file.read_bytes())
    assert Path(whole["mcpServers"].pop("sideman")["command"]).is_absolute()
    assert (whole, file.stat().st_mode & 0o777) == (THEIRS, 0o600)


@pytest.mark.anyio
async def test_the_entry_works_from_the_root_with_a_bare_environment():
    Path("my songs").mkdir()
    Path("my songs/a.yaml").write_text(example("synth"))
    envelope("mcp", "install", "cursor", "--allow", "my songs", "--patch", "my songs/a.yaml")
    entry = json.loads(Path(FILES["cursor"]).read_bytes())["mcpServers"]["sideman"]
    entry["env"] |= {key: value for key, value in os.environ.items() if key.startswith("JACK")}
    async with mcp.Client(mcp.StdioServerParameters(**entry, cwd="/")) as client:
        assert (await call(client, "status"))["patch"] == "synth"
        assert (await call(client, "load", patch="a.yaml"))["ok"]


@pytest.mark.parametrize("data", [b'{"mcpServers": {},}', b"[]", b'{"mcpServers": []}'])
def test_a_damaged_file_changes_nothing(data):
    good, bad = write("claude-code", b"{}"), write("cursor", data)
    assert envelope("mcp", "install")["error"]["code"] == "bad_file"
    assert (good.read_bytes(), bad.read_bytes()) == (b"{}", data)


def test_a_client_that_is_missing_or_misspelt():
    assert "cursor" in envelope("mcp", "install")["error"]["hint"]
    assert "'cursor'" in envelope("mcp", "install", "curser")["error"]["hint"]
