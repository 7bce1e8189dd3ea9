"""Reading a node's parameters and a group's controls."""

from dataclasses import replace

from ..dsl.declare import Declared
from ..values import units
from ..values.domain import DEFAULT_SMOOTHING, TEMPO, Domain, Kind, fader, natural_scale
from ..values.errors import SidemanError, nearest, quoted, spelling_hint
from ..values.paths import fold, segments
from ..values.scales import Scale
from ..values.units import SUFFIXES, Quantity, Unit
from .document import Table, Text, Tree
from .fields import Fields, items_of, one_of, text_of
from .model import Drive, Modulation, NoteSignal, Parameter, Surface, Wire
from .report import Place, Report, refusal
from .scope import Scope

MOST_PARAMETERS = 10_000

_RANGE_KEYS = ("value", "min", "max", "step", "scale", "unit", "smooth", "description")
PARAMETER_KEYS = (*_RANGE_KEYS, "from", "mod")
_FRACTION = Domain()
_SMOOTHING = Domain(Unit.SECONDS, 0, 60)
_INTERVAL = Domain(Unit.SEMITONES, -120, 120)
_CONTROL_RANGES = {
    Unit.HERTZ: Domain(Unit.HERTZ, 20, 20_000),
    Unit.DECIBELS: fader(12),
    Unit.LUFS: Domain(Unit.LUFS, -70, 0),
    Unit.SECONDS: Domain(Unit.SECONDS, 0, 10),
    Unit.RATIO: Domain(Unit.RATIO, 1, 20),
    Unit.SEMITONES: Domain(Unit.SEMITONES, -24, 24),
    Unit.BPM: TEMPO,
}


class ParameterReader:
    """Adds the parameters that it reads to `surface`."""

    def __init__(self, surface: Surface, tempo: float, report: Report) -> None:
        self._surface, self._tempo, self._report = surface, tempo, report
        self._folded: set[str] = set()
        self.macros: list[tuple[str, Fields]] = []  # Their targets wait until every path is known.

    def quantity(self, text: str, domain: Domain, path: str = "") -> Quantity:
        """A value that must be in range, and must not be a likely slip."""
        quantity = domain.parse(text, self._surface.metre)
        is_brief = domain.unit is Unit.SECONDS and path.lower().endswith(("/attack", "/release"))
        if is_brief and units.is_bare(text) and quantity.number >= 2:
            hint = f"Did you mean '{text}ms'? For seconds, write '{text}s'"
            raise refusal(f"a bare {quoted(text)} would be seconds, which is very slow", hint)
        if not domain.low <= quantity.at(self._tempo, domain.unit) <= domain.high:
            raise refusal(f"{quoted(text)} is out of range", f"It takes {domain.display_range()}")
        return quantity

    def number(self, text: str, domain: Domain, path: str = "") -> float:
        return self.quantity(text, domain, path).at(self._tempo, domain.unit)

    def drive(self, path: str, declared: Declared, tree: Tree, scope: Scope) -> Drive:
        name = path.rpartition("/")[2]
        parameter = Parameter(
            path, declared.domain, declared.default, declared.smooth, declared.help
        )
        drive = Drive(path, Wire(parameter), declared.domain)
        if isinstance(tree, Table):
            fields = Fields(tree, f"'{name}'", PARAMETER_KEYS, self._report)
            if _unit_of(fields, declared.domain.unit) is not declared.domain.unit:
                noun = declared.domain.unit.noun
                self._report.error(tree.place, f"'{name}' is {noun}, and keeps that unit")
            self._shape(parameter, fields, declared.domain)
            drive.domain = parameter.domain
            if "from" in fields and "value" in fields:
                self._report.error(tree.place, f"'{name}' takes 'value' or 'from', not both")
            fields.value("from", lambda text: _connect(drive, parameter, text, scope), None)
            for key, depth in fields.entries("mod"):
                with self._report.at(key.place, "mod"):
                    drive.modulations.append(self._modulation(parameter, key, depth, scope))
        else:
            with self._report.at(tree.place, name):
                self._value_or_signal(drive, parameter, text_of(tree), scope)
        self.register(parameter, tree.place)
        return drive

    def _value_or_signal(self, drive: Drive, parameter: Parameter, text: str, scope: Scope) -> None:
        named = scope.find(text)
        try:
            parameter.domain.parse(text, self._surface.metre)
        except SidemanError as error:
            if named:
                return _connect(drive, parameter, text, scope)
            names = [*parameter.domain.choices, *scope.names()]
            if text[:1].isalpha() and not units.read(text) and nearest(text, names):
                error.hint = spelling_hint(text, names)
            raise
        if named and isinstance(named.source, Parameter):
            hint = f"Write {{from: {text}}} or {{value: {text}}}"
            raise refusal(f"{quoted(text)} is both a value and a control", hint)
        parameter.value = self.quantity(text, parameter.domain, parameter.path)
        return None

    def _modulation(self, target: Parameter, key: Text, tree: Tree, scope: Scope) -> Modulation:
        wire, text, domain = scope.wire(key.text), text_of(tree), target.domain
        reading = units.read(text)
        is_interval = reading is not None and reading[1] is Unit.SEMITONES
        multiplies = is_interval and domain.unit in units.TRANSPOSABLE
        reach = domain.high - domain.low
        depths = _INTERVAL if multiplies else Domain(domain.unit, -reach, reach)
        if domain.unit is Unit.NUMBER and text.endswith("%"):
            depths = replace(depths, unit=Unit.PROPORTION)
        value = self.quantity(text, depths)
        path = f"{target.path}/mod/{segments(key.text)}"
        depth = Parameter(path, depths, value, DEFAULT_SMOOTHING, f"How far {key.text} moves it.")
        self.register(depth, key.place)
        return Modulation(wire, depth, multiplies)

    def meter(self, path: str, declared: Declared, place: Place) -> Parameter:
        meter = Parameter(path, declared.domain, declared.default, 0, declared.help, is_meter=True)
        self.register(meter, place)
        return meter

    def control(self, path: str, tree: Tree, plain: Domain = _FRACTION) -> Parameter:
        """`plain` is its range if it has no unit and gives none."""
        if not isinstance(tree, Table):
            tree = Table(tree.place, [(Text(tree.place, "value"), tree)])
        known = (*_RANGE_KEYS, "type", "choices", "words", "targets")
        fields = Fields(tree, "a control", known, self._report)
        if "targets" in fields:
            self.macros.append((path, fields))
        kinds = [kind.value for kind in Kind]
        usual = "choice" if "choices" in fields else "number"
        kind = Kind(fields.value("type", one_of(kinds, "type of control"), usual))
        parameter = Parameter(path, Domain(kind=kind), Quantity(0.0), 0.0, is_control=True)
        parameter.words = fields.tree("words", _texts, ())
        if kind is Kind.CHOICE:
            fields.require("choices", "Write 'choices: [clean, crunch, lead]'")
            parameter.domain = Domain.of_choices(fields.tree("choices", _choices, ("",)))
        if kind is Kind.NUMBER:
            unit = _unit_of(fields, _written_unit(fields))
            parameter.domain = _CONTROL_RANGES.get(
                unit, Domain(unit) if unit is not Unit.NUMBER else plain
            )
            parameter.smooth = DEFAULT_SMOOTHING
        limits = replace(parameter.domain, low=-units.LARGEST, high=units.LARGEST)
        self._shape(parameter, fields, limits)
        self.register(parameter, tree.place)
        return parameter

    def _shape(self, parameter: Parameter, fields: Fields, limits: Domain) -> None:
        """Applies the keys that parameters and controls share."""
        path = parameter.path
        if parameter.domain.continuous:
            parameter.domain = self._range(parameter.domain, fields, limits, path)
            parameter.smooth = fields.value("smooth", self._smoothing, parameter.smooth)
        else:
            for key in ("min", "max", "step", "scale", "smooth"):
                if key in fields:
                    kind = parameter.domain.kind.value
                    self._report.error(fields[key].place, f"a {kind} takes no '{key}'")
        domain = parameter.domain
        default = Quantity(domain.clamp(parameter.value.number))
        parameter.value = fields.value("value", lambda v: self.quantity(v, domain, path), default)
        parameter.help = fields.prose("description") or parameter.help

    def _smoothing(self, text: str) -> float:
        return 0.0 if text.lower() == "off" else self.number(text, _SMOOTHING)

    def _range(self, usual: Domain, fields: Fields, limits: Domain, path: str) -> Domain:
        low = fields.value("min", lambda text: self.number(text, limits, path), usual.low)
        high = fields.value("max", lambda text: self.number(text, limits, path), usual.high)
        if low >= high:
            shown = replace(usual, low=low, high=high).display_range()
            self._report.error(fields.place, f"'min' must be below 'max', but they give {shown}")
            return usual
        step = fields.value(
            "step", lambda v: self.number(v, Domain(usual.unit, 0, high - low)), usual.step
        )
        keeps_scale = usual.scale is not Scale.LINEAR and usual.scale.admits(low)
        scale = usual.scale if keeps_scale else natural_scale(usual.unit, low)
        names = [each.name.lower() for each in Scale]
        scale = Scale[fields.value("scale", one_of(names, "scale"), scale.name).upper()]
        if not (scale.admits(low) and scale.admits(high)):
            message = f"a {scale.name.lower()} scale cannot run from {low:g} to {high:g}"
            self._report.error(fields.place, message, "Change 'min', or use 'scale: linear'")
            scale = Scale.LINEAR
        return Domain(usual.unit, low, high, scale, step)

    def register(self, parameter: Parameter, place: Place) -> None:
        if fold(parameter.path) in self._folded:
            self._report.error(place, f"two parameters would have the path {parameter.path}")
        if len(self._folded) >= MOST_PARAMETERS:
            raise self._report.give_up(place, f"the patch has over {MOST_PARAMETERS} parameters")
        self._folded.add(fold(parameter.path))
        self._surface.parameters[parameter.path] = parameter


def _connect(drive: Drive, parameter: Parameter, name: str, scope: Scope) -> None:
    drive.base, parameter.driven_by = scope.wire(name), name
    source, wanted, found = drive.base.source, parameter.domain.unit, Unit.NUMBER
    if isinstance(source, Parameter):
        found, parameter.driven_by = source.domain.unit, source.path
    elif source == NoteSignal("freq"):
        found = Unit.HERTZ
    if found not in (wanted, Unit.NUMBER) and (found, wanted) != (Unit.PROPORTION, Unit.NUMBER):
        hint = f"To scale it, write {{value: ..., mod: {{{name}: depth}}}}"
        raise refusal(f"{quoted(name)} is {found.noun}, not {wanted.noun}", hint)


def _readings(fields: Fields) -> list[tuple[Quantity, Unit]]:
    readings = (fields.value(key, units.read, None) for key in ("value", "min", "max"))
    return [reading for reading in readings if reading]


def _written_unit(fields: Fields) -> Unit:
    """Beats come last, since they can give a frequency as well as a time."""
    readings = sorted(_readings(fields), key=lambda reading: reading[0].in_beats)
    return next((unit for _, unit in readings if unit is not Unit.NUMBER), Unit.NUMBER)


def _unit_of(fields: Fields, otherwise: Unit) -> Unit:
    def parse(text: str) -> Unit:
        unit, factor = SUFFIXES[one_of(SUFFIXES, "unit")(text)]
        bare = [value.number for value, found in _readings(fields) if found is Unit.NUMBER]
        if factor != 1 and unit is not Unit.PROPORTION and any(bare):
            hint = f"Write each value with its unit, as in '{max(bare):g}{text}'"
            raise refusal(f"a bare number is in {unit.symbol}, never in {text}", hint)
        return unit

    return fields.value("unit", parse, otherwise)


def _texts(tree: Tree) -> tuple[str, ...]:
    return tuple(map(text_of, items_of(tree)))


def _choices(tree: Tree) -> tuple[str, ...]:
    names = _texts(tree)
    if len({name.lower() for name in names}) < max(2, len(names)):
        raise refusal("two or more different names belong here")
    return names
