"""A program in memory, through all of its edits."""

from collections.abc import Mapping

from ..compiler.plan import Plan
from ..native.records import address_of
from ..patch.model import Pattern, Surface
from ..patch.source import PatchSource
from ..runtime.machine import Machine
from ..runtime.program import Handover, Life, Program, Slot, VoiceState
from ..values.units import Quantity
from .circuit import Housing, Wiring
from .sequences import lay_out_patterns
from .slots import open_fader


class LoadedProgram:
    """Owns all of a program's memory and code, until the audio thread has finished with it."""

    def __init__(
        self,
        plan: Plan,
        source: PatchSource,
        machine: Machine,
        tempo: float,
        values: Mapping[str, Quantity],
        *,
        is_rig: bool = False,
        feeds_rig: bool = False,
    ) -> None:
        self.source, self.is_rig, self.feeds_rig = source, is_rig, feeds_rig
        self.values_entered = values
        self.record = Program.allocate()
        self.address = address_of(self.record)
        self.record["presence"] = Slot.row(program=self.address)
        self.record["level"] = self.record["handover"] = open_fader(self.address)
        self.record["is_rig"] = is_rig
        self._housing = Housing(machine, self.record, feeds_rig)
        self.wiring = Wiring(plan, self._housing, tempo, values)
        lay_out_patterns(self.wiring, None)
        self.wiring.finish()
        self.record["circuit"] = self.wiring.address
        self._heard_patterns = plan.surface.patterns
        self._replaced: list[Wiring] = []

    @property
    def surface(self) -> Surface:
        return self.wiring.plan.surface

    @property
    def values(self) -> Mapping[str, Quantity]:
        """Those that its newest circuit started with, in place of the file's."""
        return self.wiring.values

    @property
    def edits_under_way(self) -> int:
        return len(self._replaced)

    def rewired(self, plan: Plan, tempo: float, values: Mapping[str, Quantity]) -> Wiring:
        """The circuit that would take over. `values` are for any new slots."""
        self._heard_patterns = self._patterns_heard()
        wiring = Wiring(plan, self._housing, tempo, values, self.wiring)
        lay_out_patterns(wiring, self._heard_patterns)
        wiring.finish()
        return wiring

    def adopt(self, wiring: Wiring, source: PatchSource) -> None:
        self._replaced.append(self.wiring)
        self.wiring, self.source = wiring, source

    def _patterns_heard(self) -> dict[str, Pattern]:
        is_waiting = self._housing.machine.beat() < self.record["turning_beat"][0]
        return (
            self._heard_patterns
            if is_waiting or self._has(Handover.WAITING)
            else self.surface.patterns
        )

    def _has(self, state: Handover) -> bool:
        handover = address_of(self.wiring.record["handover"])
        return bool(self._housing.machine.store.acquire(handover) == state)

    def tidy(self) -> None:
        if self._replaced and self._has(Handover.SETTLED):
            self._replaced.clear()
            self.wiring.settle()

    def is_finished(self) -> bool:
        life = self._housing.machine.store.acquire(address_of(self.record["life"]))
        return life == Life.FINISHED and not self._has(Handover.WAITING)

    def voices_sounding(self) -> int:
        return sum(
            int((pool.voices["state"] != VoiceState.FREE).sum())
            for pool in self.wiring.pools.values()
        )
