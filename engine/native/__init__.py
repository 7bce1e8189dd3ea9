"""Native code written in Python: running a traced function emits its LLVM IR.

Importing this package does not load LLVM. `native.jit` does.
"""

from .control import Variable, loop, loop_while, when
from .functions import Module, call_pointer, subroutine
from .memory import Pointer, scratch
from .operators import clamp, maximum, minimum, select
from .records import Array, Field, Inline, Link, Points, Record
from .target import Target
from .types import BOOL, F32, F64, I32, I64, POINTER, Type
from .value import Operand, Value, constant, join

__all__ = [
    "BOOL",
    "F32",
    "F64",
    "I32",
    "I64",
    "POINTER",
    "Array",
    "Field",
    "Inline",
    "Link",
    "Module",
    "Operand",
    "Pointer",
    "Points",
    "Record",
    "Target",
    "Type",
    "Value",
    "Variable",
    "call_pointer",
    "clamp",
    "constant",
    "join",
    "loop",
    "loop_while",
    "maximum",
    "minimum",
    "scratch",
    "select",
    "subroutine",
    "when",
]
