"""Python's operators, spelt once for every kind of traced value."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NoReturn, TypeVar

Traced = TypeVar("Traced", bound="Operators[Any]")

COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")


def _binary(name: str) -> Callable[["Operators[Traced]", Traced | float], Traced]:
    return lambda left, right: left.apply(name, left, right)


def _reflected(name: str) -> Callable[["Operators[Traced]", float], Traced]:
    return lambda right, left: right.apply(name, left, right)


class Operators(Generic[Traced]):
    """Turns `a + b` into `apply("add", a, b)`. `>>` shifts zeros in."""

    @classmethod
    def apply(cls, name: str, *operands: Any) -> Traced:
        raise NotImplementedError

    __add__, __radd__ = _binary("add"), _reflected("add")
    __sub__, __rsub__ = _binary("sub"), _reflected("sub")
    __mul__, __rmul__ = _binary("mul"), _reflected("mul")
    __truediv__, __rtruediv__ = _binary("div"), _reflected("div")
    __and__, __or__, __xor__ = _binary("and"), _binary("or"), _binary("xor")
    __lshift__, __rshift__ = _binary("shl"), _binary("lshr")
    __lt__, __le__, __gt__, __ge__ = _binary("lt"), _binary("le"), _binary("gt"), _binary("ge")

    def __eq__(self, other: Traced | float) -> Traced:  # type: ignore[override]
        return self.apply("eq", self, other)

    def __ne__(self, other: Traced | float) -> Traced:  # type: ignore[override]
        return self.apply("ne", self, other)

    def __neg__(self) -> Traced:
        return self.apply("sub", 0, self)

    def __invert__(self) -> Traced:
        return self.apply("xor", self, -1)

    def __abs__(self) -> Traced:
        return self.apply("abs", self)

    def __bool__(self) -> NoReturn:
        raise TypeError("a traced value has no truth yet: use select() or when(), and & | ~")


def select(
    condition: Operators[Traced], if_true: Traced | float, if_false: Traced | float
) -> Traced:
    return condition.apply("select", condition, if_true, if_false)


def minimum(value: Operators[Traced], limit: Traced | float) -> Traced:
    """A NaN `value` gives `limit`."""
    return value.apply("min", value, limit)


def maximum(value: Operators[Traced], limit: Traced | float) -> Traced:
    """A NaN `value` gives `limit`."""
    return value.apply("max", value, limit)


def clamp(value: Operators[Traced], low: Traced | float, high: Traced | float) -> Traced:
    return value.apply("min", maximum(value, low), high)


def polynomial(x: Operators[Traced], coefficients: Sequence[float]) -> Traced:
    """Horner's rule, constant term first."""
    total: Traced = x * coefficients[-1] + coefficients[-2]
    for coefficient in reversed(coefficients[:-2]):
        total = total * x + coefficient
    return total
