"""Each node's defining behaviour, measured against a formula or SciPy.

A measure returns a figure that must be under its bar. The tests check that, and the `nodes`
benchmark writes the figures into docs/quality.md.
"""

from . import colour, dynamics, filters, modulation, routing, samples, sources, spaces, voice
from .kit import MEASURES

__all__ = [
    "MEASURES",
    "colour",
    "dynamics",
    "filters",
    "modulation",
    "routing",
    "samples",
    "sources",
    "spaces",
    "voice",
]
