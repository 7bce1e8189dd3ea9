"""Typed pointers: loads, stores and atomics."""

from .listing import stack_cell, statement
from .types import I64, POINTER, Type
from .value import Operand, Value, coerce, emit, join


def displace(address: Value, byte_count: Operand) -> Value:
    if isinstance(byte_count, int) and byte_count == 0:
        return address
    return emit(POINTER, f"getelementptr i8, {address}, {coerce(byte_count, I64)}")


class Pointer:
    """Points at numbers of one type. Indices count single numbers, even for vector access."""

    def __init__(self, address: Value, element: Type) -> None:
        self.address = address
        self.element = element

    def __add__(self, index: Operand) -> "Pointer":
        wide_index = index.to(I64) if isinstance(index, Value) else index
        return Pointer(displace(self.address, wide_index * self.element.size), self.element)

    def __getitem__(self, index: Operand) -> Value:
        return emit(self.element, f"load {self.element}, {(self + index)._aligned}")

    def __setitem__(self, index: Operand, value: Operand) -> None:
        statement(f"store {coerce(value, self.element)}, {(self + index)._aligned}")

    def as_type(self, element: Type) -> "Pointer":
        return Pointer(self.address, element)

    def vectors(self, lanes: int) -> "Pointer":
        """Reads and writes `lanes` neighbours at once."""
        return self.as_type(self.element.wide(lanes))

    def gather(self, indices: Value) -> Value:
        return join([self[indices.shuffle([lane])] for lane in range(indices.type.lanes)])

    def acquire(self) -> Value:
        """A load that also sees everything written before the matching `release`."""
        text = f"load atomic {self.element}, {self.address} acquire, align {self.element.size}"
        return emit(self.element, text)

    def release(self, value: Operand) -> None:
        stored = coerce(value, self.element)
        statement(f"store atomic {stored}, {self.address} release, align {self.element.size}")

    @property
    def _aligned(self) -> str:
        return f"{self.address}, align {self.element.size}"


def scratch(element: Type, count: int) -> Pointer:
    """A few numbers on the stack."""
    return Pointer(Value(POINTER, stack_cell(f"[{count} x {element}]")), element)
