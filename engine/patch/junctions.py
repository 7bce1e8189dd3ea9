"""Nodes that a patch implies without naming them."""

from dataclasses import replace

from ..dsl import Audio, Decibels, amplitude, param
from ..dsl.declare import describe


def group(x: Audio) -> Audio:
    """The sum at a group's `in` or `out`."""
    return x


def bus(x: Audio, level: Decibels = param(0, -120, 12, "Level of this output.")) -> Audio:
    """A named output."""
    return x * amplitude(level)


GROUP = describe(group, "junction")
BUS = describe(bus, "junction")
SEND = replace(BUS.parameters["level"], help="Level of this send.")
