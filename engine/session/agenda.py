"""Changes that have not happened yet: scheduled, under way, or armed for a cue."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from ..commands.table import Caller, Reply
from ..patch.model import Parameter
from ..runtime.events import Action, Outcome
from ..runtime.machine import Machine
from ..runtime.store import Report
from ..values.errors import SidemanError
from .parameters import Parameters
from .timing import Timing

MOST_ARMED = 100

Cue = Callable[[Caller], object]


@dataclass
class _Item:
    what: str
    source: str
    is_waiting: bool = False
    ramps: list[Parameter] = field(default_factory=list)
    on_start: Callable[[], None] | None = None
    cue: tuple[Caller, Cue] | None = None


class Agenda:
    def __init__(self, machine: Machine, parameters: Parameters) -> None:
        self._store, self._parameters = machine.store, parameters
        self._items: dict[int, _Item] = {}
        self.batches = count(1)

    def add(
        self, batch: int, what: str, source: str, timing: Timing, moved: list[Parameter]
    ) -> None:
        if timing.is_scheduled or timing.length.number:
            self._items[batch] = _Item(what, source, timing.is_scheduled, moved)

    def arm(self, what: str, caller: Caller, cue: Cue) -> Reply:
        if sum(bool(item.cue) for item in self._items.values()) >= MOST_ARMED:
            raise SidemanError(
                "busy", f"{MOST_ARMED} changes are armed already", "Fire or cancel some"
            )
        self._items[batch := next(self.batches)] = _Item(what, caller.source, cue=(caller, cue))
        return {"armed": {"id": batch, "what": what}}

    def take_armed(self) -> list[tuple[str, Caller, Cue]]:
        armed = {batch: item for batch, item in self._items.items() if item.cue}
        for batch in armed:
            del self._items[batch]
        return [(item.what, *item.cue) for item in armed.values() if item.cue]

    def moved_by(self, batch: int) -> list[Parameter]:
        return self._items[batch].ramps

    def ramping(self) -> set[str]:
        return {each.path for item in self._items.values() for each in item.ramps}

    def take_note(self, report: Report) -> None:
        if (item := self._items.get(report.batch)) and item.is_waiting:
            item.is_waiting = False
            if item.on_start and report.outcome == Outcome.APPLIED:
                item.on_start()

    def then(self, batch: int, on_start: Callable[[], None]) -> None:
        """Runs it as the batch starts, which may be now."""
        if (item := self._items.get(batch)) and item.is_waiting:
            item.on_start = on_start
        else:
            on_start()

    def tidy(self) -> None:
        for batch, item in list(self._items.items()):
            if not (item.cue or item.is_waiting):
                # One ramp that still runs is enough to keep it, so look no further than that.
                while item.ramps and not self._parameters.is_ramping(item.ramps[-1], batch):
                    item.ramps.pop()
                if not item.ramps:
                    del self._items[batch]

    def listed(self) -> list[Reply]:
        self.tidy()
        return [
            {
                "id": batch,
                "state": "armed" if item.cue else "waiting" if item.is_waiting else "moving",
                "source": item.source,
                "what": item.what,
            }
            for batch, item in self._items.items()
        ]

    def cancel(self, batch: int) -> None:
        """What has started stops where it is."""
        if item := self._items.pop(batch, None):
            ramps = (each for each in item.ramps if self._parameters.is_ramping(each, batch))
            halts = [self._parameters.halt(each) for each in ramps]
            self._store.post([{"action": Action.CANCEL, "note": batch}, *halts])

    def clear(self) -> None:
        self._items.clear()
