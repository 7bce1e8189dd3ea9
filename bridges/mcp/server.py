"""An MCP server that is a client of the engine. It opens no device and no port."""

import json
from functools import partial
from importlib.metadata import version
from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from ...engine.commands.client import Client
from ...engine.commands.table import Reply, Table, enveloped
from ...engine.values.errors import SidemanError, quoted, spelling_hint
from .tools import PREFIX, chosen, grouped, tool

INSTRUCTIONS = """\
Sideman is a live instrument and effects rack. The user may be on stage with their hands busy, and \
the audience hears every change. Call sideman_describe once to learn the patch. Then answer each \
request with one call and a few words. Write values with units (800Hz, -6dB, 35%, 250ms, 1/8D). \
Use `by` for "a bit more" and `over` for a gradual move. Raise levels in steps of 3 dB or less. \
The performer's knobs move the same parameters, so read a value before you rely on it."""


def make_server(table: Table, client: Client) -> Server[Any]:
    tools = grouped(table)

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool(*each) for each in tools.items()])

    def call(name: str, arguments: dict[str, Any]) -> Reply:
        if name not in tools:
            hint = spelling_hint(name, tools)
            raise SidemanError("unknown_command", f"there is no tool {quoted(name)}", hint)
        return client.call(*chosen(tools[name], arguments))

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        work = partial(call, params.name, params.arguments or {})
        envelope = await anyio.to_thread.run_sync(enveloped, params.name.removeprefix(PREFIX), work)
        text = json.dumps(envelope, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=text)],
            structured_content=envelope,
            is_error=not envelope["ok"],
        )

    return Server(
        "sideman",
        version=version("sideman"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_stdio(table: Table, client: Client) -> None:
    async def run() -> None:
        server = make_server(table, client)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
