"""Trying a change or a patch on a second machine, which has no device."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..commands.table import Caller, Reply, is_model
from ..ears.measures import QUIETEST_DB, measure
from ..ears.words import compared
from ..native.records import Rows
from ..patch.house import HOUSE
from ..patch.model import Note, Voices
from ..patch.patterns import usual_key
from ..values import units
from ..values.errors import SidemanError
from ..values.units import Quantity, decibels
from . import editing, playing
from .bill import Bill
from .history import held_back
from .listening import pictured, recent_output, within_memory
from .session import Session
from .timing import Timing
from .trial import HIGHEST_LOAD

SOURCE = "audition"
USUAL_SECONDS = 3.0
CHORD = (48, 55, 64)

_HELD_SHARE = 0.6  # So that the release and the tails are in it.
_SETTLING_SECONDS = 0.1


def audition(
    session: Session,
    caller: Caller,
    values: Mapping[str, str | float] | None = None,
    by: Mapping[str, str | float] | None = None,
    patch: str = "",
    text: str = "",
    notes: list[str] | None = None,
    seconds: str | float = USUAL_SECONDS,
    spectrogram: bool = False,
    **edits: Any,
) -> Reply:
    if not (values or by or patch or text or edits):
        hint = "Give the arguments of set, edit or load"
        raise SidemanError("bad_argument", "there is nothing to audition", hint)
    rate, length, warnings = session.machine.format.rate, within_memory(session, seconds), []
    keys = playing.keys_of(notes or [])
    before, bill = _stand_in(session), None
    if patch or text:
        bill = before.stagehand.read(editing.source_of(patch, text, caller.folders))
        try:
            if is_model(caller.source):
                before.show.bind(bill)
        except SidemanError as refusal:
            warnings.append(f"A load would be refused: {refusal}")
    after = _stand_in(session, bill)
    if edits:
        editing.edit(after, caller, **edits)
    moved = playing.set_(after, caller, values, by) if values or by else {}
    warnings += [
        f"{r['path']} would stop at {r['display']}" for r in moved.get("values", ()) if r["clamped"]
    ]

    sound, played = _test_input(session, length)
    reads_input = any(each.parameters.surface.inputs for each in (before, after))
    (old, _), (new, struck) = (_perform(each, sound, keys) for each in (before, after))
    loads = [_load(session, each) for each in (before, after)]
    warnings += [f"It would take over {HIGHEST_LOAD:.0%} of the time"] * (loads[1] > HIGHEST_LOAD)
    apart = float(np.std(new[0] - old[0]) / max(np.std(old[0]), np.std(new[0]), 1e-6))
    return {
        "played": " and ".join([played] * reads_input + struck) or "the patch alone",
        **compared(*(measure(audio, rate, gains) for audio, gains in (old, new))),
        **held_back(moved.get("held_by_ai_rules")),
        "difference_db": round(decibels(apart), 1),
        "cpu": {"before": loads[0], "after": loads[1]},
        "warnings": warnings + [str(each) for each in after.parameters.surface.warnings],
        **(pictured(new[0], rate) if spectrogram else {}),
    }


def _stand_in(live: Session, bill: Bill | None = None) -> Session:
    """With another bill, or else with the song and the rig as they stand."""
    format_ = live.machine.format
    machine = live.machine.twin(inputs=format_.inputs or format_.input_width)
    twin = Session(machine, live.stagehand.compiler, live.home)
    with live.lock:
        parameters, programs = live.parameters, live.programs.in_place()
        house = {each: parameters.eventual(each) for each in HOUSE.values()}
        house |= {HOUSE["show"]: Quantity(0.0), HOUSE["count_in"]: Quantity(0.0)}
        values = {path: v for each in programs for path, v in parameters.moved(each).items()}
        parts = [replace(live.show.part_of(each), ready=None) for each in programs]
        twin.policy.left_behind, twin.policy.glides = dict(live.policy.left_behind), False
    if bill:
        bill.parts[0].ready = None
        twin.show.stage(bill, 0, SOURCE, fade=0)
        house = {HOUSE["master"]: house[HOUSE["master"]], HOUSE["show"]: Quantity(0.0)}
    elif parts:
        twin.show.stage(
            Bill(parts[:1], next(iter(parts[1:]), None)), 0, SOURCE, fade=0, values=values
        )
    twin.parameters.write(house, twin.batch(SOURCE))
    return twin


def _test_input(session: Session, seconds: float) -> tuple[Rows, str]:
    """What came in lately, or if nothing did, some plucked notes."""
    format_ = session.machine.format
    recent = session.machine.monitor.recent(seconds, is_input=True).T
    if decibels(float(abs(recent).max(initial=0))) > QUIETEST_DB + 20:
        return recent, "the recent input"
    time = np.arange(len(recent)) / format_.rate
    since, hertz = (
        time % 0.5,
        np.take([220, 261.63, 329.63], (time // 0.5).astype(int), mode="wrap"),
    )
    partials = (np.sin(2 * np.pi * n * hertz * since) / n for n in range(1, 13))
    pluck = (
        0.15 * np.sum(list(partials), axis=0) * np.exp(-10 * since) * (time < _HELD_SHARE * seconds)
    )
    return pluck[:, None], "a test signal, as there is no input"


def _perform(twin: Session, sound: Rows, keys: list[int]) -> tuple[tuple[Rows, Rows], list[str]]:
    """Returns the audio with the limiter's gains, and the names of the notes that it played."""
    rate = twin.machine.format.rate
    twin.advance(round(_SETTLING_SECONDS * rate))
    hearing = test_notes(twin, keys or CHORD, is_asked_for=bool(keys))
    twin.notes.play(hearing, twin.batch(SOURCE), Timing(Quantity(_HELD_SHARE * len(sound) / rate)))
    twin.advance(len(sound), sound)
    names = [units.key_name(note.key) for note in hearing]
    return recent_output(twin, len(sound) / rate), [" ".join(names)] * bool(names)


def test_notes(
    session: Session, keys: Sequence[int], *, is_asked_for: bool = False
) -> dict[Note, list[Voices]]:
    """Unasked, they leave out groups that a pattern is playing, and reach all of the others."""
    surface, hearing = session.parameters.surface, dict[Note, list[Voices]]()
    patterns = surface.patterns.values() if session.parameters.is_running else ()
    busy = {each.to for each in patterns if not (each.arpeggio or is_asked_for)}
    notes = [Note(key, playing.USUAL_VELOCITY, device=None) for key in keys]
    for group in (each for each in surface.voices if each.path not in busy):
        heard = [note for note in notes if group in session.notes.hearing(note)]
        for note in heard or [replace(notes[0], key=usual_key(group))] * (not is_asked_for):
            hearing.setdefault(note, []).append(group)
    return hearing


def _load(live: Session, twin: Session) -> float:
    """The share of real time, with every voice sounding."""
    plans = (each.wiring.plan for each in twin.programs.in_place())
    return round(sum(map(live.reviser.trial.load, plans)), 4)
