"""Lays a compiled plan out in memory, ready for the audio thread."""

import zlib
from collections.abc import Sequence

import numpy as np

from ..compiler.plan import (
    Buffer,
    ClockSignal,
    Control,
    Input,
    Plan,
    Presence,
    Seed,
    Stage,
    VoiceField,
)
from ..native.jit import Library
from ..native.records import Record, Rows, address_of, allocate
from ..patch.model import Parameter
from ..runtime.machine import Machine
from ..runtime.program import (
    MAX_CHANNELS,
    MOST_KEYS,
    TICK,
    Key,
    Motion,
    Pool,
    Program,
    Route,
    Slot,
    Unit,
    Voice,
    VoiceState,
)
from ..values.domain import Kind
from ..values.units import Unit as Measure

# A sound has ended once it has been silent this long, and for as long as any delay could hide it.
QUIET_SECONDS = 0.05

_MOTIONS = {Kind.NUMBER: Motion.GLIDES, Kind.BUTTON: Motion.PULSES}


def slot_at_rest(parameter: Parameter, tempo: float, rate: int, program: int) -> tuple[float, ...]:
    domain, quantity = parameter.domain, parameter.value
    value = domain.clamp(quantity.at(tempo, domain.unit))
    return Slot.row(
        now=value,
        next=value,
        target=value,
        goal=domain.scale.warp(value),
        beats=quantity.number * quantity.in_beats,
        low=domain.low,
        high=domain.high,
        is_frequency=domain.unit is Measure.HERTZ,
        scale=domain.scale,
        motion=Motion.GLIDES if parameter.smooth else _MOTIONS.get(domain.kind, Motion.STEPS),
        smoothing=round(parameter.smooth * rate),
        program=program,
    )


def open_fader(program: int) -> tuple[float, ...]:
    return Slot.row(now=1, next=1, target=1, goal=1, high=1, program=program)


class LoadedProgram:
    """Owns all of a program's memory and code, until the audio thread has finished with it."""

    def __init__(self, plan: Plan, machine: Machine, tempo: float) -> None:
        self.surface, self._machine = plan.surface, machine
        self._memory: list[Rows] = []
        self._libraries = {key: Library(code) for key, code in plan.code.items()}
        self.record = self._records(Program, 1)
        self.address = address_of(self.record)
        self.record["presence"] = Slot.row(program=self.address)
        self.record["level"] = open_fader(self.address)

        parameters = plan.surface.parameters.values()
        self.slots = self._link("slot", self._records(Slot, len(parameters)))
        self._slot_of = {parameter: self.slots[i : i + 1] for i, parameter in enumerate(parameters)}
        for parameter, slot in self._slot_of.items():
            slot[0] = slot_at_rest(parameter, tempo, machine.format.rate, self.address)

        self._buffers = self._lay_out_buffers(plan.stages)
        self._discard = address_of(self._floats(TICK))
        widest = max(stage.kernel.scratch_rows * stage.kernel.lanes for stage in plan.stages)
        self._scratch = address_of(self._floats(widest * TICK))
        self._meters: dict[Parameter, list[tuple[Rows, Rows | None]]] = {}
        self.pools: dict[str, int] = {}
        pools = self._link("pool", self._records(Pool, len(plan.surface.voices)))
        units = self._link("unit", self._records(Unit, sum(s.unit_count for s in plan.stages)))
        self._units = units
        units["bit"] = np.left_shift(1, np.arange(len(units)) % 63)
        for stage in plan.stages:
            own, units = units[: stage.unit_count], units[stage.unit_count :]
            voices = self._add_pool(stage, own, pools[len(self.pools) :]) if stage.voices else None
            for number in range(len(own)):
                self._wire(stage, own[number : number + 1], number * stage.kernel.lanes, voices)
        self._route(plan)
        self.record["patience"] = self._patience(plan.stages)

    def slot(self, parameter: Parameter) -> Rows:
        return self._slot_of[parameter]

    def meter(self, parameter: Parameter) -> float:
        """In a polyphonic group, it is the newest voice's."""
        readings = [
            (0 if voice is None else voice["order"][0], float(cell[0]))
            for cell, voice in self._meters.get(parameter, ())
            if voice is None or voice["state"][0] != VoiceState.FREE
        ]
        return parameter.domain.clamp(parameter.value.number + max(readings, default=(0, 0.0))[1])

    def voices_sounding(self) -> int:
        return int((self._units["awake"] * self._units["has_voices"]).sum())

    def free(self) -> None:
        for library in self._libraries.values():
            library.close()
        self._memory.clear()

    def _keep(self, rows: Rows) -> Rows:
        self._memory.append(rows)
        return rows

    def _records(self, kind: type[Record], count: int) -> Rows:
        return self._keep(kind.allocate(count))

    def _floats(self, count: int) -> Rows:
        return self._keep(allocate(np.float32, count))

    def _table(self, addresses: Sequence[int]) -> int:
        return address_of(self._keep(np.array(addresses, np.uint64)))

    def _link(self, name: str, rows: Rows) -> Rows:
        self.record[f"{name}s"], self.record[f"{name}_count"] = address_of(rows), len(rows)
        return rows

    def _patience(self, stages: list[Stage]) -> int:
        hidden = max(stage.kernel.hides for stage in stages)
        return hidden + round(QUIET_SECONDS * self._machine.format.rate)

    def _lay_out_buffers(self, stages: list[Stage]) -> dict[Buffer, int]:
        addresses: dict[Buffer, int] = {}
        for are_sums in (True, False):
            own = (stage for stage in stages if bool(stage.voices) == are_sums)
            buffers = [b for stage in own for each in stage.instances for b in each.outputs]
            memory = self._floats(len(buffers) * TICK).reshape(-1, TICK)
            addresses |= {buffer: address_of(memory, i) for i, buffer in enumerate(buffers)}
            if are_sums:
                self._link("sum", memory)
        return addresses

    def _add_pool(self, stage: Stage, units: Rows, pool: Rows) -> Rows:
        assert stage.voices
        lanes = stage.kernel.lanes
        voices = self._records(Voice, len(units) * lanes)
        voices["number"] = np.arange(len(voices))
        voices["lane"] = voices["number"] % lanes
        voices["unit"] = [address_of(units, number // lanes) for number in range(len(voices))]
        voices["pitch"]["program"] = voices["fade"]["program"] = self.address
        pool[0] = Pool.row(
            mode=stage.voices.mode,
            keys=address_of(self._records(Key, MOST_KEYS)),
            voices=address_of(voices),
            count=stage.lane_count,
            polyphony=stage.voices.count,
            patience=self._patience([stage]),
            hears_gate=VoiceField("gate") in stage.instances[0].controls,
            bend_range=stage.voices.bend_range,
        )
        self.pools[stage.voices.path] = address_of(pool)
        return voices

    def _wire(self, stage: Stage, unit: Rows, first: int, voices: Rows | None) -> None:
        """Lanes beyond the last instance repeat it, and their output is thrown away."""
        kernel, last = stage.kernel, len(stage.instances) - 1
        library = self._libraries[kernel.key]
        controls, buffers = [], []
        cells = self._floats(kernel.state_rows * kernel.lanes)
        for number in range(first, first + kernel.lanes):
            instance = stage.instances[min(number, last)]
            voice = voices[number : number + 1] if voices is not None else None
            is_spare = voice is None and number > last
            controls.append([self._control(each, unit, voice) for each in instance.controls])
            for meter, row in () if is_spare else instance.meters.items():
                cell = cells[row * kernel.lanes + number - first :]
                self._meters.setdefault(meter, []).append((cell, voice))
            outputs = [self._discard if is_spare else self._buffers[b] for b in instance.outputs]
            buffers.append([*map(self._input, instance.inputs), *outputs])
        unit[0] = Unit.row(
            prepare=library.address("prepare"),
            process=library.address("process"),
            controls=self._table([lane for port in zip(*controls, strict=True) for lane in port]),
            buffers=self._table([lane for port in zip(*buffers, strict=True) for lane in port]),
            lines=self._table([address_of(self._floats(n * kernel.lanes)) for n in kernel.lines]),
            tables=self._table([address_of(self._keep(table)) for table in kernel.tables]),
            coefficients=address_of(self._floats(kernel.coefficient_rows * kernel.lanes)),
            cells=address_of(cells),
            scratch=self._scratch,
            rows=kernel.state_rows,
            lanes=kernel.lanes,
            bit=unit["bit"][0],
            awake=voices is None,
            has_voices=voices is not None,
        )

    def _control(self, control: Control, unit: Rows, voice: Rows | None) -> int:
        match control:
            case Parameter():
                source = self._slot_of[control]
            case Presence():
                source = self.record["presence"]
            case VoiceField(name):
                assert voice is not None
                source = voice[name]
            case Seed(path):
                source = self._floats(1)
                name = f"{path}#{0 if voice is None else voice['number'][0]}"
                source[0] = zlib.crc32(name.encode()) >> 8  # As many bits as a float holds.
        if source.dtype == Slot.dtype:
            source["readers"] |= unit["bit"]
        return address_of(source)

    def _input(self, port: Input) -> int:
        if isinstance(port, Buffer):
            return self._buffers[port]
        if isinstance(port, ClockSignal):
            return address_of(self._machine.core[port.name])
        return address_of(self._machine.core["input"][0], port.number * TICK)

    def _route(self, plan: Plan) -> None:
        outputs, routes = self._machine.format.outputs, []
        limiter_of = np.arange(MAX_CHANNELS)
        for bus, width in zip(plan.surface.buses, plan.bus_widths, strict=True):
            channels = bus.channels_on(outputs)
            limiter_of[list(channels)] = channels[:1]
            for index in range(max(width, len(channels)) if channels else 0):
                routes.append(
                    Route.row(
                        buffer=self._buffers[Buffer(bus.node, index % width)],
                        channel=channels[index % len(channels)],
                        gain=min(1, len(channels) / width),
                    )
                )
        self.record["limiter_of"] = limiter_of
        self._link("route", self._records(Route, len(routes)))[:] = routes
