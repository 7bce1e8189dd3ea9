"""Modules, the functions that they export, and calls."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeAlias

from .listing import Body, Listing, body
from .memory import Pointer
from .records import Record
from .target import Target
from .types import F64, I64, POINTER, Type
from .value import Value, call, constant

Arguments = ParamSpec("Arguments")
# A number's type, a record class, or `[element]` for a pointer to numbers.
Parameter: TypeAlias = Type | type[Record] | list[Type]

# "no-builtins" stops LLVM from turning loops into calls to the C library.
# "no-stack-arg-probe" stops calls to Windows' `__chkstk`: `host.commit_stack` does that job.
_ATTRIBUTES = 'nounwind "no-builtins" "no-stack-arg-probe"'


class Module:
    """`str(module)` is its LLVM IR."""

    def __init__(self, target: Target) -> None:
        self._listing = Listing(target)

    def export(self, name: str, trace: Callable[..., Value | None], *parameters: Parameter) -> None:
        _define(self._listing, "", name, trace, parameters)

    def __str__(self) -> str:
        listing = self._listing
        return "\n".join([*listing.declarations.values(), *listing.definitions.values()])


def subroutine(trace: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Emits a function once and calls it, where a plain Python function would repeat its code."""

    @wraps(trace)
    def call_it(*given: Any) -> None:
        arguments = [_passed(argument) for argument in given]
        parameters = [
            type(original) if isinstance(original, Record) else argument.type
            for original, argument in zip(given, arguments, strict=True)
        ]
        name = ".".join([trace.__name__, *(argument.type.suffix for argument in arguments)])
        listing = body.get().listing
        if name not in listing.definitions:
            _define(listing, "internal ", name, trace, parameters)
        call(f"@{name}", None, arguments)

    return call_it  # type: ignore[return-value]


def call_pointer(function: Value, returns: Type | None, *given: Value | Record | Pointer) -> Value:
    return call(function.name, returns, [_passed(argument) for argument in given])


def _passed(argument: Value | Record | Pointer | float) -> Value:
    if isinstance(argument, Record | Pointer):
        return argument.address
    if isinstance(argument, Value):
        return argument
    return constant(I64 if isinstance(argument, int) else F64, argument)


def _received(parameter: Parameter, value: Value) -> Value | Record | Pointer:
    if isinstance(parameter, Type):
        return value
    return Pointer(value, parameter[0]) if isinstance(parameter, list) else parameter(value)


def _define(
    listing: Listing,
    linkage: str,
    name: str,
    trace: Callable[..., Value | None],
    parameters: Sequence[Parameter],
) -> None:
    values = [
        Value(parameter if isinstance(parameter, Type) else POINTER, f"%a{index}")
        for index, parameter in enumerate(parameters)
    ]
    function = Body(listing)
    outer = body.set(function)
    try:
        result = trace(*map(_received, parameters, values))
        returns, ending = ("void", "void") if result is None else (str(result.type), str(result))
    finally:
        body.reset(outer)
    header = f"define {linkage}{returns} @{name}({', '.join(map(str, values))}) {_ATTRIBUTES} {{"
    lines = [header, *function.stack, *function.lines, f"ret {ending}", "}"]
    listing.definitions[name] = "\n".join(lines)
