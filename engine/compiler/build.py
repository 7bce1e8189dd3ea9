"""The whole route from text to object code."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..dsl.graph import Graph
from ..native.jit import host_target
from ..nodes import NODE_TYPES, plugins
from ..patch.resolve import read_patch
from ..patch.setlist import SetList, read_set_list
from ..patch.source import PatchSource
from ..runtime.callback import runtime_module
from ..values.errors import SidemanError
from ..values.paths import is_within
from .align import align
from .cache import ObjectCache, key_of
from .emit import unit_module
from .layout import Lanes, Layout
from .partition import partition
from .plan import Buffer, Instance, Kernel, Plan, Seed, Stage, VoiceField
from .trace import Trace

MOST_BYTES = 1 << 30
REMEMBERED = 200


class _Emitted(NamedTuple):
    kernel: Kernel
    state_row: dict[int, int]
    ir: str


@dataclass
class LocalCompiler:
    """Compiles in this process. LLVM keeps a little memory each time, so engines use a worker."""

    cache: ObjectCache
    _emitted: dict[Hashable, _Emitted] = field(default_factory=dict)

    @staticmethod
    def for_host(cache_folder: Path) -> "LocalCompiler":
        return LocalCompiler(ObjectCache(cache_folder, host_target()))

    def load_nodes(self, files: Sequence[str]) -> list[str]:
        """Returns the names of all the node types that it now knows."""
        plugins.load(files)
        return list(NODE_TYPES)

    def runtime(self) -> bytes:
        return self.cache.object_code(str(runtime_module(self.cache.target)))

    def set_list(self, source: PatchSource) -> SetList | None:
        return read_set_list(source)

    def plan(self, source: PatchSource, rate: int, input_width: int, probed: str = "") -> Plan:
        patch = replace(read_patch(source, input_width), probed=probed)
        latencies = align(patch, rate)
        listings: dict[str, str] = {}
        stages = [self._stage(traces, listings) for traces in partition(patch, rate)]
        _check_memory(stages)
        code = {key: self.cache.object_code(ir) for key, ir in listings.items()}
        outputs = [bus.node for bus in patch.surface.buses]
        widths = [patch.nodes[path].channels for path in outputs]
        delays = [latencies[path] for path in outputs]
        return Plan(patch.surface, stages, code, widths, delays, probed)

    def _stage(self, traces: list[Trace], listings: dict[str, str]) -> Stage:
        graph, node = traces[0].graph, traces[0].nodes[0]
        kernel, row_of, ir = self._emit(graph, self._lanes(traces))
        listings[kernel.key] = ir
        instances = [
            Instance(
                each.controls,
                each.inputs,
                each.outputs,
                {meter: row_of[index] for meter, index in each.meters.items()},
                [
                    m._replace(states=tuple((row_of[i], w) for i, w in m.states))
                    for m in each.memories
                ],
                each.streams,
            )
            for each in traces
        ]
        sounds = (port for port in traces[0].inputs if isinstance(port, Buffer))
        inlets = [port for port in sounds if node.type.large and is_within(port.node, node.path)]
        return Stage(replace(kernel, tables=graph.tables), instances, node.voices, inlets)

    def _lanes(self, traces: list[Trace]) -> Lanes:
        widest, first, voices = self.cache.target.lanes, traces[0], traces[0].nodes[0].voices
        wanted = voices.lanes if voices else len(traces)
        # Two registers side by side hide each other's latency, if there is work to fill both.
        is_narrow = all(operation.width <= 2 for operation in first.graph.operations)
        is_crowded = is_narrow and (voices.count if voices else wanted) > widest
        per_voice = {
            port
            for port, control in enumerate(first.controls)
            if voices and isinstance(control, VoiceField | Seed)
        }
        return Lanes(
            count=min(widest * (2 if is_crowded else 1), 1 << (wanted - 1).bit_length()),
            shared_controls=_shared([each.controls for each in traces]) - per_voice,
            shared_inputs=_shared([each.inputs for each in traces]),
            input_count=len(first.inputs),
            are_summed=voices is not None,
        )

    def _emit(self, graph: Graph, lanes: Lanes) -> _Emitted:
        """Remembers recent graphs, since an edit leaves most of a patch as it was."""
        known_as = graph.structure(), lanes
        if (emitted := self._emitted.pop(known_as, None)) is None:
            layout, target = Layout(graph, lanes), self.cache.target
            ir = str(unit_module(layout, target))
            kernel = Kernel(
                key_of(ir, target),
                lanes.count,
                layout.state_rows,
                layout.coefficient_rows,
                layout.scratch_rows,
                lines=[line.length * line.width for line in graph.lines],
                lines_run_once=[line.runs_once for line in graph.lines],
                tables=[],
                hides=sum(line.hides for line in graph.lines),
            )
            emitted = _Emitted(kernel, layout.state_row, ir)
        if not graph.tables:  # Those are known by identity, and may be large.
            self._emitted[known_as] = emitted
            if len(self._emitted) > REMEMBERED:
                del self._emitted[next(iter(self._emitted))]
        return emitted


def _shared(ports_by_lane: Sequence[Sequence[Hashable]]) -> frozenset[int]:
    by_port = zip(*ports_by_lane, strict=True)
    return frozenset(port for port, wired in enumerate(by_port) if len(set(wired)) == 1)


def _check_memory(stages: list[Stage]) -> None:
    needed = 4 * sum(sum(s.kernel.lines) * s.kernel.lanes * s.unit_count for s in stages)
    needed += sum({id(t): t.nbytes for stage in stages for t in stage.kernel.tables}.values())
    if needed > MOST_BYTES:
        amounts = f"{needed >> 20} MB, over the limit of {MOST_BYTES >> 20} MB"
        message = f"its delays and samples need {amounts}"
        hint = "Shorten them, or move the delays out of polyphonic groups"
        raise SidemanError("too_large", message, hint)
