"""Edits by path, as changes to a patch's text."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..values.errors import SidemanError, quoted, spelling_hint
from ..values.paths import fold, is_within, segments
from .splice import Span, Splicer


class Editor(Splicer):
    def __init__(self, data: bytes, patch_name: str) -> None:
        super().__init__(data)
        self._name = fold(patch_name)

    def _names(self, path: str) -> list[str]:
        names = path.strip().strip("/").split("/")
        is_full = path.strip().startswith("/") or not self.root.get("nodes", names[0])
        return names[1:] if is_full and names[1:] and fold(names[0]) == self._name else names

    def full_path(self, path: str) -> str:
        return f"/{self._name}/{fold('/'.join(self._names(path)))}"

    def _entry(self, names: Sequence[str]) -> tuple[list[str], Span]:
        """The keys that lead to a node or a group, and its text."""
        keys: list[str] = []
        found = self.root
        for name in names:
            self._require_own(found, keys)
            if not (entry := found.get("nodes", name)):
                hint = spelling_hint(name, (found.get("nodes") or found).keys())
                raise SidemanError(
                    "unknown_path", f"there is no node {quoted('/'.join(names))}", hint
                )
            keys, found = [*keys, "nodes", name], entry
        return keys, found

    def _require_own(self, group: Span, keys: list[str]) -> None:
        if used := group.get("use"):
            message = (
                f"the nodes of {quoted('/'.join(keys[1::2]) or self._name)} are in {used.text}"
            )
            raise SidemanError(
                "not_editable", message, "Change that file, or replace the whole group"
            )

    def add(self, path: str, entry: Any) -> None:
        *group, name = self._names(path)
        keys, found = self._entry(group)
        self._require_own(found, keys)
        if found.get("nodes", name):
            raise SidemanError(
                "bad_argument", f"there is a node {quoted(path)} already", "Use replace"
            )
        self.put([*keys, "nodes", name], entry)

    def remove(self, path: str) -> None:
        self.drop(self._entry(self._names(path))[0])

    def replace(self, path: str, entry: Any) -> None:
        self.put(self._entry(self._names(path))[0], entry)

    def rewire(self, path: str, value: Any) -> None:
        """Sets any key of a node or group: an input, a parameter's source, or `out`."""
        *names, key = self._names(path)
        keys, holder = self._entry(names)
        if holder.get("nodes", key) and not holder.get(key):
            hint = f"Did you mean {quoted(path.rstrip('/') + '/in')}?"
            raise SidemanError(
                "bad_argument", f"{quoted(path)} is a node, not one of its keys", hint
            )
        self.put([*keys, key], value)

    def forget(self, path: str) -> list[str]:
        """Takes out what names a node that has gone: mappings, scenes, macros and patterns."""
        names, dropped = self._names(path), []
        if self.root.get(*(key for name in names for key in ("nodes", name))):
            return []
        for depth in range(len(names)):
            group = [key for name in names[:depth] for key in ("nodes", name)]
            spellings = fold("/".join(names[depth:])), self.full_path(path)[1:]
            while mention := next(self._mentions(group, spellings), None):
                keys, item, text = mention
                self.drop(keys) if item is None else self.drop_item(keys, item)
                dropped.append(f"{text} in '{keys[len(group)]}'")
        return dropped

    def _mentions(
        self, group: list[str], spellings: Sequence[str]
    ) -> Iterator[tuple[list[str], int | None, str]]:
        """Each as the keys that lead to it, and its place if they lead to a list."""

        def names_it(span: Span | None) -> bool:
            return bool(span and any(is_within(fold(span.text), each) for each in spellings))

        def keys_of(*keys: str) -> list[str]:
            return found.keys() if (found := self.root.get(*group, *keys)) else []

        tables = [["set"], *(["scenes", name] for name in keys_of("scenes"))]
        tables += [["controls", name, "targets"] for name in keys_of("controls")]
        for keys in tables:
            holder = self.root.get(*group, *keys)
            for key, _ in (holder.entries or {}).values() if holder else ():
                yield from [([*group, *keys, key.text], None, key.text)] * names_it(key)
        for name in keys_of("patterns"):
            is_its = names_it(self.root.get(*group, "patterns", name, "to"))
            yield from [([*group, "patterns", name], None, name)] * is_its
        for section in ("midi", "osc", "exempt"):
            holder = self.root.get(*group, section)
            for place, item in enumerate(holder.items if holder and holder.entries is None else ()):
                named = item.get("path") or item
                yield from [([*group, section], place, named.text)] * names_it(named)

    def set_pattern(self, name: str, fields: dict[str, Any] | None) -> None:
        """None removes it."""
        self._require_own(self.root, [])
        if not (known := self.root.get("patterns", name)) and fields is None:
            hint = spelling_hint(name, found.keys() if (found := self.root.get("patterns")) else [])
            raise SidemanError("unknown_path", f"there is no pattern {quoted(name)}", hint)
        if fields is None:
            self.drop(["patterns", name])
        elif not known:
            self.put(["patterns", name], fields)
        else:
            for key, value in fields.items():
                self.put(["patterns", name, key], value)

    def set_value(self, path: str, text: str) -> None:
        """Writes a parameter's value where the author would have."""
        try:
            keys = self._home_of(self._names(path))
            found = self.root.get(*keys)
            self.put([*keys, "value"] if found and found.entries is not None else keys, text)
        except SidemanError:
            self.override(path, text)

    def override(self, path: str, text: str) -> None:
        self.put(self._set_key([], self._names(path)), text)

    def _set_key(self, group: list[str], names: list[str]) -> list[str]:
        short, known = segments("/".join(names)), self.root.get(*group, "set")
        spellings = (fold(short), f"{self._name}/{fold(short)}")
        return [*group, "set", next((k for k in spellings if known and known.get(k)), short)]

    def _home_of(self, names: list[str]) -> list[str]:
        keys: list[str] = []
        found = self.root
        while not found.get("use"):
            first, *rest = names
            if entry := found.get("nodes", first):
                keys, found, names = [*keys, "nodes", first], entry, rest
            elif not rest and (found.get("type") or found.get("controls", first)):
                return [*keys, *([] if found.get("type") else ["controls"]), first]
            elif found.get("patterns", first):
                return [*keys, "patterns", *names]
            else:  # A send, or the depth of a `mod`.
                for split in (1, 2):
                    if found.get(*(inner := [*names[:split], "/".join(names[split:])])):
                        return [*keys, *inner]
                raise SidemanError("unknown_path", "it has no line of its own")
        return self._set_key(keys, names)
