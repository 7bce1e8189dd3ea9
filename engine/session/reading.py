"""Handlers for the commands that only look."""

from ..commands.table import Caller, Reply
from ..patch.model import Parameter, Surface
from ..patch.source import bundled, bundled_shows
from ..runtime.machine import Format
from ..values.paths import is_within
from .session import Session

MOST_DESCRIBED = 150


def get(session: Session, caller: Caller, paths: list[str] | None = None) -> Reply:
    with session.lock:
        parameters = session.parameters
        found = [each for path in paths or [""] for each in parameters.readable(path, endings=True)]
        return {"values": [parameters.reading(each) for each in dict.fromkeys(found)]}


def describe(session: Session, caller: Caller, path: str = "") -> Reply:
    with session.lock:
        surface = session.parameters.surface
        found = session.parameters.paths.find_all(path, endings=True)
        shown = found[:MOST_DESCRIBED]
        flow = [
            (node, line)
            for node, line in surface.flow.items()
            if not path or any(is_within(each.path, node) for each in shown)
        ]
        reply: Reply = {
            "patch": surface.name or None,
            "description": surface.description,
            "metre": str(session.parameters.metre),
            "flow": dict(flow[:MOST_DESCRIBED]),
            "parameters": [_described(session, each, with_help=bool(path)) for each in shown],
            "midi": list(map(str, (*surface.knobs, *surface.triggers))),
            "scenes": list(session.scenes.all(session.programs.in_place())),
            "patterns": {path: each.to for path, each in surface.patterns.items()},
            "osc": [f"{alias.address}: {alias.path}" for alias in surface.aliases],
            "bundled": [*bundled(), *bundled_shows()],
            "warnings": patch_warnings(session),
        }
    if len(found) > len(shown):
        reply["more"] = f"{len(found) - len(shown)} parameters are left out: describe one group"
    return reply


def _described(session: Session, parameter: Parameter, *, with_help: bool) -> Reply:
    if parameter.driven_by:
        return {"path": parameter.path, "driven_by": parameter.driven_by}
    described: Reply = {
        "path": parameter.path,
        "display": session.parameters.reading(parameter)["display"],
        "range": parameter.domain.display_range(),
    }
    if parameter.targets:
        described["moves"] = list(parameter.targets)
    if parameter.is_meter:
        described["meter"] = True
    if parameter.help and (with_help or parameter.is_control):
        described["help"] = parameter.help
    return described | ({"words": list(parameter.words)} if parameter.words else {})


def status(session: Session, caller: Caller) -> Reply:
    machine, monitor = session.machine, session.machine.monitor
    outputs_db, inputs_db = monitor.peaks_db()
    with session.lock:
        reply: Reply = {
            "patch": session.parameters.surface.name or None,
            **_on_stage(session),
            "rate": machine.format.rate,
            "block": machine.format.block,
            **session.transport.status(),
            "pending": len(session.agenda.listed()),
            "recording": session.recorder.status(),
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


def _on_stage(session: Session) -> Reply:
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
        return {
            "latest": session.feed.latest,
            "changes": list(map(vars, session.feed.since(since))),
        }


def patch_warnings(session: Session) -> list[str]:
    """What the patch says of itself, and what it wants that this device lacks."""
    surface, format_ = session.parameters.surface, session.machine.format
    warnings = [
        line for problem in session.watcher.problems.values() for line in problem.splitlines()
    ]
    warnings += filter(None, [*session.streams.problems, session.recorder.problem])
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
