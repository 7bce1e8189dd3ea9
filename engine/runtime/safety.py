"""The last stage, which no patch can remove: master level, then a limiter on each bus.

The limiter holds back one tick, as two halves. Before a half goes out, its gain is planned as a
straight line to a value that is safe for it and for the half behind it.
"""

import numpy as np

from ..native import (
    F32,
    Value,
    Variable,
    clamp,
    constant,
    loop,
    maths,
    maximum,
    minimum,
    select,
    when,
)
from .core import Channel, Core
from .monitor import GAIN_FRAMES, TAP_FRAMES
from .program import TICK, tick_positions

LATENCY = TICK
CEILING = float(np.nextafter(np.float32(10 ** (-1 / 20)), np.float32(0)))
HOLD_SECONDS = 0.03  # Half a cycle of the lowest note, so that bass is not chewed.
RELEASE_SECONDS = 0.1

_HALF = TICK // 2
_GAIN_BITS = GAIN_FRAMES.bit_length() - 1
_OVERSHOOT = 1.001  # Releasing toward more than 1 gets back to exactly 1.


def protect(core: Core) -> None:
    span, master, curtain = core.span, core.master, core.curtain
    level = span.line(
        maths.amplitude(master.now) * curtain.now,
        maths.amplitude(master.next) * curtain.next,
    )
    for channel in core.channels.each(core.outputs):
        channel.mix.vectors(TICK)[0] *= level

    with when(core.is_raw == 0):
        for half in loop(2):
            start = half * _HALF
            with when((span.first <= start) & (start < span.stop)):
                _plan(core, core.clock.frame - span.first + start)
            with when((span.first < start + _HALF) & (start < span.stop)):
                steps = tick_positions(_HALF)
                in_span = span.covers(steps + start.to(steps.type.scalar))
                for channel in core.channels.each(core.outputs):
                    mix, ahead = channel.mix.vectors(_HALF), channel.ahead.vectors(_HALF)
                    slope = (channel.gain_to - channel.gain_from) * (1 / _HALF)
                    limited = ahead[start] * (channel.gain_from + slope * steps.to(F32))
                    ahead[start] = select(in_span, mix[start], ahead[start])
                    mix[start] = clamp(limited, -CEILING, CEILING)


def _plan(core: Core, frame: Value) -> None:
    for channel in core.channels.each(core.outputs):
        channel.bus_peak = 0
    for channel in core.channels.each(core.outputs):
        bus = core.channels[channel.limiter]
        bus.bus_peak = maximum(abs(channel.ahead.vectors(TICK)[0]).reduce("max"), bus.bus_peak)
    lowest = Variable(constant(F32, 1.0))
    for channel in core.channels.each(core.outputs):
        _plan_gain(core, channel, frame)
        lowest.set(minimum(channel.gain_to, lowest))
    core.counters.gains[(frame & (TAP_FRAMES - 1)) >> _GAIN_BITS] = lowest


def _plan_gain(core: Core, channel: Channel, frame: Value) -> None:
    clock, gain = core.clock, channel.gain_to
    peak = core.channels[channel.limiter].bus_peak
    channel.gain_from = gain
    with when((peak > CEILING) | (gain < 1)):
        safe = minimum(CEILING / peak, 1.0)
        with when((safe < 1) & (safe < gain * 1.01)):
            channel.hold_until = frame + clock.frames(HOLD_SECONDS)
            core.counters.limited_at = frame
        speed = select(frame < channel.hold_until, 0.0, _HALF / RELEASE_SECONDS / clock.rate)
        channel.gain_to = minimum(gain + (_OVERSHOOT - gain) * speed, safe)
