"""Handlers for the commands that measure the sound."""

import base64
from collections.abc import Callable

import numpy as np

from ..commands.table import Caller, Reply
from ..ears.loudness import SHORTEST_SECONDS
from ..ears.measures import Measures, measure
from ..ears.words import compared, in_words
from ..native.records import Rows
from ..runtime.monitor import TAP_FRAMES
from ..values import units
from ..values.errors import SidemanError, about, quoted
from ..values.folders import write_whole
from ..values.moments import parse_moment
from .session import Session
from .timing import Timing

USUAL_SECONDS = 2.0
COMPARED_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 40  # Some clients give up on a call after a minute.

_RING_SHARE = 0.92  # The audio thread must not overtake a reader.


def listen(
    session: Session,
    caller: Caller,
    source: str = "master",
    seconds: str | float = USUAL_SECONDS,
    spectrogram: bool = False,
    output: str = "",
    overwrite: bool = False,
) -> Reply:
    rate, gains, extra = session.machine.format.rate, None, {}
    file = caller.folders.destination(output, ".png", overwrite) if output else None
    length = within_memory(session, seconds)
    kind, _, channel = source.strip().lower().removeprefix("/sideman/").partition(".")
    if kind in ("master", "out", "output") and not channel:
        source, (audio, gains) = "master", recent_output(session, length)
    elif kind == "input":
        audio = _recent_input(session, length, channel)
    else:
        audio = session.probe.hear(source := session.probe.find(source), length)
        extra = {"lowest": float(f"{audio.min():.4g}"), "highest": float(f"{audio.max():.4g}")}
    found = measure(audio, rate, gains)
    reply = {"source": source, "words": in_words(found), **found, **extra}
    if file:
        write_whole(file, _picture(audio, rate))
        reply["file"] = str(file)
    return reply | (pictured(audio, rate) if spectrogram else {})


def within_memory(session: Session, seconds: str | float) -> float:
    """In seconds. What is too short to measure, or too long for the taps, is clamped."""
    parameters = session.parameters
    length = Timing.parse(seconds, None, parameters.metre, "seconds").length.at(parameters.tempo)
    longest = _RING_SHARE * TAP_FRAMES / session.machine.format.rate
    return max(SHORTEST_SECONDS, min(length, longest))


def pictured(audio: Rows, rate: int) -> Reply:
    return {"png": base64.b64encode(_picture(audio, rate)).decode()}


def _picture(audio: Rows, rate: int) -> bytes:
    from ..ears.picture import spectrogram  # Few calls need Pillow.

    return spectrogram(audio, rate)


def recent_output(session: Session, seconds: float) -> tuple[Rows, Rows]:
    """The bus on the first output as the audience heard it, and the limiter's gains."""
    monitor, format_ = session.machine.monitor, session.machine.format
    stop, buses = monitor.count("frame"), session.parameters.surface.buses
    start = stop - round(seconds * format_.rate)
    first = min(buses, key=lambda bus: min(bus.channels), default=None)
    channels = (first and first.channels_on(format_.outputs)) or range(min(format_.outputs, 2))
    rings = [monitor.between(start, stop, channel, 1)[0] for channel in channels]
    return np.transpose(rings), monitor.gains_between(start, stop)


def _recent_input(session: Session, seconds: float, channel: str) -> Rows:
    inputs = session.machine.format.inputs
    if not inputs:
        hint = "Only the user can open one, with --input NAME or 'input:' in rig.yaml"
        raise SidemanError("no_input", "there is no live input", hint)
    audio = session.machine.monitor.recent(seconds, is_input=True).T
    with about("input"):
        return audio[:, [units.parse_whole(channel, 1, inputs) - 1]] if channel else audio[:, :2]


def measured(session: Session, at: str | None, change: Callable[[], Reply]) -> Reply:
    """Makes a change, and compares the second before it with the second after it has ended."""
    with about("at"):
        if at and parse_moment(at, session.parameters.metre).is_armed:
            message = f"a change that is {quoted(at)} cannot be measured"
            raise SidemanError("bad_argument", message, "Leave out 'measure', or use audition")
    before = recent_output(session, COMPARED_SECONDS)
    reply = change()
    paths = [each["path"] for each in reply["values"]]

    def is_moving() -> bool:
        with session.lock:
            session.tend()
            known = filter(None, map(session.parameters.paths.items.get, paths))
            return any("pending" in session.parameters.reading(each) for each in known)

    for _ in range(10 * LONGEST_WAIT_SECONDS):
        if not is_moving():
            break
        session.let_pass(0.1)
    else:
        reply["warnings"] = ["The change was still under way when it was measured"]
    session.let_pass((session.policy.rules.glide or 0) + COMPARED_SECONDS)
    after = recent_output(session, COMPARED_SECONDS)
    return reply | compared(*(_of(session, *each) for each in (before, after)))


def _of(session: Session, audio: Rows, gains: Rows) -> Measures:
    return measure(audio, session.machine.format.rate, gains)
