"""Values in traced code. Arithmetic on them emits instructions."""

import struct
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from .listing import body, instruction, statement
from .operators import COMPARISONS, Operators, select
from .types import BOOL, F32, F64, I32, I64, Type, common

# Never `nnan` or `ninf`: the safety stage has to see what went wrong.
_FLOAT_FLAGS = "nsz contract"


class Value(Operators["Value"]):
    def __init__(self, type_: Type, name: str) -> None:
        self.type = type_
        self._name = name

    @property
    def name(self) -> str:
        return self._name

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    @classmethod
    def apply(cls, name: str, *operands: Any) -> Any:
        if name == "select":
            return _select(*operands)
        if name == "abs":
            return intrinsic(f"fabs.{operands[0].type.suffix}", operands[0].type, *operands)
        left, right = _unify(operands)
        type_ = left.type
        if name in ("min", "max"):
            return select(left < right if name == "min" else left > right, left, right)
        if name in COMPARISONS:
            signed = name if name in ("eq", "ne") else f"s{name}"
            test = f"fcmp o{name}" if type_.is_float else f"icmp {signed}"
            return emit(BOOL.wide(type_.lanes), f"{test} {left}, {right.name}")
        if type_.is_float:
            return emit(type_, f"f{name} {_FLOAT_FLAGS} {left}, {right.name}")
        if name == "div":
            raise TypeError("integer division can trap: shift, or convert to float first")
        return emit(type_, f"{name} {left}, {right.name}")

    def to(self, wanted: Type) -> "Value":
        """Converts the number, floats toward zero. A scalar fills every lane of a vector."""
        have, want = self.type, wanted.wide(self.type.lanes)
        value = Value(have, self.name)
        if have != want:
            value = emit(want, f"{_conversion(have, want)} {value} to {want}")
        return value.shuffle([0] * wanted.lanes) if wanted.lanes > have.lanes == 1 else value

    def reinterpret(self, element: Type) -> "Value":
        wanted = element.wide(self.type.lanes)
        return emit(wanted, f"bitcast {self} to {wanted}")

    def shuffle(self, lanes: Sequence[int]) -> "Value":
        """A value made of this one's lanes, in the order given."""
        if list(lanes) == list(range(self.type.lanes)):
            return self
        if len(lanes) == 1:
            return emit(self.type.scalar, f"extractelement {self}, i32 {lanes[0]}")
        source = f"<{self.type.lanes} x {self.type.element}>"
        vector = self.name
        if self.type.lanes == 1:
            vector = instruction(f"insertelement {source} poison, {self}, i32 0")
        text = f"shufflevector {source} {vector}, {source} poison, {constant(I32, *lanes)}"
        return emit(self.type.wide(len(lanes)), text)

    def interleave(self, other: "Value") -> "Value":
        """Twice the lanes, taken from the two vectors in turn."""
        lanes = self.type.lanes
        order = constant(I32, *(lane + side for lane in range(lanes) for side in (0, lanes)))
        return emit(self.type.wide(2 * lanes), f"shufflevector {self}, {other}, {order}")

    def any(self) -> "Value":
        """Whether a condition holds in any lane."""
        if self.type.lanes == 1:
            return self
        return intrinsic(f"vector.reduce.or.{self.type.suffix}", BOOL, self)

    def reduce(self, operation: str) -> "Value":
        """Folds a power-of-two vector into a scalar, always in the same order."""
        value = self
        while (half := value.type.lanes // 2) >= 1:
            low, high = value.shuffle(range(half)), value.shuffle(range(half, 2 * half))
            value = Value.apply(operation, low, high)
        return value


Operand: TypeAlias = Value | float


def emit(type_: Type, text: str) -> Value:
    return Value(type_, instruction(text))


def constant(element: Type, *numbers: float) -> Value:
    """One number for every lane of `element`, or one number per lane."""
    literals = [_literal(element, number) for number in numbers]
    if len(literals) > 1:
        lanes = ", ".join(f"{element.element} {literal}" for literal in literals)
        return Value(element.wide(len(literals)), f"<{lanes}>")
    if element.lanes > 1:
        return Value(element, f"splat ({element.element} {literals[0]})")
    return Value(element, literals[0])


def coerce(operand: Operand, wanted: Type) -> Value:
    return operand.to(wanted) if isinstance(operand, Value) else constant(wanted, operand)


def join(scalars: Sequence[Value]) -> Value:
    """A vector with one of `scalars` in each lane."""
    if len(scalars) == 1:
        return scalars[0]
    vector = Value(scalars[0].type.wide(len(scalars)), "poison")
    for lane, scalar in enumerate(scalars):
        vector = emit(vector.type, f"insertelement {vector}, {scalar}, i32 {lane}")
    return vector


def call(callee: str, returns: Type | None, arguments: Iterable[Value]) -> Value:
    text = f"call {returns or 'void'} {callee}({', '.join(map(str, arguments))})"
    if returns:
        return emit(returns, text)
    statement(text)
    return constant(I32, 0)


def intrinsic(name: str, returns: Type | None, *arguments: Value) -> Value:
    parameters = ", ".join(str(argument.type) for argument in arguments)
    declaration = f"declare {returns or 'void'} @llvm.{name}({parameters})"
    body.get().listing.declarations[name] = declaration
    return call(f"@llvm.{name}", returns, arguments)


def natural_type(number: float) -> Type:
    if isinstance(number, int):
        return BOOL if isinstance(number, bool) else I64
    return F32


def _unify(operands: Sequence[Operand]) -> list[Value]:
    """Python numbers take the type of the values beside them."""
    traced = [operand.type for operand in operands if isinstance(operand, Value)]
    numbers = [natural_type(operand) for operand in operands if not isinstance(operand, Value)]
    type_ = common(*traced or numbers)
    if F32 in numbers and not type_.is_float:
        type_ = (F64 if type_.bits == 64 else F32).wide(type_.lanes)
    return [coerce(operand, type_) for operand in operands]


def _select(condition: Value, *branches: Operand) -> Value:
    if_true, if_false = _unify(branches)
    type_ = if_true.type.wide(max(if_true.type.lanes, condition.type.lanes))
    return emit(type_, f"select {condition}, {if_true.to(type_)}, {if_false.to(type_)}")


def _conversion(have: Type, want: Type) -> str:
    if have.is_float and want.is_float:
        return "fpext" if want.bits > have.bits else "fptrunc"
    if have.is_float:
        return "fptosi"
    if have.bits == 1:
        return "uitofp" if want.is_float else "zext"
    if want.is_float:
        return "sitofp"
    return "sext" if want.bits > have.bits else "trunc"


def _literal(type_: Type, number: float) -> str:
    if type_.element == "ptr":
        return "null"
    if type_.bits == 1:
        return "true" if number else "false"
    if not type_.is_float:
        sign = 1 << (type_.bits - 1)
        return str((int(number) + sign) % (2 * sign) - sign)
    if type_.bits == 32:
        (number,) = struct.unpack("f", struct.pack("f", number))
    return "0x" + struct.pack(">d", number).hex()
