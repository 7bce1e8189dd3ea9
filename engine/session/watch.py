"""Hot reload: notices that files have been saved, and takes them up once they hold still."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..patch.source import PatchSource
from ..values.errors import SidemanError
from ..values.folders import Folders, Stamp, stamp
from .bill import Bill, Part

if TYPE_CHECKING:
    from .session import Session

SOURCE = "file"


class Watcher:
    """A file that is broken changes nothing, and stays in `problems` until it is mended."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self._on_disk: dict[Path, PatchSource] = {}  # As last read or written.
        self._glimpsed: dict[Path, Stamp] = {}
        self._handled: dict[Path, Stamp] = {}
        self._suspects: set[Path] = set()  # Files that a failed reload named.
        self.problems: dict[str, str] = {}

    def opened(self, bill: Bill) -> None:
        sources = (bill.source, *(part.source for part in bill.all_parts()))
        self._on_disk |= {each.path: each for each in sources if each and each.path}
        self.problems, self._suspects = {}, set()

    def wrote(self, source: PatchSource) -> None:
        assert source.path
        known = self._on_disk.get(source.path, source)
        self._on_disk[source.path] = PatchSource(source.text, source.path, known.folders)

    def is_as_read(self, path: Path, source: PatchSource) -> bool:
        return (
            path == source.path
            and path in self._on_disk
            and path.read_bytes() == self._on_disk[path].text
        )

    def is_saved(self, source: PatchSource) -> bool:
        return source.path in self._on_disk and self._on_disk[source.path].text == source.text

    def poll(self) -> None:
        """A change is taken up at the second poll that sees it, so not in the middle of a write."""
        with self._session.turn:
            if not (bill := self._session.show.bill):
                return
            paths = {
                path
                for part in bill.all_parts()
                for path in (part.source.path, *part.plan.surface.files)
                if path
            }
            paths |= self._suspects | (
                {bill.source.path} if bill.source and bill.source.path else set()
            )
            glimpsed, self._glimpsed = self._glimpsed, {path: stamp(path) for path in paths}
            if self._glimpsed == glimpsed != self._handled:
                self._handled = glimpsed
                self._take_up(bill)

    def _take_up(self, bill: Bill) -> None:
        problems = {}
        reloads = [(part.source, partial(self._reload, part)) for part in bill.all_parts()]
        reloads += [(bill.source, partial(self._reload_list, bill))] if bill.source else []
        for source, reload in reloads:
            try:
                reload()
            except SidemanError as error:
                problems[source.file] = f"Not reloaded: {error}"
                self._suspects |= {Path(each.file) for each in error.problems}
        self.problems = problems

    def _reread(self, source: PatchSource) -> PatchSource | None:
        """None if the file is as it was."""
        if (known := self._on_disk.get(source.path or Path())) is None:
            return None
        allowed = known.folders.allowed
        fresh = PatchSource.open(
            str(known.path), Folders(allowed=allowed and (*allowed, str(known.path)))
        )
        return (
            None if fresh.text == known.text else PatchSource(fresh.text, known.path, known.folders)
        )

    def _reload(self, part: Part) -> None:
        session = self._session
        fresh = self._reread(part.source)
        if not fresh and all(stamp(path) == was for path, was in part.plan.surface.files.items()):
            return
        source = fresh or part.source
        sounding = [each for each in session.programs.in_place() if each.source.path == source.path]
        if sounding:
            session.reviser.revise(sounding[0], source, SOURCE, f"reload {source.file}")
        else:
            session.show.revised(part, source, session.stagehand.plan(source))
        if fresh and fresh.path:
            self._on_disk[fresh.path] = fresh

    def _reload_list(self, bill: Bill) -> None:
        assert bill.source
        if fresh := self._reread(bill.source):
            show, old = self._session.show, {part.source.path: part for part in bill.all_parts()}
            changed = self._session.stagehand.read(
                fresh, {part.source: part.plan for part in old.values()}
            )
            known = dict(self._on_disk)
            for part in changed.parts:  # Edits that have not been saved stay.
                if (before := old.get(part.source.path)) and before.source != part.source:
                    part.source, part.plan, part.ready = before.source, before.plan, None
            show.take_list(changed)
            self.opened(bill)
            self._on_disk |= {path: source for path, source in known.items() if path in old}
