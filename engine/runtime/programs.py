"""The life of programs: swapped in, run, rung out and finished."""

from ..native import F32, I64, Pointer, Value, call_pointer, loop, maximum, select, when
from . import edits, ramps, voices
from .core import Core
from .program import (
    MAX_CHANNELS,
    SILENCE,
    TICK,
    Blend,
    Circuit,
    Handover,
    Life,
    Program,
    Unit,
    tick_positions,
)
from .ramps import aim

HANDOVER_SECONDS = 0.05
LONGEST_TAIL_SECONDS = 30.0
ENDING_SECONDS = 0.25
PANIC_SECONDS = 0.01

# No comparison with NaN is true, so one test finds NaN, infinity and runaway feedback.
_BLOWN_UP = 1e9


def retire(core: Core, program: Program, fade: Value) -> None:
    program.life, program.quiet = Life.RINGING, 0
    program.deadline = core.clock.frame + core.clock.frames(LONGEST_TAIL_SECONDS)
    aim(core, program.presence, 0.0, maximum(fade, core.clock.frames(PANIC_SECONDS)))


def begin(core: Core, program: Program, fade: Value) -> None:
    program.following, core.sounding = core.sounding, program
    program.stale = -1
    aim(core, program.presence, 1.0, fade)
    link_limiters(core, program.circuit)


def link_limiters(core: Core, circuit: Circuit) -> None:
    for channel in loop(MAX_CHANNELS):
        with when(circuit.limiter_of[channel] >= 0):
            core.channels[channel].limiter = circuit.limiter_of[channel]


def run(core: Core, program: Program) -> None:
    """Adds one span of the program to the channels' mix, or to what the rig hears as `song`."""
    span, circuit = core.span, program.circuit
    is_fading = circuit.handover == Handover.FADING
    handover = span.line(program.handover.now, program.handover.next)

    def blend(blends: Blend, count: Value) -> None:
        for each in blends.each(count):
            old, new = each.old.vectors(TICK)[0], each.new.vectors(TICK)[0]
            each.result.vectors(TICK)[0] = select(is_fading, old + (new - old) * handover, new)

    for index in loop(circuit.sum_count):
        Pointer(circuit.sums[index], F32).vectors(TICK)[0] = 0
    for unit in circuit.units.each(circuit.unit_count):
        blend(unit.before, unit.before_count)
        with when((unit.awake > 0) & (is_fading | (unit.is_ghost == 0))):
            with when(((program.stale & unit.bit) != 0) | (unit.is_ghost != 0)):
                call_pointer(unit.prepare, None, unit, span)
            call_pointer(unit.process, None, unit, span)
        with when(is_fading):
            blend(unit.after, unit.after_count)
    program.stale = 0

    in_span = span.covers(tick_positions())
    level = span.line(program.level.now, program.level.next)
    for route in circuit.routes.each(circuit.route_count):
        with when(is_fading | (route.fade >= 0)):
            share = select(route.fade > 0, handover, select(route.fade < 0, 1 - handover, 1.0))
            sound = select(in_span, route.buffer.vectors(TICK)[0] * level * share * route.gain, 0.0)
            is_sane = abs(sound) < _BLOWN_UP
            program.is_broken |= (~is_sane).any()
            sound = select(is_sane, sound, 0.0)
            program.peak = maximum(abs(sound).reduce("max"), program.peak)
            route.mix.vectors(TICK)[0] += sound


def silence(core: Core, program: Program) -> None:
    """Dips the program, so that `tick` can clear its tails unheard."""
    aim(core, program.level, 0.0, core.clock.frames(PANIC_SECONDS))
    program.is_clearing = 1
    with when(program.life == Life.RINGING):
        program.life = Life.ENDING


def tick(core: Core) -> None:
    sounding, core.sounding = core.sounding, None
    for program in sounding.chain("following"):
        voices.tick(core, program)
        edits.settle(core, program)
        _recover(core, program)
        has_ended = _ring_out(core, program)
        with when(~has_ended):
            program.following, core.sounding = core.sounding, program
        with when(has_ended):
            ramps.forget(core, program)
            # Python may free the program from here on.
            program.pointer_to("life").release(Life.FINISHED)


def _recover(core: Core, program: Program) -> None:
    """Clears a program's state once a panic has dipped it, or at once if it has blown up."""
    is_broken = program.is_broken != 0
    has_dipped = (program.is_clearing != 0) & (program.level.end <= core.clock.frame)
    with when(is_broken | has_dipped):
        for unit in program.circuit.units.each(program.circuit.unit_count):
            # After a panic the old voices are fading, and any others are new notes.
            with when((is_broken | (unit.has_voices == 0)) & (unit.is_ghost == 0)):
                _clear(unit)
        core.counters.blowups += is_broken.to(I64)
        program.is_broken, program.is_clearing = 0, 0
        with when(program.life != Life.ENDING):
            aim(core, program.level, 0.0, 0)
            aim(core, program.level, 1.0, core.clock.frames(PANIC_SECONDS))


def _clear(unit: Unit) -> None:
    for cell in loop(unit.rows * unit.lanes):
        unit.cells[cell] = 0


def _ring_out(core: Core, program: Program) -> Value:
    now = core.clock.frame
    is_ringing = program.life == Life.RINGING
    program.quiet = select(is_ringing & (program.peak < SILENCE), program.quiet + TICK, 0)
    program.peak = 0
    with when(is_ringing & (now >= program.deadline)):
        program.life, program.is_clearing = Life.ENDING, 0
        aim(core, program.level, 0.0, core.clock.frames(ENDING_SECONDS))
    has_faded = (program.life == Life.ENDING) & (program.level.end <= now)
    return has_faded | (program.quiet > program.circuit.patience)
