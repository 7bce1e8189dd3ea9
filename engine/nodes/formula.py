"""`expr`: arithmetic in a patch. It has its own small parser, and Python never sees the text."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ..dsl import (
    Audio,
    Signal,
    amplitude,
    blend,
    clamp,
    constants,
    decibels,
    exp2,
    floor,
    log2,
    maximum,
    minimum,
    node,
    select,
    settings,
    sine,
    sqrt,
    tanh,
    wrap,
)
from ..values.errors import SidemanError, quoted, spelling_hint

LONGEST = 1000
DEEPEST = 40

Term: TypeAlias = Callable[[Mapping[str, Signal]], Signal]

_LARGEST = 1e6
_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[^\W\d][\w.]*|\*\*|[<>=!]=|\S")
_CONSTANTS = {"pi": math.pi, "tau": math.tau}


def _whole(x: Signal) -> Signal:
    return floor(clamp(x, -2e9, 2e9))


def _sin(radians: Signal, turns: float = 0.0) -> Signal:
    return sine(wrap(clamp(radians * (1 / math.tau), -1e9, 1e9) + turns))


def _power(base: Signal, exponent: Signal) -> Signal:
    size = select(base == 0, select(exponent == 0, 1.0, 0.0), exp2(log2(abs(base)) * exponent))
    is_odd = exponent - 2 * _whole(exponent * 0.5) == 1
    return select((base < 0) & is_odd, -size, size)


def _truth(compare: Callable[[Any, Any], Signal]) -> Callable[[Signal, Signal], Signal]:
    return lambda a, b: select(compare(a, b), 1.0, 0.0)


# Each with its number of arguments.
FUNCTIONS: dict[str, tuple[int, Callable[..., Signal]]] = {
    "abs": (1, abs),
    "amp": (1, amplitude),
    "clamp": (3, clamp),
    "cos": (1, lambda x: _sin(x, 0.25)),
    "db": (1, lambda x: maximum(decibels(abs(x)), -120.0)),
    "exp": (1, lambda x: exp2(x * math.log2(math.e))),
    "floor": (1, _whole),
    "hz": (1, lambda key: 440 * exp2((key - 69) / 12)),
    "if": (3, lambda test, a, b: select(test > 0, a, b)),
    "log": (1, lambda x: log2(x) * math.log(2)),
    "log2": (1, log2),
    "max": (2, maximum),
    "min": (2, minimum),
    "mix": (3, blend),
    "pow": (2, _power),
    "sign": (1, lambda x: select(x > 0, 1.0, select(x < 0, -1.0, 0.0))),
    "sin": (1, _sin),
    "sqrt": (1, sqrt),
    "tanh": (1, tanh),
}
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
# Each with how tightly it binds.
_OPERATORS: dict[str, tuple[int, Callable[[Signal, Signal], Signal]]] = {
    **{sign: (1, _truth(getattr(operator, name))) for sign, name in _COMPARISONS.items()},
    "+": (2, operator.add),
    "-": (2, operator.sub),
    "*": (3, operator.mul),
    "/": (3, operator.truediv),
    "%": (3, lambda a, b: a - b * _whole(a / b)),
    "^": (5, _power),
    "**": (5, _power),
}
_NEGATION = 4


class Formula:
    """Parses by precedence climbing. `names` are the signals that it reads."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise _refusal(f"it is over {LONGEST} characters long")
        self._tokens = ["", *reversed(_TOKEN.findall(text.lower()))]
        self.names: dict[str, None] = {}
        self.signal = self._expression(0, 0)
        self._expect("")

    def _expect(self, wanted: str) -> None:
        if (found := self._tokens.pop()) != wanted:
            expected = quoted(wanted) if wanted else "an operator"
            hint = "Inside { }, put quotes around a formula that has commas" * (wanted == ",")
            raise _refusal(f"{expected} belongs {_before(found)}", hint)

    def _expression(self, weakest: int, depth: int) -> Term:
        if depth > DEEPEST:
            raise _refusal(f"it is nested more than {DEEPEST} deep")
        first, rest = self._operand(depth), []
        while (found := _OPERATORS.get(self._tokens[-1])) and found[0] > weakest:
            self._tokens.pop()
            strength, apply = found
            rest.append((apply, self._expression(strength - (apply is _power), depth + 1)))

        def evaluate(signals: Mapping[str, Signal]) -> Signal:
            total = first(signals)
            for apply, term in rest:
                total = apply(total, term(signals))
            return total

        return evaluate

    def _operand(self, depth: int) -> Term:
        token = self._tokens.pop()
        if token in ("-", "+"):
            term = self._expression(_NEGATION, depth + 1)
            return term if token == "+" else lambda signals: -term(signals)
        if token == "(":
            term = self._expression(0, depth + 1)
            self._expect(")")
            return term
        if token in _CONSTANTS or re.match(r"\.?\d", token):
            number = min(_CONSTANTS.get(token) or float(token), 1e30)
            return lambda _: constants(number)
        if not re.match(r"\w", token):
            raise _refusal(f"a number or a name belongs {_before(token)}")
        if self._tokens[-1] == "(":
            return self._call(token, depth)
        self.names[token] = None
        return lambda signals: signals[token]

    def _call(self, name: str, depth: int) -> Term:
        if name not in FUNCTIONS:
            raise _refusal(f"there is no function {quoted(name)}", spelling_hint(name, FUNCTIONS))
        count, function = FUNCTIONS[name]
        arguments = []
        for mark in "(" + "," * (count - 1):
            self._expect(mark)
            arguments.append(self._expression(0, depth + 1))
        self._expect(")")
        return lambda signals: function(*(argument(signals) for argument in arguments))


def _before(token: str) -> str:
    return f"before {quoted(token)}" if token else "at the end"


def _refusal(message: str, hint: str = "") -> SidemanError:
    return SidemanError("invalid_patch", message, hint)


@node("routing")
def expr(
    formula: str = settings.text("Write one such as tanh(in * amount)."), **signals: Signal
) -> Audio:
    """A formula. Each name in it is a key of the node, with a signal or a value, or a signal in
    reach. A result that is not a number, or is beyond a million, gives 0."""
    result = Formula(formula).signal(signals)
    return select(abs(result) <= _LARGEST, result, 0.0)
