"""`sideman check`."""

from collections.abc import Sequence

from ..engine.commands.table import Caller, Reply
from ..engine.compiler.build import LocalCompiler
from ..engine.patch.source import PatchSource
from ..engine.runtime.machine import Format
from .home import cache_folder
from .printing import Output
from .rig import load_nodes


def check(
    caller: Caller, _output: Output, patch: str, rate: int = Format.rate, nodes: Sequence[str] = ()
) -> Reply:
    """Compiles too, so a patch that passes is sure to load, and loads from the cache."""
    load_nodes(nodes)
    source, usual = PatchSource.open(patch, caller.folders), Format(rate)
    plan = LocalCompiler.for_host(cache_folder()).plan(source, usual.rate, usual.input_width)
    surface = plan.surface
    return {
        "patch": surface.name,
        "file": source.file,
        "parameters": sum(
            not (each.driven_by or each.is_meter) for each in surface.parameters.values()
        ),
        "voices": sum(group.count for group in surface.voices),
        "units": len(plan.stages),
        "latency": [
            {"output": bus.name or "out", "frames": frames, "ms": round(1000 * frames / rate, 2)}
            for bus, own in zip(surface.buses, plan.bus_latencies, strict=True)
            for frames in [own + usual.latency]
        ],
        "warnings": [str(problem) for problem in surface.warnings],
    }
