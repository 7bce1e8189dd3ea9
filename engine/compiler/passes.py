"""Cuts a unit's sample loop into several short loops, each run over the whole span in turn.

In one long loop, each operation waits for the one before, and the processor cannot see far enough
ahead to start on the next sample. Short loops overlap their samples. Feedback is never cut.
"""

from dataclasses import dataclass, field

from ..dsl.graph import Graph, Rate
from ..patch.order import components

# Rough cycles of latency, and operations, that one loop may hold. Tuned on the voices benchmark.
DEEPEST = 64
LONGEST = 30

_USUAL_LATENCY = 4
_LATENCIES = {"div": 12, "sqrt": 14, "exp2": 40, "amplitude": 48, "log2": 40, "sine": 32, "tap": 12}
_LATENCIES |= {"lookup": 12, "routine": 64}
_LATENCIES |= dict.fromkeys(("min", "max", "abs", "select", "pick", "state", "lt", "gt"), 1)


@dataclass
class Pass:
    operations: list[int] = field(default_factory=list)
    loads: dict[int, int] = field(default_factory=dict)  # Scratch rows, by operation.
    stores: dict[int, int] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)  # Those that it writes.


def needs(graph: Graph, index: int) -> list[int]:
    """An operation's operands, and whatever is written to the memory that it reads."""
    operation = graph.operations[index]
    if operation.name == "state":
        return [graph.updates[index]]
    written = graph.lines[operation.detail].written if operation.name == "tap" else None
    return [*operation.operands, *([] if written is None else [written])]


def cut(graph: Graph, results: list[int]) -> tuple[list[Pass], int]:
    """The passes in order, and how many rows of scratch memory carry values between them."""

    def audio_needs(index: int) -> list[int]:
        is_audio = graph.operations[index].rate is Rate.AUDIO
        wanted = needs(graph, index) if is_audio else []
        return [other for other in wanted if graph.operations[other].rate is Rate.AUDIO]

    wanted = sorted(index for found in components(results, audio_needs) for index in found)
    passes, depth = [Pass()], dict[int, int]()
    for step in components(wanted, audio_needs):  # In tracing order, which keeps nodes together.
        own = sum(_LATENCIES.get(graph.operations[index].name, _USUAL_LATENCY) for index in step)
        before = max((depth.get(other, 0) for i in step for other in audio_needs(i)), default=0)
        if depth and (before + own > DEEPEST or len(depth) + len(step) > LONGEST):
            passes.append(Pass())
            depth, before = {}, 0
        depth |= dict.fromkeys(step, before + own)
        passes[-1].operations += step

    unwritten = set(range(len(graph.lines)))
    for each in passes:
        each.operations.sort()
        taps = {op.detail for i in each.operations if (op := graph.operations[i]).name == "tap"}
        each.lines, unwritten = sorted(taps & unwritten), unwritten - taps
        read = {other for index in each.operations for other in audio_needs(index)}
        each.loads = dict.fromkeys(sorted(read - set(each.operations)), 0)
    return passes, _share_scratch(graph, passes)


def _share_scratch(graph: Graph, passes: list[Pass]) -> int:
    """A row is reused once its last reader has run, which keeps scratch in the nearest cache."""
    last_reader = {index: each for each in passes for index in each.loads}
    row_of: dict[int, int] = {}
    free: dict[int, list[int]] = {}
    total = 0
    for each in passes:
        each.loads = {index: row_of[index] for index in each.loads}
        for index, row in each.loads.items():
            if last_reader[index] is each:
                free.setdefault(graph.operations[index].width, []).append(row)
        for index in filter(last_reader.__contains__, each.operations):
            width = graph.operations[index].width
            if not free.get(width):
                free[width], total = [total], total + width
            each.stores[index] = row_of[index] = free[width].pop()
    return total
