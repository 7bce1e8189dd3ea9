"""`sideman render`: the live session, driven as fast as it will go."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import soundfile

from ..bridges.midi import translate
from ..engine.commands.table import Caller, Reply
from ..engine.compiler.build import LocalCompiler
from ..engine.compiler.plan import Plan
from ..engine.native.records import Rows
from ..engine.patch.model import Note
from ..engine.patch.source import PatchSource
from ..engine.runtime.machine import Format, Machine
from ..engine.runtime.program import SILENCE
from ..engine.session import playing
from ..engine.session.session import Session
from ..engine.session.timing import Timing
from ..engine.values import units
from ..engine.values.errors import SidemanError, quoted
from .home import cache_folder
from .printing import Output
from .rig import load_nodes
from .takes import AudioTake, midi_take

USUAL_SECONDS = 5
PIECE = 1 << 15

_SUBTYPES = {".wav": "FLOAT", ".aiff": "FLOAT", ".flac": "PCM_24"}
_LARGEST_FILE = 2**32 - 2**16  # Sizes in WAV and AIFF headers have 32 bits.


def render(
    caller: Caller,
    _output: Output,
    patch: str,
    output: str,
    seconds: str | float | None = None,
    input: str = "",
    midi_file: str = "",
    note: Iterable[str] = (),
    set: dict[str, str | float] | None = None,
    rate: int | None = None,
    block: int = Format.block,
    nodes: Sequence[str] = (),
    raw: bool = False,
    overwrite: bool = False,
) -> Reply:
    reach, source = caller.folders.reach, PatchSource.open(patch, caller.folders)
    destination = _destination(reach(output), overwrite)
    take = AudioTake(reach(input), rate) if input else None
    rate = take.rate if take else rate or Format.rate
    messages = midi_take(reach(midi_file), rate) if midi_file else []

    load_nodes(nodes)
    compiler = LocalCompiler.for_host(cache_folder())
    format_ = Format(rate, block, inputs=take.channels if take else 0, is_raw=raw)
    plan = compiler.plan(source, rate, format_.input_width)
    format_ = replace(format_, outputs=_channel_count(plan, raw))
    session = Session(Machine(compiler.runtime(), format_), compiler)
    session.start(plan, source, caller.source, fade_in=False)
    if set:
        playing.set_(session, caller, set)
    for name in note:
        held = Note(units.parse_key(name), playing.USUAL_VELOCITY)
        session.notes.press(held, session.notes.require_hearing(held), 0)

    frames = max(take.frames if take else 0, messages[-1][0] if messages else 0)
    keeps_tail = seconds is None and bool(take or midi_file)
    if not keeps_tail:
        length = Timing.parse(seconds or USUAL_SECONDS, None, plan.surface.metre, "seconds").length
        frames = round(length.at(session.parameters.tempo) * rate)
        if not frames:
            raise SidemanError("bad_value", "seconds: there would be nothing to render")
    warnings = [str(problem) for problem in plan.surface.warnings]
    if plan.surface.inputs and not take:
        warnings.append("The patch reads 'input', which is silent without --input FILE")

    latency = format_.latency + min(plan.bus_latencies)
    pieces = _perform(
        session, frames + latency, take, [m for m in messages if m[0] <= frames], keeps_tail
    )
    written, peak = _write(_without_latency(pieces, latency), destination, format_)
    shape = {"duration_s": written / rate, "sample_rate": rate, "channels": format_.outputs}
    return {
        "inputs": [
            {"path": source.file},
            *({"path": str(reach(n))} for n in (input, midi_file) if n),
        ],
        "outputs": [{"path": str(destination), **shape}],
        "params": {"rate": rate, "block": block, "raw": raw},
        "metrics": {"peak_db": units.decibels(peak)},
        "warnings": warnings,
    }


def _destination(path: Path, overwrite: bool) -> Path:
    if path.suffix.lower() not in _SUBTYPES:
        hint = f"End the name with {', '.join(_SUBTYPES)}"
        raise SidemanError("bad_argument", f"{quoted(path.name)} is not a type of audio file", hint)
    if path.exists() and not overwrite:
        raise SidemanError("file_exists", f"{path} exists", "Add --overwrite to replace it")
    return path


def _channel_count(plan: Plan, raw: bool) -> int:
    buses = plan.surface.buses
    if raw and not buses[0].name:
        return plan.bus_widths[0]
    return max(1 if raw else 2, *(channel + 1 for bus in buses for channel in bus.channels))


def _perform(
    session: Session,
    frames: int,
    take: AudioTake | None,
    messages: list[tuple[int, mido.Message]],
    keeps_tail: bool,
) -> Iterator[Rows]:
    now = 0

    def until(frame: int) -> Iterator[Rows]:
        nonlocal now
        while now < frame:
            length = min(PIECE, frame - now)
            yield session.advance(length, take.read(length) if take else None)
            now += length

    for frame, message in messages:
        yield from until(frame)
        translate.handle(session, message, device=None)
    yield from until(frames)
    if keeps_tail:
        translate.unplug(session, device=None)
        yield _tail(session)


def _tail(session: Session) -> Rows:
    """The patch rings out as it would on being replaced, and ends at its last audible sample."""
    session.unload("shell")
    pieces = []
    while session.programs.ringing:
        pieces.append(session.advance(PIECE))
    tail = np.concatenate(pieces)
    audible = np.flatnonzero(abs(tail).max(axis=1) >= SILENCE)
    return tail[: audible[-1] + 1 if len(audible) else 0]


def _without_latency(pieces: Iterable[Rows], latency: int) -> Iterator[Rows]:
    for piece in pieces:
        yield piece[latency:]
        latency = max(0, latency - len(piece))


def _write(pieces: Iterable[Rows], path: Path, format_: Format) -> tuple[int, float]:
    """Returns the frames written and their peak. The file appears whole or not at all."""
    frames, peak, subtype = 0, 0.0, _SUBTYPES[path.suffix.lower()]
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".sideman-") as folder:
            draft = Path(folder) / path.name
            with soundfile.SoundFile(draft, "w", format_.rate, format_.outputs, subtype) as file:
                for piece in pieces:
                    frames, peak = frames + len(piece), float(abs(piece).max(initial=peak))
                    if frames * format_.outputs * 4 > _LARGEST_FILE:
                        raise SidemanError("too_large", f"{path} would be over 4 GB")
                    file.write(piece)
            draft.replace(path)
    except (OSError, soundfile.LibsndfileError) as error:
        reason = error.strerror if isinstance(error, OSError) else error.error_string
        raise SidemanError("bad_file", f"{path} cannot be written: {reason}") from error
    return frames, peak
