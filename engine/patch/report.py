"""Collects every problem in a patch, so that one pass shows them all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..values.errors import Problem, SidemanError
from ..values.folders import Stamp, stamp

MOST_PROBLEMS = 100


class Place(NamedTuple):
    file: str
    line: int


class Report:
    def __init__(self, code: str = "invalid_patch") -> None:
        self.code = code
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self.files: dict[Path, Stamp] = {}  # Those that were read along the way.

    def reading(self, path: Path) -> Path:
        self.files.setdefault(path, stamp(path))
        return path

    def error(self, place: Place, message: str, hint: str = "") -> None:
        self.errors.append(Problem(*place, message, hint))
        if len(self.errors) >= MOST_PROBLEMS:
            self.stop_if_failed()

    def give_up(self, place: Place, message: str, hint: str = "") -> SidemanError:
        """An error after which reading cannot go on. The caller raises it."""
        self.errors.append(Problem(*place, message, hint))
        return self.failure()

    def warn(self, place: Place, message: str, hint: str = "") -> None:
        self.warnings.append(Problem(*place, message, hint))

    @contextmanager
    def at(self, place: Place, subject: str = "") -> Iterator[None]:
        """Notes a refusal raised inside, and carries on after the block."""
        try:
            yield
        except SidemanError as refusal:
            if refusal.problems or refusal.code == "path_not_allowed":
                raise
            self.error(place, f"{subject}: " * bool(subject) + refusal.message, refusal.hint)

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Takes on the problems of another file, and carries on after the block."""
        try:
            yield
        except SidemanError as failure:
            if not failure.problems:
                raise
            self.errors += failure.problems

    def stop_if_failed(self) -> None:
        if self.errors:
            raise self.failure()

    def failure(self) -> SidemanError:
        problems = sorted(dict.fromkeys(self.errors), key=lambda found: (found.file, found.line))
        return SidemanError(self.code, "\n".join(map(str, problems)), "", tuple(problems))


def refusal(message: str, hint: str = "") -> SidemanError:
    """An error to raise inside `Report.at`, which gives it a place."""
    return SidemanError("invalid_patch", message, hint)
