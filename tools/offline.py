"""A session with no device, for the commands that run in the caller."""

from collections.abc import Sequence

from ..engine.compiler.build import LocalCompiler
from ..engine.runtime.machine import Format, Machine
from ..engine.session.session import Session
from .home import cache_folder, home
from .rig import load_nodes


def offline_session(format_: Format, nodes: Sequence[str]) -> Session:
    load_nodes(nodes)
    compiler = LocalCompiler.for_host(cache_folder())
    return Session(Machine(compiler.runtime(), format_), compiler, home())
