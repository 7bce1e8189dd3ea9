"""Events on the audio thread: out of the inbox, through the pending pool, into effect."""

from collections.abc import Callable

from ..native import (
    I32,
    Operand,
    Value,
    Variable,
    loop,
    loop_while,
    maximum,
    minimum,
    select,
    subroutine,
    when,
)
from . import mono, programs, ramps, voices
from .core import Core
from .events import PENDING_SIZE, RING_SIZE, Action, Event, Outcome
from .program import TICK, Life, Mode, Motion, VoiceState


def drain(core: Core) -> None:
    """Takes all that has been published, so a batch always lands in one block."""
    inbox, clock = core.inbox, core.clock
    written = inbox.pointer_to("written").acquire()
    with when(written != inbox.read):
        for counter in loop(written, start=inbox.read):
            _admit(core, inbox.at(counter))
        core.pointer_to("last_id").release(inbox.at(written - 1).id)
        inbox.pointer_to("read").release(written)
        clock.segment_end = clock.frame


def _admit(core: Core, event: Event) -> None:
    event.due = core.clock.later(event.due, event.due_in_beats)
    with when((event.grid > 0) & (core.transport.target > 0)):
        event.due, event.due_in_beats = core.clock.next_multiple(event.grid), 1
    is_due = _due_frame(core, event) <= core.clock.frame
    has_room = core.pending_count < PENDING_SIZE
    with when(is_due):
        _apply(core, event)
    with when(~is_due & has_room):
        _postpone(core, event)
    with when(~is_due & ~has_room):
        _report(core, event, Outcome.NO_ROOM)


def _due_frame(core: Core, event: Event) -> Value:
    return core.clock.frame_of(event.due, event.due_in_beats)


def _postpone(core: Core, event: Event) -> Event:
    copy = core.pending[core.pending_count]
    copy.copy_from(event)
    core.pending_count += 1
    return copy


def apply_due(core: Core) -> None:
    """Applies pending events in the order they came, and closes the gaps that they leave."""
    index, kept = Variable(0), Variable(0)
    with loop_while(lambda: index < core.pending_count):
        event = core.pending[index]
        with when((event.action != Action.NOTHING) & (_due_frame(core, event) <= core.clock.frame)):
            _apply(core, event)
            event.action = Action.NOTHING
        with when(event.action != Action.NOTHING):
            with when(kept < index):
                core.pending[kept].copy_from(event)
                event.action = Action.NOTHING
            kept.set(kept + 1)
        index.set(index + 1)
    core.pending_count = kept


def next_due(core: Core, latest: Value) -> Value:
    soonest = Variable(latest)
    for event in core.pending.each(core.pending_count):
        soonest.set(minimum(_due_frame(core, event), soonest))
    return maximum(soonest, core.clock.frame + 1)


@subroutine
def _report(core: Core, event: Event, outcome: Operand) -> None:
    reports = core.reports
    has_room = reports.written - reports.pointer_to("read").acquire() < RING_SIZE
    core.counters.lost_reports += (~has_room).to(I32)
    with when(has_room):
        report = reports.at(reports.written)
        report.copy_from(event)
        report.outcome, report.frame = outcome, core.clock.frame
        reports.pointer_to("written").release(reports.written + 1)


def _cancel(core: Core, matches: Callable[[Event], Value]) -> None:
    for event in core.pending.each(core.pending_count):
        with when((event.action != Action.NOTHING) & matches(event)):
            _report(core, event, Outcome.CANCELLED)
            event.action = Action.NOTHING


def _length(core: Core, event: Event) -> Value:
    return core.clock.length_in_frames(event.length, event.length_in_beats)


def _set(core: Core, event: Event) -> None:
    slot, clock, frames = event.slot, core.clock, _length(core, event)
    slot.is_ramping = (frames > 0) & (slot.motion != Motion.PULSES)
    slot.beats = select(event.value_in_beats != 0, event.value, 0.0)
    target = select(slot.beats != 0, ramps.at_tempo(core, slot), event.value)
    with when((slot.address == core.transport.address) & (target > slot.target)):
        clock.downbeat = clock.beat()
    cuts_press_short = (slot.motion == Motion.PULSES) & (slot.start == clock.frame) & (target == 0)
    ramps.glide(core, slot, target, select(cuts_press_short, maximum(frames, TICK), frames))

    with when(slot.address == core.tempo.address):
        clock.follow(ramps.value_at(slot, clock.frame))
        with when(core.playing.address != 0):
            for synced in core.playing.slots.each(core.playing.slot_count):
                with when(synced.beats != 0):
                    time_left = maximum(frames, synced.end - clock.frame)
                    ramps.glide(core, synced, ramps.at_tempo(core, synced), time_left)


def _note_on(core: Core, event: Event) -> None:
    """A timed note whose end could not be kept is not started."""
    is_timed = event.length > 0
    is_stuck = is_timed & (core.pending_count >= PENDING_SIZE)
    event.outcome = select(is_stuck, Outcome.NO_ROOM, Outcome.APPLIED)
    with when(~is_stuck):
        with when(event.pool.mode == Mode.POLY):
            voices.start(core, event)
        with when(event.pool.mode != Mode.POLY):
            mono.press(core, event)
        with when(is_timed):
            ending = _postpone(core, event)
            ending.action, ending.program = Action.NOTE_OFF, None
            ending.due = core.clock.later(event.length, event.length_in_beats)
            ending.due_in_beats = event.length_in_beats


def _note_off(core: Core, event: Event) -> None:
    for pool, voice in voices.sounding(core):
        with when((pool.mode != Mode.POLY) & (voice.state == VoiceState.HELD)):
            mono.lift(core, pool, voice, event.note)
        with when(voice.note == event.note):
            voices.release(core, pool, voice)


def _bend(core: Core, event: Event) -> None:
    for pool, voice in voices.sounding(core):
        with when(voice.player == event.player):
            voices.bend(core, pool, voice, event.value)


def _hush(core: Core, event: Event) -> None:
    for _, voice in voices.sounding(core):
        with when(voice.player == event.player):
            voices.fade_out(core, voice)


def _swap(core: Core, event: Event) -> None:
    old = core.playing.address
    _cancel(core, lambda waiting: (old != 0) & (waiting.program.address == old))
    programs.swap(core, event.program, _length(core, event))


def _dismiss(core: Core, event: Event) -> None:
    # By search, because the program may have finished and been freed since the event was sent.
    for program in core.sounding.chain("following"):
        with when((program.address == event.program.address) & (program.life == Life.RINGING)):
            program.deadline = core.clock.frame


def _panic(core: Core, event: Event) -> None:
    _cancel(core, lambda waiting: waiting.id != event.id)
    ramps.halt(core)
    for _, voice in voices.sounding(core):
        voices.fade_out(core, voice)
    for program in core.sounding.chain("following"):
        programs.silence(core, program)


_HANDLERS = {
    Action.SET: _set,
    Action.NOTE_ON: _note_on,
    Action.NOTE_OFF: _note_off,
    Action.BEND: _bend,
    Action.HUSH: _hush,
    Action.SWAP: _swap,
    Action.DISMISS: _dismiss,
    Action.PANIC: _panic,
}


@subroutine
def _apply(core: Core, event: Event) -> None:
    action = event.action
    for handled, handler in _HANDLERS.items():
        with when(action == handled):
            handler(core, event)
    _report(core, event, event.outcome)
