"""What is on stage: one patch, or a set list with its rig and every song ready to start."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ..commands.table import is_model
from ..compiler.plan import Plan
from ..patch.house import HOUSE
from ..patch.model import Rules
from ..patch.source import PatchSource
from ..patch.splice import Splicer, data_of
from ..runtime.events import Action
from ..runtime.programs import HANDOVER_SECONDS
from ..values.errors import SidemanError, quoted, spelling_hint
from ..values.units import Quantity
from .bill import Bill, Part
from .loader import LoadedProgram
from .macros import Values
from .policy import as_section
from .timing import AT_ONCE, Timing
from .transport import metre_event

if TYPE_CHECKING:
    from .session import Session

SONG_CHANGE_SECONDS = 0.01


class _Snapshot(NamedTuple):
    bill: Bill
    place: int
    song_values: dict[str, Quantity]
    other_values: dict[str, Quantity]  # The rig's, and the tempo.


class Show:
    def __init__(self, session: "Session") -> None:
        self._session, self._stagehand = session, session.stagehand
        self.bill: Bill | None = None
        self.index = self._heading_for = 0

    @property
    def part(self) -> Part | None:
        return self.bill.parts[self.index] if self.bill else None

    def part_of(self, program: LoadedProgram) -> Part:
        assert self.bill and self.part
        return self.bill.rig if program.is_rig and self.bill.rig else self.part

    def ready(self) -> Iterator[LoadedProgram]:
        return (part.ready for part in (self.bill.parts if self.bill else ()) if part.ready)

    def require_set_list(self) -> Bill:
        if not (self.bill and self.bill.source):
            raise SidemanError(
                "no_set_list", "no set list is loaded", "Load a file that has 'songs'"
            )
        return self.bill

    def neighbour(self, step: int) -> int | None:
        """Counted from the song that is waiting for its bar, if one is."""
        self._session.catch_up()
        index = (self._heading_for if self._session.programs.is_waiting else self.index) + step
        return index if 0 <= index < len(self.require_set_list().parts) else None

    def find(self, given: str) -> int:
        """By name, by number from 1, or by a part of one name."""
        names = [part.song.name for part in self.require_set_list().parts]
        wanted = given.strip().lower()
        for matches in (
            [n for n, name in enumerate(names) if name.lower() == wanted][:1],
            [n for n in range(len(names)) if str(n + 1) == wanted],
            [n for n, name in enumerate(names) if wanted in name.lower()],
        ):
            if len(matches) == 1:
                return matches[0]
        hint = spelling_hint(given, names)
        raise SidemanError("unknown_song", f"no one song is called {quoted(given)}", hint)

    def open(self, source: PatchSource, who: str, *, fade: float = HANDOVER_SECONDS) -> None:
        """All that is slow runs outside the lock, so the old patch stays playable meanwhile."""
        with self._session.turn:
            self._session.policy.require_no_show(who)
            bill, before = self._stagehand.read(source), self._snapshot()
            self._replace(bill, 0, who, fade=fade)
            self._remember(before, f"load {source.file}", who)
            self._session.watcher.opened(bill)

    def bind(self, bill: Bill) -> None:
        """Holds a model's own text to the rules in force, and writes them into it."""
        session, (part, *_) = self._session, bill.parts
        playing = [each.surface for each in session.programs.in_place()]
        if bill.source and not bill.source.path:
            plans = (each.plan.surface for each in bill.all_parts())
            if any(each.rules != Rules() for each in (*playing, *plans)):
                message = "a set list given as text could get round the 'ai' rules"
                raise SidemanError("locked", message, "Load a set list from its file")
        elif not (bill.source or part.source.path):
            session.policy.check_load(playing, part.plan.surface)
            if self.part and (written := Splicer(self.part.source.text).text_at("ai").strip("\n")):
                self._give_rules(part, data_of(written))
                session.policy.check_load(playing, part.plan.surface)
            surface = part.plan.surface
            if (rules := session.policy.rules_for_text(surface, *playing)) != surface.rules:
                self._give_rules(part, as_section(rules, surface))

    def _give_rules(self, part: Part, section: object) -> None:
        (editor := Splicer(part.source.text)).put(["ai"], section)
        part.source = replace(part.source, text=bytes(editor))
        part.plan = self._stagehand.plan(part.source)

    def _replace(
        self,
        bill: Bill,
        index: int,
        who: str,
        *,
        fade: float = HANDOVER_SECONDS,
        values: Mapping[str, Quantity] | None = None,
    ) -> None:
        """Puts another bill on stage."""
        policy, left = self._session.policy, {}
        if is_model(who):
            policy.require_no_show(who)
            self.bind(bill)
            playing = self._session.programs.in_place()
            left = policy.left_behind | {
                each.source.file: each.surface for each in playing if each.surface.rules != Rules()
            }
            # A file speaks for itself, and text has had the rules of what it replaces put in it.
            for each in bill.all_parts():
                left.pop(each.source.file, None)
        before, policy.left_behind = policy.left_behind, left
        try:
            self.stage(bill, index, who, fade=fade, values=values)
        except SidemanError:
            policy.left_behind = before
            raise

    def go_to(self, index: int, who: str, timing: Timing = AT_ONCE) -> Part:
        with self._session.turn:
            bill, before = self.require_set_list(), self._snapshot()
            self.stage(bill, index, who, timing=timing, fade=SONG_CHANGE_SECONDS)
            self._remember(before, f"go to {bill.parts[index].song.name}", who)
            return bill.parts[index]

    def _snapshot(self) -> _Snapshot | None:
        parameters, programs = self._session.parameters, self._session.programs
        with self._session.lock:
            if not (self.bill and programs.playing):
                return None
            others = [
                HOUSE["tempo"],
                *(programs.rig.surface.parameters.values() if programs.rig else ()),
            ]
            values = {each.path: parameters.eventual(each) for each in others if each.is_lasting}
            return _Snapshot(self.bill, self.index, parameters.moved(programs.playing), values)

    def _remember(self, other: _Snapshot | None, what: str, who: str) -> None:
        """Each side is caught afresh as it is left, so it comes back with the player's moves."""

        def exchange(who: str, is_untouched: Callable[[str], bool]) -> None:
            nonlocal other
            assert other
            leaving, is_same_bill = self._snapshot(), other.bill is self.bill
            values = {
                p: v for p, v in other.other_values.items() if is_untouched(p) or not is_same_bill
            }
            self._stagehand.unshelve(other.bill)
            place = min(other.place, len(other.bill.parts) - 1)
            enter = self.stage if is_same_bill else self._replace
            enter(other.bill, place, who, values=other.song_values | values)
            other = leaving

        if other:
            self._session.history.add(who, what, exchange, exchange)

    def stage(
        self,
        bill: Bill,
        index: int,
        who: str,
        *,
        timing: Timing = AT_ONCE,
        fade: float = HANDOVER_SECONDS,
        values: Mapping[str, Quantity] | None = None,
    ) -> None:
        session, parameters, part = self._session, self._session.parameters, bill.parts[index]
        prepare, metre = self._stagehand.prepare, part.song.metre or part.plan.surface.metre
        with session.lock:
            if playing := session.programs.playing:
                session.policy.leave(playing.surface, playing.values_entered, who)
        if locked := session.policy.locked_values(part.plan.surface):
            values = {
                **(self._stagehand.song_values(bill, part) if values is None else values),
                **locked,
            }
        song = part.ready if part.ready and values is None else prepare(bill, part, values)
        part.ready, is_new_rig = None, bill.rig is not (self.bill and self.bill.rig)
        rig = prepare(bill, bill.rig, values or {}) if bill.rig and is_new_rig else None

        def take_place() -> None:
            if self.bill and self.bill is not bill:
                self.bill.shelve()
            self.bill, self.index, session.scenes.pair, parameters.metre = bill, index, None, metre
            session.follow()

        with session.lock:
            swap, expect = session.programs.swap, session.recorder.expect
            if is_new_rig:
                expect(swap(rig, session.batch(who), session.follow, is_rig=True, fade=fade), rig)
            timing = timing if parameters.is_running or not timing.start.grid else AT_ONCE
            sets = session.policy.allowed(self._values_around(bill, part, song), who, timing)
            entering = filter(None, [song, rig])
            if any(p.surface.rules.show and (p.source.path or not is_model(who)) for p in entering):
                sets[HOUSE["show"]] = Quantity(1.0)
            common, glide = session.batch(who), session.policy.glide(who)
            events = [parameters.event(*each, glide) for each in sets.items()]
            also = [*[metre_event(metre)] * (metre != parameters.metre), *events]
            if bill.source and parameters.is_running:
                also.append({"action": Action.RESTART})
            expect(swap(song, common, take_place, fade=fade, timing=timing, also=also), song)
            for (each, value), event in zip(sets.items(), events, strict=True):
                parameters.expect(each, event, value, timing)
            session.agenda.add(int(common["batch"]), f"go to {part.song.name}", who, timing, [])
            self._heading_for = index

    def _values_around(self, bill: Bill, part: Part, program: LoadedProgram) -> Values:
        """What entering a song changes outside its own patch."""
        song, surface, parameters = part.song, part.plan.surface, self._session.parameters
        count_in = surface.count_in if song.count_in is None else song.count_in
        values = {
            HOUSE["count_in"]: Quantity(float(count_in)),
            HOUSE["tempo"]: Quantity(song.tempo or surface.tempo or parameters.tempo),
        }
        outside = {p: value for p, value in program.values.items() if p not in surface.parameters}
        values |= parameters.settable(outside)
        switches = (surface.parameters[f"{path}/on"] for path in surface.patterns)
        if any(program.values.get(each.path, each.value).number for each in switches):
            values[HOUSE["transport"]] = Quantity(1.0)
        if self._session.transport.leader:
            values[HOUSE["tempo"]] = Quantity(parameters.tempo)
        # A song that was made ready at another tempo has to hear of this one.
        forced = HOUSE["tempo"] if bill.source else None
        return {p: v for p, v in values.items() if p is forced or v != parameters.present(p)}

    def replenish(self) -> None:
        """Makes a song ready again once it has been used."""
        with self._session.turn:
            bill = self.bill
            for part in bill.parts if bill and bill.source else ():
                # A song whose values no longer fit its patch says so when it is called.
                with suppress(SidemanError):
                    if bill and part.ready is None:
                        part.ready = self._stagehand.prepare(bill, part)
                        return

    def revised(self, part: Part, source: PatchSource, plan: Plan) -> None:
        """Every song that plays the same file gets the same edit."""
        assert self.bill
        for each in (part, *self.bill.parts):
            if each is part or (source.path and each.source.path == source.path):
                each.source, each.plan = source, plan
            if each.source is source or part is self.bill.rig:
                each.ready = None

    def take_list(self, bill: Bill) -> None:
        """Takes a changed set list. What is sounding goes on, under its new place in the list."""
        old, playing = self.bill, self.part
        assert old and playing
        if (old.rig and old.rig.source.path) != (bill.rig and bill.rig.source.path):
            raise SidemanError("not_editable", "the set list has another rig now", "Load it again")
        same = [
            number
            for number, part in enumerate(bill.parts)
            if (part.song.name, part.source.path) == (playing.song.name, playing.source.path)
        ]
        index = min(same or [min(self.index, len(bill.parts))], key=lambda n: abs(n - self.index))
        if not same:
            bill.parts.insert(index, replace(playing, ready=None))
        with self._session.lock:
            if self._session.programs.is_waiting:
                raise SidemanError("busy", "a change of song is waiting for its bar", "Save again")
            old.parts, old.source, old.name, self.index = bill.parts, bill.source, bill.name, index
