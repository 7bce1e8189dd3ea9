"""What an MCP server is given to work with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...engine.commands.client import Client
from ...engine.commands.table import Command, Reply, Table, Where, contents, unwrap
from ...engine.values.folders import Folders


@dataclass(frozen=True)
class Backstage:
    table: Table
    folders: Folders
    client: Client  # Starts an engine on first need.
    onlooker: Client  # Never does.
    run_here: Callable[[Command, Mapping[str, Any]], Reply]
    first_outline: Callable[[], Reply]  # Of the patch that an engine would start with.

    def call(self, command: str, arguments: Mapping[str, Any], name: str = "") -> Reply:
        if self.table[command].where is Where.ENGINE:
            return self.client.call(command, arguments, name)
        return self.run_here(self.table[command], arguments)

    def ask(self, command: str, /, **arguments: Any) -> Reply:
        """Raises any error, and leaves the envelope off."""
        return contents(unwrap(self.call(command, arguments)))

    def outline(self) -> Reply:
        """With only the parameters that can be set."""
        reply = self.onlooker.call("outline")
        reply = reply if reply["ok"] else self.first_outline()
        return reply | {"parameters": [p for p in reply["parameters"] if p["kind"] != "meter"]}
