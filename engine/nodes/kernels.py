"""Small pieces that several families share."""

import math

from ..dsl import Signal, State, clamp, maximum, minimum, sample_rate, select

TIME_CONSTANTS_IN_60_DB = math.log(1000)

_TURN = 2.0**32


def cycles_per_sample(freq: Signal) -> Signal:
    """Held below Nyquist, whatever the sample rate."""
    return minimum(freq * (1 / sample_rate()), 0.49)


def phasor(cycles: Signal) -> Signal:
    """Phase in turns, rising from 0 and wrapping from 0.5 to -0.5.

    An integer keeps slow phases as exact as fast ones, and wraps for free.
    """
    phase = State(integer=True)
    phase.set(phase + (cycles * _TURN).to_int())
    return phase * (1 / _TURN)


def approach(time_constant: Signal) -> Signal:
    """The share of the remaining distance that an exponential covers in one sample.

    This is Padé's form of 1 - exp(-1 / frames), which keeps its precision at long times.
    """
    frames = maximum(time_constant * sample_rate(), 0.3)
    return minimum(frames / (frames * (frames + 0.5) + 1 / 12), 1.0)


def slew(target: Signal, seconds: float) -> Signal:
    """Follows a switch at one unit per `seconds`, starting where the switch does."""
    level, started = State(), State()
    started.set(1.0)
    step = 1 / (seconds * sample_rate())
    return level.set(select(started > 0, clamp(target, level - step, level + step), target))


def blend(dry: Signal, wet: Signal, mix: Signal) -> Signal:
    return dry * (1 - mix) + wet * mix
