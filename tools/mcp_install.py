"""`sideman mcp install`: adds the server to a client's own configuration."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_config_path

from ..engine.commands.table import Caller, Reply
from ..engine.patch.source import BUNDLED, PatchSource
from ..engine.values.errors import SidemanError, listed
from ..engine.values.folders import write_whole
from .home import home
from .launch import absolute_folders
from .printing import Output

ENTRY = "sideman"


def _configurations() -> dict[str, Path]:
    desktop = user_config_path("Claude", appauthor=False, roaming=True)
    return {
        "claude-code": Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json",
        "claude-desktop": desktop / "claude_desktop_config.json",
        "cursor": Path.home() / ".cursor" / "mcp.json",
    }


def install(
    caller: Caller, _output: Output, client: str = "", patch: str = "", allow: Sequence[str] = ()
) -> Reply:
    files = _configurations()
    found = [
        name
        for name, file in files.items()
        if file.exists() or (name != "claude-code" and file.parent.exists())
    ]
    if not (chosen := [client] if client else found):
        raise SidemanError("no_client", "no MCP client was found", f"Name one of: {listed(files)}")
    words = [*_launcher(), "mcp", "serve"]
    if patch:
        path = PatchSource.open(patch, caller.folders).path
        words.append(patch if path and path.is_relative_to(BUNDLED) else str(path))
    words += [word for folder in absolute_folders(list(allow)) for word in ("--allow", folder)]

    # All are read first, so that one that is damaged leaves the others as they were.
    settings = {name: _read(files[name]) for name in chosen}
    for name, whole in settings.items():
        entry = whole["mcpServers"].setdefault(ENTRY, {})
        for key in ("type", "url", "headers"):  # Those of an HTTP server.
            entry.pop(key, None)
        entry |= {"command": words[0], "args": words[1:]}
        if os.environ.get("SIDEMAN_HOME"):
            entry["env"] = entry.get("env", {}) | {"SIDEMAN_HOME": str(home())}
        files[name].parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(whole, indent=2, ensure_ascii=False) + "\n"
        write_whole(files[name].resolve(), text.encode(errors="backslashreplace"))
    return {
        "installed": [{"client": name, "file": str(files[name])} for name in chosen],
        "runs": " ".join(words),
        "next": "Restart the client",
    }


def _launcher() -> list[str]:
    """Not resolved, since a virtual environment's Python is a link out of it."""
    python = Path(sys.executable).absolute()
    script = python.with_name(f"sideman{python.suffix * (sys.platform == 'win32')}")
    return [str(script)] if script.is_file() else [str(python), "-P", "-m", str(__package__)]


def _read(file: Path) -> Reply:
    hint = "Nothing was changed. Mend the file, then install again"
    try:
        whole = json.loads(file.read_bytes().strip() or "{}") if file.exists() else {}
    except (OSError, ValueError) as error:
        raise SidemanError("bad_file", f"{file} cannot be read: {error}", hint) from error
    servers = whole.setdefault("mcpServers", {}) if isinstance(whole, dict) else None
    if not (isinstance(servers, dict) and isinstance(servers.get(ENTRY, {}), dict)):
        raise SidemanError("bad_file", f"'mcpServers' in {file} is not a mapping of servers", hint)
    return dict(whole)
