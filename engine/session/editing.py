"""Handlers for the commands that change a patch's text, or write files."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..commands.table import Caller, Reply
from ..patch.edits import Editor
from ..patch.source import PatchSource
from ..patch.splice import data_of
from ..values.errors import SidemanError, about, quoted
from ..values.folders import Folders
from .reading import patch_warnings
from .recorder import LOG_ENDING
from .session import Session


def _folders(session: Session, caller: Caller) -> Folders:
    folders = caller.folders
    if folders.allowed is None:
        return folders
    return Folders(folders.base, (*folders.allowed, *session.allowed_folders))


def load(session: Session, caller: Caller, patch: str = "", text: str = "") -> Reply:
    if bool(patch) == bool(text):
        raise SidemanError("bad_argument", "load takes either 'patch' or 'text'")
    folders = _folders(session, caller)
    source = PatchSource.open(patch, folders) if patch else PatchSource.from_text(text, folders)
    session.show.open(source, caller.source)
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
        raise SidemanError("bad_argument", "one edit changes the song or the rig, not both")

    def change(editor: Editor) -> None:
        for verb, path, value in steps:
            with about(verb):
                getattr(editor, verb)(path, *[value] * (verb != "remove"))

    what = ", ".join(f"{verb} {path}" for verb, path, _ in steps)
    session.reviser.edit(programs.pop(), change, _folders(session, caller), caller.source, what)
    return {"edited": what, "warnings": patch_warnings(session)}


def pattern(
    session: Session, caller: Caller, name: str, remove: bool = False, **fields: Any
) -> Reply:
    if bool(fields) == remove:
        raise SidemanError("bad_argument", "give a pattern its 'steps' and 'to', or else 'remove'")
    program, short = session.reviser.program_at(name), name.rpartition("/")[2]
    what = f"{'remove ' * remove}pattern {short}"
    session.reviser.edit(
        program,
        lambda editor: editor.set_pattern(short, fields or None),
        _folders(session, caller),
        caller.source,
        what,
    )
    return {"patterns": list(program.surface.patterns), **session.transport.status()}


def save(
    session: Session, caller: Caller, file: str = "", rig: bool = False, overwrite: bool = False
) -> Reply:
    program, folders = (
        session.programs.rig if rig else session.reviser.program_at(),
        _folders(session, caller),
    )
    if program is None:
        raise SidemanError("no_patch", "there is no rig to save")
    path = folders.reach(file) if file else None
    if path and path.suffix.lower() not in (".yaml", ".yml"):
        raise SidemanError("bad_argument", f"{quoted(file)} does not end in .yaml")
    if not path and program.source.path:
        folders.reach(program.source.path)
    return {"saved": str(session.reviser.save(program, path, overwrite, caller.source))}


def record(
    session: Session, caller: Caller, file: str = "", stop: bool = False, overwrite: bool = False
) -> Reply:
    if stop:
        if (take := session.recorder.stop()) is None:
            raise SidemanError(
                "bad_argument", "nothing is being recorded", session.recorder.problem
            )
        return {"recorded": take}
    if file:
        path = _folders(session, caller).reach(file)
    else:
        (folder := (session.home or Path()) / "recordings").mkdir(parents=True, exist_ok=True)
        path = folder / time.strftime("%Y-%m-%d-%H%M%S.wav")
    if path.suffix.lower() != ".wav":
        raise SidemanError("bad_argument", f"{quoted(file)} does not end in .wav")
    if file:
        _folders(session, caller).reach(path.with_suffix(LOG_ENDING))
    for each in (path, path.with_suffix(LOG_ENDING)):
        if each.exists() and not overwrite:
            raise SidemanError(
                "file_exists", f"{each} exists", "Choose another name, or add overwrite"
            )
    session.recorder.start(path)
    return {"recording": session.recorder.status()}
