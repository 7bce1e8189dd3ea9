"""Cuts a patch into units that compile separately, and puts them in running order.

A unit is a polyphonic group, some like sibling groups side by side on lanes, a large node, a cycle,
or a run of small nodes.
"""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable

from ..patch.junctions import GROUP
from ..patch.model import Node, Output, Patch, Wire
from ..patch.order import components, width_of
from ..values.paths import is_within
from .plan import Buffer
from .trace import Trace, trace

USUAL_RUN, LONGEST_RUN = 2, 4


def partition(patch: Patch, rate: int) -> list[list[Trace]]:
    """Each unit is a list of equal graphs, one for each instance."""
    _give_inlets(patch)
    return _Partition(patch, rate).units()


def _give_inlets(patch: Patch) -> None:
    """Sums a large node's inputs outside it, so that rewiring them leaves its unit alone."""
    cycles = components(patch.nodes, lambda path: patch.nodes[path].reads())
    in_cycles = {path for cycle in cycles if len(cycle) > 1 for path in cycle}
    nodes = {}
    for path, node in patch.nodes.items():
        if node.type.large and not (node.voices or node.late or path in in_cycles):
            for name, wires in node.inputs.items():
                inlet = Node(f"{path}/{name}", GROUP, node.place, None, {"in": wires})
                widths = (width_of(wire, patch.nodes, patch.input_width) for wire in wires)
                inlet.channels = max(node.type.inputs[name].channels or 1, *widths)
                nodes[inlet.path], node.inputs[name] = inlet, [Wire(Output(inlet.path))]
        nodes[path] = node
    patch.nodes = nodes


class _Partition:
    def __init__(self, patch: Patch, rate: int) -> None:
        self._patch, self._rate = patch, rate
        self._reads = {path: node.reads() for path, node in patch.nodes.items()}
        self._position = {path: index for index, path in enumerate(patch.nodes)}
        self._readers: dict[str, set[str]] = defaultdict(set)
        for path, sources in self._reads.items():
            for source in sources:
                self._readers[source].add(path)
        for bus in patch.surface.buses:
            self._readers[bus.node].add("the device")
        # Nodes that must share a unit have one owner.
        self._owner = {
            path: node.voices.path if node.voices else path for path, node in patch.nodes.items()
        }
        self._side_by_side: dict[str, list[Trace]] = {}

    def units(self) -> list[list[Trace]]:
        for siblings in self._like_siblings():
            self._try_lanes(siblings)
        members = defaultdict(list)
        for path, node in self._patch.nodes.items():
            members[self._owner[path]].append(node)

        units: list[list[Trace]] = []
        run: list[Node] = []
        for owners in self._schedule(self._owner):
            nodes = [node for owner in owners for node in members[owner]]
            lanes = self._side_by_side.get(owners[0])
            is_small = len(nodes) == 1 and not (lanes or nodes[0].voices or nodes[0].type.large)
            # A run ends where a name says so, so that an edit does not move every later cut.
            is_cut = zlib.crc32(owners[0].encode()) % USUAL_RUN == 0
            if run and (not is_small or is_cut or len(run) == LONGEST_RUN):
                units.append([self._trace(run)])
                run = []
            if is_small:
                run += nodes
            else:
                units.append(lanes or [self._trace(nodes)])
        return [*units, [self._trace(run)]] if run else units

    def _schedule(self, owner: dict[str, str]) -> list[list[str]]:
        reads: dict[str, list[str]] = defaultdict(list)
        for path, sources in self._reads.items():
            reads[owner[path]] += (owner[source] for source in sources)
        return components(list(reads), reads.__getitem__)

    def _trace(self, nodes: Iterable[Node]) -> Trace:
        ordered = sorted(nodes, key=lambda node: self._position[node.path])
        inside = {node.path for node in ordered}
        wanted = {path for path in inside if self._readers[path] - inside}
        return trace(ordered, wanted, self._patch, self._rate)

    def _like_siblings(self) -> Iterable[list[Trace]]:
        """Outer groups first, so that each node joins the largest group that repeats."""
        by_parent, members = defaultdict(list), defaultdict(list)
        for path, node in self._patch.nodes.items():
            while path:
                members[path].append(node)
                path = path.rpartition("/")[0]
        for group in self._patch.groups:
            by_parent[group.rpartition("/")[0]].append(group)
        for groups in by_parent.values():
            alike: dict[Hashable, list[Trace]] = defaultdict(list)
            for group in groups if len(groups) > 1 else ():
                # A large node stays alone, where its tail can outlive an edit of its siblings.
                nodes = [node for node in members[group] if not node.type.large]
                if nodes and all(self._can_share_lanes(node, group) for node in nodes):
                    traced = self._trace(nodes)
                    alike[traced.graph.structure()].append(traced)
            yield from (traces for traces in alike.values() if len(traces) > 1)

    def _can_share_lanes(self, node: Node, group: str) -> bool:
        is_claimed = node.voices or self._owner[node.path] in self._side_by_side
        return not is_claimed and all(is_within(path, group) for path in node.late)

    def _try_lanes(self, siblings: list[Trace]) -> None:
        """Lanes run at the same moment, so no sibling may depend on another, by any route."""
        paths = {node.path for sibling in siblings for node in sibling.nodes}
        name = siblings[0].nodes[0].path
        owner = self._owner | dict.fromkeys(paths, name)
        ports = (port for sibling in siblings for port in sibling.inputs)
        is_chained = any(isinstance(port, Buffer) and port.node in paths for port in ports)
        if not is_chained and [name] in self._schedule(owner):
            self._owner, self._side_by_side[name] = owner, siblings
