"""Records, declared once: numpy's layout is the layout that traced code uses."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .control import Variable, loop, loop_while
from .memory import Pointer, displace
from .types import I64, POINTER, Type
from .value import Operand, Value

Rows: TypeAlias = NDArray[Any]
Kind = TypeVar("Kind", bound="Record")

_CACHE_LINE = 64


def allocate(dtype: DTypeLike, count: int) -> Rows:
    """Zeroed, aligned memory with every page touched, so the audio thread never faults it in."""
    size = np.dtype(dtype).itemsize * count
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    raw.fill(0)
    start = -address_of(raw) % _CACHE_LINE
    return raw[start : start + size].view(dtype)


def address_of(rows: Rows, index: int = 0) -> int:
    return int(rows.ctypes.data + index * rows.strides[0])


class Record:
    """In traced code, a pointer to one record, whose attributes load and store its fields.
    In Python, `allocate` gives a numpy array of them."""

    dtype: ClassVar[np.dtype[Any]]
    _blank: ClassVar[dict[str, float]]

    def __init_subclass__(cls) -> None:
        members = {name: item for name, item in vars(cls).items() if isinstance(item, _Member)}
        cls.dtype = np.dtype([(name, item.layout) for name, item in members.items()], align=True)
        cls._blank = dict.fromkeys(members, 0)
        for name, member in members.items():
            member.offset = cls.offset(name)

    def __init__(self, address: Value) -> None:
        self.address = address

    @classmethod
    def offset(cls, field: str) -> int:
        assert cls.dtype.fields is not None
        return int(cls.dtype.fields[field][1])

    @classmethod
    def allocate(cls, count: int = 1) -> Rows:
        return allocate(cls.dtype, count)

    @classmethod
    def row(cls, **fields: float) -> tuple[float, ...]:
        """A record of scalars, ready to assign into an array. Fields not given are zero."""
        return tuple((cls._blank | fields).values())

    def __getitem__(self, index: Operand) -> Self:
        """The record `index` places further on in an array."""
        wide_index = index.to(I64) if isinstance(index, Value) else index
        return type(self)(displace(self.address, wide_index * self.dtype.itemsize))

    def each(self, count: Operand) -> Iterator[Self]:
        """Loops over the array that starts here."""
        for index in loop(count):
            yield self[index]

    def chain(self, link: str) -> Iterator[Self]:
        """Loops along a linked list. The body may relink the record that it is given."""
        cursor = Variable(self.address)
        with loop_while(lambda: cursor != 0):
            record = type(self)(cursor.get())
            cursor.set(getattr(record, link).address)
            yield record

    def copy_from(self, other: Self) -> None:
        words = I64.wide(self.dtype.itemsize // I64.size)
        Pointer(self.address, words)[0] = Pointer(other.address, words)[0]

    def pointer_to(self, field: str) -> Pointer:
        member: Field = vars(type(self))[field]
        return Pointer(member.locate(self), member.type)


class _Member:
    offset: int

    def __init__(self, layout: Any) -> None:
        self.layout = layout

    def locate(self, record: Record) -> Value:
        return displace(record.address, self.offset)


class Field(_Member):
    """A number."""

    def __init__(self, type_: Type) -> None:
        super().__init__(type_.numpy)
        self.type = type_

    def __get__(self, record: Record, owner: type) -> Value:
        return Pointer(self.locate(record), self.type)[0]

    def __set__(self, record: Record, value: Operand) -> None:
        Pointer(self.locate(record), self.type)[0] = value


class Array(_Member):
    """Numbers held inside the record."""

    def __init__(self, element: Type, count: int) -> None:
        super().__init__((element.numpy, (count,)))
        self.element = element

    def __get__(self, record: Record, owner: type) -> Pointer:
        return Pointer(self.locate(record), self.element)


class Points(_Member):
    """A pointer to numbers held elsewhere."""

    def __init__(self, element: Type) -> None:
        super().__init__(POINTER.numpy)
        self.element = element

    def __get__(self, record: Record, owner: type) -> Pointer:
        return Pointer(Pointer(self.locate(record), POINTER)[0], self.element)


class Inline(_Member, Generic[Kind]):
    """One record, or an array of `count`, held inside this one."""

    def __init__(self, kind: type[Kind], count: int | None = None) -> None:
        super().__init__((kind.dtype, (count,)) if count else kind.dtype)
        self.kind = kind

    def __get__(self, record: Record, owner: type) -> Kind:
        return self.kind(self.locate(record))


class Link(_Member, Generic[Kind]):
    """A pointer to records held elsewhere. `kind` is a function so that links can form cycles."""

    def __init__(self, kind: Callable[[], type[Kind]]) -> None:
        super().__init__(POINTER.numpy)
        self.kind = kind

    def __get__(self, record: Record, owner: type) -> Kind:
        return self.kind()(Pointer(self.locate(record), POINTER)[0])

    def __set__(self, record: Record, other: Kind | None) -> None:
        Pointer(self.locate(record), POINTER)[0] = 0 if other is None else other.address
