"""The engine's own parameters, which every patch can map and no patch can replace."""

from ..values.domain import DEFAULT_SMOOTHING, DEFAULT_TEMPO, TEMPO, Domain, Kind, fader
from ..values.paths import ENGINE, Directory
from ..values.units import Quantity, Unit
from .model import Parameter, Surface

HOUSE = {
    name: Parameter(f"/{ENGINE}/{name}", domain, Quantity(value), smooth, help)
    for name, domain, value, smooth, help in [
        ("master", fader(12.0), 0.0, DEFAULT_SMOOTHING, "Level of everything, before the limiter."),
        ("tempo", TEMPO, DEFAULT_TEMPO, 0.0, "Quarter notes a minute."),
        ("transport", Domain(kind=Kind.TOGGLE), 0.0, 0.0, "Turning it on starts the first bar."),
        ("count_in", Domain(high=8.0, step=1.0), 0.0, 0.0, "Bars of click before the song starts."),
        ("morph", Domain(Unit.PROPORTION), 0.0, 0.0, "Fades from one scene to another."),
        ("show", Domain(kind=Kind.TOGGLE), 0.0, 0.0, "Keeps a model from changing the patch."),
    ]
}


def with_house(surface: Surface) -> dict[str, Parameter]:
    """A patch's parameters and the engine's, by path."""
    return surface.parameters | {each.path: each for each in HOUSE.values()}


def directory(surface: Surface) -> Directory[Parameter]:
    return Directory(surface.name, with_house(surface), rig=surface.rig)
