"""Handlers for the commands that only look."""

from ..commands.table import Caller, Reply, is_model
from ..patch.model import Surface
from ..runtime.machine import Format
from .session import Session

MOST_FOR_A_MODEL = 200  # Clients cut off a reply that is much longer.


def get(
    session: Session, caller: Caller, paths: list[str] | None = None, whole: bool = False
) -> Reply:
    with session.lock:
        parameters = session.parameters.snapshot()
    found = [each for path in paths or [""] for each in parameters.readable(path, endings=True)]
    found = list(dict.fromkeys(found))
    shown = found[:MOST_FOR_A_MODEL] if is_model(caller.source) and not whole else found
    more = f"{len(found) - len(shown)} are left out. Name fewer paths, or use describe"
    return {"values": list(map(parameters.reading, shown))} | (
        {"more": more} if found != shown else {}
    )


def status(session: Session, caller: Caller) -> Reply:
    machine, monitor = session.machine, session.machine.monitor
    outputs_db, inputs_db = monitor.peaks_db()
    with session.lock:
        reply: Reply = {
            "patch": session.parameters.surface.name or None,
            **on_stage(session),
            "rate": machine.format.rate,
            "block": machine.format.block,
            **session.transport.status(),
            "pending": len(session.agenda.listed()),
            "recording": session.recorder.status(),
            **session.learning.status(),
            "voices": sum(each.voices_sounding() for each in session.programs.in_place()),
            "ringing": len(session.programs.ringing),
            "warnings": patch_warnings(session),
        }
    reply |= {name: monitor.count(name) for name in ("blocks", "xruns", "late_blocks", "blowups")}
    reply |= {
        "dropped_events": session.dropped_events + monitor.count("lost_reports"),
        "load": round(float(monitor.counters["load"][0]), 4),
        "slowest_load": round(float(monitor.counters["slowest"][0]), 4),
        "peak_db": max(outputs_db),
        "output_db": outputs_db,
        "input_db": inputs_db,
        "limiting": monitor.is_limiting(),
    }
    for part in session.status_parts:
        extra = part()
        reply |= extra | {"warnings": reply["warnings"] + extra.get("warnings", [])}
    return reply


def on_stage(session: Session) -> Reply:
    bill, part = session.show.bill, session.show.part
    if not (bill and part):
        return {"file": None}
    reply = {
        "file": (bill.source or part.source).file,
        "saved": session.watcher.is_saved(part.source),
    }
    if bill.source:
        reply |= {
            "song": part.song.name,
            "number": session.show.index + 1,
            "songs": len(bill.parts),
            "notes": part.song.notes,
        }
    return reply


def changes(session: Session, caller: Caller, since: int = 0) -> Reply:
    with session.lock:
        latest, news = session.feed.latest, session.feed.since(since)
    return {"latest": latest, "changes": [each._asdict() for each in news]}


def patch_warnings(session: Session) -> list[str]:
    """What the patch says of itself, and what it wants that this device lacks."""
    surface, format_ = session.parameters.surface, session.machine.format
    warnings = [
        line for problem in session.watcher.problems.values() for line in problem.splitlines()
    ]
    warnings += filter(
        None, [*session.streams.problems, *session.learning.problems, session.recorder.problem]
    )
    return warnings + lacks(surface, format_)


def lacks(surface: Surface, format_: Format) -> list[str]:
    warnings = [str(problem) for problem in surface.warnings]
    for bus in surface.buses:
        if not bus.channels_on(format_.outputs):
            lack = f"the device has {format_.outputs} outputs"
            warnings.append(
                f"Bus '{bus.name}' is silent: it needs {max(bus.channels) + 1}, and {lack}"
            )
    if surface.inputs and not format_.inputs:
        how = "the user can name one with --input NAME, or with 'input:' in rig.yaml"
        warnings.append(f"Live input is muted until there is an input device: {how}")
    elif missing := [n + 1 for n in surface.inputs if n is not None and n >= format_.inputs]:
        warnings.append(f"input.{max(missing)} is silent: the device has {format_.inputs} inputs")
    return warnings
