"""The whole route from text to object code."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..native.jit import host_target
from ..nodes import NODE_TYPES, plugins
from ..patch.resolve import read_patch
from ..patch.source import PatchSource
from ..runtime.callback import runtime_module
from ..values.errors import SidemanError
from .align import align
from .cache import ObjectCache, key_of
from .emit import unit_module
from .layout import Lanes, Layout
from .partition import partition
from .plan import Instance, Kernel, Plan, Seed, Stage, VoiceField
from .trace import Trace

MOST_BYTES = 1 << 30


@dataclass
class LocalCompiler:
    """Compiles in this process. LLVM keeps a little memory each time, so engines use a worker."""

    cache: ObjectCache

    @staticmethod
    def for_host(cache_folder: Path) -> "LocalCompiler":
        return LocalCompiler(ObjectCache(cache_folder, host_target()))

    def load_nodes(self, files: Sequence[str]) -> list[str]:
        """Returns the names of all the node types that it now knows."""
        plugins.load(files)
        return list(NODE_TYPES)

    def runtime(self) -> bytes:
        return self.cache.object_code(str(runtime_module(self.cache.target)))

    def plan(self, source: PatchSource, rate: int, input_width: int) -> Plan:
        patch = read_patch(source, input_width)
        latencies = align(patch, rate)
        listings: dict[str, str] = {}
        stages = [self._stage(traces, listings) for traces in partition(patch, rate)]
        _check_memory(stages)
        code = {key: self.cache.object_code(ir) for key, ir in listings.items()}
        outputs = [bus.node for bus in patch.surface.buses]
        widths = [patch.nodes[path].channels for path in outputs]
        return Plan(patch.surface, stages, code, widths, [latencies[path] for path in outputs])

    def _stage(self, traces: list[Trace], listings: dict[str, str]) -> Stage:
        target, graph, voices = self.cache.target, traces[0].graph, traces[0].nodes[0].voices
        wanted = voices.lanes if voices else len(traces)
        # Two registers side by side hide each other's latency, if there is work to fill both.
        is_narrow = all(operation.width <= 2 for operation in graph.operations)
        is_crowded = is_narrow and (voices.count if voices else wanted) > target.lanes
        per_voice = {
            port
            for port, control in enumerate(traces[0].controls)
            if voices and isinstance(control, VoiceField | Seed)
        }
        lanes = Lanes(
            count=min(target.lanes * (2 if is_crowded else 1), 1 << (wanted - 1).bit_length()),
            shared_controls=_shared([each.controls for each in traces]) - per_voice,
            shared_inputs=_shared([each.inputs for each in traces]),
            input_count=len(traces[0].inputs),
            are_summed=voices is not None,
        )
        layout = Layout(graph, lanes)
        ir = str(unit_module(layout, target))
        listings[key := key_of(ir, target)] = ir
        kernel = Kernel(
            key,
            lanes.count,
            layout.state_rows,
            layout.coefficient_rows,
            layout.scratch_rows,
            lines=[line.length * line.width for line in graph.lines],
            tables=graph.tables,
            hides=sum(line.hides for line in graph.lines),
        )
        instances = [
            Instance(
                each.controls,
                each.inputs,
                each.outputs,
                {meter: layout.state_row[index] for meter, index in each.meters.items()},
            )
            for each in traces
        ]
        return Stage(kernel, instances, voices)


def _shared(ports_by_lane: Sequence[Sequence[Hashable]]) -> set[int]:
    by_port = zip(*ports_by_lane, strict=True)
    return {port for port, wired in enumerate(by_port) if len(set(wired)) == 1}


def _check_memory(stages: list[Stage]) -> None:
    needed = 4 * sum(sum(s.kernel.lines) * s.kernel.lanes * s.unit_count for s in stages)
    needed += sum({id(t): t.nbytes for stage in stages for t in stage.kernel.tables}.values())
    if needed > MOST_BYTES:
        amounts = f"{needed >> 20} MB, over the limit of {MOST_BYTES >> 20} MB"
        message = f"its delays and samples need {amounts}"
        hint = "Shorten them, or move the delays out of polyphonic groups"
        raise SidemanError("too_large", message, hint)
