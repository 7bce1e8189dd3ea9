"""Nodes that ride a sound's level."""

from ..dsl import (
    Audio,
    Decibels,
    Ratio,
    Seconds,
    State,
    amplitude,
    clamp,
    decibels,
    maximum,
    node,
    param,
)
from .kernels import approach


@node("dynamics")
def compressor(
    x: Audio,
    sidechain: Audio | None = None,
    threshold: Decibels = param(-18, -80, 0, "Peak level above which it turns down."),
    ratio: Ratio = param(3, 1, 100, "Decibels in for each decibel out, above the threshold."),
    attack: Seconds = param(0.01, 0, 1, "Time constant of turning down.", smooth=0),
    release: Seconds = param(0.12, 0, 5, "Time constant of coming back up.", smooth=0),
    knee: Decibels = param(6, 0, 24, "Width of the bend around the threshold."),
    makeup: Decibels = param(0, 0, 24, "Gain afterwards."),
) -> Audio:
    """A feed-forward compressor with linked channels, after Giannoulis, Massberg and Reiss."""
    key = x if sidechain is None else sidechain
    over = decibels(abs(key).fold("max")) - threshold
    into_knee = clamp(over + knee / 2, 0.0, knee)
    excess = into_knee * into_knee / maximum(2 * knee, 1e-6) + maximum(over - knee / 2, 0.0)
    wanted = excess * (1 - 1 / ratio)

    peak, reduction = State(), State()
    held = peak.set(maximum(peak + (wanted - peak) * approach(release), wanted))
    return x * amplitude(makeup - reduction.set(reduction + (held - reduction) * approach(attack)))
