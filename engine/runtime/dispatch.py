"""Events on the audio thread: out of the inbox, through the pending pool, into effect."""

from ..native import Value, Variable, loop, loop_while, maximum, minimum, select, subroutine, when
from . import pending, transport
from .actions import perform
from .core import Core
from .events import MOST_EDITS, PENDING_SIZE, Action, Event, Outcome
from .program import TICK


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
    clock, is_edit = core.clock, event.action == Action.EDIT
    later = clock.later(event.due, event.due_in_beats)
    event.due = select(event.frame != 0, event.frame.to(later.type), later)
    with when((event.grid > 0) & transport.is_running(core)):
        event.due, event.due_in_beats = clock.next_multiple(event.grid) + event.after, 1
    with when(is_edit):  # It waits for the fade of the one before.
        event.due = maximum(clock.frame, core.edits_free)
        core.edits_free = event.due + event.length + 2 * TICK
    has_room = core.pending_count < PENDING_SIZE + is_edit.to(core.pending_count.type) * MOST_EDITS
    is_due = _due_frame(core, event) <= clock.frame
    with when(is_due):
        _apply(core, event)
    with when(~is_due & has_room):
        pending.postpone(core, event)
    with when(~is_due & ~has_room):
        pending.report(core, event, Outcome.NO_ROOM)


def _due_frame(core: Core, event: Event) -> Value:
    return core.clock.frame_of(event.due, event.due_in_beats)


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
def _apply(core: Core, event: Event) -> None:
    perform(core, event)
    pending.report(core, event, event.outcome)
