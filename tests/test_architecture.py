"""Who may import whom."""

import ast
import sys
from importlib.util import resolve_name

import pytest

from support import ROOT

ORDER = [
    "values",
    "commands",
    "native",
    "ears",
    "dsl",
    "nodes",
    "runtime",
    "patch",
    "compiler",
    "session",
]
SHARED_BY_BRIDGES = [path.stem for path in (ROOT / "bridges").glob("*.py")]
FILES = [
    path.relative_to(ROOT)
    for folder in ("engine", "bridges", "tools")
    for path in sorted((ROOT / folder).rglob("*.py"))
]


def imported(text, package):
    for statement in ast.walk(ast.parse(text)):
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in statement.names)


def may_import(package, name):
    _, layer, part, *_ = [*package.split("."), ""]
    top, other_layer, other_part, *_ = [*name.split("."), "", ""]
    if top != "sideman":
        if part in ("values", "commands"):
            return top in sys.stdlib_module_names
        is_protocol = top in ("mcp", "mcp_types", "mido", "pythonosc")
        return part == "native" if top == "llvmlite" else not (is_protocol and layer == "engine")
    if layer == "engine":
        return other_layer == "engine" and ORDER.index(other_part) <= ORDER.index(part)
    is_own = other_layer == layer and other_part in (part, *SHARED_BY_BRIDGES)
    return layer == "tools" or other_layer == "engine" or is_own


def breaches(text, package):
    return [name for name in imported(text, package) if not may_import(package, name)]


def test_every_import_keeps_the_order():
    found = {
        str(file): breaches((ROOT / file).read_text(), ".".join(["sideman", *file.parent.parts]))
        for file in FILES
    }
    assert len(found) > 100
    assert {file: names for file, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("package", "line"),
    [
        ("sideman.engine.runtime", "from ..patch import model"),
        ("sideman.engine.values", "import numpy"),
        ("sideman.engine.compiler", "import llvmlite.binding"),
        ("sideman.engine.session", "import mido"),
        ("sideman.engine.session", "from ...tools import home"),
        ("sideman.bridges.osc", "from .. import midi"),
    ],
)
def test_a_breach_would_be_seen(package, line):
    assert breaches(line, package)
