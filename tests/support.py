"""What the tests and benchmarks share: a session with no device, and ways to measure sound."""

import atexit
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import mido
import numpy as np
import soundfile

from sideman.bridges.midi.translate import Translator
from sideman.engine.commands.table import Caller, unwrap
from sideman.engine.compiler.build import LocalCompiler
from sideman.engine.compiler.cache import ObjectCache
from sideman.engine.native.jit import host_target
from sideman.engine.nodes import NODE_TYPES
from sideman.engine.patch.source import PatchSource
from sideman.engine.runtime.machine import Format, Machine
from sideman.engine.session.session import Session
from sideman.engine.values.folders import Folders
from sideman.engine.values.units import Quantity
from sideman.tools.commands import TABLE

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "tests" / "examples"
RATE = 48_000

CACHE = Path(tempfile.mkdtemp(prefix="sideman-cache-"))
atexit.register(shutil.rmtree, CACHE, ignore_errors=True)
COMPILER = LocalCompiler.for_host(CACHE)
RUNTIME = COMPILER.runtime()


def example(name):
    return (EXAMPLES / f"{name}.yaml").read_text()


def source(text, folder="."):
    data = text if isinstance(text, bytes) else text.encode()
    return PatchSource(data, None, Folders(str(folder)))


class Rig:
    """The real session and callback, driven by `advance`. Raw audio has no limiter or latency."""

    def __init__(self, patch=None, *, folder=".", lanes=None, raw=False, **format_):
        target = replace(host_target(), lanes=lanes or host_target().lanes)
        compiler = LocalCompiler(ObjectCache(CACHE, target))
        self.format = Format(is_raw=raw, **format_)
        self.session = Session(Machine(RUNTIME, self.format), compiler, Path("home").absolute())
        self.midi = Translator(self.session)
        if patch:
            is_file = isinstance(patch, Path)
            text = PatchSource.open(str(patch), Folders()) if is_file else source(patch, folder)
            self.session.show.open(text, "test", fade=0)
            self.plan = self.session.show.part.plan

    @property
    def now(self):
        return self.session.machine.monitor.count("frame") / self.format.rate

    def call(self, command, /, **arguments):
        return TABLE[command].run(arguments, self.session, Caller("test"))

    def claude(self, command, /, **arguments):
        """As a model, which may reach the working folder."""
        caller = Caller("mcp", Folders(".", (str(Path.cwd()),)))
        return TABLE[command].run(arguments, self.session, caller)

    def do(self, command, /, **arguments):
        return unwrap(self.call(command, **arguments))

    def set(self, path, value, **timing):
        return self.do("set", values={path: value}, **timing)["values"][0]

    def get(self, path):
        return self.do("get", paths=[path])["values"][0]

    def frames(self, count, audio_in=None):
        return self.session.advance(count, audio_in)

    def seconds(self, seconds):
        """The first channel."""
        return self.frames(round(seconds * self.format.rate))[:, 0]

    def through(self, signal):
        """Every output channel, for an input of frames or of frames by channels."""
        return self.frames(len(signal), np.asarray(signal, np.float32).reshape(len(signal), -1))


def effect(node, inputs=1, **format_):
    """One node on the live input, raw."""
    patch = f"nodes:\n  fx: {{in: input, {node}}}\nout: fx"
    return Rig(patch, raw=True, inputs=inputs, **format_)


def db(amplitude):
    return 20 * np.log10(np.maximum(amplitude, 1e-20))


def peak(audio):
    return float(np.abs(audio).max())


def rms(audio):
    return float(np.sqrt(np.mean(np.square(audio, dtype=float))))


def tone(hertz, seconds=1.0, rate=RATE):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def spectrum(audio, rate=RATE):
    """Frequencies and amplitudes, under a window whose side lobes are 150 dB down."""
    window = np.kaiser(len(audio), 20)
    return np.fft.rfftfreq(len(audio), 1 / rate), abs(
        np.fft.rfft(audio * window)
    ) * 2 / window.sum()


def level_at(audio, hertz, rate=RATE):
    window = np.hanning(len(audio))
    turning = np.exp(-2j * np.pi * hertz * np.arange(len(audio)) / rate)
    return abs(np.sum(audio * window * turning)) * 2 / window.sum()


def pitch(audio, rate=RATE):
    """Of the strongest partial."""
    size = 16 * len(audio)
    return np.argmax(abs(np.fft.rfft(audio * np.hanning(len(audio)), size))) * rate / size


def largest_step(audio):
    return peak(np.diff(audio))


def sine_step(hertz, amplitude=1.0, rate=RATE):
    """The largest step between two samples of a clean sine."""
    return 2 * np.pi * hertz / rate * amplitude


@cache
def burst_file():
    """A fifth of a second of dying stereo noise."""
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (9600, 2))
    soundfile.write(path := CACHE / "burst.wav", noise * np.geomspace(1, 0.01, 9600)[:, None], RATE)
    return path


def needs(name):
    """The settings that a node type cannot do without."""
    if name == "expr":
        return ["formula: 'tanh(in * 3) + sin(in) ^ 2'", "in: hiss"]
    if name == "looper":
        return ["longest: 1s"]
    return [f"file: {burst_file()}"] if name in ("sampler", "grains", "convolve", "player") else []


def every_way(name):
    """A node type alone, on the lanes of like groups and in voices, and all of it modulated."""
    node_type = NODE_TYPES[name]
    fields = [f"type: {name}", *(f"{port}: hiss" for port in node_type.inputs), *needs(name)]
    driven = list(fields)
    for key, declared in node_type.parameters.items():
        domain = declared.domain
        if key == "gate":
            fields, driven = [*fields, "gate: wobble"], [*driven, "gate: wobble"]
        elif domain.continuous:
            depth = domain.display(Quantity((domain.high - domain.low) / 20))
            driven.append(f"{key}: {{mod: {{wobble: {depth}}}}}")

    def group(fields, more=""):
        return f"{{nodes: {{it: {{{', '.join(fields)}}}}}, out: it{more}}}"

    return f"""
        name: test
        nodes:
          hiss: {{type: noise, level: -12dB}}
          wobble: {{type: lfo, rate: 23Hz}}
          alone: {{{", ".join(fields)}}}
          first: {group(driven)}
          second: {group(driven)}
          third: {group(driven)}
          voices: {group(fields, ", voices: 9")}
        out: [alone, first, second, third, voices]
    """


def midi(rig, kind, device="keys", **fields):
    rig.midi.handle(mido.Message(kind, **fields), device, rig.now)


def turn(rig, control, *positions, **fields):
    for position in positions:
        midi(rig, "control_change", control=control, value=position, **fields)


def key_down(rig, key, velocity=100, **fields):
    midi(rig, "note_on", note=key, velocity=velocity, **fields)


def key_up(rig, key, **fields):
    midi(rig, "note_off", note=key, **fields)
