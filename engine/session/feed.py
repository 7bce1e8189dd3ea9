"""The change feed: what the audio thread applied, when, and for whom."""

from collections.abc import Container, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from ..commands.table import Reply
from ..values.paths import ENGINE

_MOST_READERS = 100
_MOST_CALLS = 12
_OBVIOUS_KEYS = ("values", "notes", "name", "path", "patch", "source", "song", "file")
_SCENE_CHANGERS = f"/{ENGINE}/scene", f"/{ENGINE}/load"


class Change(NamedTuple):
    number: int
    seconds: float  # On the audio clock.
    source: str
    path: str
    display: str


class Feed:
    """Keeps the latest change to each path, so a flood costs a reader nothing."""

    def __init__(self) -> None:
        self.latest = 0
        self._by_path: dict[str, Change] = {}
        self.ramps: set[str] = set()  # The paths whose latest change had a length.
        self.scene = ""  # The last that was recalled in this song.
        self._sources: dict[str, int] = {}
        self._names: list[str] = []
        self.calls: list[Reply] = []
        self._seen: dict[str, int] = {}

    def source_id(self, source: str) -> int:
        if source not in self._sources:
            self._sources[source] = len(self._names)
            self._names.append(source)
        return self._sources[source]

    def add(self, seconds: float, source_id: int, path: str, display: str) -> None:
        self.latest += 1
        if path in _SCENE_CHANGERS:
            self.scene = display * (path == _SCENE_CHANGERS[0])
        self._by_path.pop(path, None)
        self._by_path[path] = Change(self.latest, seconds, self._names[source_id], path, display)

    def add_call(self, command: str, arguments: Mapping[str, Any], reply: Reply) -> None:
        """What a model has asked for, in a few words for the performer."""
        words = [command]
        for key, value in arguments.items():
            if key not in _OBVIOUS_KEYS:
                words.append(key)
            if value not in (True, None) and key != "text":
                words.append(_in_brief(value))
        outcome = (
            reply.get("words") or reply.get("undone") or reply.get("error", {}).get("message", "")
        )
        call = {"what": " ".join(words)[:160], "outcome": outcome[:160], "ok": reply["ok"]}
        self.calls = [*self.calls[1 - _MOST_CALLS :], call]

    def since(self, number: int) -> list[Change]:
        newest_first = reversed(self._by_path.values())
        return list(takewhile(lambda change: change.number > number, newest_first))[::-1]

    def news_for(self, reader: str) -> list[Change]:
        """What has changed since this reader last asked."""
        seen, self._seen[reader] = self._seen.pop(reader, 0), self.latest
        if len(self._seen) > _MOST_READERS:
            del self._seen[next(iter(self._seen))]
        return self.since(seen)

    def keep_only(self, paths: Container[str]) -> None:
        self._by_path = {path: change for path, change in self._by_path.items() if path in paths}


def _in_brief(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{key} {e.get('type', '') if isinstance(e, dict) else e}" for key, e in value.items()
        )
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)
