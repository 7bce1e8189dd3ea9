"""The ways to address a parameter: by its path, along its scale, by an alias or by a pattern."""

import math
from typing import Any, NamedTuple

from ...engine.patch.model import Alias, Parameter
from ...engine.session.parameters import Parameters
from ...engine.values.errors import SidemanError, quoted
from ...engine.values.paths import fold
from ...engine.values.units import Metre, Quantity
from . import patterns

MOST_ALIASES = 4096

_REMEMBERED = 20_000


class Target(NamedTuple):
    address: str
    parameter: Parameter
    alias: Alias | None = None
    is_norm: bool = False

    def quantity(self, arguments: list[Any], metre: Metre) -> Quantity:
        domain, alias = self.parameter.domain, self.alias
        if len(arguments) == 1 and isinstance(arguments[0], str) and not (alias or self.is_norm):
            return domain.parse(arguments[0], metre)
        number = number_in(arguments)
        if alias:
            position = (number - alias.span[0]) / (alias.span[1] - alias.span[0])
            if not alias.is_linear:
                return Quantity(domain.from_position(position, alias.ends))
            number = domain.clamp(domain.low + position * (domain.high - domain.low))
        elif self.is_norm:
            return Quantity(domain.from_position(number))
        is_plain = domain.continuous and domain.low <= number <= domain.high
        return Quantity(number) if is_plain else domain.parse(number, metre)

    def shown(self, number: float) -> float:
        """What a controller would send here for that value."""
        domain, alias = self.parameter.domain, self.alias
        if not alias:
            return domain.to_position(number) if self.is_norm else number
        position = domain.to_position(number, alias.ends)
        if alias.is_linear:
            position = (number - domain.low) / (domain.high - domain.low)
        return alias.span[0] + position * (alias.span[1] - alias.span[0])


def number_in(arguments: list[Any]) -> float:
    if len(arguments) != 1 or isinstance(arguments[0], str) or not math.isfinite(arguments[0]):
        raise SidemanError("bad_value", f"one finite number belongs here, not {arguments}"[:200])
    # A 32-bit 0.1 arrives as 0.10000000149.
    return float(f"{float(arguments[0]):.7g}")


class Addresses:
    """Aliases that were sent by OSC last as long as the engine, for every patch that they fit."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._sent: dict[tuple[str, str], Alias] = {}
        self._dropped: set[tuple[str, str]] = set()  # Of the patches' own.
        self._paths: object = None
        self.refresh()

    def refresh(self) -> None:
        if self._paths is self._parameters.paths:
            return
        self._paths = paths = self._parameters.paths
        self.known: dict[str, list[Target]] = {}
        self.faders: dict[bytes, list[Target]] = {}  # By a packet's bytes before its number.
        self.aliases_of: dict[str, list[Target]] = {}
        self._by_alias: dict[str, list[Target]] = {}
        own = {(each.path, fold(each.address)): each for each in self._parameters.surface.aliases}
        for (path, folded), alias in (own | self._sent).items():
            if (path, folded) not in self._dropped and path in paths.items:
                target = Target(alias.address, paths.items[path], alias)
                self.aliases_of.setdefault(path, []).append(target)
                self._by_alias.setdefault(folded, []).append(target)

    def aliased(self, address: str) -> list[Target]:
        return self._by_alias.get(fold(address), []) if self._by_alias else []

    def add_alias(self, parameter: Parameter, address: str, span: tuple[float, float]) -> None:
        if len(self._sent) >= MOST_ALIASES:
            raise SidemanError("too_large", f"there are {MOST_ALIASES} aliases already")
        key, ends = (parameter.path, fold(address)), (parameter.domain.low, parameter.domain.high)
        self._sent[key] = Alias(address, span, parameter.path, ends, is_linear=True)
        self._dropped.discard(key)
        self._paths = None
        self.refresh()

    def drop_aliases(self, parameter: Parameter, address: str | None) -> None:
        for each in self.aliases_of.get(parameter.path, ()):
            if address is None or fold(address) == fold(each.address):
                self._sent.pop(key := (parameter.path, fold(each.address)), None)
                self._dropped.add(key)
        self._paths = None
        self.refresh()

    def targets(self, address: str) -> list[Target]:
        if len(self.known) >= _REMEMBERED:
            self.known.clear()
            self.faders.clear()
        if address not in self.known:
            self.known[address] = self.aliased(address) or self._by_path(address)
        return self.known[address]

    def _by_path(self, address: str) -> list[Target]:
        parent, _, last = address.rpartition("/")
        is_norm = last.lower() == "norm"
        path = parent if is_norm else address
        try:
            return [
                Target(address, self._parameters.paths.find(path).require_free(), None, is_norm)
            ]
        except SidemanError:
            if not patterns.is_pattern(path):
                raise
        found = (p for p in self.matching(path) if not (p.driven_by or p.is_meter))
        if targets := [
            Target(each.path + "/norm" * is_norm, each, None, is_norm) for each in found
        ]:
            return targets
        raise SidemanError("unknown_path", f"no parameter matches {quoted(address)}")

    def matching(self, pattern: str, *, with_groups: bool = False) -> list[Parameter]:
        """By the full path, or else by the path without the patch's name."""
        if len(pattern) > patterns.LONGEST:
            raise SidemanError("too_large", f"a pattern has at most {patterns.LONGEST} characters")
        known = self._parameters.paths.items
        for whole in (pattern, f"/{self._parameters.surface.name}{pattern}"):
            depth = whole.count("/") + 1 if with_groups else None
            heads = {path: "/".join(path.split("/")[:depth]) for path in known}
            if found := set(patterns.matching(whole, dict.fromkeys(heads.values()))):
                return [known[path] for path, head in heads.items() if head in found]
        return []
