"""The command table as MCP tools."""

from typing import Any

import mcp_types as types

from ...engine.commands.table import Argument, Command, Effect, Shape, Table
from ...engine.values.errors import SidemanError, quoted, spelling_hint

PREFIX = "sideman_"

_VALUE = {"type": ["string", "number"]}
_SCHEMAS: dict[Shape, dict[str, Any]] = {
    Shape.TEXT: {"type": "string"},
    Shape.VALUE: _VALUE,
    Shape.WHOLE: {"type": "integer"},
    Shape.FLAG: {"type": "boolean"},
    Shape.LIST: {"type": "array", "items": {"type": "string"}},
    Shape.ENTRIES: {"type": "object"},
    Shape.SETTINGS: {
        "type": "object",
        "additionalProperties": {"type": ["string", "number", "boolean"]},
    },
}
_NUMBER, _TEXT, _FLAG = ({"type": name} for name in ("number", "string", "boolean"))
_READING = {"path": _TEXT, "value": _NUMBER, "display": _TEXT, "clamped": _FLAG}
_ENVELOPE = {
    "type": "object",
    "required": ["ok", "command"],
    "properties": {
        "ok": _FLAG,
        "command": _TEXT,
        "values": {"type": "array", "items": {"type": "object", "properties": _READING}},
        "peak_db": _NUMBER,
    },
}


def grouped(table: Table) -> dict[str, list[Command]]:
    """The commands of each tool."""
    tools: dict[str, list[Command]] = {}
    for command in table.values():
        if command.effect:
            tools.setdefault(PREFIX + (command.tool or command.name), []).append(command)
    return tools


def chosen(commands: list[Command], given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The command that a call means, and its arguments."""
    if len(commands) == 1:
        return commands[0].name, given
    action, names = str(given.get("action") or ""), [command.name for command in commands]
    if action not in names:
        message = f"there is no action {quoted(action)}" if action else "it needs an 'action'"
        raise SidemanError("bad_argument", message, spelling_hint(action, names))
    return action, {key: value for key, value in given.items() if key != "action"}


def tool(name: str, commands: list[Command]) -> types.Tool:
    first, effects = commands[0], {command.effect for command in commands}
    properties = {each.name: _property(each) for command in commands for each in command.arguments}
    required = [argument.name for argument in first.arguments if argument.required]
    summary = " ".join(filter(None, [first.summary, first.advice]))
    if len(commands) > 1:
        action = {"type": "string", "enum": [command.name for command in commands]}
        properties, required = {"action": action} | properties, ["action"]
        summary = " ".join(f"{command.name}: {command.summary}" for command in commands)
    return types.Tool(
        name=name,
        title=f"Sideman {name.removeprefix(PREFIX)}",
        description=f"{summary} Shell: sideman {first.name} {first.example}".rstrip(),
        input_schema={
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        },
        output_schema=_ENVELOPE,
        annotations=types.ToolAnnotations(
            read_only_hint=effects == {Effect.READS},
            destructive_hint=Effect.WRITES in effects,
            idempotent_hint=effects == {Effect.READS},
            open_world_hint=False,
        ),
        # Or Claude Code looks each tool up first, which costs a turn in the middle of a song.
        _meta={"anthropic/alwaysLoad": True},
    )


def _property(argument: Argument) -> dict[str, Any]:
    return _SCHEMAS[argument.shape] | {"description": argument.help}
