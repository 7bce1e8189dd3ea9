"""The pool of events that wait for their time, and the reports of what became of each."""

from collections.abc import Callable

from ..native import I32, Operand, Value, subroutine, when
from .core import Core
from .events import RING_SIZE, UNREPORTED, Action, Event, Outcome


def postpone(core: Core, event: Event) -> Event:
    copy = core.pending[core.pending_count]
    copy.copy_from(event)
    core.pending_count += 1
    return copy


def cancel(core: Core, matches: Callable[[Event], Value]) -> None:
    """Never an edit, since the ones after it build on it."""
    for event in core.pending.each(core.pending_count):
        with when((event.action != Action.NOTHING) & (event.action != Action.EDIT)):
            with when(matches(event)):
                report(core, event, Outcome.CANCELLED)
                event.action = Action.NOTHING


@subroutine
def report(core: Core, event: Event, outcome: Operand) -> None:
    reports = core.reports
    has_room = reports.written - reports.pointer_to("read").acquire() < RING_SIZE
    core.counters.lost_reports += (~has_room).to(I32)
    with when(has_room & (event.source != UNREPORTED)):
        copy = reports.at(reports.written)
        copy.copy_from(event)
        copy.outcome, copy.frame = outcome, core.clock.frame
        reports.pointer_to("written").release(reports.written + 1)
