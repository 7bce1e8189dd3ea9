"""Paths: the one name that every bridge uses for a parameter."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Generic, TypeVar

from .errors import SidemanError, listed, nearest, quoted

ENGINE = "sideman"
ENGINE_NAMES = (
    "master",
    "tempo",
    "transport",
    "count_in",
    "morph",
    "show",
    "note",
    "scene",
    "panic",
)

_FORBIDDEN = str.maketrans(dict.fromkeys(" \t#*,/?[]{}()", "_"))

Item = TypeVar("Item")


def segment(name: str) -> str:
    """A name as it appears in a path: each character that OSC forbids becomes `_`."""
    return name.translate(_FORBIDDEN)


def segments(path: str) -> str:
    return "/".join(segment(name) for name in path.strip().strip("/").split("/"))


def fold(path: str) -> str:
    """The form in which paths are compared."""
    return segments(path).casefold()


def is_within(path: str, parent: str) -> bool:
    return path == parent or path.startswith(parent + "/")


@lru_cache(maxsize=16)
def _index(paths: tuple[str, ...]) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Each path, and the paths below each group. Kept, so that it can be made ahead of need."""
    by_fold, below = {fold(path): path for path in paths}, {"": list(paths)}
    for folded, path in by_fold.items():
        parts = folded.split("/")
        for depth in range(1, len(parts)):
            below.setdefault("/".join(parts[:depth]), []).append(path)
    return by_fold, below


class Directory(Generic[Item]):
    """Finds things by path: an engine name, the full path, the path without the patch's name,
    or, where `endings` is true, any ending that is unique."""

    def __init__(
        self, patch_name: str, items: Mapping[str, Item], noun: str = "parameter", rig: str = ""
    ):
        self.items = dict(items)
        self._noun = noun
        self._roots = [fold(patch_name), *[fold(rig)] * bool(rig)]
        self._paths, self._below = _index(tuple(items))

    def find(self, given: str, *, endings: bool = False) -> Item:
        return self.items[self._paths[self._resolve(given, self._paths, endings)]]

    def find_all(self, given: str, *, endings: bool = False) -> list[Item]:
        """The item at a path, or every item below a group or node."""
        folded = self._resolve(given, self._below | self._paths, endings)
        paths = [self._paths[folded]] if folded in self._paths else self._below[folded]
        return [self.items[path] for path in paths]

    def _resolve(self, given: str, known: Mapping[str, object], endings: bool) -> str:
        folded = fold(given)
        for candidate in (
            f"{ENGINE}/{folded}",
            folded,
            *(f"{root}/{folded}" for root in self._roots),
        ):
            if candidate in known:
                return candidate
        matches = [path for path in known if path.endswith("/" + folded)]
        if endings and len(matches) == 1:
            return matches[0]
        if endings and matches:
            message = f"{quoted(given)} could be {len(matches)} different things"
            raise SidemanError("ambiguous_path", message, self._offer(matches))
        message = f"there is no {self._noun} at {quoted(given)}"
        raise SidemanError("unknown_path", message, self._offer(matches or self._near(folded)))

    def _near(self, folded: str) -> list[str]:
        """What lies below a group of that name, or else the paths that end most like it."""
        inside = [path for path in self._paths if f"/{folded}/" in f"/{path}"]
        depth = folded.count("/") + 1
        by_ending: dict[str, list[str]] = {}
        for path in self._paths:
            by_ending.setdefault("/".join(path.split("/")[-depth:]), []).append(path)
        # Comparing spellings is slow, and a misdirected controller may ask many times a second.
        alike = sorted(by_ending, key=lambda ending: len(set(ending) ^ set(folded)))[:24]
        return inside or [path for near in nearest(folded, alike, 3) for path in by_ending[near]]

    def _offer(self, candidates: list[str]) -> str:
        if not candidates:
            return f"Choose from: {listed(self.items, 8)}" if self.items else ""
        return f"Did you mean {listed((self._paths.get(c, '/' + c) for c in candidates), 8)}?"
