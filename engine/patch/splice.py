"""Changing a YAML file in place, so that its comments and layout stay as the author left them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

import yaml

from ..values.errors import SidemanError, quoted
from ..values.paths import fold, segments
from .source import encoding_of


@dataclass
class Span:
    start: int
    end: int
    column: int
    is_shared: bool  # It has an anchor or is an alias, so a change would show elsewhere too.
    text: str = ""
    is_flow: bool = False
    entries: "dict[str, tuple[Span, Span]] | None" = None  # A mapping's, by folded key.
    items: "list[Span]" = field(default_factory=list)

    def get(self, *keys: str) -> "Span | None":
        if not keys:
            return self
        entry = (self.entries or {}).get(fold(keys[0]))
        return entry[1].get(*keys[1:]) if entry else None

    def keys(self) -> list[str]:
        return [key.text for key, _ in (self.entries or {}).values()]


class _AsTyped(yaml.SafeDumper):
    """Patches give text its meaning, so `on` and `1.5` need no quotes."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


def one_line(value: Any) -> str:
    """Plain data as flow YAML."""

    def as_text(item: Any) -> Any:
        if isinstance(item, dict):
            return {str(key): as_text(each) for key, each in item.items()}
        if isinstance(item, list):
            return list(map(as_text, item))
        return ("off", "on")[item] if isinstance(item, bool) else " ".join(str(item).split())

    options: Any = {"default_flow_style": True, "sort_keys": False, "allow_unicode": True}
    return str(yaml.dump([as_text(value)], Dumper=_AsTyped, width=1 << 30, **options)).strip()[1:-1]


def data_of(given: Any) -> Any:
    """Text is read as YAML, which has no aliases here."""
    if not isinstance(given, str):
        return given
    try:
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(given, yaml.CSafeLoader)):
            raise SidemanError("bad_argument", f"{quoted(given)} has an alias", "Write it out")
        return yaml.load(given, yaml.CBaseLoader) or ""
    except (yaml.YAMLError, RecursionError) as error:
        cause = getattr(error, "problem", "it cannot be read")
        raise SidemanError("bad_argument", f"{quoted(given)} is not valid YAML: {cause}") from error


class Splicer:
    def __init__(self, data: bytes) -> None:
        self._encoding = encoding_of(data)
        text = data.decode(self._encoding)
        self._text = text.removeprefix("\ufeff")
        self._mark = text.removesuffix(self._text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._is_gathering, self._gathered = False, list[tuple[int, int, int, str]]()
        self._parse()

    def __bytes__(self) -> bytes:
        return (self._mark + self._text).encode(self._encoding)

    def text_at(self, *keys: str) -> str:
        """As YAML that can stand alone."""
        found = self.root.get(*keys)
        return " " * found.column + self._text[found.start : found.end] if found else ""

    def _parse(self) -> None:
        events = (each for each in yaml.parse(self._text, yaml.CSafeLoader))
        self.root = self._span(next(e for e in events if isinstance(e, yaml.NodeEvent)), events)

    def _span(self, event: Any, events: Iterator[Any]) -> Span:
        start, is_shared = event.start_mark, event.anchor is not None
        end = start.index + len(self._text[start.index : event.end_mark.index].rstrip())
        span = Span(start.index, end, start.column, is_shared, getattr(event, "value", ""))
        if isinstance(event, yaml.CollectionStartEvent):
            while not isinstance(last := next(events), yaml.CollectionEndEvent):
                span.items.append(self._span(last, events))
            span.is_flow = bool(event.flow_style)
            span.end = last.end_mark.index if span.is_flow else span.items[-1].end  # type: ignore[union-attr]
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip(span.items[::2], span.items[1::2], strict=True)
            span.entries = {fold(key.text): (key, value) for key, value in pairs}
        return span

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """For putting many values, each at a key of its own, without parsing again after each."""
        self._is_gathering = True
        yield
        self._is_gathering = False
        self._splice()

    def _replace(self, start: int, end: int, text: str) -> None:
        self._gathered.append((start, end, 0, text))
        self._splice()

    def _splice(self) -> None:
        pieces, done = list[str](), 0
        for start, end, _, text in sorted(self._gathered, key=lambda each: each[:3]):
            pieces += self._text[done:start], text
            done = end
        self._text, self._gathered = "".join(pieces) + self._text[done:], []
        self._parse()

    def _line_end(self, index: int) -> int:
        found = re.compile(r"\r?\n|\Z").search(self._text, index)
        return found.start() if found else index

    def _holder(self, keys: Sequence[str]) -> tuple[Span, Sequence[str]]:
        """The deepest mapping on the way to a key, and the keys that are left from there."""
        holder = self.root
        for depth, key in enumerate(keys):
            found = holder.get(key)
            is_merged = holder.get("<<") and not found and depth < len(keys) - 1
            if is_merged or (found and found.is_shared):
                message = f"{segments('/'.join(keys))} is shared through a YAML anchor"
                raise SidemanError("shared_text", message, "Change it in the file")
            if not found or found.entries is None or depth == len(keys) - 1:
                break
            holder = found
        return holder, keys[depth:]

    def put(self, keys: Sequence[str], value: Any) -> None:
        holder, (key, *deeper) = self._holder(keys)
        old = holder.get(key)
        keeps_shape = holder.entries and not deeper and not (old and old.items)
        if self._gathered and not keeps_shape:
            self._splice()
            return self.put(keys, value)
        for inner in reversed(deeper):
            value = {inner: value}
        start, end, text = self._placed(holder, key, one_line(value))
        if not (self._is_gathering and keeps_shape):
            return self._replace(start, end, text)
        # Of two mappings that end on one line, the inner one's new keys come first.
        return self._gathered.append((start, end, -len(keys), text))

    def _placed(self, holder: Span, key: str, text: str) -> tuple[int, int, str]:
        """What to replace, and with what."""
        entries = holder.entries or {}
        if entry := entries.get(fold(key)):
            name, old = entry
            if old.is_flow or (old.text and not old.items):
                return old.start, old.end, text
            return name.end, old.end, f": {text}"
        if holder.is_flow:
            place = holder.items[-1].end if entries else holder.end - 1
            return place, place, ", " * bool(entries) + f"{one_line(key)}: {text}"
        place, indent = self._line_end(holder.end), " " * holder.items[0].column
        return place, place, f"{self._newline}{indent}{one_line(key)}: {text}"

    def put_block(self, keys: Sequence[str], values: dict[str, str]) -> None:
        """A mapping two levels down, with a line for each entry."""
        outer, name = keys
        if (holder := self.root.get(outer)) is None:
            self.put([outer], {})
        elif holder.is_flow and holder.entries:
            return self.put(keys, values)
        elif holder.get(name):
            self.drop(keys)
        assert self.root.entries
        key, holder = self.root.entries[fold(outer)]
        indent = " " * (holder.items[0].column if holder.entries else key.column + 2)
        lines = [
            f"{one_line(name)}:",
            *(f"  {one_line(k)}: {one_line(v)}" for k, v in values.items()),
        ]
        text = "".join(self._newline + indent + line for line in lines)
        if holder.entries:
            return self._replace(self._line_end(holder.end), self._line_end(holder.end), text)
        return self._replace(key.end, holder.end, f":{text}")

    def drop_item(self, keys: Sequence[str], place: int) -> None:
        holder = self._holder(keys)[0].get(keys[-1])
        assert holder
        if len(holder.items) == 1:
            self.put(keys, [])
        else:
            self._cut(holder, place, place)

    def drop(self, keys: Sequence[str]) -> None:
        holder, (key, *_) = self._holder(keys)
        assert holder.entries is not None
        place = holder.items.index(holder.entries[fold(key)][0])
        if len(holder.entries) == 1 and keys[1:]:
            self.put(keys[:-1], {})
        else:
            self._cut(holder, place, place + 1)

    def _cut(self, holder: Span, first: int, last: int) -> None:
        start, end = holder.items[first].start, holder.items[last].end
        if not holder.is_flow:
            start = self._text.rfind("\n", 0, start) + 1
            self._replace(start, self._line_end(end) + len(self._newline), "")
        elif first:
            self._replace(holder.items[first - 1].end, end, "")
        else:
            self._replace(start, holder.items[last + 1].start, "")
