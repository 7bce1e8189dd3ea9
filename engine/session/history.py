"""Who changed what, and how to take each command back."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from ..commands.table import Reply
from ..values.errors import SidemanError

REMEMBERED = 100

# Takes who is asking, and whether a path has been left alone by hand since the command. It
# may return the paths that it was not allowed to put back.
Step = Callable[[str, Callable[[str], bool]], list[str] | None]


def held_back(paths: list[str] | None) -> Reply:
    return {"held_by_ai_rules": paths} if paths else {}


@dataclass
class Entry:
    number: int
    source: str
    what: str
    undo: Step | None = None
    redo: Step | None = None
    is_undone: bool = False


class History:
    """Only commands can be undone. A hand's moves are listed, and an undo leaves them alone."""

    def __init__(self) -> None:
        self._numbers = count(1)
        self._listed: deque[Entry] = deque(maxlen=REMEMBERED)
        self._done: deque[Entry] = deque(maxlen=REMEMBERED)
        self._undone: list[Entry] = []
        self._touched: dict[str, int] = {}

    def add(self, source: str, what: str, undo: Step, redo: Step) -> None:
        self._listed.append(entry := Entry(next(self._numbers), source, what, undo, redo))
        self._done.append(entry)
        self._undone.clear()

    def touch(self, source: str, paths: list[str]) -> None:
        """The first path is the one under the hand. A run of moves to it is one entry."""
        number, what = next(self._numbers), f"moved {paths[0]}"
        self._touched.update(dict.fromkeys(paths, number))
        recent = (self._listed[-n] for n in range(1, min(len(self._listed), 8) + 1))
        for entry in recent:
            if entry.undo:
                break
            if (entry.source, entry.what) == (source, what):
                return
        self._listed.append(Entry(number, source, what))

    def undo(self, who: str) -> Reply:
        if not self._done:
            raise SidemanError(
                "nothing_to_undo", "there is nothing to undo", "Set the value instead"
            )
        entry = self._done[-1]
        held = self._run(entry, entry.undo, who)
        self._undone.append(entry)
        self._done.remove(entry)
        return {"undone": entry.what} | held

    @property
    def latest(self) -> Entry | None:
        return self._done[-1] if self._done else None

    def take_back(self, entry: Entry, who: str) -> None:
        """Undoes one command, whatever has come after it."""
        if entry in self._done:
            self._done.remove(entry)
            self._run(entry, entry.undo, who)

    def redo(self, who: str) -> Reply:
        if not self._undone:
            raise SidemanError("nothing_to_redo", "there is nothing to redo", "Only an undo can be")
        entry = self._undone[-1]
        held = self._run(entry, entry.redo, who)
        self._done.append(entry)
        self._undone[:] = [each for each in self._undone if each is not entry]
        return {"redone": entry.what} | held

    def _run(self, entry: Entry, step: Step | None, who: str) -> Reply:
        assert step
        held = step(who, lambda path: self._touched.get(path, 0) < entry.number)
        entry.is_undone = not entry.is_undone
        return held_back(held)

    def listed(self, most: int) -> list[Reply]:
        return [
            {"source": each.source, "what": each.what}
            | ({"undone": True} if each.is_undone else {})
            for each in list(self._listed)[-most:]
        ]
