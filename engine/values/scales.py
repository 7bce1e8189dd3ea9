"""Scales say what "evenly" means for a parameter: faders and ramps are linear in `warp`."""

import math
from enum import IntEnum
from typing import Any, TypeVar

Number = TypeVar("Number", bound=Any)

# A fader follows the fourth root of amplitude, much as a mixing desk's does.
_FADER_OCTAVES_PER_DB = math.log2(10) / 80


class Scale(IntEnum):
    """`maths` is the `math` module, or its traced twin on the audio thread."""

    LINEAR = 0
    LOG = 1
    POWER = 2
    FADER = 3

    def warp(self, value: Number, maths: Any = math) -> Number:
        match self:
            case Scale.LOG:
                value = maths.log2(value)
            case Scale.POWER:
                value = maths.sqrt(maths.sqrt(value))
            case Scale.FADER:
                value = maths.exp2(value * _FADER_OCTAVES_PER_DB)
        return value

    def unwarp(self, position: Number, maths: Any = math) -> Number:
        match self:
            case Scale.LOG:
                position = maths.exp2(position)
            case Scale.POWER:
                position = (position * position) * (position * position)
            case Scale.FADER:
                position = maths.log2(position) / _FADER_OCTAVES_PER_DB
        return position

    def admits(self, value: float) -> bool:
        match self:
            case Scale.LOG:
                return value > 0
            case Scale.POWER:
                return value >= 0
            case Scale.FADER:
                return abs(value) <= 200
        return True
