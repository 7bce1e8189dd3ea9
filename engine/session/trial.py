"""Timing compiled code off the air, to know before it sounds whether it will keep up."""

import threading
import time
from dataclasses import replace

import numpy as np

from ..compiler.plan import Plan, Stage
from ..native.records import address_of
from ..patch.model import Parameter, Surface
from ..patch.source import PatchSource
from ..runtime.machine import Machine
from ..values.domain import DEFAULT_TEMPO
from ..values.folders import Folders
from .loader import LoadedProgram

HIGHEST_LOAD = 0.7

_FRAMES, _ROUNDS = 128, 4
_REMEMBERED = 2000
_NO_SOURCE = PatchSource(b"", None, Folders())


class Trial:
    """Times one unit of each kernel, once, on a machine of its own."""

    def __init__(self, live: Machine) -> None:
        self._live, self._loads = live, dict[str, float]()
        self._machine: Machine | None = None
        self._lock = threading.Lock()

    def load(self, plan: Plan, stages: list[Stage] | None = None) -> float:
        """The share of real time that the stages take, with every voice sounding."""
        total = 0.0
        for stage in plan.stages if stages is None else stages:
            lanes = stage.voices.count if stage.voices else stage.lane_count
            total += self._of_one_unit(plan, stage) * -(-lanes // stage.kernel.lanes)
        return total

    def _of_one_unit(self, plan: Plan, stage: Stage) -> float:
        with self._lock:
            if stage.kernel.key not in self._loads:
                if len(self._loads) > _REMEMBERED:
                    self._loads.clear()
                self._loads[stage.kernel.key] = self._time(plan, stage)
            return self._loads[stage.kernel.key]

    def _time(self, plan: Plan, stage: Stage) -> float:
        machine = self._machine = self._machine or self._live.twin()
        voices = stage.voices and replace(stage.voices, count=1)
        alone = replace(stage, instances=stage.instances[: stage.kernel.lanes], voices=voices)
        controls = (each for instance in alone.instances for each in instance.controls)
        surface = Surface("", parameters={c.path: c for c in controls if isinstance(c, Parameter)})
        program = LoadedProgram(
            Plan(surface, [alone], plan.code, [], []), _NO_SOURCE, machine, DEFAULT_TEMPO, {}
        )
        program.record["stale"], program.wiring.units["awake"][0] = -1, 1
        idle = self._seconds(machine)
        machine.core["sounding"] = address_of(program.record)
        busy = self._seconds(machine)
        machine.core["sounding"] = 0
        return max(busy - idle, 0.0) * machine.format.rate / _FRAMES

    def _seconds(self, machine: Machine) -> float:
        """The least of a few rounds, since an interruption can only add to one."""
        times = []
        for _ in range(_ROUNDS):
            began = time.perf_counter()
            machine.advance(_FRAMES)
            times.append(time.perf_counter() - began)
        return float(np.min(times))
