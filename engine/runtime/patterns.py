"""Step sequences and arpeggios. Each step's time is reckoned from the downbeat, so none drifts."""

from collections.abc import Callable, Iterator

from ..native import (
    F64,
    I32,
    I64,
    Value,
    Variable,
    loop,
    loop_while,
    maximum,
    minimum,
    select,
    when,
)
from . import transport
from .core import Core
from .events import UNREPORTED, Action, Event
from .program import Arpeggio, Hit, Key, Keys, Life, Pattern, Program


def _running(core: Core) -> Iterator[tuple[Program, Pattern]]:
    with when(transport.is_running(core)):
        for program in core.sounding.chain("following"):
            with when(program.life == Life.PLAYING):
                for pattern in program.circuit.patterns.each(program.circuit.pattern_count):
                    yield program, pattern


def _beat_of(core: Core, pattern: Pattern) -> Value:
    """Full swing puts every second step half a step late."""
    late = (pattern.step & 1) * 0.5 * pattern.swing.target
    return core.clock.downbeat + (pattern.step + late) * pattern.step_beats


def _remainder(number: Value, divisor: Value) -> Value:
    return number - ((number + 0.5) / divisor).to(I64) * divisor


def play(core: Core, perform: Callable[[Core, Event], None], latest: Value) -> Value:
    """Performs the steps that are due. Returns the frame of the next one, or else `latest`."""
    clock, soonest = core.clock, Variable(latest)
    for program, pattern in _running(core):

        def due(pattern: Pattern = pattern) -> Value:
            return clock.frame_at(_beat_of(core, pattern))

        with when(pattern.starts != clock.starts):
            pattern.starts = clock.starts
            pattern.step = maximum(
                ((clock.beat() - clock.downbeat) / pattern.step_beats).to(I64) - 1, 0
            )
            with loop_while(lambda due=due: due() < clock.frame):  # type: ignore[misc]
                pattern.step += 1
        with loop_while(lambda due=due: due() <= clock.frame):  # type: ignore[misc]
            has_turned = (
                _beat_of(core, pattern) > program.turning_beat - 0.5 * clock.beats_per_frame
            )
            is_its_turn = (pattern.turn == 0) | ((pattern.turn > 0) == has_turned)
            with when((pattern.on.target > 0) & is_its_turn):
                bounds = pattern.first_hits + _remainder(pattern.step, pattern.step_count)
                for index in loop(bounds[1], start=bounds[0]):
                    _strike(core, program, pattern, pattern.hits[index], perform)
            pattern.step += 1
        soonest.set(minimum(due(), soonest))
    return soonest.get()


def _strike(
    core: Core, program: Program, pattern: Pattern, hit: Hit, perform: Callable[[Core, Event], None]
) -> None:
    event, is_note = core.struck, hit.pool.address != 0
    core.notes_struck += 1
    event.action = select(is_note, Action.NOTE_ON, Action.SET)
    event.source, event.note, event.program = UNREPORTED, -core.notes_struck, program
    event.pool, event.slot = hit.pool, hit.slot
    event.key, event.value, event.value_in_beats = hit.key, hit.value, hit.value_in_beats
    event.length, event.length_in_beats = hit.beats, 1
    is_heard = Variable(True)
    with when(pattern.arpeggio != Arpeggio.OFF):
        keys = hit.pool.arpeggiated
        is_heard.set(keys.count > 0)
        with when(is_heard):
            key, octave = _next_key(pattern, keys)
            event.key, event.value = key.key + 12 * octave, key.velocity * hit.value
    with when(is_heard):
        perform(core, event)


def _next_key(pattern: Pattern, keys: Keys) -> tuple[Key, Value]:
    count, order, turn = keys.count.to(I64), pattern.arpeggio, keys.turn
    keys.turn += 1
    total = count * pattern.octaves
    rising = _remainder(turn, total)
    swinging = _remainder(turn, maximum(2 * total - 2, 1))
    chance = (((turn * turn + pattern.step) * 0x9E3779B97F4A7C15) >> 44).to(F64) * 2.0**-20
    place = select(order == Arpeggio.DOWN, total - 1 - rising, rising)
    place = select(order == Arpeggio.UPDOWN, minimum(swinging, 2 * total - 2 - swinging), place)
    place = select(order == Arpeggio.RANDOM, (chance * total).to(I64), place)
    rank = _remainder(place, count)

    chosen = Variable(rank)
    with when(order != Arpeggio.PLAYED):
        for index in loop(count):
            below, key = Variable(0), keys.down[index].key
            for other in loop(count):
                beside = keys.down[other].key
                below.set(below + ((beside < key) | ((beside == key) & (other < index))).to(I32))
            chosen.set(select(below == rank, index, chosen))
    return keys.down[chosen], ((place + 0.5) / count).to(I32)
