"""Reading patterns, and their one-line notation."""

import re
from collections.abc import Iterator
from functools import partial

from ..runtime.program import Arpeggio
from ..values import units
from ..values.domain import Domain, Kind
from ..values.errors import SidemanError, about, quoted
from ..values.paths import Directory, is_within, segment
from ..values.units import Quantity, Unit
from .fields import Fields, one_of
from .model import Hit, Parameter, Pattern, Surface, Voices
from .parameters import ParameterReader
from .report import Report, refusal
from .scope import check_name

MOST_STEPS, MOST_NOTES = 4096, 16
KEYS = ("description", "to", "steps", "rate", "swing", "gate", "key", "arp", "octaves", "on")

_STRENGTHS = {"X": 1.0, "x": 0.8, "o": 0.45}
_HOLD, _REST = "_", "."
_SWING, _GATE = Domain(Unit.PROPORTION), Domain(Unit.PROPORTION, 0.05, 1.5)


class PatternReader:
    def __init__(
        self, surface: Surface, groups: dict[str, Voices], values: ParameterReader, report: Report
    ) -> None:
        self._surface, self._groups, self._values, self._report = surface, groups, values, report

    def read(self, group: str, holder: Fields) -> None:
        for key, tree in holder.entries("patterns"):
            with self._report.at(key.place):
                check_name(key.text)
                fields = Fields(tree, "a pattern", KEYS, self._report)
                self._pattern(group, f"{group}/{segment(key.text)}", fields)

    def _pattern(self, group: str, path: str, fields: Fields) -> None:
        for name, domain, default, help in (
            ("on", Domain(kind=Kind.TOGGLE), 1.0, "Whether the pattern plays."),
            ("swing", _SWING, 0.0, "How late every second step is. 67% makes triplets."),
        ):
            value = fields.value(
                name, partial(self._values.quantity, domain=domain), Quantity(default)
            )
            self._values.register(
                Parameter(f"{path}/{name}", domain, value, 0.0, help), fields.place
            )

        fields.require("to", "Name a polyphonic group, or a parameter")
        target = fields.value("to", partial(self._target, group), None)
        orders = [each.name.lower() for each in Arpeggio]
        arpeggio = Arpeggio[fields.value("arp", one_of(orders, "order of arpeggio"), "off").upper()]
        if not arpeggio:
            fields.require("steps", 'Write them as in "C3 _ . G3", or "x..x"')
        steps = fields.value("steps", _steps, ["x"])
        if target is None:
            return
        hits: tuple[Hit, ...] = ()
        with self._report.at((fields.get("steps") or fields).place, "steps"):
            if isinstance(target, Voices):
                hits = tuple(_notes(steps, fields.value("key", units.parse_key, usual_key(target))))
            elif arpeggio:
                raise refusal("an arpeggio needs a polyphonic group in 'to'")
            else:
                hits = tuple(self._moves(steps, target))
        self._surface.patterns[path] = Pattern(
            path,
            target.path,
            fields.value("rate", self._step_beats, 0.25),
            len(steps),
            hits,
            fields.value("gate", partial(self._values.number, domain=_GATE), 0.8),
            arpeggio,
            fields.value("octaves", partial(units.parse_whole, low=1, high=4), 1),
        )

    def _target(self, group: str, name: str) -> Voices | Parameter:
        known = self._surface.parameters | self._groups
        inside = {path: each for path, each in known.items() if is_within(path, group)}
        paths = Directory(group, inside, "polyphonic group or parameter")
        try:
            found = paths.find(name)
        except SidemanError:
            # A patch that is included whole stands for its one polyphonic group.
            groups = [each for each in paths.find_all(name) if isinstance(each, Voices)]
            if len(groups) != 1:
                raise
            found = groups[0]
        return found if isinstance(found, Voices) else found.require_free()

    def _step_beats(self, text: str) -> float:
        length = units.parse(text, Unit.SECONDS, self._surface.metre)
        if not (length.in_beats and 1 / 32 <= length.number <= 256):
            raise refusal(
                f"{quoted(text)} is not a step's length", "Write one such as 1/16 or 1bar"
            )
        return length.number

    def _moves(self, steps: list[str], parameter: Parameter) -> Iterator[Hit]:
        for number, step in enumerate(steps):
            if step not in (_HOLD, _REST):
                with about(f"step {number + 1}"):
                    yield Hit(number, self._values.quantity(step, parameter.domain, parameter.path))


def usual_key(group: Voices) -> int:
    """What `x` plays: the highest key of a group that hears only a few, as a drum does."""
    low, high = group.filters[-1].keys if group.filters else (0, 127)
    return high if high - low < 12 else max(low, min(60, high))


def _steps(text: str) -> list[str]:
    steps: list[str] = []
    for word in text.replace("|", " ").split():
        step, _, times = word.partition("*")
        run = list(step) if re.fullmatch(r"[xXo._]+", step) else [step]
        steps += run * (units.parse_whole(times, 1, MOST_STEPS) if times else 1)
        if len(steps) > MOST_STEPS:
            raise refusal(f"there are over {MOST_STEPS} steps")
    if not steps:
        raise refusal("there are no steps")
    return steps


def _notes(steps: list[str], usual_key: int) -> Iterator[Hit]:
    for number, step in enumerate(steps):
        if step in (_HOLD, _REST):
            continue
        length = 1
        while steps[(number + length) % len(steps)] == _HOLD:
            length += 1
        chord, _, strength = step.partition(":")
        with about(f"step {number + 1}"):
            if len(names := chord.removesuffix("!").split("+")) > MOST_NOTES:
                raise refusal(f"a chord has at most {MOST_NOTES} notes")
            velocity = 1.0 if chord.endswith("!") else _STRENGTHS.get(chord, _STRENGTHS["x"])
            if strength:
                velocity = _SWING.clamp(_SWING.parse(strength).number)
            for name in names:
                key = usual_key if name in _STRENGTHS else units.parse_key(name)
                yield Hit(number, Quantity(velocity), key, length)
