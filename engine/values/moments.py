"""When a change starts: `now`, `beat`, `bar`, `in 4 bars`, `2s`, or `armed` to wait for a cue."""

import re
from typing import NamedTuple

from . import units
from .errors import SidemanError, quoted, spelling_hint
from .units import Metre, Unit

LONGEST_SECONDS = 3600


class Moment(NamedTuple):
    grid: float = 0.0  # The next multiple of these beats,
    after: float = 0.0  # and then this many more.
    delay: float = 0.0  # In seconds.
    is_armed: bool = False
    frame: int = 0  # On the audio clock, in place of the rest.


def parse_moment(given: str, metre: Metre) -> Moment:
    """`in 1 bar` is the next bar line, and `in 4 bars` the fourth from now."""
    text = re.sub(r"^(?:the )?(?:next|in) ?", "", given.strip().lower())
    grids = {"beat": 4 / metre.note, "bar": metre.bar_beats}
    named = {"now": Moment(), "armed": Moment(is_armed=True)}
    named |= {name: Moment(beats) for name, beats in grids.items()}
    if text in named:
        return named[text]
    if exact := re.fullmatch(r"frame ([1-9]\d{0,14})", text):
        return Moment(frame=int(exact[1]))
    if counted := re.fullmatch(r"([1-9]\d{0,2}) ?(beat|bar)s?", text):
        return Moment(grids[counted[2]], (int(counted[1]) - 1) * grids[counted[2]])
    quantity, unit = units.read(text) or (None, None)
    is_seconds = quantity and unit is Unit.SECONDS and not quantity.in_beats
    if quantity and is_seconds and 0 <= quantity.number <= LONGEST_SECONDS:
        return Moment(delay=quantity.number)
    hint = spelling_hint(text, [*named, "in 4 bars", "in 2s"])
    raise SidemanError("bad_value", f"{quoted(given)} is not a moment", hint)
