"""Handlers for the commands that change the sound."""

from collections.abc import Mapping

from ..commands.table import Caller, Reply
from ..patch.model import Note, Parameter
from ..patch.source import PatchSource
from ..values import units
from ..values.domain import Domain, Kind
from ..values.errors import SidemanError, about
from ..values.folders import Folders
from ..values.units import Quantity, Unit
from .reading import patch_warnings
from .session import Session
from .timing import Timing

USUAL_VELOCITY = 0.8
PRESS = Quantity(0.1)

_VELOCITY = Domain(Unit.PROPORTION)


def set_(
    session: Session,
    caller: Caller,
    values: Mapping[str, str | float] | None = None,
    by: Mapping[str, str | float] | None = None,
    over: str | float | None = None,
    at: str | None = None,
) -> Reply:
    if not (values or by):
        hint = 'Give values, as in {"filter/cutoff": "800Hz"}, or relative moves in by'
        raise SidemanError("bad_argument", "there is nothing to set", hint)
    with session.lock:
        parameters = session.parameters
        timing = Timing.parse(over, at, parameters.surface.metre, "over")
        wanted: dict[Parameter, Quantity] = {}
        for given, interpret in ((values, parameters.parse), (by, parameters.moved_by)):
            for path, value in (given or {}).items():
                parameter = parameters.paths.find(path, endings=True).require_free()
                if parameter in wanted:
                    raise SidemanError("bad_argument", f"{parameter.path} is given twice")
                wanted[parameter] = interpret(parameter, value)
        pressed = [
            p for p, value in wanted.items() if p.domain.kind is Kind.BUTTON and value.number
        ]
        if pressed and timing.length.number:
            raise SidemanError(
                "bad_argument", f"{pressed[0].path} is a button, and takes no 'over'"
            )
        clamped = session.set(wanted, caller.source, timing)
        readings = [parameters.reading(each, clamped=each in clamped) for each in wanted]
        if pressed:  # A caller with no finger to lift.
            session.set(
                dict.fromkeys(pressed, Quantity(0)), caller.source, Timing(PRESS, timing.grid)
            )
    return {"values": readings}


def note(
    session: Session,
    caller: Caller,
    notes: list[str],
    to: str = "",
    velocity: str | float = USUAL_VELOCITY,
    duration: str | float = 1.0,
    at: str | None = None,
) -> Reply:
    with about("velocity"):
        strength = _VELOCITY.clamp(_VELOCITY.parse(velocity).number)
    names = [name for item in notes for name in item.replace("+", " ").replace(",", " ").split()]
    played = [Note(units.parse_key(name), strength) for name in names]
    with session.lock:
        timing = Timing.parse(duration, at, session.parameters.surface.metre, "duration")
        if not timing.length.number:
            raise SidemanError("bad_value", "duration: a note needs a length", "Try 250ms")
        hearing = {each: session.notes.require_hearing(each, to, endings=True) for each in played}
        session.notes.play(hearing, session.feed.source_id(caller.source), timing)
    return {
        "notes": [units.key_name(each.key) for each in hearing],
        "to": sorted({group.path for groups in hearing.values() for group in groups}),
        "duration": units.display(timing.length, Unit.SECONDS),
    }


def load(session: Session, caller: Caller, patch: str = "", text: str = "") -> Reply:
    if bool(patch) == bool(text):
        raise SidemanError("bad_argument", "load takes either 'patch' or 'text'")
    folders = caller.folders
    if folders.allowed is not None:
        folders = Folders(folders.base, (*folders.allowed, *session.allowed_folders))
    source = PatchSource.open(patch, folders) if patch else PatchSource.from_text(text, folders)
    session.load(source, caller.source)
    surface = session.parameters.surface
    return {
        "patch": surface.name,
        "file": source.file,
        "description": surface.description,
        "warnings": patch_warnings(session),
    }


def panic(session: Session, caller: Caller) -> Reply:
    session.panic(caller.source)
    return {}


def quit_(session: Session, caller: Caller) -> Reply:
    return session.end()
