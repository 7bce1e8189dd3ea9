"""Handlers for the commands that change the sound."""

from collections.abc import Mapping

from ..commands.table import Caller, Reply
from ..patch.house import HOUSE
from ..patch.model import Note, Parameter
from ..values import units
from ..values.domain import Domain, Kind
from ..values.errors import SidemanError, about, listed
from ..values.units import Quantity, Unit
from .history import held_back
from .listening import measured
from .session import Session
from .timing import Timing

USUAL_VELOCITY = 0.8

_VELOCITY = Domain(Unit.PROPORTION)


def set_(
    session: Session,
    caller: Caller,
    values: Mapping[str, str | float] | None = None,
    by: Mapping[str, str | float] | None = None,
    over: str | float | None = None,
    at: str | None = None,
    measure: bool = False,
    hold: bool = False,
) -> Reply:
    if measure:
        return measured(session, at, lambda: set_(session, caller, values, by, over, at))
    if not (values or by):
        hint = 'Give values, as in {"filter/cutoff": "800Hz"}, or relative moves in by'
        raise SidemanError("bad_argument", "there is nothing to set", hint)
    with session.lock:
        parameters = session.parameters
        timing = Timing.parse(over, at, parameters.metre)
        wanted: dict[Parameter, Quantity] = {}
        for given, interpret in ((values, parameters.parse), (by, parameters.moved_by)):
            for path, value in (given or {}).items():
                parameter = parameters.paths.find(path, endings=True).require_free()
                if parameter in wanted:
                    raise SidemanError("bad_argument", f"{parameter.path} is given twice")
                wanted[parameter] = interpret(parameter, value)
        session.policy.require_free(wanted, caller.source)
        if HOUSE["tempo"] in wanted:
            session.transport.require_own_tempo()
        pressed = [
            p for p, value in wanted.items() if p.domain.kind is Kind.BUTTON and value.number
        ] * (not hold)
        if pressed and timing.length.number:
            raise SidemanError(
                "bad_argument", f"{pressed[0].path} is a button, and takes no 'over'"
            )
        what = "set " + listed(
            (f"{each.path} {_shown(each, value)}" for each, value in wanted.items()), 4
        )
        if timing.start.is_armed:
            texts = {each.path: _shown(each, value) for each, value in wanted.items()}
            return session.agenda.arm(
                what, caller, lambda who: set_(session, who, texts, None, over)
            )
        written = session.set(wanted, caller.source, timing, what)
        readings = [parameters.reading(p, clamped=written.values[p] != wanted[p]) for p in wanted]
        session.release(pressed, caller.source, timing.start)
    return {"values": readings} | held_back(written.held)


def _shown(parameter: Parameter, value: Quantity) -> str:
    return parameter.domain.display(
        value if value.in_beats else Quantity(parameter.domain.clamp(value.number))
    )


def keys_of(notes: list[str]) -> list[int]:
    names = (name for item in notes for name in item.replace("+", " ").replace(",", " ").split())
    return list(map(units.parse_key, names))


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
    played = [Note(key, strength) for key in keys_of(notes)]
    with session.lock:
        timing = Timing.parse(duration, at, session.parameters.metre, "duration")
        if not timing.length.number:
            raise SidemanError("bad_value", "duration: a note needs a length", "Try 250ms")
        hearing = {each: session.notes.require_hearing(each, to, endings=True) for each in played}
        what = f"note {' '.join(notes)}"
        if timing.start.is_armed:
            return session.agenda.arm(
                what, caller, lambda who: note(session, who, notes, to, velocity, duration)
            )
        session.notes.play(hearing, common := session.batch(caller.source), timing)
        session.agenda.add(int(common["batch"]), what, caller.source, timing, [])
    return {
        "notes": [units.key_name(each.key) for each in hearing],
        "to": sorted({group.path for groups in hearing.values() for group in groups}),
        "duration": units.display(timing.length, Unit.SECONDS),
    }


def panic(session: Session, caller: Caller) -> Reply:
    session.panic(caller.source)
    return {}


def quit_(session: Session, caller: Caller) -> Reply:
    return session.end()
