"""`sideman devices` and `sideman doctor`."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..bridges.midi.ports import Ports, systems
from ..engine.commands.client import Client
from ..engine.commands.table import Caller, Reply
from ..engine.compiler.build import LocalCompiler
from ..engine.native.jit import LLVM_VERSION, host_target
from ..engine.runtime import devices as audio
from ..engine.runtime.machine import Format, Machine
from ..engine.values.errors import SidemanError, listed
from .home import cache_folder, home
from .printing import Output
from .rig import read_defaults


@contextmanager
def _libraries_hushed() -> Iterator[None]:
    """ALSA and JACK write to standard error about every system that they do not find."""
    kept = os.dup(2)
    with tempfile.TemporaryFile() as sink:
        os.dup2(sink.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def midi_ports(direction: str) -> list[str]:
    try:
        with _libraries_hushed():
            return list(Ports(systems(), direction, ()).available())
    except ImportError as error:
        hint = "On Debian and Ubuntu: sudo apt install libasound2"
        raise SidemanError("no_midi", f"MIDI cannot start: {error}", hint) from error


def devices(_caller: Caller, _output: Output) -> Reply:
    shown = ("name", "system", "inputs", "outputs", "rate", "is_default")
    found = [{key: getattr(device, key) for key in shown} for device in audio.find_devices()]
    return {
        "audio": found,
        "midi_inputs": midi_ports("input"),
        "midi_outputs": midi_ports("output"),
        "warnings": [] if found else ["This machine has no audio device"],
    }


def doctor(caller: Caller, _output: Output) -> Reply:
    examinations: dict[str, Callable[[], str]] = {
        "python": lambda: sys.version.split()[0],
        "home": _home,
        "compiler": _compiler,
        "audio": _audio,
        "midi": _midi,
        "engine": lambda: (
            "running" if Client(home(), caller).is_engine_running() else "not running"
        ),
    }
    checks = []
    for name, examine in examinations.items():
        try:
            checks.append({"name": name, "ok": True, "found": examine()})
        except SidemanError as error:
            checks.append({"name": name, "ok": False, "found": error.message, "fix": error.hint})
    return {"checks": checks}


def _home() -> str:
    try:
        home().mkdir(parents=True, exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        hint = "Set SIDEMAN_HOME to a folder that you can write in"
        raise SidemanError("bad_file", f"{home()}: {error.strerror}", hint) from error
    return str(home())


def _compiler() -> str:
    Machine(LocalCompiler.for_host(cache_folder()).runtime(), Format()).advance(Format.block)
    return f"LLVM {LLVM_VERSION} for {host_target().cpu}, {host_target().lanes} lanes"


def _audio() -> str:
    rig = read_defaults(home())
    choice = audio.choose(rig.get("device"), rig.get("input"), rig.get("rate"), Format.block)
    if choice.notice:
        raise SidemanError("unknown_device", choice.notice, "Plug in an interface, or start JACK")
    name = f"{choice.output.name} ({choice.output.system})" if choice.output else audio.NULL
    return f"{name} at {choice.format.rate} Hz"


def _midi() -> str:
    if inputs := midi_ports("input"):
        return listed(inputs)
    if not systems():
        hint = "Load ALSA's sequencer (sudo modprobe snd-seq), or start JACK"
        raise SidemanError("no_midi", "this machine has no MIDI system", hint)
    return "no input is connected"
