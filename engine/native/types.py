"""Machine types: a scalar, or a vector of `lanes` scalars."""

from typing import NamedTuple


class Type(NamedTuple):
    element: str
    bits: int
    numpy: str
    lanes: int = 1

    def __str__(self) -> str:
        return self.element if self.lanes == 1 else f"<{self.lanes} x {self.element}>"

    @property
    def is_float(self) -> bool:
        return self.element in ("float", "double")

    @property
    def scalar(self) -> "Type":
        return self.wide(1)

    @property
    def size(self) -> int:
        """Bytes in one lane."""
        return self.bits // 8

    @property
    def suffix(self) -> str:
        """How LLVM names the type in an intrinsic."""
        name = f"f{self.bits}" if self.is_float else self.element
        return name if self.lanes == 1 else f"v{self.lanes}{name}"

    def wide(self, lanes: int) -> "Type":
        return Type(self.element, self.bits, self.numpy, lanes)


BOOL = Type("i1", 1, "?")
I32 = Type("i32", 32, "i4")
I64 = Type("i64", 64, "i8")
F32 = Type("float", 32, "f4")
F64 = Type("double", 64, "f8")
POINTER = Type("ptr", 64, "u8")


def common(*types: Type) -> Type:
    """The type of mixed arithmetic, as in C. Scalars widen to vectors."""
    widest = max(types, key=lambda type_: (type_.is_float, type_.bits))
    return widest.wide(max(type_.lanes for type_ in types))
