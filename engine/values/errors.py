"""The one error that users see, and help with spelling."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches

USER_ERROR = 2
ENGINE_FAULT = 1


@dataclass(frozen=True)
class Problem:
    """Something wrong at one place in a file."""

    file: str
    line: int
    message: str
    hint: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" + (f". {self.hint}" if self.hint else "")


@dataclass(eq=False)
class SidemanError(Exception):
    """A refusal with a stable `code`, its cause, and a hint on how to put it right."""

    code: str
    message: str
    hint: str = ""
    problems: tuple[Problem, ...] = ()
    exit_code: int = USER_ERROR

    def __post_init__(self) -> None:
        self.args = self.code, self.message  # What pickle calls the class with.

    def __str__(self) -> str:
        return self.message + (f". {self.hint}" if self.hint else "")


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Says what a refusal raised inside was about."""
    try:
        yield
    except SidemanError as error:
        error.message = f"{subject}: {error.message}"
        raise


def quoted(text: object) -> str:
    """Users' text as it appears in a message: escaped, and cut if it is long."""
    shown = str(text)
    return repr(shown if len(shown) <= 80 else shown[:77] + "...")


def listed(options: Iterable[str], most: int = 24) -> str:
    names = list(options)
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")


def nearest(word: str, options: Iterable[str], most: int = 1) -> list[str]:
    by_lower = {option.lower(): option for option in options}
    return [by_lower[match] for match in get_close_matches(word.lower()[:200], by_lower, most)]


def spelling_hint(word: str, options: Iterable[str]) -> str:
    """The nearest valid spelling, or all of them if none is near."""
    names = list(options)
    if matches := nearest(word, names):
        return f"Did you mean '{matches[0]}'?"
    return f"Choose from: {listed(names)}" if names else ""


def fault(error: Exception, file: str) -> str:
    """An exception in a line of text, with the last place in `file` that it passed."""
    lines = [
        each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == file
    ]
    return f"{type(error).__name__}: {error}" + (f" ({file}:{lines[-1]})" if lines else "")
