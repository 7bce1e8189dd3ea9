"""Reading a mapping whose keys are known."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from ..values.errors import quoted, spelling_hint
from ..values.units import parse_whole
from .document import Items, Table, Text, Tree
from .report import Report, refusal

Result = TypeVar("Result")


def text_of(tree: Tree) -> str:
    if not isinstance(tree, Text):
        found = "a list" if isinstance(tree, Items) else "a mapping"
        raise refusal(f"a single value belongs here, not {found}")
    if not tree.text:
        raise refusal("the value is missing", "A '#' after a space starts a comment")
    return tree.text


def items_of(tree: Tree) -> list[Tree]:
    """A single item counts as a list of one."""
    return [] if is_blank(tree) else tree.items if isinstance(tree, Items) else [tree]


def pair_of(tree: Tree, parse: Callable[[str], Result]) -> tuple[Result, Result]:
    if len(items := items_of(tree)) != 2:
        raise refusal("two values belong here", "Write [lowest, highest]")
    return parse(text_of(items[0])), parse(text_of(items[1]))


def is_blank(tree: Tree) -> bool:
    return isinstance(tree, Text) and not tree.text


def entries_of(tree: Tree, what: str, report: Report) -> list[tuple[Text, Tree]]:
    if isinstance(tree, Table):
        return tree.entries
    if not is_blank(tree):
        hint = "Write 'key: value' lines, or {key: value}, with a space after each colon"
        report.error(tree.place, f"{what} must be a mapping", hint)
    return []


def has_key(tree: Tree, *keys: str) -> bool:
    return isinstance(tree, Table) and any(key.text.lower() in keys for key, _ in tree.entries)


class Fields:
    """Keys in any letter case."""

    def __init__(self, tree: Tree, what: str, known: Collection[str], report: Report) -> None:
        self.place, self.report = tree.place, report
        self._trees: dict[str, Tree] = {}
        self._misspelt: set[str] = set()
        self._what = what
        self._is_mapping = isinstance(tree, Table) or is_blank(tree)
        for key, value in entries_of(tree, what, report):
            name = key.text.lower()
            if name in known:
                self._trees[name] = value
            else:
                hint = spelling_hint(name, known)
                if ":" in name:
                    hint = f"Did you mean {quoted(key.text.replace(':', ': ', 1))}?"
                self._misspelt.update(k for k in known if hint.startswith(f"Did you mean '{k}"))
                report.error(key.place, f"{what} has no key {quoted(key.text)}", hint)

    def __contains__(self, key: str) -> bool:
        return key in self._trees

    def __getitem__(self, key: str) -> Tree:
        return self._trees[key]

    def get(self, key: str) -> Tree | None:
        return self._trees.get(key)

    def require(self, key: str, hint: str = "") -> bool:
        if key not in self and key not in self._misspelt and self._is_mapping:
            self.report.error(self.place, f"{self._what} needs '{key}'", hint)
        return key in self

    def tree(self, key: str, read: Callable[[Tree], Result], default: Result) -> Result:
        """`read` of the key's value, or `default` if it is absent or refused."""
        if key in self:
            with self.report.at(self[key].place, key):
                return read(self[key])
        return default

    def value(self, key: str, parse: Callable[[str], Result], default: Result) -> Result:
        return self.tree(key, lambda tree: parse(text_of(tree)), default)

    def prose(self, key: str) -> str:
        return self.tree(key, lambda tree: "" if is_blank(tree) else text_of(tree), "")

    def entries(self, key: str) -> Iterator[tuple[Text, Tree]]:
        if key in self:
            yield from entries_of(self[key], f"'{key}'", self.report)


def require_format(fields: Fields, newest: int, what: str) -> None:
    if fields.value("format", lambda text: parse_whole(text, 1, 999), newest) > newest:
        message = f"this {what} is in a format newer than {newest}"
        raise fields.report.give_up(fields["format"].place, message, "Upgrade Sideman")


def one_of(options: Collection[str], noun: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in options:
            raise refusal(f"there is no {noun} {quoted(text)}", spelling_hint(text, options))
        return text.lower()

    return parse
