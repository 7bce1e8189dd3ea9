"""Handlers for a client that is a control surface, with knobs and keys under somebody's hands."""

from collections.abc import Mapping

from ..commands.table import Caller, Reply
from ..patch.house import HOUSE
from ..patch.model import Knob, Note, Parameter
from ..patch.outline import outlined
from ..values import units
from ..values.units import Quantity, Unit
from .following import Follower
from .parameters import Parameters
from .playing import USUAL_VELOCITY
from .session import Session

_MOST_FOLLOWERS = 16
_DECIMALS = {Unit.DECIBELS: 1, Unit.BPM: 2, Unit.SEMITONES: 2}  # The rest get three figures.


def outline(session: Session, caller: Caller) -> Reply:
    return outlined(session.parameters.surface)


def watch(session: Session, caller: Caller, afresh: bool = False) -> Reply:
    """What has moved since this client last asked, and the outline too if the patch has changed."""
    with session.lock:
        followers = session.followers
        if afresh or caller.name not in followers:
            followers[caller.name] = Follower(session)
            for stale in list(followers)[:-_MOST_FOLLOWERS]:
                del followers[stale]
        news, parameters = followers[caller.name].take(), session.parameters.snapshot()
    shown = [*(p for p in news.moved if not p.driven_by), *parameters.meters]
    reply: Reply = {
        "values": {each.path: _shown(parameters, each) for each in shown},
        "changes": [each._asdict() for each in news.changes[-20:]],
        "calls": session.feed.calls,
        "scene": session.feed.scene,
    }
    if news.is_new_patch or any(each.path == "/sideman/map" for each in news.changes):
        knobs = (each for each in session.learning.mappings if isinstance(each, Knob))
        reply["mappings"] = {each.path: each.label for each in knobs}
    return reply | ({"outline": outlined(parameters.surface)} if news.is_new_patch else {})


def _shown(parameters: Parameters, parameter: Parameter) -> list[object]:
    """Its value, position and text, then the position that it is heading for, if any."""
    domain, present = parameter.domain, parameters.present(parameter)
    number, target = parameters.number(parameter, present), parameters.heading_for(parameter)
    goal = [domain.to_position(parameters.number(parameter, target))] if target else []
    digits = _DECIMALS.get(domain.unit)
    near = float(f"{round(number, 4):.3g}") if digits is None else round(number, digits)
    text = domain.display(present if present.in_beats else Quantity(near))
    return [number, round(domain.to_position(number), 4), text, *goal]


def touch(
    session: Session,
    caller: Caller,
    positions: Mapping[str, str | float] | None = None,
    values: Mapping[str, str | float] | None = None,
) -> Reply:
    with session.lock:
        parameters, moved = session.parameters, {}
        for path, given in (positions or {}).items():
            parameter, position = (
                parameters.paths.find(path),
                units.parse(given, Unit.NUMBER).number,
            )
            moved[parameter] = Quantity(parameter.domain.from_position(position))
        for path, given in (values or {}).items():
            moved[parameter] = parameters.parse(parameter := parameters.paths.find(path), given)
        if HOUSE["tempo"] in moved:
            session.transport.require_own_tempo()
        if moved:
            session.touch(moved, caller.source)
    return {}


def key(
    session: Session,
    caller: Caller,
    key: str | float | None = None,
    velocity: str | float = USUAL_VELOCITY,
) -> Reply:
    """A velocity of 0 lifts it. With no key, all of this client's are lifted."""
    session.catch_up()
    with session.lock:
        notes, device = session.notes, f"{caller.source} {caller.name}"
        strength = min(units.parse(velocity, Unit.NUMBER).number, 1.0)
        if key is None:
            notes.unplug(device)
        elif strength <= 0:
            notes.lift(notes.player(device, 1), units.parse_key(key))
        else:
            note = Note(units.parse_key(key), strength, 1, device)
            groups = notes.hearing(Note(note.key, strength, 1, None))
            notes.press(note, groups, session.feed.source_id(caller.source))
    return {}
