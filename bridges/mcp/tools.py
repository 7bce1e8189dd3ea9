"""The command table as MCP tools."""

import json
from typing import Any

import mcp_types as types

from ...engine.commands.table import Argument, Command, Effect, Reply, Shape, Table
from ...engine.values.errors import SidemanError, quoted, spelling_hint

PREFIX = "sideman_"

Schema = dict[str, Any]

_SHAPES: dict[Shape, Schema] = {
    Shape.TEXT: {"type": "string"},
    Shape.VALUE: {"type": ["string", "number"]},
    Shape.WHOLE: {"type": "integer"},
    Shape.FLAG: {"type": "boolean"},
    Shape.LIST: {"type": "array", "items": {"type": "string"}},
    Shape.ENTRIES: {"type": "object"},
    Shape.SETTINGS: {
        "type": "object",
        "additionalProperties": {"type": ["string", "number", "boolean"]},
    },
}
_ENVELOPE = {"ok": "boolean", "command": "string", "warnings": "array"}
_ERROR = {"code": "string", "message": "string", "hint": "string", "exit_code": "integer"}
_READING = dict.fromkeys(("path", "display", "unit"), "string") | {"clamped": "boolean"}
_READING |= dict.fromkeys(("value", "min", "max", "target"), "number") | {"pending": "boolean"}


def as_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def result(envelope: Reply) -> types.CallToolResult:
    """The same facts as text and as data, since clients show the model one or the other."""
    picture = envelope.pop("png", None)
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=as_json(envelope))]
    if picture:
        content.append(types.ImageContent(type="image", data=picture, mime_type="image/png"))
    return types.CallToolResult(
        content=content, structured_content=envelope, is_error=not envelope["ok"]
    )


def grouped(table: Table) -> dict[str, list[Command]]:
    """The commands of each tool."""
    tools: dict[str, list[Command]] = {}
    for command in table.values():
        if command.effect:
            tools.setdefault(PREFIX + (command.tool or command.name), []).append(command)
    return tools


def chosen(name: str, commands: list[Command], given: Reply) -> tuple[str, Reply]:
    """The command that a call means, and its arguments. With no action, it is the tool's own."""
    by_name, given = {command.name: command for command in commands}, dict(given)
    action = name.removeprefix(PREFIX)
    if len(commands) > 1:
        action = str(given.pop("action", None) or action).strip().lower()
    if action not in by_name:
        asked = "" if action == name.removeprefix(PREFIX) else action
        message = f"there is no action {quoted(asked)}" if asked else "it needs an 'action'"
        raise SidemanError("bad_argument", message, spelling_hint(asked, by_name))
    known = [each.name for each in _arguments(by_name[action])]
    for key in given.keys() - known:
        hint = spelling_hint(key, known) or "It takes none"
        raise SidemanError("bad_argument", f"{action} has no argument {quoted(key)}", hint)
    return action, given


def _arguments(command: Command) -> list[Argument]:
    return [argument for argument in command.arguments if argument.is_for_models]


def input_schema(command: Command) -> Schema:
    arguments = _arguments(command)
    required = [each.name for each in arguments if each.required]
    schema = {"type": "object", "properties": {each.name: _property(each) for each in arguments}}
    return schema | ({"required": required} if required else {}) | {"additionalProperties": False}


def _property(argument: Argument) -> Schema:
    schema = _SHAPES[argument.shape] | {"description": argument.help}
    if argument.shape is Shape.WHOLE and argument.limits != Argument.limits:
        schema |= dict(zip(("minimum", "maximum"), argument.limits, strict=True))
    return schema | ({"enum": list(argument.choices)} if argument.choices else {})


def _typed(kinds: dict[str, str]) -> Schema:
    properties = {
        key: {"type": kind.split() if " " in kind else kind} for key, kind in kinds.items()
    }
    return {"type": "object", "properties": properties}


def output_schema(*commands: Command) -> Schema:
    schema = _typed(_ENVELOPE | {key: kind for c in commands for key, kind in c.returns.items()})
    schema["properties"]["error"] = _typed(_ERROR)
    if "values" in schema["properties"]:
        schema["properties"]["values"]["items"] = _typed(_READING)
    return schema | {"required": ["ok", "command"]}


def _of_actions(name: str, commands: list[Command]) -> tuple[Schema, str]:
    """Clients refuse a choice of schemas at the top, so each argument names its actions."""
    properties: Schema = {"action": {"type": "string", "enum": [each.name for each in commands]}}
    helps: dict[str, dict[str, list[str]]] = {}
    for command in commands:
        for argument in _arguments(command):
            helps.setdefault(argument.name, {}).setdefault(argument.help, []).append(command.name)
            said = (f"{', '.join(users)}: {help}" for help, users in helps[argument.name].items())
            properties[argument.name] = _property(argument) | {"description": " ".join(said)}
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    if name.removeprefix(PREFIX) == commands[0].name:
        properties["action"]["default"] = commands[0].name
    else:
        schema["required"] = ["action"]
    return schema, " ".join(f"{command.name}: {command.summary}" for command in commands)


def tool(name: str, commands: list[Command]) -> types.Tool:
    first, effects = commands[0], {command.effect for command in commands}
    schema, summary = input_schema(first), f"{first.summary} {first.advice}".strip()
    if len(commands) > 1:
        schema, summary = _of_actions(name, commands)
    shell = f"sideman {first.name} {first.example}".strip()
    return types.Tool(
        name=name,
        title=f"Sideman {name.removeprefix(PREFIX)}",
        description=f"{summary} Example: {as_json(first.call)} Shell: {shell}",
        input_schema=schema,
        output_schema=output_schema(*commands),
        annotations=types.ToolAnnotations(
            read_only_hint=effects == {Effect.READS},
            destructive_hint=Effect.WRITES in effects,
            idempotent_hint=effects == {Effect.READS},
            open_world_hint=False,
        ),
        # Or Claude Code looks each tool up first, which costs a turn in the middle of a song.
        _meta={"anthropic/alwaysLoad": True},
    )
