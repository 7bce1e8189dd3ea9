"""`@node`: a function's signature is the whole declaration of a node type."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar, get_args

from ..values.domain import DEFAULT_SMOOTHING, Domain, Kind, natural_scale
from ..values.scales import Scale
from ..values.units import Quantity, Unit
from .graph import Signal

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
Toggle: TypeAlias = Number
Choice: TypeAlias = Number

Function = TypeVar("Function", bound=Callable[..., Signal])


@dataclass(frozen=True)
class Input:
    argument: str
    channels: int | None
    required: bool


@dataclass(frozen=True)
class Declared:
    """A parameter or a setting, before a patch says anything about it."""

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
    inputs: dict[str, Input]
    parameters: dict[str, Declared]
    settings: dict[str, Declared]
    channels: int | None
    large: bool


NODE_TYPES: dict[str, NodeType] = {}


def param(
    default: float,
    low: float,
    high: float,
    help: str,
    *,
    scale: str = "",
    smooth: float = DEFAULT_SMOOTHING,
    up_to: str = "",
) -> Any:
    """A number that moves live. Its unit is in the annotation, and implies a scale."""

    def declare(unit: Unit) -> Declared:
        travel = Scale[scale.upper()] if scale else natural_scale(unit, low)
        domain = Domain(unit, float(low), float(high), travel)
        return Declared(domain, Quantity(float(default)), help, smooth, up_to)

    return declare


def toggle(help: str) -> Any:
    return lambda _: Declared(Domain(kind=Kind.TOGGLE), Quantity(0.0), help)


def choice(names: str, help: str) -> Any:
    """Arrives as an index into the space-separated `names`. The first is the default."""
    return lambda _: Declared(Domain.of_choices(tuple(names.split())), Quantity(0.0), help)


def setting(default: float, low: float, high: float, unit: Unit, help: str) -> Any:
    """A plain number that is fixed at compile time."""
    return Declared(Domain(unit, low, high), Quantity(default), help)


def describe(function: Callable[..., Signal], category: str, large: bool = False) -> NodeType:
    signature = inspect.signature(function, eval_str=True)
    channels = get_args(signature.return_annotation)[1]
    summary = " ".join((function.__doc__ or "").split())
    node_type = NodeType(
        function.__name__, category, summary, function, {}, {}, {}, channels, large
    )
    for name, argument in signature.parameters.items():
        default, annotation = argument.default, argument.annotation
        if isinstance(default, Declared):
            node_type.settings[name] = default
        elif default is None:
            node_type.inputs[name] = Input(name, get_args(get_args(annotation)[0])[1], False)
        elif default is argument.empty:
            key = name if node_type.inputs else "in"
            node_type.inputs[key] = Input(name, get_args(annotation)[1], True)
        else:
            node_type.parameters[name] = default(get_args(annotation)[1])
    return node_type


def node(category: str, *, large: bool = False) -> Callable[[Function], Function]:
    """Makes a function a node type. Its first input is called `in` in patches.

    A node of the "source" category sounds by itself, so it fades when its patch is replaced.
    A `large` node is compiled apart from its neighbours.
    """

    def register(function: Function) -> Function:
        NODE_TYPES[function.__name__] = describe(function, category, large)
        return function

    return register
