"""A JSON Schema of patches, for editors' completion. `check` remains the judge of a patch."""

from typing import Any

from ..dsl.declare import Declared, NodeType
from ..dsl.settings import Form, Setting
from ..nodes import NODE_TYPES
from ..runtime.program import Mode
from .file import BODY_KEYS, TOP_KEYS
from .parameters import PARAMETER_KEYS
from .resolve import SOCKET_KEYS
from .wiring import COMMON_KEYS

Schema = dict[str, Any]

_VALUE: Schema = {"type": ["string", "number", "boolean"]}


def patch_schema() -> Schema:
    nodes = {"type": "object", "additionalProperties": {"$ref": "#/definitions/entry"}}
    group = _mapping(dict.fromkeys((*SOCKET_KEYS, *BODY_KEYS, "use", "set"), True))
    group["properties"] |= {"nodes": nodes, "mode": {"enum": [m.name.lower() for m in Mode]}}
    typed = [
        {"if": {"properties": {"type": {"const": name}}}, "then": _node(node_type)}
        for name, node_type in NODE_TYPES.items()
    ]
    names = [{"const": name, "description": each.help} for name, each in NODE_TYPES.items()]
    entry = {
        "properties": {"type": {"oneOf": names}},
        "if": {"required": ["type"]},
        "then": {"allOf": typed},
        "else": group,
    }
    parameter = {"anyOf": [_VALUE, _mapping(dict.fromkeys(PARAMETER_KEYS, True))]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Sideman patch",
        **_mapping(dict.fromkeys(TOP_KEYS, True) | {"nodes": nodes}),
        "definitions": {"entry": entry, "parameter": parameter},
    }


def _mapping(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _node(node_type: NodeType) -> Schema:
    schema = _mapping(
        dict.fromkeys((*COMMON_KEYS, *node_type.inputs), True)
        | {name: _parameter(each) for name, each in node_type.parameters.items()}
        | {name: _setting(each) for name, each in node_type.settings.items()}
    )
    needed: list[tuple[str, Any]] = [*node_type.inputs.items(), *node_type.settings.items()]
    schema["required"] = [name for name, each in needed if each.required]
    return schema | {"additionalProperties": node_type.name == "expr"}


def _parameter(declared: Declared) -> Schema:
    domain = declared.domain
    return {
        "description": f"{declared.help} ({domain.display_range()})",
        "examples": list(domain.choices) or [domain.display(declared.default)],
        "allOf": [{"$ref": "#/definitions/parameter"}],
    }


def _setting(setting: Setting) -> Schema:
    schema: Schema = {"description": setting.help}
    if setting.form is Form.ROWS:
        schema["items"] = _mapping({name: _setting(c) for name, c in setting.columns.items()})
    return schema | ({"enum": list(setting.domain.choices)} if setting.domain.choices else {})
