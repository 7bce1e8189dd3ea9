"""What each kind of event does."""

from collections.abc import Callable, Iterator

from ..native import Value, Variable, maximum, select, subroutine, when
from . import edits, keys, mono, pending, programs, ramps, transport, voices
from .core import Core
from .events import PENDING_SIZE, UNREPORTED, Action, Event, Outcome
from .program import TICK, Life, Mode, Motion, Pool, Program, Voice, VoiceState


def _length(core: Core, event: Event) -> Value:
    return core.clock.length_in_frames(event.length, event.length_in_beats)


def _playing(core: Core) -> Iterator[Program]:
    for program in core.sounding.chain("following"):
        with when(program.life == Life.PLAYING):
            yield program


def _pools(core: Core) -> Iterator[Pool]:
    for program in _playing(core):
        yield from program.circuit.each_pool()


def _forget_arpeggios(core: Core) -> None:
    for pool in _pools(core):
        pool.arpeggiated.count = 0


def _set(core: Core, event: Event) -> None:
    slot, clock, frames = event.slot, core.clock, _length(core, event)
    slot.is_ramping = (frames > 0) & (slot.motion != Motion.PULSES)
    slot.end_beat = select(
        (frames > 0) & (event.length_in_beats != 0), clock.beat() + event.length, 0.0
    )
    slot.beats = select(event.value_in_beats != 0, event.value, 0.0)
    target = select(slot.beats != 0, ramps.at_tempo(core, slot), event.value)
    with when((slot.address == core.transport.address) & (target > slot.target)):
        transport.restart(core, 0.0, (core.count_in.target + 0.5).to(clock.starts.type))
    cuts_press_short = (slot.motion == Motion.PULSES) & (slot.start == clock.frame) & (target == 0)
    least = select(cuts_press_short, TICK, event.glide.to(frames.type))
    ramps.glide(core, slot, target, maximum(frames, least))

    with when(slot.address == core.tempo.address):
        transport.follow_tempo(core)
        for program in _playing(core):
            _follow_tempo(core, program, frames)


@subroutine
def _follow_tempo(core: Core, program: Program, frames: Value) -> None:
    for slot in program.circuit.each_slot():
        with when(slot.beats != 0):
            time_left = maximum(frames, slot.end - core.clock.frame)
            ramps.glide(core, slot, ramps.at_tempo(core, slot), time_left)


def _note_on(core: Core, event: Event) -> None:
    """A timed note whose end could not be kept is not started."""
    pool, is_timed = event.pool, event.length > 0
    is_stuck = is_timed & (core.pending_count >= PENDING_SIZE)
    event.outcome = select(is_stuck, Outcome.NO_ROOM, Outcome.APPLIED)
    is_arpeggiated = Variable(False)
    with when((pool.arpeggio.address != 0) & (event.source != UNREPORTED)):
        is_arpeggiated.set((pool.arpeggio.target > 0) & transport.is_running(core))
    with when(~is_stuck):
        with when(is_arpeggiated):
            held = pool.arpeggiated
            held.turn = select(held.count == 0, 0, held.turn)
            keys.remember(held, event)
        with when(~is_arpeggiated & (pool.mode == Mode.POLY)):
            voices.start(core, event)
        with when(~is_arpeggiated & (pool.mode != Mode.POLY)):
            mono.press(core, event)
        with when(is_timed):
            ending = pending.postpone(core, event)
            ending.action, ending.program, ending.pool, ending.batch = (
                Action.NOTE_OFF,
                None,
                None,
                0,
            )
            ending.due = core.clock.later(event.length, event.length_in_beats)
            ending.due_in_beats = event.length_in_beats


def _note_off(core: Core, event: Event) -> None:
    for pool in _pools(core):
        keys.forget(pool.arpeggiated, event.note)
    for pool, voice in voices.sounding(core):
        with when((pool.mode != Mode.POLY) & (voice.state == VoiceState.HELD)):
            mono.lift(core, pool, voice, event.note)
        with when(voice.note == event.note):
            voices.release(core, pool, voice)


def _release(core: Core, _event: Event) -> None:
    _forget_arpeggios(core)
    for pool, voice in voices.sounding(core):
        voices.release(core, pool, voice)


def _bend(core: Core, event: Event) -> None:
    for pool, voice in voices.sounding(core):
        with when(_is_under_the_hand(voice, event)):
            voices.bend(core, pool, voice, event)


def _express(core: Core, event: Event) -> None:
    for _, voice in voices.sounding(core):
        with when(_is_under_the_hand(voice, event)):
            voices.express(core, voice, event, core.clock.frames(voices.BEND_SECONDS))


def _is_under_the_hand(voice: Voice, event: Event) -> Value:
    return (voice.player == event.player) & ((event.note == 0) | (voice.note == event.note))


def _nudge(core: Core, event: Event) -> None:
    core.clock.anchor_beat += event.value


def _hush(core: Core, event: Event) -> None:
    _forget_arpeggios(core)
    for _, voice in voices.sounding(core):
        with when(voice.player == event.player):
            voices.fade_out(core, voice)


def _swap(core: Core, event: Event) -> None:
    """Its value says whether it replaces the rig or the song. A null program leaves none."""
    fade = _length(core, event)
    for old in _playing(core):
        with when(old.is_rig == event.value.to(old.is_rig.type)):
            pending.cancel(core, lambda waiting, old=old: waiting.program.address == old.address)  # type: ignore[misc]
            programs.retire(core, old, fade)
    with when(event.program.address != 0):
        programs.begin(core, event.program, fade)


def _edit(core: Core, event: Event) -> None:
    def is_orphan(waiting: Event) -> Value:
        found = Variable(False)
        with when(waiting.action == Action.SET):
            found.set(waiting.slot.is_dead != 0)
        with when(waiting.action == Action.NOTE_ON):
            found.set(waiting.pool.is_dead != 0)
        return found

    with when(event.program.life == Life.PLAYING):
        programs.link_limiters(core, event.circuit)
    edits.take_over(core, event.program, event.circuit, _length(core, event))
    pending.cancel(core, is_orphan)


def _dismiss(core: Core, event: Event) -> None:
    # By search, because the program may have finished and been freed since the event was sent.
    for program in core.sounding.chain("following"):
        with when((program.address == event.program.address) & (program.life == Life.RINGING)):
            program.deadline = core.clock.frame


def _panic(core: Core, event: Event) -> None:
    pending.cancel(
        core, lambda waiting: (waiting.id != event.id) & (waiting.action != Action.METRE)
    )
    for slot in core.moving.chain("following"):
        ramps.halt(core, slot)
    _forget_arpeggios(core)
    for _, voice in voices.sounding(core):
        voices.fade_out(core, voice)
    for program in core.sounding.chain("following"):
        programs.silence(core, program)


_HANDLERS: dict[Action, Callable[[Core, Event], None]] = {
    Action.SET: _set,
    Action.NOTE_ON: _note_on,
    Action.NOTE_OFF: _note_off,
    Action.RELEASE: _release,
    Action.BEND: _bend,
    Action.EXPRESS: _express,
    Action.NUDGE: _nudge,
    Action.HUSH: _hush,
    Action.SWAP: _swap,
    Action.EDIT: _edit,
    Action.DISMISS: _dismiss,
    Action.PANIC: _panic,
    Action.CANCEL: lambda core, event: pending.cancel(core, lambda each: each.batch == event.note),
    Action.HALT: lambda core, event: ramps.halt(core, event.slot),
    Action.RESTART: lambda core, event: transport.restart(core, event.value, 0),
    Action.METRE: lambda core, event: transport.set_metre(core, event.value, event.key),
}


@subroutine
def perform(core: Core, event: Event) -> None:
    action = event.action
    for handled, handler in _HANDLERS.items():
        with when(action == handled):
            handler(core, event)
