"""YAML as a tree of text with line numbers.

Scalars stay as they were typed. YAML 1.1 would read `4:1` as 241, `off` as a boolean and `1e-3` as
a string, so only the value grammar gives them meaning.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import yaml

from ..values.errors import quoted
from ..values.paths import segment
from .report import Place, Report

DEEPEST = 64
MOST_ITEMS = 200_000


@dataclass
class Text:
    place: Place
    text: str


@dataclass
class Items:
    place: Place
    items: list["Tree"]


@dataclass
class Table:
    place: Place
    entries: list[tuple[Text, "Tree"]]


Tree: TypeAlias = Text | Items | Table


def parse(data: bytes, file: str, report: Report) -> Tree:
    try:
        return _Composer(yaml.parse(data, yaml.CSafeLoader), file, report).document()
    except yaml.reader.ReaderError as error:
        place = Place(file, data.count(b"\n", 0, error.position) + 1)
        message = f"this is not UTF-8 text ({error.reason})"
        raise report.give_up(place, message, "Save the file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        raise report.give_up(*_explain(error, data, file)) from None


def _explain(error: yaml.MarkedYAMLError, data: bytes, file: str) -> tuple[Place, str, str]:
    number = error.problem_mark.line if error.problem_mark else 0
    lines = data.splitlines() or [b""]
    number = min(number, len(lines) - 1)
    place = Place(file, number + 1)
    if re.match(rb"[ \0]*\t", lines[number]):
        return place, "a tab is used to indent", "Indent with spaces"
    if error.context_mark and error.context_mark.line != number:
        hint = f"This was {error.context} that starts on line {error.context_mark.line + 1}"
    else:
        hint = "Check the indentation, and quote text that has a colon or starts with a symbol"
    return place, f"this is not valid YAML: {error.problem}", hint


class _Composer:
    def __init__(self, events: Iterator[yaml.Event], file: str, report: Report) -> None:
        self._events, self._file, self._report = events, file, report
        self._anchors: dict[str, tuple[Tree, int]] = {}
        self._size = 0

    def document(self) -> Tree:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return Text(Place(self._file, 1), "")
        tree = self._tree(next(self._events), 0)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and getattr(event, "value", True):
                message = "a second YAML document starts here"
                raise self._report.give_up(self._place(event), message, "Remove the '---' above")
        return tree

    def _place(self, event: yaml.Event) -> Place:
        return Place(self._file, event.start_mark.line + 1 if event.start_mark else 1)

    def _tree(self, event: yaml.Event, depth: int) -> Tree:
        assert isinstance(event, yaml.NodeEvent)
        place, size_before = self._place(event), self._size
        if depth > DEEPEST:
            raise self._report.give_up(place, f"this is nested more than {DEEPEST} deep")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._report.give_up(place, f"no '&{event.anchor}' is complete above here")
            tree, size = self._anchors[event.anchor]
            self._grow(place, size)
            return tree
        self._grow(place, 1)
        if isinstance(event, yaml.ScalarEvent):
            tree = Text(place, event.value.strip())
        elif isinstance(event, yaml.SequenceStartEvent):
            tree = Items(place, self._children(depth))
        else:
            tree = Table(place, self._entries(self._children(depth)))
        if event.anchor:
            self._anchors[event.anchor] = tree, self._size - size_before
        return tree

    def _grow(self, place: Place, count: int) -> None:
        self._size += count
        if self._size > MOST_ITEMS:
            raise self._report.give_up(place, f"with its aliases this has over {MOST_ITEMS} items")

    def _children(self, depth: int) -> list[Tree]:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._tree(event, depth + 1))
        return children

    def _entries(self, children: list[Tree]) -> list[tuple[Text, Tree]]:
        own: dict[str, tuple[Text, Tree]] = {}
        merged: dict[str, tuple[Text, Tree]] = {}
        previous: Tree | None = None
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Text):
                self._report.error(key.place, "a key must be a plain name")
            elif key.text == "<<":
                for base in reversed(value.items if isinstance(value, Items) else [value]):
                    if isinstance(base, Table):
                        merged |= {_identity(entry[0]): entry for entry in base.entries}
                    else:
                        self._report.error(key.place, "'<<' takes the alias of a mapping")
            elif isinstance(previous, Text) and _is_after_decimal_comma(previous, key, value):
                previous.text += f",{key.text}"
            elif first := own.get(_identity(key)):
                spelling = "" if first[0].text == key.text else f" as {quoted(first[0].text)}"
                message = f"{quoted(key.text)} is used twice"
                hint = f"It is also on line {first[0].place.line}{spelling}: rename or remove one"
                self._report.error(key.place, message, hint)
            else:
                own[_identity(key)] = key, value
            previous = value
        return list((merged | own).values())


def _identity(key: Text) -> str:
    return segment(key.text).casefold()


def _is_after_decimal_comma(previous: Text, key: Text, value: Tree) -> bool:
    """YAML reads `{cutoff: 1,5kHz}` as a cutoff of 1, and a key `5kHz` with no value."""
    is_empty = isinstance(value, Text) and not value.text
    return is_empty and key.text[:1].isdigit() and previous.text[-1:].isdigit()
