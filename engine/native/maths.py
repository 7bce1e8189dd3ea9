"""Transcendentals as polynomials, so that they vectorise and need no C library.

All work in 32-bit floats, and the stated errors include that rounding.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from ..values.units import SILENCE_DB
from .operators import clamp, maximum, minimum, polynomial, select
from .types import F32, I32
from .value import Value, intrinsic

_EXPONENT_BIAS = 127
_MANTISSA_BITS = 23
# Adding this rounds to a whole number, and leaves its biased exponent in the lowest bits.
_ROUNDER = 1.5 * (1 << _MANTISSA_BITS) + _EXPONENT_BIAS
_ROOT_HALF_BITS = 0x3F3504F3
_SMALLEST = 1e-30
OCTAVES_PER_DB = float(np.log2(10) / 20)


def _fit(curve: Callable[[Any], Any], low: float, high: float, degree: int) -> list[float]:
    """Chebyshev interpolation, which is close to the best polynomial of its degree."""
    fitted = Chebyshev.interpolate(curve, degree, [low, high]).convert(kind=Polynomial)
    return [float(coefficient) for coefficient in fitted.coef]


# The fit straddles zero unevenly so that no sample point divides by it.
EXP2 = [1.0, *_fit(lambda x: (np.exp2(x) - 1) / x, -0.5, 0.5001, 4)]
_LOG2 = _fit(lambda s2: 2 / np.log(2) * np.arctanh(np.sqrt(s2)) / np.sqrt(s2), 0, 0.0295, 2)
_SINE = _fit(lambda x2: np.sin(2 * np.pi * np.sqrt(x2)) / np.sqrt(x2), 0, 1 / 16, 4)


def exp2(x: Value) -> Value:
    """Relative error under 4e-7, exact at whole numbers, saturating beyond 2 ** ±126."""
    x = clamp(x.to(F32), -126.0, 126.0)
    rounded = x + _ROUNDER
    fraction = x - (rounded - _ROUNDER)
    power = (rounded.reinterpret(I32) << _MANTISSA_BITS).reinterpret(F32)
    return polynomial(fraction, EXP2) * power


def log2(x: Value) -> Value:
    """Error under 3e-7 plus the rounding of the result. Zero and below give about -100."""
    bits = maximum(x.to(F32), _SMALLEST).reinterpret(I32)
    whole = (bits - _ROOT_HALF_BITS) & (-1 << _MANTISSA_BITS)
    mantissa = (bits - whole).reinterpret(F32)
    ratio = (mantissa - 1) / (mantissa + 1)
    return ratio * polynomial(ratio * ratio, _LOG2) + whole.to(F32) * 2.0**-_MANTISSA_BITS


def sine(turns: Value) -> Value:
    """sin(2π turns) for -0.5 to 0.5 turns. Error under 4e-7."""
    folded = minimum(abs(turns), 0.5 - abs(turns))
    folded = select(turns < 0, -folded, folded)
    return folded * polynomial(folded * folded, _SINE)


def sqrt(x: Value) -> Value:
    return intrinsic(f"sqrt.{x.type.suffix}", x.type, maximum(x, 0.0))


def amplitude(decibels: Value) -> Value:
    """Exactly 1 at 0 dB, and exactly 0 at the bottom of a fader."""
    return exp2(decibels * OCTAVES_PER_DB) * clamp(decibels - SILENCE_DB, 0.0, 1.0)
