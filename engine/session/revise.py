"""Changing a patch's text while it plays. Edits, reloads and their undoing all come this way."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from ..commands.table import is_model
from ..compiler.plan import Plan
from ..patch.edits import Editor
from ..patch.house import HOUSE, directory
from ..patch.model import Surface
from ..patch.source import BUNDLED, PatchSource
from ..runtime.edits import FADE_SECONDS
from ..runtime.events import MOST_EDITS, Action
from ..values.errors import SidemanError
from ..values.folders import Folders, write_whole
from ..values.units import Quantity
from .bill import Part
from .circuit import Wiring
from .loader import LoadedProgram
from .macros import Values
from .parameters import Parameters
from .sidecar import copy_sidecars
from .timing import AT_ONCE
from .trial import HIGHEST_LOAD, Trial

if TYPE_CHECKING:
    from .session import Session


class Reviser:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.trial = Trial(session.machine)
        self.fade_seconds = FADE_SECONDS

    def program_at(self, path: str = "") -> LoadedProgram:
        """The rig, if the path starts with its name. Otherwise the song."""
        programs = self._session.programs
        if (
            programs.rig
            and path.strip("/").partition("/")[0].lower() == programs.rig.surface.name.lower()
        ):
            return programs.rig
        if programs.playing is None:
            raise SidemanError("no_patch", "no patch is playing", "Load one first")
        return programs.playing

    def edit(
        self,
        program: LoadedProgram,
        change: Callable[[Editor], object],
        folders: Folders,
        who: str,
        what: str,
    ) -> None:
        """New text may reach only the caller's folders, and the files that the patch had."""
        with self._session.turn:
            source = program.source
            self._session.policy.require_no_show(who)
            rules = (editor := Editor(source.text, program.surface.name)).text_at("ai").strip()
            change(editor)
            if is_model(who) and editor.text_at("ai").strip() != rules:
                raise SidemanError("locked", "a model cannot change 'ai'", "Tell the performer")
            allowed = folders.allowed
            if allowed is not None:
                allowed = (*allowed, *map(str, program.surface.files))
            self.revise(
                program,
                PatchSource(bytes(editor), source.path, Folders(source.folders.base, allowed)),
                who,
                what,
            )

    def revise(self, program: LoadedProgram, source: PatchSource, who: str, what: str) -> None:
        session, is_rig = self._session, program.is_rig
        with session.turn:
            other = program.source, self._snapshot(program).moved(program)
            self.apply(program, source, who)

        def exchange(who: str, is_untouched: Callable[[str], bool]) -> None:
            nonlocal other
            with session.turn:
                now = session.programs.rig if is_rig else session.programs.playing
                assert now
                leaving = now.source, self._snapshot(now).moved(now)
                self.apply(now, other[0], who, other[1], is_untouched)
                other = leaving

        session.history.add(who, what, exchange, exchange)

    def apply(
        self,
        program: LoadedProgram,
        source: PatchSource,
        who: str,
        restored: Mapping[str, Quantity] | None = None,
        is_untouched: Callable[[str], bool] = lambda _: True,
        *,
        is_news: bool = True,
    ) -> None:
        """A value that was moved live stays, unless the text changes it or it is `restored`."""
        session, parameters, old = self._session, self._session.parameters, program.surface
        plan = session.stagehand.plan(source)
        if is_news:
            session.policy.require_no_show(who)
            session.policy.check_edit(old, plan.surface, who)
            self._refuse_if_too_heavy(program, plan)
        now = self._snapshot(program)
        present = {path: now.present(p) for path, p in old.parameters.items() if p.is_lasting}
        wanted = _values_after(old, plan.surface, restored or {}, is_untouched)
        wiring = program.rewired(
            plan,
            parameters.tempo,
            {p: v for p, v in present.items() if _is_alike(old, plan.surface, p)} | wanted,
        )
        kept = {path for path in wanted if wiring.slots[path] is program.wiring.slots.get(path)}
        self._index_ahead(program, plan.surface)

        with session.lock:
            self._require_in_place(program)
            self.hand_over(program, wiring, source, who)
            session.show.revised(session.show.part_of(program), source, plan)
            values = parameters.settable(
                {path: value for path, value in wanted.items() if path in kept}
            )
            if not program.is_rig:
                values |= self._follow_heading(old, plan.surface, who)
            if plan.surface.rules.show > old.rules.show:
                values[HOUSE["show"]] = Quantity(1.0)
            session.write(values, who, AT_ONCE)

    def reattach(self, program: LoadedProgram, plan: Plan, who: str) -> None:
        """Takes up another plan of the same text, if nobody could hear that happen."""
        self._refuse_if_too_heavy(program, plan)
        wiring = program.rewired(plan, self._session.parameters.tempo, {})
        if wiring.loses_tails:
            hint = "Listen to its group, or to a node after it"
            raise SidemanError("not_editable", "a tap there would cut a tail short", hint)
        with self._session.lock:
            self._require_in_place(program)
            wiring.values = program.values
            self.hand_over(program, wiring, program.source, who)

    def hand_over(
        self, program: LoadedProgram, wiring: Wiring, source: PatchSource, who: str
    ) -> None:
        session = self._session
        edit = session.batch(who) | {
            "action": Action.EDIT,
            "program": program.address,
            "circuit": wiring.address,
            "length": round(self.fade_seconds * session.machine.format.rate),
        }
        session.machine.store.post([edit])
        program.adopt(wiring, source)
        session.recorder.expect(int(edit["id"]), program)
        session.follow()

    def _snapshot(self, program: LoadedProgram) -> Parameters:
        with self._session.lock:
            self._require_in_place(program)
            return self._session.parameters.snapshot()

    def _index_ahead(self, program: LoadedProgram, surface: Surface) -> None:
        """So that knobs do not wait for a large patch's paths to be sorted."""
        in_place = self._session.programs.in_place()
        directory(reduce(Surface.over, [surface if p is program else p.surface for p in in_place]))

    def _require_in_place(self, program: LoadedProgram) -> None:
        if program not in self._session.programs.in_place():
            raise SidemanError(
                "busy", "the song changed meanwhile, so the edit was not made", "Try again"
            )
        if program.edits_under_way >= MOST_EDITS // 2:
            raise SidemanError(
                "busy", "the edits before this one have not ended yet", "Wait a second"
            )

    def _follow_heading(self, old: Surface, new: Surface, who: str) -> Values:
        session, values = self._session, {}
        assert session.show.part
        song = session.show.part.song  # What a set list says outranks the patch.
        if new.tempo and new.tempo != old.tempo and not song.tempo:
            values[HOUSE["tempo"]] = Quantity(new.tempo)
        if new.count_in != old.count_in and song.count_in is None:
            values[HOUSE["count_in"]] = Quantity(float(new.count_in))
        if new.metre != old.metre and not song.metre:
            session.change_metre(new.metre, who)
        added = (new.parameters[f"{path}/on"] for path in new.patterns.keys() - old.patterns.keys())
        if any(each.value.number for each in added) and not session.parameters.is_running:
            values[HOUSE["transport"]] = Quantity(1.0)
        return values

    def _refuse_if_too_heavy(self, program: LoadedProgram, plan: Plan) -> None:
        keys, old = {stage.kernel.key for stage in plan.stages}, program.wiring.plan
        ghosts = [stage for stage in old.stages if stage.kernel.key not in keys]
        others = (
            each.wiring.plan for each in self._session.programs.in_place() if each is not program
        )
        after, before = self.trial.load(plan), self.trial.load(old)
        load = after + self.trial.load(old, ghosts) + sum(map(self.trial.load, others))
        # A patch that is too heavy already must still be able to lose weight.
        if load > HIGHEST_LOAD and not (before > HIGHEST_LOAD / 2 and after < before / 2):
            message = (
                f"with every voice sounding, old and new together would take {load:.0%} of the time"
            )
            hint = f"The limit is {HIGHEST_LOAD:.0%}. Use fewer voices, or load it as a new patch"
            raise SidemanError("too_heavy", message, hint)

    def save(self, program: LoadedProgram, file: Path | None, overwrite: bool, who: str) -> Path:
        """Writes the text with the live values in it."""
        session, source = self._session, program.source
        path = file or source.path
        if path is None or path.is_relative_to(BUNDLED):
            raise SidemanError(
                "bad_argument", "this patch has no file of your own", "Give a file to save it in"
            )
        with session.turn:
            moved = self._snapshot(program).moved(program)
            is_anothers = path.exists() and not session.watcher.is_as_read(path, source)
            if is_anothers and not overwrite:
                if path == source.path:
                    message = f"{path} has changed on disk since it was loaded"
                    raise SidemanError(
                        "file_changed", message, "Save to another file, or add overwrite"
                    )
                raise SidemanError(
                    "file_exists", f"{path} exists", "Choose another name, or add overwrite"
                )
            if is_anothers and is_model(who):
                self._refuse_if_guarded(path)
            saved = self.relocated(session.show.part_of(program), path, moved)
            self.write(session.show.part_of(program), saved)
            session.watcher.wrote(saved)
            self.apply(program, saved, who, is_untouched=lambda _: False, is_news=False)
        return path

    def write(self, part: Part, saved: PatchSource) -> None:
        """What was captured and learnt for the patch goes with it."""
        assert saved.path
        write_whole(saved.path, saved.text)
        self._session.serve_disk()
        copy_sidecars(part.source, part.plan.surface.name, self._session.home, saved)

    def _refuse_if_guarded(self, path: Path) -> None:
        """To replace a file that is playing would be an edit that no rule has seen."""
        bill = self._session.show.bill
        assert bill
        parts = bill.all_parts()
        used = {bill.source and bill.source.path, *(part.source.path for part in parts)}
        used.update(*(part.plan.surface.files for part in parts))
        text = PatchSource.open(str(path), Folders()).decoded()
        if path in used or re.search(r"""\bai["']?\s*:""", text, re.IGNORECASE):
            message = f"{path} has 'ai' rules or is part of the show, so a model cannot replace it"
            raise SidemanError("locked", message, "Save to another file")

    def relocated(self, part: Part, path: Path, moved: Mapping[str, Quantity]) -> PatchSource:
        """Its text as it should stand at `path`, with the values that were `moved`."""
        session, surface, source = self._session, part.plan.surface, part.source
        tempo = session.parameters.tempo
        texts = {
            p: surface.parameters[p]
            .domain.display(value)
            .replace(" ", "", surface.parameters[p].domain.continuous)
            for p, value in moved.items()
        }
        editor = Editor(source.text, surface.name)
        if path != source.path and not editor.root.get("name"):
            editor.put(["name"], surface.name)
        if surface.files and path.parent != Path(source.folders.base).resolve():
            known = editor.root.get("folder")
            editor.put(
                ["folder"], str(Path(source.folders.base, known.text if known else "").resolve())
            )
        is_own_tempo = part is session.show.part and not part.song.tempo
        if is_own_tempo and tempo != (surface.tempo or HOUSE["tempo"].value.number):
            editor.put(["tempo"], f"{tempo:g}")
        with editor.gathering():
            for each, text in texts.items():
                editor.set_value(each, text)

        def written() -> PatchSource:
            return PatchSource(bytes(editor), path, replace(source.folders, base=str(path.parent)))

        # A `set` further out may hide what was written in place.
        read_back = session.stagehand.plan(written()).surface.parameters
        with editor.gathering():
            for each, value in moved.items():
                display = read_back[each].domain.display
                if display(read_back[each].value) != display(value):
                    editor.override(each, texts[each])
        return written()


def _is_alike(old: Surface, new: Surface, path: str) -> bool:
    """Whether a value means the same in both."""
    if path not in old.parameters or path not in new.parameters:
        return False
    before, after = old.parameters[path].domain, new.parameters[path].domain
    return (before.unit, before.kind, before.choices) == (after.unit, after.kind, after.choices)


def _values_after(
    old: Surface,
    new: Surface,
    restored: Mapping[str, Quantity],
    is_untouched: Callable[[str], bool],
) -> dict[str, Quantity]:
    """For each parameter that is new, or whose value the text changes."""
    values = {}
    for path, each in new.parameters.items():
        is_new = not _is_alike(old, new, path) or bool(old.parameters[path].driven_by)
        if each.is_lasting and (
            is_new or (each.value != old.parameters[path].value and is_untouched(path))
        ):
            values[path] = restored.get(path, each.value)
    return values
