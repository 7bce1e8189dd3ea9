"""`sideman render`: the live session, driven as fast as it will go."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from ..bridges.midi.decode import PAIR_SECONDS
from ..bridges.midi.files import midi_take
from ..bridges.midi.translate import Translator
from ..engine.commands.table import Caller, Reply
from ..engine.compiler.plan import Plan
from ..engine.dsl.take import AudioTake
from ..engine.native.records import Rows
from ..engine.patch.model import Note
from ..engine.patch.source import PatchSource
from ..engine.runtime.machine import Format
from ..engine.runtime.program import MAX_CHANNELS, SILENCE
from ..engine.session import playing
from ..engine.session.replay import Replay
from ..engine.session.session import Session
from ..engine.session.timing import Timing
from ..engine.values import units
from ..engine.values.errors import SidemanError, quoted
from .offline import offline_session
from .printing import Output

USUAL_SECONDS = 5
PIECE = 1 << 15

_SUBTYPES = {".wav": "FLOAT", ".aiff": "FLOAT", ".flac": "PCM_24", ".ogg": "VORBIS"}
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
    reach = caller.folders.reach
    replay = Replay(reach(patch), caller.folders) if patch.endswith(".jsonl") else None
    destination = _destination(reach(output), overwrite)
    rate = replay.rate if replay else rate
    take = AudioTake(reach(input), rate) if input else None
    if take and take.channels > MAX_CHANNELS:
        raise SidemanError("too_large", f"{reach(input)} has over {MAX_CHANNELS} channels")
    rate = take.rate if take else rate or Format.rate
    format_ = Format(rate, block, inputs=take.channels if take else 0, is_raw=raw)
    session, latency, file = offline_session(format_, nodes), format_.latency, str(reach(patch))
    if replay:
        steps, latency = list(replay.steps(session)), replay.lead_in
    else:
        source = PatchSource.open(patch, caller.folders)
        bill, file = session.stagehand.read(source), source.file
        plans = [part.plan for part in bill.all_parts()]
        format_ = replace(format_, outputs=max(_channel_count(plan, raw) for plan in plans))
        session, latency = offline_session(format_, nodes), latency + min(plans[0].bus_latencies)
        for part in bill.parts:  # Its plan serves again, but not a program of the first machine.
            part.ready = None
        session.show.stage(bill, 0, caller.source, fade=0)
        steps = []
    if set:
        playing.set_(session, caller, set)
    for name in note:
        held = Note(units.parse_key(name), playing.USUAL_VELOCITY)
        session.notes.press(held, session.notes.require_hearing(held), 0)
    midi = Translator(session)
    for frame, message in midi_take(reach(midi_file), rate) if midi_file else ():
        steps.append((frame, partial(midi.handle, message, None, frame / rate)))
        if message.type == "control_change":
            later = frame + round(PAIR_SECONDS * rate) + 1
            steps.append((later, partial(midi.check, later / rate)))
    steps.sort(key=lambda step: step[0])

    frames = max(take.frames if take else 0, steps[-1][0] if steps else 0)
    keeps_tail = seconds is None and bool(take or midi_file or replay)
    if replay and replay.is_ended and seconds is None:
        frames, keeps_tail = steps[-1][0] - latency, False
    elif not keeps_tail:
        length = Timing.parse(
            seconds or USUAL_SECONDS, None, session.parameters.metre, "seconds"
        ).length
        frames = round(length.at(session.parameters.tempo) * rate)
        if not frames:
            raise SidemanError("bad_value", "seconds: there would be nothing to render")

    pieces = _perform(
        session, frames + latency, take, [s for s in steps if s[0] <= frames + latency], keeps_tail
    )
    written, peak = _write(_without_latency(pieces, latency), destination, format_)
    surface = session.parameters.surface
    warnings = [*map(str, surface.warnings), *session.streams.problems]
    if surface.inputs and not take:
        warnings.append("The patch reads 'input', which is silent without --input FILE")
    shape = {"duration_s": written / rate, "sample_rate": rate, "channels": format_.outputs}
    return {
        "inputs": [
            {"path": file},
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
    steps: list[tuple[int, Callable[[], None]]],
    keeps_tail: bool,
) -> Iterator[Rows]:
    now = 0

    def until(frame: int) -> Iterator[Rows]:
        nonlocal now
        while now < frame:
            length = min(PIECE, frame - now)
            yield session.advance(length, take.read(length) if take else None)
            now += length

    for frame, step in steps:
        yield from until(frame)
        step()
    yield from until(frames)
    if keeps_tail:
        session.notes.unplug(None)
        yield _tail(session)


def _tail(session: Session) -> Rows:
    """The patch rings out as it would on being replaced, and ends at its last audible sample."""
    for is_rig in (False, True):
        session.programs.swap(None, {}, lambda: None, is_rig=is_rig)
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
