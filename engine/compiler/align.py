"""Lines up the paths that meet at a node, so that a node with latency causes no comb filter."""

from ..patch.model import LiveInput, Output, Patch, SongInput, Wire
from ..patch.order import components


def align(patch: Patch, rate: int) -> dict[str, int]:
    """Sets each wire's `delay`, and returns the frames by which each node's sound is late.

    Live input neither waits nor is waited for, unless the patch says `align: on`. Nor does a wire
    wait inside a cycle, whose length it would change.
    """
    cycles = components(patch.nodes, lambda path: patch.nodes[path].reads())
    cycle_of = {path: number for number, cycle in enumerate(cycles) for path in cycle}
    latencies: dict[str, int] = {}
    live: set[str] = set()

    def origin(wire: Wire) -> str:
        return wire.source.path if isinstance(wire.source, Output) else ""

    def is_live(wire: Wire) -> bool:
        return isinstance(wire.source, LiveInput | SongInput) or origin(wire) in live

    for path, node in patch.nodes.items():
        arriving = [
            wire
            for wires in node.inputs.values()
            for wire in wires
            if isinstance(wire.source, Output | LiveInput | SongInput)
            and origin(wire) not in node.late
        ]
        waiting = [wire for wire in arriving if node.aligns_live or not is_live(wire)]
        slowest = max((latencies.get(origin(wire), 0) for wire in waiting), default=0)
        for wire in waiting:
            if cycle_of.get(origin(wire)) != cycle_of[path]:
                wire.delay = slowest - latencies.get(origin(wire), 0)
        keys = node.inputs.get("sidechain", ())
        heard = [wire for wire in arriving if not any(wire is key for key in keys)]
        first = min((latencies.get(origin(wire), 0) + wire.delay for wire in heard), default=0)
        latencies[path] = first + node.type.latency(rate)
        if any(map(is_live, heard)):
            live.add(path)
    return latencies
