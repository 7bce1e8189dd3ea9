"""The way down to `native`, for work with loops: transforms, searches and long dot products."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..native import F32, Value
from .graph import Line, Operation, Rate, Signal, current
from .memory import Table, age

_CACHE_LINE_WORDS = 16


@dataclass(frozen=True)
class Routine:
    function: Callable[..., Sequence[Value]]
    line: int
    cleared: int
    tables: tuple[int, ...]


def routine(
    function: Callable[..., Sequence[Any]],
    *inputs: Signal,
    tables: Sequence[Table] = (),
    outputs: int = 1,
    words: int = 0,
    kept: int = 0,
    hides: int = 0,
    stream: Path | None = None,
) -> Signal:
    """Runs `function(memory, *tables, *inputs)` once a sample for each lane, on scalars.

    It returns a number for each of `outputs` channels, and must itself stay inside its memory. That
    has `words` that a reset clears, then `kept` more that it does not. `hides` is the most frames
    for which it can be silent and then sound again. The session keeps a `stream` coming into that
    memory, as `dsl.streams` lays out.
    """
    lines = current.get().lines
    size = -(-(words + kept) // _CACHE_LINE_WORDS) * _CACHE_LINE_WORDS
    detail = Routine(function, len(lines), words, tuple(table.number for table in tables))
    if stream:
        current.get().surroundings.stream(len(lines), stream)
    lines.append(Line(size, 1, hides, runs_once=size > 0))
    operands = tuple(each.index for each in (age(), *(given.widen(1) for given in inputs)))
    return Signal(Operation("routine", operands, detail, F32, outputs, Rate.AUDIO))
