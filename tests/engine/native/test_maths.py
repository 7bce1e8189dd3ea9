"""The errors that the docstrings state."""

import ctypes

import numpy as np
import pytest

from sideman.engine.native import F32, I64, Module, loop, maths
from sideman.engine.native.jit import Library, compile_object, host_target


def run(function, x):
    def apply(numbers, count):
        for index in loop(count):
            numbers[index] = function(numbers[index])

    module = Module(host_target())
    module.export("apply", apply, [F32], I64)
    library = Library(compile_object(str(module), host_target()))
    numbers = np.array(x, np.float32)
    signature = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)
    signature(library.address("apply"))(numbers.ctypes.data, len(numbers))
    return numbers.astype(float)


def spread(low, high, space=np.linspace):
    return space(low, high, 200_001).astype(np.float32).astype(float)


def test_exp2():
    x = spread(-120, 120)
    assert abs(run(maths.exp2, x) / np.exp2(x) - 1).max() < 4e-7
    assert list(run(maths.exp2, [-3, 0, 10, 1e9])) == [0.125, 1, 1024, 2.0**126]


def test_log2():
    x = spread(1e-9, 1e9, np.geomspace)
    rounding = np.spacing(abs(np.log2(x)).astype(np.float32))
    assert (abs(run(maths.log2, x) - np.log2(x)) < 3e-7 + rounding).all()
    assert run(maths.log2, [0, -1]) == pytest.approx([-100, -100], abs=1)


def test_sine():
    turns = spread(-0.5, 0.5)
    assert abs(run(maths.sine, turns) - np.sin(2 * np.pi * turns)).max() < 4e-7


def test_amplitude_is_exact_at_unity_and_at_silence():
    assert list(run(maths.amplitude, [0, -120])) == [1, 0]
