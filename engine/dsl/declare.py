"""`@node`: a function's signature is the whole declaration of a node type."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeAlias, TypeVar, get_args

from ..values.domain import DEFAULT_SMOOTHING, Domain, Kind, natural_scale
from ..values.scales import Scale
from ..values.units import Quantity, Unit
from .graph import Signal
from .memory import Meter
from .settings import Setting

# Inputs and outputs, by channel count. `Audio` takes what arrives, and gives as many back.
Audio: TypeAlias = Annotated[Signal, None]
Mono: TypeAlias = Annotated[Signal, 1]
Stereo: TypeAlias = Annotated[Signal, 2]

Number: TypeAlias = Annotated[Signal, Unit.NUMBER]
Proportion: TypeAlias = Annotated[Signal, Unit.PROPORTION]
Hz: TypeAlias = Annotated[Signal, Unit.HERTZ]
Decibels: TypeAlias = Annotated[Signal, Unit.DECIBELS]
Seconds: TypeAlias = Annotated[Signal, Unit.SECONDS]
Ratio: TypeAlias = Annotated[Signal, Unit.RATIO]
Interval: TypeAlias = Annotated[Signal, Unit.SEMITONES]
Toggle: TypeAlias = Number
Choice: TypeAlias = Number

Function = TypeVar("Function", bound=Callable[..., Signal])

FADE_SECONDS = 0.01
EFFECTS = ("filter", "dynamics", "colour", "time", "space", "voice")


@dataclass(frozen=True)
class Input:
    argument: str
    channels: int | None
    required: bool


@dataclass(frozen=True)
class Declared:
    """A parameter or a meter, before a patch says anything about it."""

    domain: Domain
    default: Quantity
    help: str
    smooth: float = 0.0
    up_to: str = ""  # The setting that gives the top of its range.


@dataclass(frozen=True)
class NodeType:
    name: str
    category: str
    help: str
    function: Callable[..., Signal]
    channels: int | None
    large: bool = False
    listens: bool = False
    latency: Callable[[int], int] = lambda _rate: 0
    stereo_if: str = ""
    inputs: dict[str, Input] = field(default_factory=dict)
    parameters: dict[str, Declared] = field(default_factory=dict)
    settings: dict[str, Setting] = field(default_factory=dict)
    meters: dict[str, Declared] = field(default_factory=dict)

    @property
    def is_effect(self) -> bool:
        return self.category in EFFECTS and "in" in self.inputs


NODE_TYPES: dict[str, NodeType] = {}


def param(
    default: float,
    low: float,
    high: float,
    help: str,
    *,
    scale: str = "",
    step: float = 0,
    smooth: float = DEFAULT_SMOOTHING,
    up_to: str = "",
) -> Any:
    """A number that moves live. Its unit is in the annotation, and implies a scale."""

    def declare(unit: Unit) -> Declared:
        travel = Scale[scale.upper()] if scale else natural_scale(unit, low)
        domain = Domain(unit, float(low), float(high), travel, step)
        return Declared(domain, Quantity(float(default)), help, smooth, up_to)

    return declare


def toggle(help: str, *, fades: bool = False) -> Any:
    """Off by default. One that `fades` takes 10 ms to get from 0 to 1."""
    return lambda _: Declared(Domain(kind=Kind.TOGGLE), Quantity(0.0), help, fades * FADE_SECONDS)


def button(help: str) -> Any:
    return lambda _: Declared(Domain(kind=Kind.BUTTON), Quantity(0.0), help)


def choice(names: str, help: str, *, fades: bool = False) -> Any:
    """Arrives as an index into the space-separated `names`. The first is the default."""
    domain = Domain.of_choices(tuple(names.split()))
    return lambda _: Declared(domain, Quantity(0.0), help, fades * FADE_SECONDS)


def meter(unit: Unit, rest: float, low: float, high: float, help: str) -> Any:
    """A reading that the node shows, and that has a path. It starts at `rest`."""
    return Declared(Domain(unit, low, high, natural_scale(unit, low)), Quantity(rest), help)


def state_meter(names: str, help: str) -> Any:
    return Declared(Domain.of_choices(tuple(names.split())), Quantity(0.0), help)


def describe(function: Callable[..., Signal], category: str, **traits: Any) -> NodeType:
    signature = inspect.signature(function, eval_str=True)
    summary = " ".join((function.__doc__ or "").split())
    channels = _annotated(signature.return_annotation, "the result")
    node_type = NodeType(function.__name__, category, summary, function, channels, **traits)
    for name, argument in signature.parameters.items():
        default, annotation = argument.default, argument.annotation
        if argument.kind is argument.VAR_KEYWORD:
            continue
        if isinstance(default, Setting):
            node_type.settings[name] = default
        elif annotation is Meter:
            node_type.meters[name] = default
        elif default is None or default is argument.empty:
            channels = _annotated(get_args(annotation)[0] if default is None else annotation, name)
            port = Input(name, channels, required=default is not None)
            node_type.inputs["in" if name == "x" else name] = port
        else:
            node_type.parameters[name] = default(_annotated(annotation, name))
    if node_type.is_effect:
        node_type.parameters["bypass"] = toggle("Passes the input on unchanged.", fades=True)(None)
    return node_type


def _annotated(annotation: Any, name: str) -> Any:
    if get_args(annotation)[:1] != (Signal,):
        raise TypeError(f"{name} needs an annotation such as Audio, Mono, Hz or Proportion")
    return get_args(annotation)[1]


def node(
    category: str,
    *,
    large: bool = False,
    listens: bool = False,
    latency: Callable[[int], int] = lambda _rate: 0,
    stereo_if: str = "",
) -> Callable[[Function], Function]:
    """Makes a function a node type. Its input `x` is called `in` in patches.

    A "source" sounds by itself, so it fades when its patch is replaced. `EFFECTS` get a bypass.
    A `large` node is compiled apart from its neighbours. One that `listens` runs for its meters,
    even if nothing hears it. `latency` gives frames for a sample rate. `stereo_if` names a setting.
    """

    def register(function: Function) -> Function:
        traits = {"large": large, "listens": listens, "latency": latency, "stereo_if": stereo_if}
        NODE_TYPES[function.__name__] = describe(function, category, **traits)
        return function

    return register
