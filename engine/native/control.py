"""Variables, branches and loops. The Python body of each runs once, to emit its code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .listing import fresh_name, instruction, stack_cell, statement
from .types import I64
from .value import Operand, Value, coerce, constant, natural_type


class Variable(Value):
    """A value that can be `set`. Each use reads what it holds at that point."""

    def __init__(self, initial: Operand) -> None:
        if not isinstance(initial, Value):
            initial = constant(natural_type(initial), initial)
        super().__init__(initial.type, stack_cell(str(initial.type)))
        self.set(initial)

    @property
    def name(self) -> str:
        return instruction(f"load {self.type}, ptr {self._name}")

    def get(self) -> Value:
        """What it holds now, whatever is set later."""
        return Value(self.type, self.name)

    def set(self, value: Operand) -> None:
        statement(f"store {coerce(value, self.type)}, ptr {self._name}")


def _continue_at(label: str) -> None:
    statement(f"br label %{label}")
    statement(f"{label}:")


@contextmanager
def when(condition: Value) -> Iterator[None]:
    then, after = fresh_name("then"), fresh_name("after")
    statement(f"br {condition}, label %{then}, label %{after}")
    statement(f"{then}:")
    yield
    _continue_at(after)


@contextmanager
def loop_while(condition: Callable[[], Value]) -> Iterator[None]:
    test = fresh_name("test")
    _continue_at(test)
    with when(condition()):
        yield
        statement(f"br label %{test}")
        statement(f"{fresh_name('unreached')}:")


def loop(stop: Operand, start: Operand = 0) -> Iterator[Value]:
    index, last = Variable(coerce(start, I64)), coerce(stop, I64)
    with loop_while(lambda: index < last):
        yield index.get()
        index.set(index + 1)
