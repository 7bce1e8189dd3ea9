"""Reading what ties a patch to controllers: `midi`, `osc` and a group's `notes`."""

from functools import partial
from typing import TypeVar

from ..values import units
from ..values.errors import quoted
from ..values.paths import Directory, segments
from ..values.units import Unit
from .document import Tree
from .fields import Fields, has_key, items_of, pair_of, text_of
from .model import Alias, Knob, NoteFilter, Parameter
from .parameters import ParameterReader
from .report import Report, refusal

End = TypeVar("End", int, float)

_ANY: tuple[int, ...] = ()
_TARGET_KEYS = ("path", "min", "max")
# An entry with one of these would do something else without it, so it is left out whole.
_PLANNED_ENTRIES = ("note", "program", "scene", "do", "encoder", "when", "mode")


def note_filter(tree: Tree, report: Report) -> NoteFilter:
    keys = ("device", "channel", "keys", "velocity", "transpose", "bend")
    fields = Fields(tree, "'notes'", keys, report)
    return NoteFilter(
        fields.value("device", str, ""),
        fields.tree("channel", _channels, ()),
        fields.tree("keys", key_range, (0, 127)),
        fields.tree("velocity", lambda ends: _rising(pair_of(ends, _velocity)), (0.0, 1.0)),
        fields.value("transpose", _interval, 0.0),
        fields.value("bend", _interval, None),
    )


def key_range(tree: Tree) -> tuple[int, int]:
    return _rising(pair_of(tree, units.parse_key))


def _channels(tree: Tree) -> tuple[int, ...]:
    return tuple(units.parse_whole(text_of(item), 1, 16) for item in items_of(tree))


def _rising(ends: tuple[End, End]) -> tuple[End, End]:
    if ends[0] > ends[1]:
        raise refusal("the lowest must come first")
    return ends


def _velocity(text: str) -> float:
    velocity = units.parse(text, Unit.PROPORTION).number
    if not 0 <= velocity <= 1:
        raise refusal(f"{quoted(text)} is out of range", "It takes 0% to 100%")
    return velocity


def _interval(text: str) -> float:
    semitones = units.parse(text, Unit.SEMITONES).number
    if abs(semitones) > 96:
        raise refusal(f"{quoted(text)} is out of range", "It takes -8oct to 8oct")
    return semitones


class MappingReader:
    def __init__(self, paths: Directory[Parameter], values: ParameterReader, report: Report):
        self._paths, self._values, self._report = paths, values, report

    def knobs(self, tree: Tree) -> list[Knob]:
        knobs = []
        for entry in items_of(tree):
            known = ("cc", "device", "channel", *_TARGET_KEYS)
            planned = (*_PLANNED_ENTRIES, "takeover", "over", "at")
            fields = Fields(entry, "a 'midi' entry", known, self._report, planned)
            if has_key(entry, *_PLANNED_ENTRIES):
                continue
            fields.require("cc")
            cc = fields.value("cc", partial(units.parse_whole, low=0, high=127), 0)
            source = fields.value("device", str, ""), fields.tree("channel", _channels, _ANY)
            if target := self._target(fields):
                knobs.append(Knob(cc, *source, *target))
        return knobs

    def aliases(self, tree: Tree) -> list[Alias]:
        aliases = []
        for entry in items_of(tree):
            known = ("address", "range", *_TARGET_KEYS)
            fields = Fields(entry, "an 'osc' entry", known, self._report)
            fields.require("address")
            source = fields.value("address", _address, ""), fields.tree("range", _span, (0.0, 1.0))
            if target := self._target(fields):
                aliases.append(Alias(*source, *target))
        return aliases

    def _target(self, fields: Fields) -> tuple[str, tuple[float, float]] | None:
        fields.require("path")
        parameter = fields.value("path", lambda path: self._paths.find(path).require_free(), None)
        if parameter is None:
            return None
        domain = parameter.domain
        number = partial(self._values.number, domain=domain, path=parameter.path)
        ends = fields.value("min", number, domain.low), fields.value("max", number, domain.high)
        return parameter.path, ends


def _address(text: str) -> str:
    if text != (valid := f"/{segments(text)}"):
        raise refusal(f"{quoted(text)} is not an OSC address", f"Did you mean {quoted(valid)}?")
    return text


def _span(tree: Tree) -> tuple[float, float]:
    first, last = pair_of(tree, lambda text: units.parse(text, Unit.NUMBER).number)
    if first == last:
        raise refusal("its two ends must differ")
    return first, last
