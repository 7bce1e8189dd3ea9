"""Traces some of a patch's nodes into one graph, with numbered ports to the rest."""

from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, TypeVar

from ..dsl import Meter, Signal, State, amplitude, blend, clamp, delayed, exp2, floor, maximum, slew
from ..dsl.declare import FADE_SECONDS
from ..dsl.graph import Graph, Operation, Rate, as_signal
from ..native import F32, I32, Type
from ..patch.model import (
    Drive,
    LiveInput,
    Node,
    NoteSignal,
    Output,
    Parameter,
    Patch,
    SongInput,
    Wire,
)
from ..patch.report import Report
from ..runtime.program import EXPRESSION
from ..values.errors import SidemanError, fault
from .plan import (
    Buffer,
    Control,
    EngineSignal,
    Input,
    LiveChannel,
    Memory,
    Presence,
    Seed,
    VoiceField,
)

Port = TypeVar("Port", bound=Hashable)


@dataclass
class Trace:
    """Nothing in `graph` names a node or a value, so like groups give equal graphs."""

    nodes: list[Node]
    graph: Graph
    controls: list[Control]
    inputs: list[Input]
    outputs: list[Buffer]
    meters: dict[Parameter, int]
    memories: list[Memory]  # With states by their index in the graph.
    streams: dict[int, Path]


def trace(nodes: list[Node], wanted: Collection[str], patch: Patch, rate: int) -> Trace:
    """`wanted` are the nodes whose sound is read from outside."""
    return _Tracer(nodes, patch, rate).run(wanted)


def _number(ports: dict[Port, int], port: Port) -> int:
    return ports.setdefault(port, len(ports))


@contextmanager
def _blaming(node: Node) -> Iterator[None]:
    """Gives a node's refusal, or a fault in a user's own node, its place in the patch."""
    try:
        yield
    except SidemanError as error:
        raise Report().give_up(node.place, error.message, error.hint) from error
    except Exception as error:
        cause = fault(error, node.type.function.__code__.co_filename)
        message = f"the node type '{node.type.name}' failed: {cause}"
        raise Report().give_up(node.place, message) from error


def _faded(switch: Signal, drive: Drive) -> Signal:
    """The store fades a switch's own value. One that follows a signal has to be faded here."""
    if switch.rate is Rate.GLIDING and not drive.modulations:
        return switch
    return slew(floor(switch + 0.5), FADE_SECONDS)


class _Tracer:
    def __init__(self, nodes: list[Node], patch: Patch, rate: int) -> None:
        self._nodes, self._patch = nodes, patch
        self._node = nodes[0]
        self._graph = Graph(rate, self)
        self._controls: dict[Control, int] = {}
        self._inputs: dict[Input, int] = {}
        self._sounds: dict[str, Signal] = {}
        self._late: dict[str, State] = {}
        self._meters: dict[Parameter, int] = {}
        self._memories: list[Memory] = []
        self._streams: dict[int, Path] = {}

    def seed(self) -> Signal:
        return self._control(Seed(self._node.path), Rate.STEPPED)

    def clock(self, name: str) -> Signal:
        return self._input([EngineSignal(name)], I32 if name == "song_frames" else F32)

    def stream(self, line: int, file: Path) -> None:
        self._streams[line] = file

    @contextmanager
    def _remembering(self, *name: Hashable) -> Iterator[None]:
        graph = self._graph
        graph.age, first_state, first_line = None, len(graph.updates), len(graph.lines)
        yield
        made = [(index, graph.operations[index]) for index in list(graph.updates)[first_state:]]
        late = {state.index for state in self._late.values()}
        states = tuple((index, each.width) for index, each in made if index not in late)
        shape = [(each.type, each.width) for index, each in made if index not in late]
        sizes = [(line.length, line.width) for line in graph.lines[first_line:]]
        lines = tuple(range(first_line, len(graph.lines)))
        self._memories.append(Memory((*name, *shape, *sizes), states, lines))

    def run(self, wanted: Collection[str]) -> Trace:
        with self._graph.tracing():
            # The runtime finds each voice's peak in the first row of state.
            peak = State() if self._node.voices else None
            for node in self._nodes:
                self._node = node
                with _blaming(node):
                    self._sounds[node.path] = self._sound(node)
            for path, state in self._late.items():
                state.set(self._sounds[path])
                self._memories.append(
                    Memory((path, "late", state.width), ((state.index, state.width),), ())
                )
            sounds = {p: s for p, s in self._sounds.items() if p in wanted or self._is_probed(p)}
            if peak is not None:
                loudest: Signal = peak
                for sound in (sound for path, sound in sounds.items() if path in wanted):
                    loudest = maximum(abs(sound).fold("max"), loudest)
                peak.set(loudest)
                self._graph.watched.append(peak.index)
                fade = self._control(VoiceField("fade"), Rate.GLIDING)
                sounds = {path: sound * fade for path, sound in sounds.items()}
            outputs = [
                Buffer(path, c) for path, sound in sounds.items() for c in range(sound.width)
            ]
            self._graph.outputs = [sounds[path][channel].index for path, channel in outputs]
        ports = [*self._controls], [*self._inputs], outputs
        return Trace(self._nodes, self._graph, *ports, self._meters, self._memories, self._streams)

    def _is_probed(self, path: str) -> bool:
        """Its namesakes are too, so that like groups stay alike and keep their lanes."""
        probed = self._patch.probed
        is_level = path.count("/") == probed.count("/")
        return is_level and path.rpartition("/")[2] == probed.rpartition("/")[2]

    def _arguments(self, node: Node) -> dict[str, Any]:
        arguments: dict[str, Any] = dict(node.settings)
        for name, wires in node.inputs.items():
            port = node.type.inputs[name]
            total = reduce(add, map(self._wire, wires))
            width = port.channels or total.width
            arguments[port.argument] = total.mono() if width == 1 else total.widen(width)
        for name, drive in node.drives.items():
            arguments[name] = self._drive(drive)
            if node.type.parameters[name].smooth and not drive.domain.continuous:
                arguments[name] = _faded(arguments[name], drive)
        return arguments

    def _sound(self, node: Node) -> Signal:
        with self._remembering(node.path, "wiring"):
            arguments = self._arguments(node)
        bypass = arguments.pop("bypass") if node.type.is_effect else None
        with self._remembering(node.path, node.type.name, repr(node.settings)):
            for name, parameter in node.meters.items():
                arguments[name] = Meter(parameter.value.number)
                self._meters[parameter] = arguments[name].state.index
            sound = as_signal(node.type.function(**arguments)).widen(node.channels)
            if bypass is not None:
                dry = delayed(arguments["x"], node.type.latency(self._graph.sample_rate))
                sound = blend(sound, dry, bypass)
        is_free_running = node.type.category == "source" and not node.voices
        return sound * self._control(Presence(), Rate.GLIDING) if is_free_running else sound

    def _drive(self, drive: Drive) -> Signal:
        value, source = self._wire(drive.base).mono(), drive.base.source
        for modulation in sorted(drive.modulations, key=lambda each: each.multiplies):
            signal, depth = self._wire(modulation.wire).mono(), self._parameter(modulation.depth)
            if modulation.multiplies:
                value *= exp2(depth / 12 * signal)
            else:
                value += depth * signal
        is_in_range = isinstance(source, Parameter) and source.domain == drive.domain
        if is_in_range and not drive.modulations:
            return value
        return clamp(value, float(drive.domain.low), float(drive.domain.high))

    def _wire(self, wire: Wire) -> Signal:
        match wire.source:
            case Parameter() as parameter:
                signal = self._parameter(parameter)
            case NoteSignal("freq"):
                signal = 440 * exp2((self._control(VoiceField("pitch"), Rate.STEPPED) - 69) / 12)
            case NoteSignal(name):
                rate = Rate.GLIDING if name in EXPRESSION else Rate.STEPPED
                signal = self._control(VoiceField(name), rate)
            case LiveInput():
                numbers = range(self._patch.input_width) if wire.channel is None else [wire.channel]
                signal = self._input([LiveChannel(number) for number in numbers])
                signal *= self._control(Presence(), Rate.GLIDING)
            case SongInput():
                signal = self._input([EngineSignal("song", channel) for channel in range(2)])
                signal *= self._control(Presence(), Rate.GLIDING)
            case Output(path):
                signal = self._output(path)
                signal = signal if wire.channel is None else signal.widen(2)[wire.channel]
        signal = delayed(signal, wire.delay)
        return signal * amplitude(self._drive(wire.send)) if wire.send else signal

    def _output(self, path: str) -> Signal:
        width = self._patch.nodes[path].channels
        if path in self._node.late:
            if path not in self._late:
                self._late[path] = State(width)
            return self._late[path]
        if path in self._sounds:
            return self._sounds[path]
        return self._input([Buffer(path, channel) for channel in range(width)])

    def _parameter(self, parameter: Parameter) -> Signal:
        return self._control(parameter, Rate.GLIDING if parameter.smooth else Rate.STEPPED)

    def _control(self, control: Control, rate: Rate) -> Signal:
        return Signal(Operation("control", (), _number(self._controls, control), F32, 1, rate))

    def _input(self, channels: list[Input], type_: Type = F32) -> Signal:
        ports = tuple(_number(self._inputs, channel) for channel in channels)
        return Signal(Operation("input", (), ports, type_, len(ports), Rate.AUDIO))
