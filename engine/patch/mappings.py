"""Reading what ties a patch to controllers: `midi`, `osc` and a group's `notes`."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ..values import units
from ..values.errors import SidemanError, listed, quoted
from ..values.moments import parse_moment
from ..values.paths import Directory, segments
from ..values.units import Unit
from .document import Tree
from .fields import Fields, entries_of, items_of, one_of, pair_of, text_of
from .model import ANY, Alias, Knob, NoteFilter, Parameter, Trigger
from .parameters import ParameterReader
from .report import Report, refusal

End = TypeVar("End", int, float)

_ANY: tuple[int, ...] = ()
_ALWAYS: tuple[tuple[str, float], ...] = ()
_TARGET_KEYS = ("path", "min", "max")
_SEVEN_BITS = partial(units.parse_whole, low=0, high=127)


def _or_any(word: str, parse: Callable[[str], int]) -> Callable[[str], int]:
    return lambda text: ANY if text.lower() == word else parse(text)


def _wheel(text: str) -> int:
    one_of(["wheel"], "pitch bend")(text)
    return ANY


_SOURCES: dict[str, Callable[[str], int]] = {
    "cc": _SEVEN_BITS,
    "cc14": partial(units.parse_whole, low=0, high=31),
    "nrpn": partial(units.parse_whole, low=0, high=16_383),
    "note": units.parse_key,
    "program": _or_any("any", _SEVEN_BITS),
    "aftertouch": _or_any("channel", units.parse_key),
    "bend": _wheel,
}
_OPTIONS = {
    "mode": ("toggle", "momentary", "any"),
    "takeover": ("scale", "pickup", "jump"),
    "encoder": ("twos", "offset", "signed"),
}
_KNOB_KEYS = (*_TARGET_KEYS, "invert", "takeover", "encoder")
_TRIGGER_KEYS = ("scene", "do", "over", "at")

# What a MIDI switch or an OSC button may do, with the arguments of each. None of them names a file.
STAGE_COMMANDS: dict[str, tuple[str, ...]] = {
    "scene": ("name", "over", "at"),
    "goto": ("song", "at"),
    "next": ("at",),
    "previous": ("at",),
    "stop": ("at",),
    **dict.fromkeys(("start", "tap", "fire", "cancel", "undo", "redo", "panic"), ()),
}


def note_filter(tree: Tree, report: Report) -> NoteFilter:
    keys = ("device", "channel", "keys", "velocity", "transpose", "bend", "mpe")
    fields = Fields(tree, "'notes'", keys, report)
    return NoteFilter(
        fields.value("device", str, ""),
        fields.tree("channel", _channels, ()),
        fields.tree("keys", key_range, (0, 127)),
        fields.tree("velocity", lambda ends: _rising(pair_of(ends, _velocity)), (0.0, 1.0)),
        fields.value("transpose", _interval, 0.0),
        fields.value("bend", _interval, None),
        fields.value("mpe", units.parse_switch, False),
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

    def midi(self, tree: Tree) -> tuple[list[Knob], list[Trigger]]:
        known = (*_SOURCES, "device", "channel", "when", "mode", *_KNOB_KEYS, *_TRIGGER_KEYS)
        found = [
            self._entry(Fields(e, "a 'midi' entry", known, self._report)) for e in items_of(tree)
        ]
        knobs = [each for each in found if isinstance(each, Knob)]
        return knobs, [each for each in found if isinstance(each, Trigger)]

    def _entry(self, fields: Fields) -> Knob | Trigger | None:
        kind, *others = [name for name in _SOURCES if name in fields] or ["cc"]
        fields.require(kind, f"Or give it one of: {listed(list(_SOURCES)[1:])}")
        is_trigger = "scene" in fields or "do" in fields
        others += [key for key in (_KNOB_KEYS if is_trigger else _TRIGGER_KEYS) if key in fields]
        others += ["encoder"] * ("encoder" in fields and kind != "cc" and not is_trigger)
        for key in others:
            self._report.error(
                fields[key].place, f"'{key}' does not go with the rest of this entry"
            )
        mode, takeover, encoder = (
            fields.value(key, one_of(names, key), "") for key, names in _OPTIONS.items()
        )
        number = fields.value(kind, _SOURCES[kind], 0)
        source = (
            kind,
            number,
            fields.value("device", str, ""),
            fields.tree("channel", _channels, _ANY),
        )
        control = *source, fields.tree("when", self._conditions, _ALWAYS), mode
        if is_trigger:
            return Trigger(
                *control, *self._action(fields, is_numbered=(kind, number) == ("program", ANY))
            )
        if not (target := self._target(fields)):
            return None
        path, (low, high) = target
        ends = (high, low) if fields.value("invert", units.parse_switch, False) else (low, high)
        return Knob(*control, path, ends, takeover or "scale", encoder)

    def _conditions(self, tree: Tree) -> tuple[tuple[str, float], ...]:
        conditions = []
        for key, value in entries_of(tree, "'when'", self._report):
            try:
                parameter = self._paths.find(key.text)
            except SidemanError as error:
                error.hint = f"A bank is a control: {key.text}: {{choices: [...]}}. {error.hint}"
                raise
            conditions.append(
                (parameter.path, self._values.number(text_of(value), parameter.domain))
            )
        return tuple(conditions)

    def _action(
        self, fields: Fields, *, is_numbered: bool
    ) -> tuple[str, tuple[tuple[str, str], ...]]:
        if "scene" in fields:
            command, given = "scene", {"name": fields.value("scene", str, "")}
        else:
            parse = partial(_command, is_numbered=is_numbered)
            command, given = fields.value("do", parse, ("", dict[str, str]()))
        for name in ("over", "at"):
            if name in fields:
                given[name] = fields.value(name, str, "")
                if name not in STAGE_COMMANDS.get(command, (name,)):
                    self._report.error(fields[name].place, f"'{command}' takes no '{name}'")
        fields.value("over", lambda text: units.parse(text, Unit.SECONDS), None)
        fields.value("at", lambda text: parse_moment(text, units.COMMON_TIME), None)
        return command, tuple(given.items())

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


def _command(text: str, is_numbered: bool) -> tuple[str, dict[str, str]]:
    """One that `is_numbered` may leave its scene or song to the number of the program."""
    word, _, rest = text.partition(" ")
    command = one_of(STAGE_COMMANDS, "command for a controller")(word)
    first = next((name for name in STAGE_COMMANDS[command] if name not in ("over", "at")), "")
    if is_numbered and not rest:
        return command, {}
    if bool(first) != bool(rest):
        raise refusal(
            f"'{command}' needs a {first} after it" if first else f"nothing follows '{command}'"
        )
    return command, {first: rest.strip()} if first else {}
