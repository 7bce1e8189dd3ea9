"""What a model may do: the `ai` rules in force, applied to values, to edits and to loads."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

from ..commands.table import Reply, is_model
from ..patch.house import HOUSE, with_house
from ..patch.model import Parameter, Rules, Surface
from ..patch.rules import USUAL
from ..values.domain import DEFAULT_TEMPO
from ..values.errors import SidemanError, listed
from ..values.paths import is_within
from ..values.units import Quantity, Unit
from .macros import Restraint, Values, expanded
from .parameters import Parameters
from .timing import Timing

_SHOW, _TEMPO = HOUSE["show"], HOUSE["tempo"]
_TEXT, _MAPPING = "the text", "a mapping"
_ASK = "Tell the performer, who alone can change the patch's 'ai' section"


class Policy:
    """Rules outlast a patch that a model loads its way past, until the performer loads one."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self.left_behind: dict[str, Surface] = {}  # By file.
        self.glides = True
        self._added: set[str] = set()  # Nodes that a model made, which a `*` has then covered.
        self._moved: dict[Hashable, Quantity] = {}  # Locked values that the performer changed live.
        self.follow()

    def follow(self) -> None:
        surface = self._parameters.surface
        rules = _with_usual(surface.rules) | Rules(frozenset([_SHOW.path]))
        for each in self.left_behind.values():
            rules |= _carried(each, surface)
        self.rules = rules

    @property
    def is_showtime(self) -> bool:
        return bool(self._parameters.present(_SHOW).number)

    def glide(self, who: str) -> float:
        return (self.rules.glide or 0.0) * (self.glides and is_model(who))

    def allowed(self, values: Values, who: str, timing: Timing) -> Values:
        """Leaves out what is locked, and keeps the rest within its limits."""
        if not is_model(who):
            return values
        free = (each for each in values.items() if each[0].path not in self.rules.locked)
        return {each: self._limited(each, wanted, timing) for each, wanted in free}

    def restraint(self, who: str, timing: Timing) -> Restraint:
        return lambda values: self.allowed(values, who, timing)

    def _limited(self, parameter: Parameter, wanted: Quantity, timing: Timing) -> Quantity:
        limits = (
            self._tempo_limits() if parameter is _TEMPO else self.rules.limits.get(parameter.path)
        )
        if not limits:
            return wanted
        (low, high), number = limits, self._parameters.number
        if not timing.is_scheduled:  # Where the performer has gone further, it may come back.
            low, high = min(low, number(parameter)), max(high, number(parameter))
        asked = number(parameter, wanted)
        return wanted if low <= asked <= high else Quantity(max(low, min(asked, high)))

    def _tempo_limits(self) -> tuple[float, float]:
        """Its own, and those of the limited values that follow it."""
        parameters = self._parameters
        low, high = self.rules.limits.get(_TEMPO.path, (_TEMPO.domain.low, _TEMPO.domain.high))
        for path, ends in self.rules.limits.items():
            if (value := parameters.eventual(each := parameters.paths.items[path])).in_beats:
                is_rate = each.domain.unit is Unit.HERTZ
                tempos = [60 * value.number * (e if is_rate else 1 / max(e, 1e-9)) for e in ends]
                low, high = max(low, min(tempos)), min(high, max(tempos))
        return low, high

    def require_free(self, parameters: Iterable[Parameter], who: str) -> None:
        locked = [each.path for each in parameters if each.path in self.rules.locked]
        if is_model(who) and _SHOW.path in locked:
            raise SidemanError("locked", "only the performer switches show mode", "Tell them so")
        if is_model(who) and locked:
            raise SidemanError("locked", f"{listed(locked, 4)} is locked", f"Leave it out. {_ASK}")

    def require_uncovered(self, path: str, who: str) -> None:
        """The path is in its folded form."""
        covered = [
            each for each in self.rules.covered - self._added if is_within(each.casefold(), path)
        ]
        if is_model(who) and covered:
            raise _covered(min(covered))

    def require_no_show(self, who: str) -> None:
        if is_model(who) and self.is_showtime:
            hint = "Values, notes, scenes and songs still work. Only the performer ends show mode"
            raise SidemanError("show_mode", "show mode forbids changing the patch itself", hint)

    def check_edit(self, old: Surface, new: Surface, who: str) -> None:
        if not is_model(who):
            return self._added.clear()
        self._check_text(old, new, new.rules)
        if (rules := _with_usual(new.rules)) | _with_usual(_carried(old, new)) != rules:
            raise SidemanError("locked", "that would loosen the patch's 'ai' rules", _ASK)
        return self._added.update(new.rules.covered - old.forms.keys())

    def check_load(self, playing: list[Surface], new: Surface) -> None:
        """For a patch that is a model's own text, and not a file of the performer's."""
        for old in playing or [Surface("")]:
            is_ruled = self.left_behind or old.rules != Rules()
            self._check_text(old, new, new.rules if is_ruled else Rules())

    def _check_text(self, old: Surface, new: Surface, own: Rules) -> None:
        """What the performer's text already gave is theirs, and is not held against the model."""
        for path in sorted(old.rules.covered - self._added):
            if new.forms.get(_renamed(path, old, new)) != old.forms[path]:
                raise _covered(path)
        earlier = [old, *self.left_behind.values()]
        for surface in earlier:
            self._check_drives(surface, new, may_lack=surface is not old)
        carried = reduce(or_, (_carried(surface, new) for surface in earlier))
        rules = (
            carried | own | Rules(limits={path: self.rules.limits[path] for path in USUAL.limits})
        )
        known = {each for surface in earlier for each in _written(surface)}
        for where, path, number in sorted(set(_written(new)) - known):
            full = path if path.startswith("/") else f"/{new.name}/{path}"
            # What is new to the patch has to start with some value.
            if full in (carried.locked if where == _TEXT else rules.locked):
                raise SidemanError("locked", f"{where} would change {full}, which is locked", _ASK)
            low, high = rules.limits.get(full, (number, number))
            if where != _MAPPING and not low <= number <= high:
                message = f"{where} would take {full} beyond its limits"
                parameter = new.parameters.get(full) or self._parameters.paths.items[full]
                raise SidemanError("locked", message, f"Keep it within {span(parameter, rules)}")

    def _check_drives(self, old: Surface, new: Surface, *, may_lack: bool) -> None:
        """A bound parameter keeps its range, and gains nothing that would move it from the side."""
        known = {_renamed(path, old, new) for path in old.parameters}
        modulated = {path.partition("/mod/")[0] for path in new.parameters.keys() - known}
        for path in sorted((old.rules.locked | old.rules.limits.keys()) & old.parameters.keys()):
            before, after = old.parameters[path], new.parameters.get(_renamed(path, old, new))
            if any(is_within(path, node) for node in self._added) or (may_lack and not after):
                continue
            is_alike = (
                after
                and (may_lack or after.domain == before.domain)
                and after.path not in modulated
            )
            if not (after and is_alike and bool(after.driven_by) == bool(before.driven_by)):
                raise _covered(path)

    def rules_for_text(self, new: Surface, *playing: Surface) -> Rules:
        """Its own rules, with those that it must take on. Its own may only be the stricter."""
        own = new.rules
        for old in playing:
            own |= _carried(old, new)
        usual = self.rules.limits.keys() & USUAL.limits.keys() & own.limits.keys()
        glide = None if own.glide is None else self.rules.glide
        own |= Rules(limits={path: self.rules.limits[path] for path in usual}, glide=glide)
        return replace(own, show=own.show and any(each.rules.show for each in playing))

    def leave(self, surface: Surface, entered: Mapping[str, Quantity], who: str) -> None:
        """Notes where the performer has put the locked values of a patch that is being left."""
        if not is_model(who):
            self._added.clear()
            return self._moved.clear()
        for each in map(surface.parameters.get, self.rules.locked):
            if each and each.is_lasting:
                value = self._parameters.eventual(each)
                if value != entered.get(each.path, each.value):
                    self._moved[_identity(each, surface)] = value
        return None

    def locked_values(self, surface: Surface) -> dict[str, Quantity]:
        """They stay there, when a model brings the same nodes back."""
        parameters = surface.parameters.values() if self._moved else ()
        found = ((each.path, self._moved.get(_identity(each, surface))) for each in parameters)
        return {path: value for path, value in found if value}

    def described(self) -> Reply:
        """For a model to read, and as an `ai` section."""
        rules = replace(self.rules, locked=self.rules.locked - {_SHOW.path}, glide=None, show=False)
        return as_section(rules, self._parameters.surface)


def as_section(rules: Rules, surface: Surface) -> Reply:
    known = with_house(surface)
    unlocked = (path for path, p in known.items() if path not in rules.locked and not p.is_meter)
    open_ = {path[:end] for path in unlocked for end, sign in enumerate(path) if sign == "/"}
    names = (
        path if (node := path.rpartition("/")[0]) in open_ else f"{node}/*"
        for path in known
        if path in rules.locked
    )
    section: dict[str, Any] = {
        "locked": [surface.short(name) for name in dict.fromkeys(names)],
        "limits": {
            surface.short(path): {
                key: known[path].domain.display(Quantity(end))
                for key, end, widest in zip(
                    ("min", "max"), ends, (known[path].domain.low, None), strict=True
                )
                if end != widest
            }
            for path, ends in rules.limits.items()
        },
        "show": rules.show,
        "glide": rules.glide is not None and f"{rules.glide:g}s",
    }
    return {key: value for key, value in section.items() if value}


def _with_usual(rules: Rules) -> Rules:
    glide = USUAL.glide if rules.glide is None else rules.glide
    return replace(rules, limits=USUAL.limits | rules.limits, glide=glide)


def _identity(parameter: Parameter, surface: Surface) -> Hashable:
    return surface.short(parameter.path), parameter.domain, parameter.value


def span(parameter: Parameter, rules: Rules) -> str:
    return " to ".join(parameter.domain.display(Quantity(e)) for e in rules.limits[parameter.path])


def _covered(path: str) -> SidemanError:
    message = f"'ai' covers {path}, so it must stay heard, with its name, type and wiring"
    return SidemanError("locked", message, f"Keep it as it is and work around it. Or: {_ASK}")


def _renamed(path: str, old: Surface, new: Surface) -> str:
    return f"/{new.name}{path[len(old.name) + 1 :]}" if is_within(path, f"/{old.name}") else path


def _carried(old: Surface, new: Surface) -> Rules:
    """One patch's rules, for the parameters of another that have the same path and unit."""

    def heirs(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        for path in paths:
            if path not in old.parameters:  # The engine's own.
                yield path, path
                continue
            heir = new.parameters.get(_renamed(path, old, new))
            if heir and heir.domain.unit is old.parameters[path].domain.unit:
                yield path, heir.path

    locked = frozenset(heir for _, heir in heirs(old.rules.locked))
    limits = {heir: old.rules.limits[path] for path, heir in heirs(old.rules.limits)}
    return Rules(locked, limits, glide=old.rules.glide)


def _written(surface: Surface) -> Iterator[tuple[str, str, float]]:
    """Each value that a patch's text can give to a parameter, and from where."""
    known = with_house(surface)
    given = [(_TEXT, each, each.value) for each in surface.parameters.values()]
    given += [("'set'", known[path], known[path].value) for path in surface.overridden]
    for name, scene in surface.scenes.items():
        given += [(f"the scene {name}", known[path], value) for path, value in scene.items()]
    for path, pattern in surface.patterns.items():
        hits = pattern.hits if pattern.to in known else ()
        given += [(f"the pattern {surface.short(path)}", known[pattern.to], h.value) for h in hits]
    for macro in surface.parameters.values():
        ends = ((known[path], end) for path, ends in macro.targets.items() for end in ends)
        where = f"the macro {surface.short(macro.path)}"
        given += [(where, target, Quantity(end)) for target, end in ends]
    mapped = (each.path for each in (*surface.knobs, *surface.aliases) if each.path != _SHOW.path)  # type: ignore[attr-defined]
    given += [(_MAPPING, known[path], Quantity(0.0)) for path in mapped]
    for where, parameter, value in given:
        alone = {parameter: value}
        for each, moved in (alone if where in (_TEXT, "'set'") else expanded(alone, known)).items():
            number = moved.at(surface.tempo or DEFAULT_TEMPO, each.domain.unit)
            yield where, surface.short(each.path), number
