"""What a model may do: the `ai` rules in force, applied to values, to edits and to loads."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..commands.table import Reply, is_model
from ..patch.house import HOUSE
from ..patch.model import Parameter, Rules, Surface
from ..patch.rules import USUAL
from ..values.domain import DEFAULT_TEMPO
from ..values.errors import SidemanError, listed
from ..values.paths import is_within
from ..values.units import Quantity
from .macros import Restraint, Values, expanded
from .parameters import Parameters
from .timing import Timing

_SHOW = HOUSE["show"]
_ASK = "Tell the performer, who alone can change the patch's 'ai' section"


class Policy:
    """Rules outlast a patch that a model loads its way past, until the performer loads one."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self.left_behind: dict[str, Surface] = {}  # By file.
        self.follow()

    def follow(self) -> None:
        self.rules = self._binding(self._parameters.surface)

    def _binding(self, surface: Surface, *earlier: Surface) -> Rules:
        rules = surface.rules | Rules(frozenset([_SHOW.path]))
        for each in (*self.left_behind.values(), *earlier):
            rules |= _carried(each, surface)
        return _with_usual(rules)

    @property
    def is_showtime(self) -> bool:
        return bool(self._parameters.present(_SHOW).number)

    def glide(self, who: str) -> float:
        return (self.rules.glide or 0.0) * is_model(who)

    def allowed(self, values: Values, who: str, timing: Timing) -> Values:
        """Leaves out what is locked, and keeps the rest within its limits."""
        if not is_model(who):
            return values
        free = (each for each in values.items() if each[0].path not in self.rules.locked)
        return {each: self._limited(each, wanted, timing) for each, wanted in free}

    def restraint(self, who: str, timing: Timing) -> Restraint:
        return lambda values: self.allowed(values, who, timing)

    def _limited(self, parameter: Parameter, wanted: Quantity, timing: Timing) -> Quantity:
        if parameter.path not in self.rules.limits:
            return wanted
        (low, high), number = self.rules.limits[parameter.path], self._parameters.number
        if not timing.is_scheduled:  # Where the performer has gone further, it may come back.
            low, high = min(low, number(parameter)), max(high, number(parameter))
        asked = number(parameter, wanted)
        return wanted if low <= asked <= high else Quantity(max(low, min(asked, high)))

    def require_free(self, parameters: Iterable[Parameter], who: str) -> None:
        locked = [each.path for each in parameters if each.path in self.rules.locked]
        if is_model(who) and _SHOW.path in locked:
            raise SidemanError("locked", "only the performer switches show mode", "Tell them so")
        if is_model(who) and locked:
            raise SidemanError("locked", f"{listed(locked, 4)} is locked", f"Leave it out. {_ASK}")

    def require_uncovered(self, path: str, who: str) -> None:
        """The path is in its folded form."""
        covered = [each for each in self.rules.covered if is_within(each.casefold(), path)]
        if is_model(who) and covered:
            raise _covered(min(covered))

    def require_no_show(self, who: str) -> None:
        if is_model(who) and self.is_showtime:
            hint = "Values, notes, scenes and songs still work. Only the performer ends show mode"
            raise SidemanError("show_mode", "show mode forbids changing the patch itself", hint)

    def check_edit(self, old: Surface, new: Surface, who: str) -> None:
        if is_model(who):
            self._check_text(old, new, new.rules)
            if (rules := _with_usual(new.rules)) | _with_usual(_carried(old, new)) != rules:
                raise SidemanError("locked", "that would loosen the patch's 'ai' rules", _ASK)

    def check_load(self, playing: list[Surface], new: Surface) -> None:
        """For a patch that is a model's own text, and not a file of the performer's."""
        for old in playing or [Surface("")]:
            self._check_text(old, new, Rules(limits=new.rules.limits if old.rules.limits else {}))

    def _check_text(self, old: Surface, new: Surface, own: Rules) -> None:
        """What the performer's text already gave is theirs, and is not held against the model."""
        for path in sorted(old.rules.covered):
            if new.forms.get(_renamed(path, old, new)) != old.forms[path]:
                raise _covered(path)
        for path in sorted((old.rules.locked | old.rules.limits.keys()) & old.parameters.keys()):
            before, after = old.parameters[path], new.parameters.get(_renamed(path, old, new))
            if not (after and after.domain == before.domain):
                raise _covered(path)
        rules = self._binding(Surface(new.name, parameters=new.parameters, rules=own), old)
        rules |= Rules(limits={path: self.rules.limits[path] for path in USUAL.limits})
        known = {
            each for surface in (old, *self.left_behind.values()) for each in _written(surface)
        }
        for where, path, number in sorted(set(_written(new)) - known):
            full = path if path.startswith("/") else f"/{new.name}/{path}"
            if full in rules.locked:
                raise SidemanError("locked", f"{where} would change {full}, which is locked", _ASK)
            if where != "a mapping" and not rules.allow(full, number):
                message = f"{where} would take {full} beyond its limits"
                parameter = new.parameters.get(full) or self._parameters.paths.items[full]
                raise SidemanError("locked", message, f"Keep it within {span(parameter, rules)}")

    def rules_for_text(self, new: Surface, *playing: Surface) -> Rules:
        """Its own rules, with those that it must take on. Its own may only be the stricter."""
        own = new.rules
        for old in playing:
            own |= _carried(old, new)
        usual = self.rules.limits.keys() & USUAL.limits.keys() & own.limits.keys()
        glide = None if own.glide is None else self.rules.glide
        return own | Rules(limits={path: self.rules.limits[path] for path in usual}, glide=glide)

    def locked_values(self, new: Surface) -> dict[str, Quantity]:
        """Where the locked parameters stand, for those of their nodes that another patch has."""
        old, values = self._parameters.surface, {}
        for path in self.rules.locked & old.parameters.keys():
            parameter, heir = old.parameters[path], new.parameters.get(_renamed(path, old, new))
            if heir and (heir.domain, heir.value) == (parameter.domain, parameter.value):
                values[heir.path] = self._parameters.eventual(parameter)
        return {path: value for path, value in values.items() if new.parameters[path].is_lasting}

    def described(self) -> Reply:
        """For a model to read, and as an `ai` section."""
        rules = replace(self.rules, locked=self.rules.locked - {_SHOW.path}, glide=None)
        return as_section(rules, self._parameters.surface)


def as_section(rules: Rules, surface: Surface) -> Reply:
    known = surface.parameters | {each.path: each for each in HOUSE.values()}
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
        "glide": rules.glide is not None and f"{rules.glide:g}s",
    }
    return {key: value for key, value in section.items() if value}


def _with_usual(rules: Rules) -> Rules:
    glide = USUAL.glide if rules.glide is None else rules.glide
    return replace(rules, limits=USUAL.limits | rules.limits, glide=glide)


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
    known = surface.parameters | {each.path: each for each in HOUSE.values()}
    given = [("the text", each, each.value) for each in surface.parameters.values()]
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
    given += [("a mapping", known[path], Quantity(0.0)) for path in mapped]
    for where, parameter, value in given:
        alone = {parameter: value}
        for each, moved in (alone if where == "the text" else expanded(alone, known)).items():
            number = moved.at(surface.tempo or DEFAULT_TEMPO, each.domain.unit)
            yield where, surface.short(each.path), number
