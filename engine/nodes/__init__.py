"""The node types, one file per family. Importing a family registers it."""

from ..dsl.declare import NODE_TYPES
from . import colour, dynamics, filters, levels, modulation, sources, space

__all__ = [
    "NODE_TYPES",
    "colour",
    "dynamics",
    "filters",
    "levels",
    "modulation",
    "sources",
    "space",
]
