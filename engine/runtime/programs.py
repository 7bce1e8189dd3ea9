"""The life of programs: swapped in, run, rung out and finished."""

from ..native import F32, I64, Value, call_pointer, loop, maximum, select, when
from . import ramps, voices
from .core import Core
from .program import MAX_CHANNELS, SILENCE, TICK, Life, Program, tick_positions
from .ramps import aim

HANDOVER_SECONDS = 0.05
LONGEST_TAIL_SECONDS = 30.0
ENDING_SECONDS = 0.25
PANIC_SECONDS = 0.01

# No comparison with NaN is true, so one test finds NaN, infinity and runaway feedback.
_BLOWN_UP = 1e9


def swap(core: Core, program: Program, fade_in: Value) -> None:
    """Retires the playing program. `program` takes its place, unless it is null."""
    old = core.playing
    with when(old.address != 0):
        old.life, old.quiet = Life.RINGING, 0
        old.deadline = core.clock.frame + core.clock.frames(LONGEST_TAIL_SECONDS)
        aim(core, old.presence, 0.0, core.clock.frames(HANDOVER_SECONDS))
    core.playing = program
    with when(program.address != 0):
        program.following, core.sounding = core.sounding, program
        program.stale = -1
        aim(core, program.presence, 1.0, fade_in)
        for channel in loop(MAX_CHANNELS):
            core.channels[channel].limiter = program.limiter_of[channel]


def run(core: Core, program: Program) -> None:
    """Adds one span of the program to the channels' mix."""
    span = core.span
    for index in loop(program.sum_count):
        program.sums.vectors(TICK)[index * TICK] = 0
    for unit in program.units.each(program.unit_count):
        with when(unit.awake > 0):
            with when((program.stale & unit.bit) != 0):
                call_pointer(unit.prepare, None, unit, span)
            call_pointer(unit.process, None, unit, span)
    program.stale = 0

    in_span = span.covers(tick_positions())
    level = span.line(program.level.now, program.level.next)
    for route in program.routes.each(program.route_count):
        sound = select(in_span, route.buffer.vectors(TICK)[0] * level * route.gain, 0.0)
        is_sane = abs(sound) < _BLOWN_UP
        program.is_broken |= (~is_sane).to(F32).reduce("max") > 0
        sound = select(is_sane, sound, 0.0)
        program.peak = maximum(abs(sound).reduce("max"), program.peak)
        core.channels[route.channel].mix.vectors(TICK)[0] += sound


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
        for unit in program.units.each(program.unit_count):
            # After a panic the old voices are fading, and any others are new notes.
            with when(is_broken | (unit.has_voices == 0)):
                for cell in loop(unit.rows * unit.lanes):
                    unit.cells[cell] = 0
        core.counters.blowups += is_broken.to(I64)
        program.is_broken, program.is_clearing = 0, 0
        with when(program.life != Life.ENDING):
            aim(core, program.level, 0.0, 0)
            aim(core, program.level, 1.0, core.clock.frames(PANIC_SECONDS))


def _ring_out(core: Core, program: Program) -> Value:
    now = core.clock.frame
    is_ringing = program.life == Life.RINGING
    program.quiet = select(is_ringing & (program.peak < SILENCE), program.quiet + TICK, 0)
    program.peak = 0
    with when(is_ringing & (now >= program.deadline)):
        program.life, program.is_clearing = Life.ENDING, 0
        aim(core, program.level, 0.0, core.clock.frames(ENDING_SECONDS))
    has_faded = (program.life == Life.ENDING) & (program.level.end <= now)
    return has_faded | (program.quiet > program.patience)
