"""The IR text under construction, which every traced operation appends to."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count

from .target import Target


@dataclass
class Listing:
    """One module."""

    target: Target
    declarations: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)


@dataclass
class Body:
    """One function."""

    listing: Listing
    stack: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    numbers: "count[int]" = field(default_factory=count)


body: ContextVar[Body] = ContextVar("body")


def fresh_name(stem: str) -> str:
    return f"{stem}{next(body.get().numbers)}"


def statement(line: str) -> None:
    body.get().lines.append(line)


def instruction(text: str) -> str:
    """Appends an instruction and returns the name of its result."""
    name = fresh_name("%v")
    statement(f"{name} = {text}")
    return name


def stack_cell(contents: str) -> str:
    name = fresh_name("%s")
    body.get().stack.append(f"{name} = alloca {contents}")
    return name


def target() -> Target:
    return body.get().listing.target
