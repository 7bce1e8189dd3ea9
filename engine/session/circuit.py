"""Lays a compiled plan out in memory, ready for the audio thread."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..compiler.plan import Buffer, Control, EngineSignal, Input, Plan, Presence, Seed, VoiceField
from ..native.records import Record, Rows, address_of
from ..patch.model import Parameter
from ..runtime.machine import Machine
from ..runtime.program import (
    MAX_CHANNELS,
    TICK,
    VOICE_SLOTS,
    Blend,
    Circuit,
    Copy,
    Handover,
    Route,
    Slot,
    Unit,
    VoiceState,
)
from ..values.units import Quantity
from .bodies import Body, VoicePool, floats, library
from .handover import outputs, plan_handover
from .slots import fits, slot_at_rest

# A sound has ended once it has been silent this long, and for as long as any delay could hide it.
QUIET_SECONDS = 0.05


@dataclass(frozen=True)
class Housing:
    """What all of a program's circuits have in common."""

    machine: Machine
    program: Rows
    feeds_rig: bool


class Wiring:
    """Owns a `Circuit`. With a circuit `before` it, it takes over all that it can from that one."""

    def __init__(
        self,
        plan: Plan,
        housing: Housing,
        tempo: float,
        values: Mapping[str, Quantity],
        before: "Wiring | None" = None,
    ) -> None:
        self.plan, self._housing, self._is_edit = plan, housing, before is not None
        self._memory: list[Rows] = []
        self._copies: list[tuple[Rows, Rows]] = []
        self.record = Circuit.allocate()
        self.address, self.values = address_of(self.record), values
        self.record["handover"] = Handover.WAITING if before else Handover.SETTLED
        self.slots = self._take_slots(tempo, values, before)
        self.pools = self._take_pools(before)
        self.bodies = [
            Body(
                stage,
                library(stage.kernel.key, plan.code[stage.kernel.key]),
                self.slots,
                pool := self.pools[stage.voices.path] if stage.voices else None,
                max(stage.lane_count, pool.lane_count if pool else 0),
            )
            for stage in plan.stages
        ]
        self._handover = handover = plan_handover(before.bodies if before else [], self.bodies)
        self._copies += handover.copies
        self._silence, self._discard = (address_of(self.keep(floats(TICK))) for _ in range(2))
        self._buffers = self._lay_out(self.bodies)
        self._haunted = self._buffers | self._lay_out(list(handover.ghosts))
        self._meters: dict[str, list[tuple[Rows, Rows | None]]] = {}
        self._wire_units()
        self._routes = self._route(before)
        left = self._buffers.get(Buffer(plan.probed, 0), self._silence)
        self.record["probe"] = left, self._buffers.get(Buffer(plan.probed, 1), left)
        self.loses_tails = bool(handover.empty)
        hidden = max((stage.kernel.hides for stage in plan.stages), default=0)
        self.record["patience"] = self._patience(hidden)

    def keep(self, rows: Rows) -> Rows:
        self._memory.append(rows)
        return rows

    def link(self, name: str, kind: type[Record] | None, rows: Sequence[Any]) -> Rows:
        """Gives the circuit a list of records, or with no `kind` of addresses."""
        array = self.keep(kind.allocate(len(rows)) if kind else np.zeros(len(rows), np.uint64))
        array[:] = rows
        self.record[f"{name}s"], self.record[f"{name}_count"] = address_of(array), len(array)
        return array

    def assign(self, field: Rows, value: Any, *, is_new: bool = False) -> None:
        """Sets a field now, or if the audio thread may be using it, as the edit takes over."""
        if is_new or not self._is_edit:
            field[:] = value
            return
        staged = self.keep(np.array(np.broadcast_to(value, field.shape), field.dtype))
        words = np.arange(0, field.itemsize, 4)
        to, source = (
            address_of(a) + np.arange(len(a))[:, None] * a.strides[0] + words
            for a in (field, staged)
        )
        self._copies.append((to.ravel(), source.ravel()))

    def finish(self) -> None:
        copies = self.keep(Copy.allocate(sum(len(to) for to, _ in self._copies)))
        for name, parts in zip(("to", "source"), zip(*self._copies, strict=True), strict=False):
            copies[name] = np.concatenate(parts)
        self.record["copies"], self.record["copy_count"] = address_of(copies), len(copies)
        self._copies.clear()

    def settle(self) -> None:
        """Lets go of its ghosts."""
        self._handover.ghosts.clear()
        self._handover.order.clear()

    def meter(self, parameter: Parameter) -> float:
        """In a polyphonic group, it is the newest voice's."""
        readings = [
            (0 if voice is None else voice["order"][0], float(cell[0]))
            for cell, voice in self._meters.get(parameter.path, ())
            if voice is None or voice["state"][0] != VoiceState.FREE
        ]
        return parameter.domain.clamp(parameter.value.number + max(readings, default=(0, 0.0))[1])

    def streams(self) -> Iterator[tuple[Rows, Path]]:
        for body in self.bodies:
            for line, file in body.stage.instances[0].streams.items():
                yield body.lines[0][line], file

    def _patience(self, hidden: int) -> int:
        return hidden + round(QUIET_SECONDS * self._housing.machine.format.rate)

    def _take_slots(
        self, tempo: float, values: Mapping[str, Quantity], before: "Wiring | None"
    ) -> dict[str, Rows]:
        parameters, slots = self.plan.surface.parameters, {}
        for path, old in before.plan.surface.parameters.items() if before else ():
            assert before
            if path in parameters and fits(old, parameters[path]):
                slots[path] = before.slots[path]
            else:
                self.assign(before.slots[path]["is_dead"], 1)
        missing = [each for path, each in parameters.items() if path not in slots]
        fresh, rate = Slot.allocate(len(missing)), self._housing.machine.format.rate
        program = address_of(self._housing.program)
        for number, each in enumerate(missing):
            fresh[number] = slot_at_rest(
                each, values.get(each.path, each.value), tempo, rate, program
            )
            slots[each.path] = fresh[number : number + 1]
        self.link("slot", None, list(map(address_of, slots.values())))
        return slots

    def _take_pools(self, before: "Wiring | None") -> dict[str, VoicePool]:
        old, pools = dict(before.pools) if before else {}, {}
        for group in (stage.voices for stage in self.plan.stages if stage.voices):
            is_kept = group.path in old and old[group.path].suits(group)
            pools[group.path] = (
                old.pop(group.path)
                if is_kept
                else VoicePool(group, address_of(self._housing.program))
            )
        for pool in old.values():
            for record in (pool.record, *(pool.voices[name] for name in VOICE_SLOTS)):
                self.assign(record["is_dead"], 1)
        self.link("pool", None, [pool.address for pool in pools.values()])
        return pools

    def _lay_out(self, bodies: list[Body]) -> dict[Buffer, int]:
        buffers = [buffer for body in bodies for buffer in outputs(body)]
        memory = self.keep(floats(len(buffers) * TICK)).reshape(-1, TICK)
        return {buffer: address_of(memory, number) for number, buffer in enumerate(buffers)}

    def _wire_units(self) -> None:
        order, ghosts = self._handover.order, self._handover.ghosts
        count = sum(body.unit_count for body in order)
        self.units = units = self.link("unit", Unit, [Unit.row()] * count)
        units["bit"] = np.left_shift(1, np.arange(count) % 63)
        widest = max((b.stage.kernel.scratch_rows * b.stage.kernel.lanes for b in order), default=0)
        units["scratch"] = address_of(self.keep(floats(widest * TICK)))
        self._readers: dict[int, int] = {}
        sums, haunting = [], dict[VoicePool, tuple[Body | None, Rows]]()
        for body in order:
            own, units = units[: body.unit_count], units[body.unit_count :]
            buffers = self._haunted if body in ghosts else self._buffers
            own["is_ghost"], own["has_voices"] = body in ghosts, body.pool is not None
            own["awake"] = body.pool is None
            sums += [buffers[buffer] for buffer in outputs(body)] if body.pool else []
            inlets = self._fade_in(body, own[:1])
            for number in range(len(own)):
                self._wire(
                    body, number, own[number : number + 1], buffers | inlets if inlets else buffers
                )
            if body in self._handover.changed:
                self._fade_over(body, own[-1:])
            if body.pool and body not in ghosts:
                self._house_voices(body, body.pool, own)
            elif body.pool:
                haunting[body.pool] = body, own
        for pool in self.pools.values():
            self._haunt_voices(pool, *haunting.get(pool, (None, units)))
        self.link("sum", None, sums)
        for slot in (*self.slots.values(), self._housing.program["presence"]):
            self.assign(slot["readers"], self._readers.get(address_of(slot), 0))

    def _blends(self, unit: Rows, name: str, blends: list[tuple[float, ...]]) -> None:
        rows = self.keep(Blend.allocate(len(blends)))
        rows[:] = blends
        unit[name], unit[f"{name}_count"] = address_of(rows), len(rows)

    def _fade_in(self, body: Body, unit: Rows) -> dict[Buffer, int]:
        """A sound that began abruptly in a new delay would come back as a click."""
        if not (self._is_edit and body in self._handover.empty and body.stage.inlets):
            return {}
        faded = {inlet: address_of(self.keep(floats(TICK))) for inlet in body.stage.inlets}
        blends = [
            Blend.row(old=self._silence, new=self._buffers[b], result=faded[b]) for b in faded
        ]
        self._blends(unit, "before", blends)
        return faded

    def _fade_over(self, body: Body, unit: Rows) -> None:
        blends = []
        for buffer in outputs(body):
            new, first = self._buffers[buffer], buffer._replace(channel=0)
            if self._haunted[first] != self._buffers[first]:
                old = self._haunted[buffer if self._haunted[buffer] != new else first]
                blends.append(Blend.row(old=old, new=new, result=new))
        self._blends(unit, "after", blends)

    def _house_voices(self, body: Body, pool: VoicePool, units: Rows) -> None:
        group, width = body.stage.voices, body.stage.kernel.lanes
        assert group
        # A note may reach a new pool before the edit does.
        assign = partial(self.assign, is_new=not pool.lane_count)
        pool.lane_count, numbers = body.lane_count, np.arange(len(units) * width)
        voices, controls = pool.voices[: len(numbers)], body.stage.instances[0].controls
        assign(voices["lane"], numbers % width)
        assign(voices["unit"], address_of(units) + numbers // width * units.itemsize)
        for name in VOICE_SLOTS:
            assign(voices[name]["readers"], units["bit"][numbers // width])
        for name, value in {
            "count": body.lane_count,
            "polyphony": group.count,
            "patience": self._patience(body.stage.kernel.hides),
            "hears_gate": VoiceField("gate") in controls,
            "bend_range": group.bend_range,
        }.items():
            assign(pool.record[name], value)

    def _haunt_voices(self, pool: VoicePool, ghost: Body | None, units: Rows) -> None:
        numbers, width = np.arange(pool.lane_count), ghost.stage.kernel.lanes if ghost else 1
        addresses = address_of(units) + numbers // width * units.itemsize
        is_haunted = numbers < (ghost.lane_count if ghost else 0)
        self.assign(pool.voices["ghost"][: len(numbers)], addresses * is_haunted)
        self.assign(pool.voices["ghost_lane"][: len(numbers)], numbers % width)

    def _table(self, addresses: Sequence[int]) -> int:
        return address_of(self.keep(np.array(addresses, np.uint64)))

    def _wire(self, body: Body, number: int, unit: Rows, buffers: dict[Buffer, int]) -> None:
        """Lanes beyond the last instance repeat it, and their output is thrown away."""
        stage, kernel, cells = body.stage, body.stage.kernel, body.cells[number]
        last, is_ghost = len(stage.instances) - 1, bool(unit["is_ghost"][0])
        controls, ports = [], []
        for lane in range(kernel.lanes):
            place = number * kernel.lanes + lane
            instance = stage.instances[min(place, last)]
            voice = body.pool.voices[place : place + 1] if body.pool else None
            is_spare = voice is None and place > last
            controls.append([self._control(each, body, voice) for each in instance.controls])
            for meter, row in () if is_spare or is_ghost else instance.meters.items():
                self._meters.setdefault(meter.path, []).append(
                    (cells[row * kernel.lanes + lane :], voice)
                )
            made = [self._discard if is_spare else buffers[buffer] for buffer in instance.outputs]
            ports.append([*(self._input(port, buffers) for port in instance.inputs), *made])
        for address in {address for lane in controls for address in lane}:
            self._readers[address] = self._readers.get(address, 0) | int(unit["bit"][0])
        for name, value in {
            "prepare": body.code.address("prepare"),
            "process": body.code.address("process"),
            "controls": self._table(
                [lane for port in zip(*controls, strict=True) for lane in port]
            ),
            "buffers": self._table([lane for port in zip(*ports, strict=True) for lane in port]),
            "lines": self._table(list(map(address_of, body.lines[number]))),
            "tables": self._table(list(map(address_of, kernel.tables))),
            "coefficients": address_of(self.keep(floats(kernel.coefficient_rows * kernel.lanes))),
            "cells": address_of(cells),
            "rows": kernel.state_rows,
            "lanes": kernel.lanes,
        }.items():
            unit[name] = value

    def _control(self, control: Control, body: Body, voice: Rows | None) -> int:
        match control:
            case Parameter():
                return address_of(body.slots[control.path])
            case Presence():
                return address_of(self._housing.program["presence"])
            case VoiceField(name):
                assert voice is not None
                return address_of(voice[name])
            case Seed(path):
                name = f"{path}#{0 if voice is None else voice['number'][0]}"
                # As many bits as a float holds.
                return address_of(self.keep(np.array([zlib.crc32(name.encode()) >> 8], np.float32)))

    def _input(self, port: Input, buffers: dict[Buffer, int]) -> int:
        core = self._housing.machine.core
        if isinstance(port, Buffer):
            return buffers.get(port, self._silence)
        name, channel = (
            (port.name, port.channel) if isinstance(port, EngineSignal) else ("input", port.number)
        )
        return address_of(core[name][0], channel * TICK)

    def _route(self, before: "Wiring | None") -> list[tuple[Buffer, int, float]]:
        machine, routes = self._housing.machine, []
        limiter_of = np.full(MAX_CHANNELS, -1)
        for bus, width in zip(self.plan.surface.buses, self.plan.bus_widths, strict=True):
            channels = bus.channels_on(machine.format.outputs)
            mixes = [address_of(machine.core["channels"][0][c : c + 1]["mix"]) for c in channels]
            if self._housing.feeds_rig and bus.channels == (0, 1):
                mixes = [address_of(machine.core["song"][0], side * TICK) for side in range(2)]
            else:
                limiter_of[list(channels)] = channels[:1]
            for index in range(max(width, len(mixes)) if mixes else 0):
                routes.append(
                    (
                        Buffer(bus.node, index % width),
                        mixes[index % len(mixes)],
                        min(1, len(mixes) / width),
                    )
                )
        self.record["limiter_of"] = limiter_of
        old = before._routes if before else routes
        fades = [(route, self._buffers, route not in old) for route in routes]
        fades += [(route, self._haunted, -1) for route in old if route not in routes]  # type: ignore[misc]
        rows = [
            Route.row(buffer=buffers[buffer], mix=mix, gain=gain, fade=fade)
            for (buffer, mix, gain), buffers, fade in fades
        ]
        self.link("route", Route, rows)
        return routes
