"""Handlers for the commands that run a show: the transport, scenes, songs, cues and undo."""

from collections.abc import Callable
from functools import partial

from ..commands.table import Caller, Reply, is_model
from ..patch.house import HOUSE
from ..runtime.events import Action
from ..values import units
from ..values.errors import SidemanError, quoted
from ..values.units import Quantity
from . import scenes as scene_names
from .history import held_back
from .session import Session
from .timing import AT_ONCE, Timing

SCENE_GLIDE = "200ms"


def start(session: Session, caller: Caller) -> Reply:
    with session.lock:
        session.policy.require_free([HOUSE["transport"]], caller.source)
        if session.parameters.is_running:
            session.machine.store.post([session.batch(caller.source) | {"action": Action.RESTART}])
        session.write({HOUSE["transport"]: Quantity(1.0)}, caller.source, AT_ONCE)
        return session.transport.status() | {"bar": 1, "beat": 1.0}


def stop(session: Session, caller: Caller, at: str | None = None) -> Reply:
    with session.lock:
        timing = Timing.parse(None, at, session.parameters.metre)
        session.policy.require_free([HOUSE["transport"]], caller.source)
        if timing.start.is_armed:
            return session.agenda.arm("stop", caller, partial(stop, session))
        release = timing.fields(session.machine.format.rate) | {"action": Action.RELEASE}
        written = session.write({HOUSE["transport"]: Quantity(0.0)}, caller.source, timing, "stop")
        session.machine.store.post([release | {"batch": written.batch}])
        return session.transport.status()


def tap(session: Session, caller: Caller) -> Reply:
    with session.lock:
        session.policy.require_free([HOUSE["tempo"]], caller.source)
        session.transport.require_own_tempo()
        if tempo := session.transport.tap():
            session.touch({HOUSE["tempo"]: Quantity(tempo)}, caller.source)
        return session.transport.status()


def metre(session: Session, caller: Caller, metre: str) -> Reply:
    with session.lock:
        session.change_metre(units.parse_metre(metre), caller.source)
        return session.transport.status()


def scene(
    session: Session,
    caller: Caller,
    name: str,
    over: str | float = SCENE_GLIDE,
    at: str | None = None,
) -> Reply:
    with session.lock:
        known = session.scenes.all(session.programs.in_place())
        name, timing = (
            scene_names.find(known, name),
            Timing.parse(over, at, session.parameters.metre),
        )
        if timing.start.is_armed:
            return session.agenda.arm(
                f"scene {name}", caller, lambda who: scene(session, who, name, over)
            )
        values = session.scenes.values(known[name], session.policy.restraint(caller.source, timing))
        written = session.set(values, caller.source, timing, f"scene {name}", is_whole=True)
        session.agenda.then(written.batch, partial(session.announce, caller.source, "scene", name))
        return {"scene": name, "moved": len(written.values)} | held_back(written.held)


def scenes(session: Session, caller: Caller, name: str = "") -> Reply:
    with session.lock:
        known = session.scenes.all(session.programs.in_place())
        if name:
            values = session.parameters.settable(known[name := scene_names.find(known, name)])
            return {"scene": name, "sets": {p.path: p.domain.display(v) for p, v in values.items()}}
        pair = list(session.scenes.pair or known)[:2] if len(known) > 1 else []
        listed = [{"name": name, "values": len(values)} for name, values in known.items()]
        return {
            "scenes": listed,
            "morph": pair,
            "warnings": session.scenes.problems(session.programs.in_place()),
        }


def capture(
    session: Session,
    caller: Caller,
    name: str,
    paths: list[str] | None = None,
    overwrite: bool = False,
) -> Reply:
    with session.turn:
        with session.lock:
            parameters, program = (
                session.parameters,
                session.reviser.program_at(paths[0] if paths else ""),
            )
            own = program.surface.parameters
            found = (
                each for path in paths or [""] for each in parameters.readable(path, endings=True)
            )
            chosen = [
                each
                for each in found
                if each.path in own
                and each.is_lasting
                and each.path not in parameters.surface.exempt
            ]
            values = {each: parameters.eventual(each) for each in chosen}
        if not values:
            raise SidemanError(
                "bad_argument", "none of those parameters can be in a scene of this patch"
            )
        known = map(str.lower, session.scenes.of(program.source, program.surface))
        if is_model(caller.source) and name.lower() in known and not overwrite:
            hint = "Choose another name, or add overwrite if the user asked to replace it"
            raise SidemanError("scene_exists", f"there is a scene {quoted(name)} already", hint)
        file = session.scenes.capture(program, name, values, caller.folders)
        session.announce(caller.source, "capture", name)
        return {"scene": name, "captured": len(values), "file": str(file)}


def morph(session: Session, caller: Caller, name: str, to: str) -> Reply:
    with session.lock:
        known = session.scenes.all(session.programs.in_place())
        session.scenes.pair = scene_names.find(known, name), scene_names.find(known, to)
        session.announce(caller.source, "scenes", " to ".join(session.scenes.pair))
        return {"morph": list(session.scenes.pair), "fader": HOUSE["morph"].path}


def _enter(
    session: Session, caller: Caller, find: Callable[[], int | None], what: str, at: str | None
) -> Reply:
    with session.turn:
        timing, index = Timing.parse(None, at, session.parameters.metre), find()
        if timing.start.is_armed:
            with session.lock:
                return session.agenda.arm(
                    what, caller, lambda who: _enter(session, who, find, what, None)
                )
        part = (
            session.show.part if index is None else session.show.go_to(index, caller.source, timing)
        )
        assert part
        reply = {
            "song": part.song.name,
            "number": (session.show.index if index is None else index) + 1,
            "notes": part.song.notes,
        }
        return reply | ({"pending": True} if session.programs.is_waiting else {})


def next_(session: Session, caller: Caller, at: str | None = None) -> Reply:
    return _enter(session, caller, lambda: session.show.neighbour(1), "next", at)


def previous(session: Session, caller: Caller, at: str | None = None) -> Reply:
    return _enter(session, caller, lambda: session.show.neighbour(-1), "previous", at)


def goto(session: Session, caller: Caller, song: str, at: str | None = None) -> Reply:
    return _enter(session, caller, lambda: session.show.find(song), f"go to {song}", at)


def songs(session: Session, caller: Caller) -> Reply:
    with session.lock:
        bill = session.show.require_set_list()
        return {
            "set_list": bill.name,
            "songs": [
                {"number": number, "name": part.song.name, "notes": part.song.notes}
                | ({"playing": True} if part is session.show.part else {})
                for number, part in enumerate(bill.parts, 1)
            ],
        }


def pending(session: Session, caller: Caller) -> Reply:
    with session.lock:
        session.tend()
        return {"changes": session.agenda.listed()}


def cancel(session: Session, caller: Caller, id: int | None = None) -> Reply:
    with session.lock:
        chosen = [each for each in pending(session, caller)["changes"] if id in (None, each["id"])]
        if id is not None and not chosen:
            raise SidemanError(
                "bad_argument", f"no change {quoted(id)} is pending", "See 'pending'"
            )
        for each in chosen:
            session.policy.require_free(session.agenda.moved_by(each["id"]), caller.source)
        for each in chosen:
            session.agenda.cancel(each["id"])
        if id is None:
            session.learning.cancel()
        return {"cancelled": chosen}


def fire(session: Session, caller: Caller) -> Reply:
    """One that no longer fits the patch does not hold up the rest.

    A change is a model's if a model armed it or fires it. One that it may not fire stays armed.
    """
    with session.lock:
        armed = session.agenda.take_armed()
    fired, warnings = [], []
    for what, owner, cue in armed:
        try:
            cue(caller if is_model(caller.source) else owner)
            fired.append(what)
        except SidemanError as error:
            warnings.append(f"{what} was not fired: {error}")
            if error.code == "locked" and not is_model(owner.source):
                with session.lock:
                    session.agenda.arm(what, owner, cue)
    return {"fired": fired, "warnings": warnings}


def undo(session: Session, caller: Caller) -> Reply:
    with session.turn:
        return session.history.undo(caller.source)


def redo(session: Session, caller: Caller) -> Reply:
    with session.turn:
        return session.history.redo(caller.source)


def history(session: Session, caller: Caller, last: int = 20) -> Reply:
    with session.lock:
        return {"history": session.history.listed(last)}
