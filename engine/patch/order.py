"""Putting a graph in running order: cycles, what is heard, and channel counts."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from .model import LiveInput, Node, Output, SongInput, Wire
from .report import Report

Vertex = TypeVar("Vertex", bound=Hashable)


def components(
    roots: Iterable[Vertex], reads: Callable[[Vertex], Iterable[Vertex]]
) -> list[list[Vertex]]:
    """Tarjan's strongly connected components of all that `roots` read, each after what it reads.

    It keeps its own stack, since a chain of nodes may be longer than Python's.
    """
    found: list[list[Vertex]] = []
    open_: list[Vertex] = []
    lowest: dict[Vertex, float] = {}
    trail: list[tuple[Vertex, int, Iterator[Vertex]]] = []

    def visit(vertex: Vertex) -> None:
        lowest[vertex] = len(open_)
        trail.append((vertex, len(open_), iter(reads(vertex))))
        open_.append(vertex)

    for root in roots:
        if root not in lowest:
            visit(root)
        while trail:
            vertex, depth, unread = trail[-1]
            for other in unread:
                if other not in lowest:
                    visit(other)
                    break
                lowest[vertex] = min(lowest[vertex], lowest[other])
            else:
                trail.pop()
                if lowest[vertex] == depth:
                    found.append(open_[depth:])
                    lowest.update(dict.fromkeys(open_[depth:], float("inf")))
                    del open_[depth:]
                else:
                    lowest[trail[-1][0]] = min(lowest[trail[-1][0]], lowest[vertex])
    return found


def arrange(nodes: dict[str, Node], outputs: list[str], report: Report) -> dict[str, Node]:
    """The nodes that reach `outputs`, each after those that it reads on time."""

    def reads(path: str) -> list[str]:
        return [other for other in nodes[path].reads() if other in nodes]

    def reads_on_time(path: str) -> list[str]:
        return [other for other in reads(path) if other not in nodes[path].late]

    for component in components(nodes, reads):
        members = set(component)
        for path in component:
            if nodes[path].type.name == "delay":
                entering = (wire.source for wire in nodes[path].inputs.get("in", ()))
                nodes[path].late = {s.path for s in entering if isinstance(s, Output)} & members

    for component in components(nodes, reads_on_time):
        if len(component) > 1 or component[0] in reads_on_time(component[0]):
            message = f"{_names(component)} feed each other with no delay between"
            if len(component) == 1:
                message = f"{component[0]} feeds itself"
            hint = "A cycle must pass through the 'in' of a delay"
            report.error(nodes[component[0]].place, message, hint)
    _check_voice_boundaries(nodes, reads, report)

    heard = [path for component in components(outputs, reads) for path in component]
    return {path: nodes[path] for found in components(heard, reads_on_time) for path in found}


def _names(paths: list[str]) -> str:
    return ", ".join(paths[:8]) + ", ..." * (len(paths) > 8)


def _check_voice_boundaries(
    nodes: dict[str, Node], reads: Callable[[str], list[str]], report: Report
) -> None:
    """A polyphonic group runs as a whole, so nothing may leave it and come back."""
    whole = {path: node.voices.path if node.voices else path for path, node in nodes.items()}
    edges: dict[str, list[str]] = {}
    for path in nodes:
        edges.setdefault(whole[path], []).extend(whole[other] for other in reads(path))
    for component in components(edges, edges.__getitem__):
        groups = [path for path in component if path in nodes and nodes[path].voices]
        if groups and len(component) > 1:
            message = f"the cycle through {_names(component)} crosses the edge of its voices"
            hint = f"Keep the whole cycle inside {groups[0]}, or outside it"
            report.error(nodes[groups[0]].place, message, hint)


def width_of(wire: Wire, nodes: dict[str, Node], input_width: int) -> int:
    if wire.channel is not None:
        return 1
    if isinstance(wire.source, Output):
        return nodes[wire.source.path].channels
    return {LiveInput: input_width, SongInput: 2}.get(type(wire.source), 1)


def count_channels(nodes: dict[str, Node], input_width: int) -> None:
    """Mono widens to stereo, and round a cycle too."""
    width = partial(width_of, nodes=nodes, input_width=input_width)
    changed = True
    while changed:
        changed = False
        for node in nodes.values():
            ports = node.type.inputs
            heard = (
                name for name in node.inputs if not ports[name].channels and name != "sidechain"
            )
            arriving = max((width(wire) for name in heard for wire in node.inputs[name]), default=1)
            is_stereo = node.settings.get(node.type.stereo_if)
            channels = 2 if is_stereo else node.type.channels or arriving
            changed |= channels != node.channels
            node.channels = channels
