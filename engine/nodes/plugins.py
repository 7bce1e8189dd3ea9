"""Users' own nodes. Only the user's flags, rig.yaml and installed packages can name them."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib.machinery import SourceFileLoader
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from ..dsl.declare import NODE_TYPES
from ..values.errors import SidemanError, fault

ENTRY_POINTS = "sideman.nodes"


def load(files: Iterable[str]) -> None:
    for entry in entry_points(group=ENTRY_POINTS):
        _load(entry.value, entry.load)
    for file in files:
        _load(file, partial(_run, file))


def _run(file: str) -> None:
    module = ModuleType(Path(file).stem)
    module.__file__ = file
    SourceFileLoader(module.__name__, file).exec_module(module)


def _load(name: str, run: Callable[[], object]) -> None:
    before = dict(NODE_TYPES)
    try:
        run()
    except Exception as error:
        NODE_TYPES.update(before)
        raise SidemanError("bad_nodes", f"{name} would not load: {fault(error, name)}") from error
    for key, known in before.items():
        if NODE_TYPES[key].function.__code__.co_filename != known.function.__code__.co_filename:
            NODE_TYPES.update(before)
            raise SidemanError(
                "bad_nodes", f"{name}: there is a node type '{key}' already", "Rename it"
            )
