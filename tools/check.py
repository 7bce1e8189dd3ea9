"""`sideman check`."""

from ..engine.commands.table import Caller, Reply
from ..engine.compiler.build import LocalCompiler
from ..engine.patch.source import PatchSource
from ..engine.runtime.machine import Format
from .home import cache_folder
from .printing import Output


def check(caller: Caller, _output: Output, patch: str) -> Reply:
    """Compiles too, so a patch that passes is sure to load, and loads from the cache."""
    source, usual = PatchSource.open(patch, caller.folders), Format()
    plan = LocalCompiler.for_host(cache_folder()).plan(source, usual.rate, usual.input_width)
    surface = plan.surface
    return {
        "patch": surface.name,
        "file": source.file,
        "parameters": sum(not each.driven_by for each in surface.parameters.values()),
        "voices": sum(group.count for group in surface.voices),
        "units": len(plan.stages),
        "warnings": [str(problem) for problem in surface.warnings],
    }
