"""The command table as MCP tools."""

from typing import Any

import mcp_types as types

from ...engine.commands.table import Argument, Command, Effect, Shape

PREFIX = "sideman_"

_VALUE = {"type": ["string", "number"]}
_SCHEMAS: dict[Shape, dict[str, Any]] = {
    Shape.TEXT: {"type": "string"},
    Shape.VALUE: _VALUE,
    Shape.WHOLE: {"type": "integer"},
    Shape.FLAG: {"type": "boolean"},
    Shape.LIST: {"type": "array", "items": {"type": "string"}},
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


def tool(command: Command) -> types.Tool:
    shell = f"sideman {command.name} {command.example}".rstrip()
    return types.Tool(
        name=PREFIX + command.name,
        title=f"Sideman {command.name}",
        description=" ".join(filter(None, [command.summary, command.advice, f"Shell: {shell}"])),
        input_schema={
            "type": "object",
            "properties": {argument.name: _property(argument) for argument in command.arguments},
            "required": [argument.name for argument in command.arguments if argument.required],
            "additionalProperties": False,
        },
        output_schema=_ENVELOPE,
        annotations=types.ToolAnnotations(
            read_only_hint=command.effect is Effect.READS,
            destructive_hint=False,
            idempotent_hint=command.effect is Effect.READS,
            open_world_hint=False,
        ),
        # Or Claude Code looks each tool up first, which costs a turn in the middle of a song.
        _meta={"anthropic/alwaysLoad": True},
    )


def _property(argument: Argument) -> dict[str, Any]:
    return _SCHEMAS[argument.shape] | {"description": argument.help}
