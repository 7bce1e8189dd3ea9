"""Reading `ai`: what a model may not do to a patch."""

import math
from collections.abc import Hashable, Iterator
from fnmatch import fnmatchcase
from functools import partial

from ..values import units
from ..values.domain import Domain
from ..values.errors import quoted
from ..values.paths import fold, is_within
from ..values.units import Unit
from .fields import Fields, items_of, text_of
from .house import HOUSE, with_house
from .junctions import GROUP
from .model import Node, Output, Parameter, Rules, Surface, Wire
from .parameters import ParameterReader
from .report import Report, refusal
from .scenes import within

USUAL = Rules(limits={HOUSE["master"].path: (units.SILENCE_DB, 0.0)}, glide=0.15)

_GLIDE = Domain(Unit.SECONDS, 0, 10)


class RuleReader:
    def __init__(self, surface: Surface, values: ParameterReader, report: Report) -> None:
        self._surface, self._values, self._report = surface, values, report

    def read(self, group: str, holder: Fields) -> None:
        if "ai" not in holder:
            return
        fields = Fields(holder["ai"], "'ai'", ("locked", "limits", "glide", "show"), self._report)
        surface, find = self._surface, partial(self._matching, group)
        for item in items_of(fields["locked"]) if "locked" in fields else ():
            with self._report.at(item.place, "locked"):
                surface.rules |= Rules(frozenset(each.path for each in find(text_of(item))))
        for key, tree in fields.entries("limits"):
            with self._report.at(key.place, "limits"):
                ends = Fields(tree, "a limit", ("min", "max"), self._report)
                surface.rules |= Rules(
                    limits={p.path: self._limit(p, ends) for p in find(key.text)}
                )
        surface.rules |= Rules(
            glide=fields.value("glide", partial(self._values.number, domain=_GLIDE), None),
            show=fields.value("show", units.parse_switch, False),
        )

    def _matching(self, group: str, pattern: str) -> list[Parameter]:
        """A parameter, or all below a node or a group. A `*` stands for any part of a path."""
        paths = within(self._surface, group, *HOUSE.values())
        if "*" not in pattern.removesuffix("/*"):
            found = paths.find_all(pattern.removesuffix("/*"))
        else:
            glob = "*".join(fold(f"_{part}_")[1:-1] for part in pattern.strip("/ ").split("*"))
            globs = [root + glob + end for root in (f"{fold(group)}/", "") for end in ("", "/*")]
            own = (each for path, each in paths.items.items() if is_within(path, group))
            found = [p for p in own if any(fnmatchcase(fold(p.path), each) for each in globs)]
        if not (found := [each for each in found if not each.is_meter]):
            raise refusal(f"no parameter matches {quoted(pattern)}")
        return found

    def _limit(self, parameter: Parameter, ends: Fields) -> tuple[float, float]:
        domain, path = parameter.domain, parameter.path
        number = partial(self._values.number, domain=domain, path=path)
        low, high = USUAL.limits.get(path, (domain.low, domain.high))
        low, high = ends.value("min", number, low), ends.value("max", number, high)
        if low > high:
            raise refusal(f"the 'min' of {path} is above its 'max'")
        return low, high


def form(node: Node, root: str) -> Hashable:
    """All of a node but its values. It is the same whatever the patch is called."""

    def named(wires: Iterator[Wire] | list[Wire]) -> tuple[Hashable, ...]:
        return tuple(
            (wire.name.removeprefix(root), getattr(wire.source, "domain", None)) for wire in wires
        )

    ports = tuple((name, len(wires)) for name, wires in node.inputs.items())
    voices = node.voices and (node.voices.count, node.voices.mode, node.voices.filters)
    return node.type.name, repr(node.settings), ports, voices, named(node.wires())


def _targets(surface: Surface, path: str) -> Iterator[str]:
    for target in surface.parameters[path].targets if path in surface.parameters else ():
        yield from (target, *_targets(surface, target))


def close_side_doors(surface: Surface, nodes: dict[str, Node]) -> None:
    """Binds whatever else could move a bound parameter, and notes which nodes are covered."""
    rules = surface.rules
    if not (rules.locked or rules.limits):
        return
    locked, limits, covered = set(rules.locked), dict(rules.limits), set[str]()

    def lock_source(wire: Wire, *, is_audio: bool = False) -> None:
        if isinstance(wire.source, Parameter):
            locked.add(wire.source.path)
        elif isinstance(wire.source, Output) and not is_audio and wire.source.path not in seen:
            seen.add(wire.source.path)
            waiting.append(nodes[wire.source.path])

    seen, waiting = set[str](), list[Node]()
    for node in nodes.values():
        for path, drive in node.all_drives().items():
            if path in rules.locked or path in rules.limits:
                base = drive.base.source
                if path in rules.locked or not isinstance(base, Parameter):
                    lock_source(drive.base)
                else:
                    limits = (Rules(limits=limits) | Rules(limits={base.path: limits[path]})).limits
                for modulation in drive.modulations:
                    locked.add(modulation.depth.path)
                    lock_source(modulation.wire)
                # A bypass is 0 dB.
                low, high = rules.limits.get(path, (0, 0))
                if drive.domain.unit is Unit.DECIBELS and not low <= 0 <= high:
                    locked.add(f"{node.path}/bypass")
    while waiting:
        node = waiting.pop()
        for wire in (wire for wires in node.inputs.values() for wire in wires):
            lock_source(wire, is_audio=node.type.name != "expr")
        for drive in node.all_drives().values():
            locked.update(each.depth.path for each in drive.modulations)
            for wire in drive.wires():
                lock_source(wire)

    bound = locked | limits.keys()
    for path, node in reversed(nodes.items()):
        read = {wire.source.path for wire in node.wires() if isinstance(wire.source, Parameter)}
        if path in covered or not bound.isdisjoint((*read, *node.all_drives())):
            # To rewire a group's `in` is to rewire the nodes that read it.
            covered |= {path, *(each for each in node.reads() if each.endswith("/in"))}
    inside = [(path, path in locked) for path, p in surface.parameters.items() if not p.is_meter]
    for group in (path for path, node in nodes.items() if node.type is GROUP):
        if {is_locked for path, is_locked in inside if is_within(path, group)} == {True}:
            covered.add(group)
    for pattern in surface.patterns.values():
        ends = limits.get(pattern.to, (-math.inf, math.inf))
        is_beyond = any(not ends[0] <= hit.value.number <= ends[1] for hit in pattern.hits)
        if is_beyond or pattern.to in locked or not bound.isdisjoint(_targets(surface, pattern.to)):
            locked.add(f"{pattern.path}/on")
    known = with_house(surface).keys()
    surface.rules |= Rules(frozenset(locked & known), limits, frozenset(covered & nodes.keys()))
