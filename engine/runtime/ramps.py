"""Parameter motion. Smoothing is a short ramp, and a ramp is a function of the absolute frame."""

from collections.abc import Callable
from typing import Any

from ..native import (
    F32,
    F64,
    Operand,
    Value,
    Variable,
    clamp,
    maths,
    maximum,
    minimum,
    select,
    subroutine,
    when,
)
from ..values.scales import Scale
from .core import Core
from .program import Motion, Program, Slot


def _on_scale(slot: Slot, convert: Callable[[Scale, Value, Any], Value], number: Value) -> Value:
    result = Variable(number)
    for scale in Scale:
        with when(slot.scale == scale):
            result.set(convert(scale, number, maths))
    return result.get()


def _position(slot: Slot, frame: Value) -> Value:
    progress = ((frame - slot.start).to(F64) / maximum(slot.end - slot.start, 1)).to(F32)
    travelled = select(slot.motion == Motion.GLIDES, progress, 0.0) * (slot.goal - slot.origin)
    return select(frame < slot.end, slot.origin + travelled, slot.goal)


def value_at(slot: Slot, frame: Value) -> Value:
    under_way = _on_scale(slot, Scale.unwarp, _position(slot, frame))
    return select(frame < slot.end, under_way, slot.target.to(F32))


@subroutine
def aim(core: Core, slot: Slot, target: Operand, frames: Operand) -> None:
    """Starts a ramp from wherever the slot has got to."""
    now = core.clock.frame
    slot.origin = _position(slot, now)
    slot.target = target
    slot.goal = _on_scale(slot, Scale.warp, slot.target.to(F32))
    slot.start, slot.end = now, now + frames
    with when(slot.is_listed == 0):
        _enlist(core, slot)


def _enlist(core: Core, slot: Slot) -> None:
    slot.is_listed = 1
    slot.following, core.moving = core.moving, slot


def _keep_moving(core: Core, stays: Callable[[Slot], Value]) -> None:
    listed, core.moving = core.moving, None
    for slot in listed.chain("following"):
        slot.is_listed = 0
        with when(stays(slot)):
            _enlist(core, slot)


def glide(core: Core, slot: Slot, target: Value, frames: Value) -> None:
    """A ramp that is never faster than the slot's smoothing, unless nothing has sounded yet."""
    smoothing = select(core.clock.frame == 0, 0, slot.smoothing)
    aim(core, slot, clamp(target, slot.low, slot.high), maximum(frames, smoothing))


def at_tempo(core: Core, slot: Slot) -> Value:
    seconds = slot.beats * 60 / core.tempo.target
    return select(slot.is_frequency != 0, 1 / seconds, seconds)


def next_end(core: Core, latest: Value) -> Value:
    end = Variable(latest)
    for slot in core.moving.chain("following"):
        end.set(select(slot.end > core.clock.frame, minimum(slot.end, end), end))
    return end.get()


def advance(core: Core) -> None:
    """Gives each moving slot its values for the new segment, and tells its readers."""

    def step(slot: Slot) -> Value:
        slot.now = value_at(slot, core.clock.frame)
        slot.next = value_at(slot, core.clock.segment_end)
        slot.program.stale |= slot.readers
        unfinished = core.clock.frame < slot.end
        slot.is_ramping = select(unfinished, slot.is_ramping, 0)
        return unfinished

    _keep_moving(core, step)


@subroutine
def halt(core: Core, slot: Slot) -> None:
    """Stops a requested ramp where it is."""
    with when(slot.is_ramping != 0):
        slot.is_ramping, slot.beats, slot.end_beat = 0, 0, 0
        aim(core, slot, value_at(slot, core.clock.frame).to(F64), 0)


def forget_dead(core: Core) -> None:
    _keep_moving(core, lambda slot: slot.is_dead == 0)


def forget(core: Core, program: Program) -> None:
    _keep_moving(core, lambda slot: slot.program.address != program.address)
