"""Functions of signals. `native.maths` states the errors of those that it computes."""

from ..native.maths import OCTAVES_PER_DB
from ..native.operators import clamp, polynomial, select
from ..native.types import F32
from .graph import Signal, as_signal, constants, derive


def exp2(x: Signal) -> Signal:
    return derive("exp2", [as_signal(x)], F32)


def log2(x: Signal) -> Signal:
    return derive("log2", [as_signal(x)], F32)


def sqrt(x: Signal) -> Signal:
    return derive("sqrt", [as_signal(x)], F32)


def sine(turns: Signal) -> Signal:
    """sin(2π turns), for -0.5 to 0.5 turns."""
    return derive("sine", [as_signal(turns)], F32)


def amplitude(level_db: Signal) -> Signal:
    return derive("amplitude", [as_signal(level_db)], F32)


def decibels(magnitude: Signal) -> Signal:
    return log2(magnitude) * (1 / OCTAVES_PER_DB)


def floor(x: Signal) -> Signal:
    """For numbers that fit 32 bits."""
    whole = x.to_int().to_float()
    return select(whole > x, whole - 1, whole)


def wrap(turns: Signal) -> Signal:
    """The same angle, from -0.5 to 0.5."""
    return turns - floor(turns + 0.5)


def tanh(x: Signal) -> Signal:
    """Lambert's continued fraction, cut where it reaches 1. Error under 1e-4."""
    x = clamp(x, -4.97, 4.97)
    square = x * x
    numerator = x * polynomial(square, [135135.0, 17325.0, 378.0, 1.0])
    return numerator / polynomial(square, [135135.0, 62370.0, 3150.0, 28.0])


def blend(dry: Signal, wet: Signal, mix: Signal) -> Signal:
    return dry * (1 - mix) + wet * mix


def stereo(left: Signal, right: Signal) -> Signal:
    return select(constants(1, 0) > 0, left, right)
