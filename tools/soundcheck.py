"""`sideman soundcheck`: tries each song off the air, against this rig's devices."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ..engine.commands.table import Caller, Reply
from ..engine.ears.loudness import loudness
from ..engine.patch.house import HOUSE
from ..engine.patch.model import Surface
from ..engine.patch.report import Place
from ..engine.patch.setlist import Song, read_set_list
from ..engine.patch.source import PatchSource
from ..engine.runtime import devices
from ..engine.runtime.machine import Format
from ..engine.runtime.safety import CEILING
from ..engine.session.audition import test_notes
from ..engine.session.bill import Bill, Part
from ..engine.session.reading import lacks
from ..engine.session.trial import HIGHEST_LOAD
from ..engine.values.errors import SidemanError
from ..engine.values.units import Quantity, decibels
from .doctor import midi_ports
from .home import home
from .offline import offline_session
from .printing import Output
from .rig import read_defaults

SECONDS = 8
CHORD = (36, 48, 55, 64, 71)

_CLASH = "{} is mapped to {} in the song, and to {} in the rig"


def soundcheck(
    caller: Caller, output: Output, patch: str, nodes: Sequence[str] = (), **flags: Any
) -> Reply:
    source, rig = PatchSource.open(patch, caller.folders), read_defaults(home()) | flags
    problems: list[str] = []
    try:
        choice = devices.choose(rig.get("device"), rig.get("input"), rig.get("rate"), Format.block)
        format_ = choice.format
        problems += filter(None, [choice.notice])
    except SidemanError as error:
        format_ = Format(outputs=devices.NULL_OUTPUTS)
        problems.append(str(error))
    try:
        ports = midi_ports("input")
    except SidemanError as error:
        ports = []
        problems.append(str(error))

    set_list = read_set_list(source)
    songs = set_list.songs if set_list else [Song(patch, str(source.path), Place(source.file, 1))]
    results = [
        _try(song, set_list.rig if set_list else None, source, format_, ports, nodes)
        for song in songs
    ]
    warnings = [
        *problems,
        *(f"{each['song']}: {line}" for each in results for line in each["problems"]),
    ]
    shown = [{key: value for key, value in each.items() if key != "problems"} for each in results]
    return {
        "ready": not warnings,
        "songs": results if output.as_json else shown,
        "warnings": warnings,
    }


def _try(
    song: Song,
    rig: Song | None,
    source: PatchSource,
    format_: Format,
    ports: list[str],
    nodes: Sequence[str],
) -> Reply:
    session = offline_session(replace(format_, is_raw=True), nodes)
    try:
        part = session.stagehand.part_for(song, source, {})
        rig_part = session.stagehand.part_for(rig, source, {}) if rig else None
        session.show.stage(Bill([part], rig_part), 0, "shell", fade=0)
    except SidemanError as error:
        return {"song": song.name, "problems": str(error).splitlines()}

    session.parameters.write({HOUSE["transport"]: Quantity(1.0)}, {})
    for note, groups in test_notes(session, CHORD).items():
        session.notes.press(note, groups, 0)
    audio = session.advance(SECONDS * format_.rate)[:, :2]
    parts: list[Part] = [*filter(None, [part, rig_part])]
    load, peak = (
        sum(session.reviser.trial.load(each.plan) for each in parts),
        float(abs(audio).max()),
    )

    surface = session.parameters.surface
    problems = [
        *lacks(surface, format_),
        *_missing_controllers(surface, ports),
        *session.streams.problems,
    ]
    problems += session.scenes.problems(session.programs.in_place())
    known = session.scenes.all(session.programs.in_place())
    wanted = (
        dict(each.arguments)["name"]
        for each in part.plan.surface.triggers
        if each.command == "scene"
    )
    problems += [
        f"A MIDI switch recalls '{name}', which is no scene"
        for name in wanted
        if name.lower() not in map(str.lower, known) and not name.isdigit()
    ]
    problems += _clashes(part.plan.surface, rig_part.plan.surface) if rig_part else ()
    problems += [f"It takes {load:.0%} of the time with every voice sounding"] * (
        load > HIGHEST_LOAD
    )
    problems += [f"It peaks at {decibels(peak):+.1f} dB, so the limiter will work"] * (
        peak > CEILING
    )
    return {
        "song": song.name,
        "cpu_margin": round(1 - load, 3),
        "lufs": round(loudness(audio, format_.rate), 1),
        "peak_db": round(decibels(peak), 1),
        "problems": problems,
    }


def _missing_controllers(surface: Surface, ports: list[str]) -> Iterator[str]:
    named = [each.device for each in (*surface.knobs, *surface.triggers)]
    named += [each.device for group in surface.voices for each in group.filters]
    for name in dict.fromkeys(filter(None, named)):
        if not any(name.lower() in port.lower() for port in ports):
            yield f"No MIDI input has '{name}' in its name"


def _clashes(song: Surface, rig: Surface) -> Iterator[str]:
    """One control that does something in the song, and something else in the rig."""
    for own, other in product(*([*each.knobs, *each.triggers] for each in (song, rig))):
        if own.shares_control(other):
            control, _, does = str(own).partition(": ")
            yield _CLASH.format(control, does, str(other).partition(": ")[2])
    for alias, twin in product(song.aliases, rig.aliases):
        if alias.address == twin.address:
            yield _CLASH.format(f"OSC {alias.address}", alias.path, twin.path)
