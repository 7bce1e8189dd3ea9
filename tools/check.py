"""`sideman check`."""

from collections.abc import Sequence

from ..engine.commands.table import Caller, Reply
from ..engine.patch.source import PatchSource
from ..engine.runtime.machine import Format
from .offline import offline_session
from .printing import Output


def check(
    caller: Caller, _output: Output, patch: str, rate: int = Format.rate, nodes: Sequence[str] = ()
) -> Reply:
    """Compiles too, so a patch that passes is sure to load, and loads from the cache."""
    source, usual = PatchSource.open(patch, caller.folders), Format(rate)
    bill = offline_session(usual, nodes).stagehand.read(source)
    plans = [part.plan for part in filter(None, [*bill.parts, bill.rig])]
    warnings = list(dict.fromkeys(str(each) for plan in plans for each in plan.surface.warnings))
    if bill.source:
        return {
            "set_list": bill.name,
            "file": source.file,
            "songs": len(bill.parts),
            "warnings": warnings,
        }
    plan, surface = plans[0], plans[0].surface
    latencies = (own + usual.latency for own in plan.bus_latencies)
    return {
        "patch": surface.name,
        "file": source.file,
        "parameters": sum(not (p.driven_by or p.is_meter) for p in surface.parameters.values()),
        "voices": sum(group.count for group in surface.voices),
        "units": len(plan.stages),
        "latency": [
            {"output": bus.name or "out", "frames": frames, "ms": round(1000 * frames / rate, 2)}
            for bus, frames in zip(surface.buses, latencies, strict=True)
        ],
        "warnings": warnings,
    }
