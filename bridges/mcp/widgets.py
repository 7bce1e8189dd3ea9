"""A tool for each parameter, named and worded as FAUST's McpUI has them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count

import mcp_types as types

from ...engine.commands.table import Reply
from .backstage import Backstage
from .tools import result

LONGEST_NAME = 50

_SCHEMA = {
    "type": "object",
    "properties": {
        "value": {"type": "string", "description": "A number, or a value with its unit."}
    },
    "required": ["value"],
}


def mcpui_name(labels: list[str]) -> str:
    """From the labels of a parameter and its groups, outermost first."""
    name = ""
    for character in "_".join(reversed(labels)):
        if re.fullmatch(r"\w", character, re.ASCII):
            name += character
        elif character in " -./" and name and not name.endswith("_"):
            name += "_"
    return (name.removesuffix("_") or "param")[:LONGEST_NAME]


def _title(parameter: Reply) -> str:
    label, *groups = reversed(parameter["labels"])
    return f"{label} ({' > '.join(groups)})"


class Widgets:
    def __init__(self, backstage: Backstage, taken: Collection[str]) -> None:
        self._backstage, self._taken = backstage, taken
        self._by_name: dict[str, Reply] = {}

    def refresh(self) -> bool:
        """Whether the list has changed. A name that is taken gets the first free number."""
        parameters, before = self._backstage.outline()["parameters"], self._by_name
        names = [mcpui_name(each["labels"]) for each in parameters]
        by_name, reserved = dict[str, Reply](), {*names, *self._taken}
        numbers = defaultdict[str, Iterator[int]](lambda: count(2))
        for plain, parameter in zip(names, parameters, strict=True):
            name = plain
            while name in by_name or name in self._taken or (name != plain and name in reserved):
                ending = f"_{next(numbers[plain])}"
                name = plain[: LONGEST_NAME - len(ending)] + ending
            by_name[name] = parameter
        self._by_name = by_name
        return by_name != before

    def tools(self) -> list[types.Tool]:
        self.refresh()
        hints = types.ToolAnnotations(
            read_only_hint=False,
            destructive_hint=False,
            idempotent_hint=True,
            open_world_hint=False,
        )
        return [
            types.Tool(
                name=name,
                description=f"Control {_title(each)}: range [{each['min']:f}, {each['max']:f}]",
                input_schema=_SCHEMA,
                annotations=hints,
            )
            for name, each in self._by_name.items()
        ]

    def call(self, name: str, arguments: Reply) -> types.CallToolResult | None:
        """None if there is no such tool."""
        if name not in self._by_name:
            self.refresh()
        if (parameter := self._by_name.get(name)) is None:
            return None
        values = {parameter["path"]: arguments.get("value", "")}
        reply = self._backstage.call("set", {"values": values, "hold": True})
        if not reply["ok"]:
            return result(reply)
        text = f"{_title(parameter)} set to {reply['values'][0]['value']:f}"
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)])
