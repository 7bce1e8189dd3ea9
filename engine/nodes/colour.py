"""Nodes that add harmonics."""

from ..dsl import Audio, Decibels, amplitude, node, param, tanh


@node("colour")
def drive(x: Audio, drive: Decibels = param(6, 0, 48, "Gain into the curve.")) -> Audio:
    """Soft saturation by tanh. The output never passes 1."""
    return tanh(x * amplitude(drive))
