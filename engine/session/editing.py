"""Handlers for the commands that change a patch's text, or write files."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..commands.table import Caller, Reply, is_model
from ..patch.edits import Editor
from ..patch.model import Parameter
from ..patch.source import BUNDLED, PatchSource
from ..patch.splice import data_of
from ..values.domain import Kind
from ..values.errors import SidemanError, about, listed, quoted
from ..values.folders import Folders
from ..values.units import Quantity
from .learning import PATIENCE_SECONDS
from .reading import patch_warnings
from .recorder import LOG_ENDING
from .scenes import find
from .session import Session


def source_of(patch: str, text: str, folders: Folders) -> PatchSource:
    if bool(patch) == bool(text):
        hint = "Give a file or a bundled name in 'patch', or else the YAML in 'text'"
        raise SidemanError("bad_argument", "it takes either 'patch' or 'text'", hint)
    return PatchSource.open(patch, folders) if patch else PatchSource.from_text(text, folders)


def load(session: Session, caller: Caller, patch: str = "", text: str = "") -> Reply:
    session.show.open(source := source_of(patch, text, caller.folders), caller.source)
    surface = session.parameters.surface
    return {
        "patch": surface.name,
        "file": source.file,
        "description": surface.description,
        "warnings": patch_warnings(session),
    }


def edit(
    session: Session,
    caller: Caller,
    add: Mapping[str, Any] | None = None,
    remove: list[str] | None = None,
    replace: Mapping[str, Any] | None = None,
    rewire: Mapping[str, Any] | None = None,
) -> Reply:
    steps = [("remove", path, None) for path in remove or ()]
    for verb, given in (("replace", replace), ("add", add), ("rewire", rewire)):
        steps += [(verb, path, data_of(value)) for path, value in (given or {}).items()]
    if not steps:
        raise SidemanError(
            "bad_argument", "there is nothing to edit", "Give add, remove, replace or rewire"
        )
    programs = {session.reviser.program_at(path) for _, path, _ in steps}
    if len(programs) > 1:
        message = "one edit changes the song or the rig, not both"
        raise SidemanError("bad_argument", message, "Make two edits")

    dropped: list[str] = []

    def change(editor: Editor) -> None:
        for verb, path, value in steps:
            with about(verb):
                if verb in ("remove", "replace"):
                    session.policy.require_uncovered(editor.full_path(path), caller.source)
                getattr(editor, verb)(path, *[value] * (verb != "remove"))
        dropped.extend(each for path in remove or () for each in editor.forget(path))

    what = ", ".join(f"{verb} {path}" for verb, path, _ in steps)
    session.reviser.edit(programs.pop(), change, caller.folders, caller.source, what)
    losses = [f"These went with it: {listed(dropped)}"] * bool(dropped)
    return {"edited": what, "warnings": losses + patch_warnings(session)}


def pattern(
    session: Session, caller: Caller, name: str, remove: bool = False, **fields: Any
) -> Reply:
    if bool(fields) == remove:
        hint = "Give it 'steps' and 'to', or else 'remove'"
        raise SidemanError("bad_argument", "there is nothing to do to the pattern", hint)
    program, short = session.reviser.program_at(name), name.rpartition("/")[2]
    what = f"{'remove ' * remove}pattern {short}"
    session.reviser.edit(
        program,
        lambda editor: editor.set_pattern(short, fields or None),
        caller.folders,
        caller.source,
        what,
    )
    return {"patterns": list(program.surface.patterns), **session.transport.status()}


def map_(
    session: Session,
    caller: Caller,
    path: str = "",
    cc: int | None = None,
    remove: bool = False,
    also: bool = False,
    **fields: Any,
) -> Reply:
    targets = sum(map(bool, (path, fields.get("scene"), fields.get("do"))))
    if remove and not targets and session.learning.lesson:
        session.learning.cancel()
        return {"removed": 0}
    if targets != 1:
        hint = "Give a 'path', a 'scene', or a command in 'do'"
        raise SidemanError("bad_argument", "a mapping has one target", hint)
    with session.lock:
        policy, programs, is_switch = session.policy, session.programs, True
        policy.require_no_show(caller.source)
        program, target = programs.rig or session.reviser.program_at(), {}
        if path:
            parameter = session.parameters.paths.find(path, endings=True).require_free()
            policy.require_free([parameter], caller.source)
            if parameter.path in session.parameters.surface.parameters:
                program = session.reviser.program_at(parameter.path)
            is_switch = parameter.domain.kind in (Kind.TOGGLE, Kind.BUTTON) or "mode" in fields
            target = {"path": program.surface.short(parameter.path)}
            fields |= {} if remove else _ends_allowed(session, caller, parameter, fields)
        elif "scene" in fields:
            fields["scene"] = find(session.scenes.all(programs.in_place()), fields["scene"])
        target |= {key: str(value) for key, value in fields.items()}
        if remove:
            return {"removed": session.learning.forget(target, program, caller)}
        session.learning.begin(target, is_switch, also, program, caller)
        if cc is not None:
            return {"mapped": session.learning.finish({"cc": str(cc)})}
        return session.learning.status() | {"waits": f"{PATIENCE_SECONDS} s for a control to move"}


def _ends_allowed(
    session: Session, caller: Caller, parameter: Parameter, given: Mapping[str, Any]
) -> dict[str, str]:
    """A knob that a model maps goes no further than the model could."""
    limits, domain = session.policy.rules.limits.get(parameter.path), parameter.domain
    if not (limits and is_model(caller.source)):
        return {}
    parameters, (low, high) = session.parameters, limits
    ends = {"min": domain.low, "max": domain.high} | {
        key: parameters.number(parameter, parameters.parse(parameter, given[key]))
        for key in given.keys() & {"min", "max"}
    }
    return {key: domain.display(Quantity(max(low, min(end, high)))) for key, end in ends.items()}


def save(
    session: Session, caller: Caller, file: str = "", rig: bool = False, overwrite: bool = False
) -> Reply:
    program, folders = session.programs.rig if rig else session.reviser.program_at(), caller.folders
    if program is None:
        raise SidemanError("no_patch", "there is no rig to save", "Leave out 'rig'")
    path = folders.reach(file) if file else None
    if path and path.suffix.lower() not in (".yaml", ".yml"):
        raise SidemanError(
            "bad_argument", f"{quoted(file)} does not end in .yaml", "Add that ending"
        )
    if not path and (own := program.source.path) and not own.is_relative_to(BUNDLED):
        folders.reach(own)
    return {"saved": str(session.reviser.save(program, path, overwrite, caller.source))}


def record(
    session: Session, caller: Caller, file: str = "", stop: bool = False, overwrite: bool = False
) -> Reply:
    if stop:
        if (take := session.recorder.stop()) is None:
            raise SidemanError(
                "bad_argument",
                "nothing is being recorded",
                session.recorder.problem or "Leave out 'stop' to begin",
            )
        return {"recorded": take}
    folders = caller.folders
    if not file:
        home = Path() if folders.allowed else session.home or Path()
        (folder := folders.reach(home / "recordings")).mkdir(parents=True, exist_ok=True)
        file = str(folder / time.strftime("%Y-%m-%d-%H%M%S.wav"))
    path = folders.destination(file, ".wav", overwrite)
    folders.destination(path.with_suffix(LOG_ENDING), LOG_ENDING, overwrite)
    session.recorder.start(path)
    return {"recording": session.recorder.status()}
