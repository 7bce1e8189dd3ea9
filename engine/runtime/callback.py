"""The audio callback, and the two drivers that call it when there is no device."""

from ..native import (
    F32,
    I32,
    I64,
    POINTER,
    Module,
    Pointer,
    Target,
    Value,
    Variable,
    call_pointer,
    constant,
    loop,
    loop_while,
    maximum,
    minimum,
    select,
    when,
)
from ..native.host import commit_stack, denormals_flushed
from . import actions, dispatch, patterns, programs, ramps, safety, transport
from .core import Core
from .monitor import PROBES, TAP_FRAMES
from .program import TICK, tick_positions

_XRUN_FLAGS = 0b1111  # PortAudio's underflow and overflow bits, for input and output.
_LOUDEST_INPUT = 1000.0
_LOAD_SECONDS = 0.5
_NULL_BUFFER_SECONDS = 0.05  # How far the null clock may fall behind and still catch up.


def callback(
    source: Pointer, sink: Pointer, frames: Value, _time: Value, flags: Value, core: Core
) -> Value:
    """Has PortAudio's signature. Audio is interleaved."""
    began = core.host.wall_seconds()
    commit_stack()
    with denormals_flushed():
        dispatch.drain(core)
        clock, done = core.clock, Variable(0)
        with loop_while(lambda: done < frames):
            with when(clock.frame == clock.segment_end):
                _begin_segment(core)
            length = minimum(frames - done, clock.segment_end - clock.frame)
            _run_span(core, source + done * core.inputs, sink + done * core.outputs, length)
            clock.frame += length
            done.set(done + length)
    _count_block(core, frames, flags, _time_spent(core, began))
    return constant(I32, 0)


def _begin_segment(core: Core) -> None:
    clock, span = core.clock, core.span
    position = clock.frame & (TICK - 1)
    dispatch.apply_due(core)
    with when(position == 0):
        programs.tick(core)
    transport.follow_tempo(core)
    next_step = patterns.play(core, actions.perform, clock.frame - position + TICK)
    clock.segment_end = ramps.next_end(core, dispatch.next_due(core, next_step))
    ramps.advance(core)
    span.tick_frame = clock.frame - position
    per_frame = 1 / (clock.segment_end - clock.frame).to(F32)
    elapsed = tick_positions() - position.to(I32)
    span.progress.vectors(TICK)[0] = elapsed * per_frame
    transport.signal(core, elapsed)


def _run_span(core: Core, source: Pointer, sink: Pointer, length: Value) -> None:
    span = core.span
    first = core.clock.frame & (TICK - 1)
    span.first, span.stop = first, first + length

    inputs, outputs = core.inputs, core.outputs
    for number in loop(inputs):
        buffer = core.input + number * TICK
        for frame in loop(length):
            sample = source[frame * inputs + number]
            buffer[first + frame] = select(abs(sample) < _LOUDEST_INPUT, sample, 0.0)
        _tap(core, outputs + number, buffer)

    for channel in core.channels.each(outputs):
        channel.mix.vectors(TICK)[0] = 0
    core.song.vectors(2 * TICK)[0] = 0
    for is_rig in loop(2):  # The rig hears the songs, so it runs after them.
        for program in core.sounding.chain("following"):
            with when(program.is_rig == is_rig):
                programs.run(core, program)
                with when(program.address == core.probed.address):
                    for side in range(PROBES):
                        probe = Pointer(program.circuit.probe[side], F32)
                        _tap(core, outputs + inputs + side, probe)
    safety.protect(core)

    for number in loop(outputs):
        mix = core.channels[number].mix
        for frame in loop(length):
            sink[frame * outputs + number] = mix[first + frame]
        _tap(core, number, mix)


def _tap(core: Core, number: Value, buffer: Pointer) -> None:
    ring = core.taps + (number * TAP_FRAMES + (core.span.tick_frame & (TAP_FRAMES - 1)))
    tick, in_span = ring.vectors(TICK), core.span.covers(tick_positions())
    tick[0] = select(in_span, buffer.vectors(TICK)[0], tick[0])


def _time_spent(core: Core, began: Value) -> Value:
    """The callback's own CPU time, near enough. That clock is slow to read, so it is read once.

    The wall clock also counts being interrupted, and the CPU clock the driver between blocks.
    """
    elapsed, before = core.host.wall_seconds() - began, core.cpu_seconds
    core.cpu_seconds = core.host.cpu_seconds()
    return minimum(abs(core.cpu_seconds - before), elapsed)


def _count_block(core: Core, frames: Value, flags: Value, spent: Value) -> None:
    counters = core.counters
    period = maximum(frames, 1) / core.clock.rate
    share = spent / period
    counters.blocks += 1
    counters.xruns += (flags & _XRUN_FLAGS) != 0
    counters.late_blocks += share > 1
    counters.slowest = maximum(share, counters.slowest)
    counters.load += (share - counters.load) * minimum(period / _LOAD_SECONDS, 1.0)
    counters.pointer_to("frame").release(core.clock.frame)


def _call_back(core: Core, source: Pointer, sink: Pointer, frames: Value, flags: Value) -> None:
    no_time = constant(POINTER, 0)
    arguments = source, sink, frames.to(I32), no_time, flags.to(I32), core
    call_pointer(Value(POINTER, "@callback"), I32, *arguments)


def advance(core: Core, source: Pointer, sink: Pointer, frames: Value, block: Value) -> None:
    """Runs `frames` as fast as it can, a block at a time."""
    done = Variable(0)
    with loop_while(lambda: done < frames):
        length, no_flags = minimum(frames - done, block), constant(I32, 0)
        _call_back(core, source + done * core.inputs, sink + done * core.outputs, length, no_flags)
        done.set(done + length)


def keep_time(core: Core, sink: Pointer, block: Value) -> None:
    """The null device: blocks on absolute deadlines, until `stop_clock` is set."""
    host = core.host
    deadline = Variable(host.wall_seconds())
    with loop_while(lambda: core.pointer_to("stop_clock").acquire() == 0):
        now = host.wall_seconds()
        with when(deadline > now):
            host.sleep(deadline - now)
        has_run_dry = now - deadline > _NULL_BUFFER_SECONDS
        _call_back(core, sink, sink, block, has_run_dry)
        deadline.set(select(has_run_dry, now, deadline) + block / core.clock.rate)


def runtime_module(target: Target) -> Module:
    module = Module(target)
    # PortAudio's `unsigned long` has 32 bits on Windows. Elsewhere the low 32 are all that matter.
    module.export("callback", callback, [F32], [F32], I32, POINTER, I32, Core)
    module.export("advance", advance, Core, [F32], [F32], I64, I64)
    module.export("keep_time", keep_time, Core, [F32], I64)
    module.export("acquire", Pointer.acquire, [I64])
    module.export("release", Pointer.release, [I64], I64)
    return module
