"""Recording a performance: its sound as WAV, and beside it a log of all that was played."""

import json
import threading
import wave
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..commands.table import Reply
from ..patch.house import HOUSE
from ..patch.model import Parameter
from ..runtime.events import Action, Outcome
from ..runtime.monitor import TAP_FRAMES
from ..runtime.store import Report
from ..values.errors import SidemanError
from .loader import LoadedProgram

if TYPE_CHECKING:
    from .session import Session

LOG_FORMAT = 1
LOG_ENDING = ".log.jsonl"

_LARGEST_FILE = 2**32 - 2**24  # Sizes in a WAV header have 32 bits.
_SAMPLE_BYTES = 3
# What a log keeps of each kind of event.
LOGGED = {
    Action.SET: ("value", "value_in_beats", "length", "length_in_beats", "glide"),
    Action.NOTE_ON: ("key", "value", "note", "player", "bend", "shift", "pressure", "timbre"),
    Action.NOTE_OFF: ("note",),
    Action.BEND: ("player", "note", "value", "shift"),
    Action.EXPRESS: ("player", "note", "pressure", "timbre"),
    Action.NUDGE: ("value",),
    Action.HUSH: ("player",),
    Action.HALT: (),
    Action.PANIC: (),
    Action.RELEASE: (),
    Action.RESTART: ("value",),
    Action.METRE: ("value", "key"),
    Action.SWAP: ("value", "length"),
    Action.EDIT: (),
}


class _Take:
    """The header is put right after every write, so the file is whole whenever the engine dies."""

    def __init__(self, path: Path, rate: int, channels: int, frame: int) -> None:
        self.path, self.first, self.frame, self.lines = path, frame, frame, list[Reply]()
        self._rate, self.channels, self._files = rate, channels, 0
        self.log = path.with_suffix(LOG_ENDING)
        self._log = self.log.open("w", encoding="utf-8")
        self._start_file()

    def _start_file(self) -> None:
        self._files += 1
        path = (
            self.path.with_stem(f"{self.path.stem}-{self._files}") if self._files > 1 else self.path
        )
        self._file = path.open("xb" if self._files > 1 else "wb", buffering=0)
        self._sound = wave.Wave_write(self._file)
        self._sound.setparams((self.channels, _SAMPLE_BYTES, self._rate, 0, "NONE", ""))
        self._sound.writeframes(b"")

    def write(self, audio: Any, lines: list[Reply]) -> None:
        if self._sound.getnframes() * self.channels * _SAMPLE_BYTES > _LARGEST_FILE:
            self._sound.close()
            self._file.close()
            self._start_file()
        whole = np.round(audio.T * 2**23).clip(-(2**23), 2**23 - 1).astype("<i4", order="C")
        self._sound.writeframes(whole.view(np.uint8).reshape(-1, 4)[:, :_SAMPLE_BYTES].tobytes())
        self._log.writelines(json.dumps(line) + "\n" for line in lines)
        self._log.flush()

    def close(self) -> None:
        for each in (self._sound, self._file, self._log):
            try:
                each.close()
            except OSError:
                continue


class Recorder:
    def __init__(self, session: "Session") -> None:
        self._session, self._lock = session, threading.Lock()
        self._take: _Take | None = None
        self._expected: dict[int, Reply | None] = {}  # The program of each swap and edit, by event.
        self.problem = ""

    def status(self) -> Reply | None:
        take, rate = self._take, self._session.machine.format.rate
        if take is None:
            return None
        return {
            "file": str(take.path),
            "log": str(take.log),
            "seconds": round((take.frame - take.first) / rate, 2),
        }

    def start(self, path: Path) -> None:
        session, format_ = self._session, self._session.machine.format
        with self._lock, session.lock:
            if self._take:
                raise SidemanError("busy", f"it is recording to {self._take.path} already")
            session.tend()
            try:
                frame = session.machine.monitor.count("frame")
                take = _Take(path, format_.rate, min(format_.outputs, 2), frame)
            except OSError as error:
                raise SidemanError(
                    "bad_file", f"{path} cannot be written: {error.strerror}"
                ) from error
            parameters = session.parameters
            take.lines.append(
                {
                    "format": LOG_FORMAT,
                    "rate": format_.rate,
                    "frame": frame,
                    "metre": str(parameters.metre),
                    "song_beats": session.transport.song_beats(),
                    "house": {
                        name: parameters.present(each).number for name, each in HOUSE.items()
                    },
                    "programs": [
                        _described(each, parameters.moved(each))
                        for each in reversed(session.programs.in_place())
                    ],
                }
            )
            self._take, self.problem = take, ""

    def stop(self) -> Reply | None:
        self._session.tend()
        self.write(is_last=True)
        with self._lock:
            status = self.status()
            if self._take:
                self._take.close()
            self._take = None
        return status

    def expect(self, event_id: int, program: LoadedProgram | None) -> None:
        self._expected[event_id] = _described(program, program.values) if program else None

    def take_note(self, report: Report, parameter: Parameter | None) -> None:
        program = self._expected.pop(report.id, None)
        if not (self._take and report.outcome == Outcome.APPLIED and report.action in LOGGED):
            return
        action = Action(report.action)
        line = {"frame": report.frame, "do": action.name.lower()} | {
            name: getattr(report, name) for name in LOGGED[action]
        }
        if action in (Action.SWAP, Action.EDIT):
            line["program"] = program
        elif action in (Action.SET, Action.HALT, Action.NOTE_ON):
            line["path"] = (
                parameter.path if parameter else self._session.notes.group_at(report.pool)
            )
        if line.get("path", True):
            self._take.lines.append(line)

    def write(self, *, is_last: bool = False) -> None:
        with self._lock:
            if not (take := self._take):
                return
            monitor = self._session.machine.monitor
            now = monitor.count("frame")
            with self._session.lock:
                lines, take.lines = take.lines, []
            audio = monitor.between(take.frame, now, 0, take.channels)
            if (lost := now - take.frame - TAP_FRAMES) > 0:
                audio[:, :lost] = 0
                self.problem = f"The disk fell behind, so {take.path} has a silent gap"
            try:
                take.write(audio, lines + [{"frame": now, "do": "end"}] * is_last)
                take.frame = now
            except OSError as error:
                self.problem = f"The recording to {take.path} has ended: {error.strerror}"
                take.close()
                self._take = None


def _described(program: LoadedProgram, values: Any) -> Reply:
    source = program.source
    return {
        "text": source.decoded(),
        "folder": str(Path(source.folders.base).absolute()),
        "file": source.path and str(source.path),
        "is_rig": program.is_rig,
        "feeds_rig": program.feeds_rig,
        "values": dict(values),
    }
