"""A rig's settings: its flags, over the defaults in rig.yaml."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..engine.commands.table import Argument, Shape
from ..engine.patch import document
from ..engine.patch.document import Table, Tree
from ..engine.patch.fields import Fields, items_of, text_of
from ..engine.patch.report import Report
from ..engine.values.units import parse_whole
from .commands import RIG
from .home import home
from .launch import absolute_files

FORMAT = 1


def read_defaults(folder: Path) -> dict[str, Any]:
    file, report = folder / "rig.yaml", Report("invalid_rig")
    if not file.is_file():
        return {}
    tree = document.parse(file.read_bytes(), str(file), report)
    for key, _ in tree.entries if isinstance(tree, Table) else ():
        key.text = key.text.replace("-", "_")
    fields = Fields(tree, "rig.yaml", ["format", *(flag.name for flag in RIG)], report)
    fields.value("format", lambda text: parse_whole(text, 1, FORMAT), FORMAT)

    def read(flag: Argument) -> Any:
        def coerce(tree: Tree) -> Any:
            is_list = flag.shape is Shape.LIST
            return flag.coerce(list(map(text_of, items_of(tree))) if is_list else text_of(tree))

        return fields.tree(flag.name, coerce, None)

    defaults = {flag.name: read(flag) for flag in RIG if flag.name in fields}
    report.stop_if_failed()
    for flag in defaults.keys() & {"allow", "nodes"}:
        defaults[flag] = [str(folder / Path(name).expanduser()) for name in defaults[flag]]
    return defaults


def load_nodes(files: Sequence[str]) -> None:
    """The user's own nodes, into this process: those given, or else the rig's."""
    from ..engine.nodes import plugins

    plugins.load(absolute_files(files) or read_defaults(home()).get("nodes", ()))
