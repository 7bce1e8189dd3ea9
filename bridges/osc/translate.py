"""What OSC messages mean to a session."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...engine.patch.house import HOUSE
from ...engine.patch.mappings import STAGE_COMMANDS
from ...engine.patch.model import Note
from ...engine.runtime.events import PENDING_SIZE
from ...engine.session.macros import Values
from ...engine.session.session import Session
from ...engine.session.timing import Timing
from ...engine.values import units
from ...engine.values.domain import Kind
from ...engine.values.errors import SidemanError, listed
from ...engine.values.moments import LONGEST_SECONDS, Moment
from ...engine.values.paths import ENGINE, ENGINE_NAMES, fold
from .. import osc_packets as packets
from ..osc_packets import Message
from . import faust
from .addresses import Addresses, Target, number_in
from .patterns import is_pattern
from .subscribers import Sender, Subscriber

SOURCE = "osc"
MOST_WAITING = PENDING_SIZE // 2  # The rest is for the performer's own notes and cues.
MOST_TIMERS = 64
MOST_SETS = 20_000  # From one packet, whose patterns may each stand for thousands.
MOST_PATTERNS = 64

_ORDERED = HOUSE["morph"], HOUSE["transport"]

Arrival = tuple[bytes, Subscriber, Sender]


@dataclass
class _Moment:
    """All that a packet asks for at one time."""

    frame: int
    delay: float
    sets: list[tuple[Target, units.Quantity]] = field(default_factory=list)
    actions: list[Callable[[], object]] = field(default_factory=list)
    commands: list[tuple[str, dict[str, Any]]] = field(default_factory=list)


class Translator:
    def __init__(
        self,
        session: Session,
        addresses: Addresses,
        commands: faust.Faust,
        complain: Callable[[Subscriber, str], None],
    ) -> None:
        self._session, self._addresses, self._faust = session, addresses, commands
        self._complain, self._timers = complain, threading.Semaphore(MOST_TIMERS)

    def handle(self, arrivals: Iterator[Arrival]) -> None:
        """A bundle lands whole or not at all. A run of plain sets is written as one."""
        session, run, commands = self._session, Values(), list[Callable[[], object]]()
        session.catch_up()
        with session.lock:
            self._addresses.refresh()
            for packet, asker, sender in arrivals:
                try:
                    if self._took_as_before(packet, run, asker, sender):
                        continue
                    moments = self._read(packets.parse(packet), asker, sender)
                    if not all(map(_is_plain, moments)):
                        self._write(run)
                    elif moments and (split := packets.split_number(packet)):
                        self._addresses.faders[split[0]] = [each for each, _ in moments[0].sets]
                    with session.machine.store.together():
                        for moment in moments:
                            self._apply(moment, run, asker, sender)
                            commands += [
                                partial(self._do, *c, moment.delay, asker) for c in moment.commands
                            ]
                except packets.BadPacket as error:
                    self._complain(asker, f"a packet was dropped: {error}")
                except SidemanError as error:
                    self._complain(asker, str(error))
                if commands:
                    break
            self._write(run)
        for command in commands:
            command()
        if commands:  # What follows a scene or a song is meant for it.
            self.handle(arrivals)

    def _took_as_before(
        self, packet: bytes, run: Values, asker: Subscriber, sender: Sender
    ) -> bool:
        """A fader sends the same bytes again but for its number, so they need no second reading."""
        head, number = packets.split_number(packet) or (b"", 0.0)
        if not (targets := self._addresses.faders.get(head)):
            return False
        try:
            self._set(targets, [number], moment := _Moment(0, 0.0), asker)
        except SidemanError:
            return False  # To be refused in full.
        _gather(moment, run, asker, sender)
        return True

    def _write(self, run: Values, frame: int = 0) -> None:
        values = dict(run)
        run.clear()
        if values:
            self._session.touch(values, SOURCE, Timing(start=Moment(frame=frame)))

    def _apply(self, moment: _Moment, run: Values, asker: Subscriber, sender: Sender) -> None:
        _gather(moment, run, asker, sender)
        if not _is_plain(moment):
            self._write(run, moment.frame)
            for action in moment.actions:
                action()

    def _read(self, messages: list[Message], asker: Subscriber, sender: Sender) -> list[_Moment]:
        moments: dict[float, _Moment] = {}
        unknown = 0
        for address, arguments, due in messages:
            moment = moments.get(due) or moments.setdefault(due, self._moment(due))
            unknown += address not in self._addresses.known and is_pattern(address)
            if unknown > MOST_PATTERNS or len(moment.sets) > MOST_SETS:
                raise SidemanError("too_large", "a bundle's patterns stand for too many parameters")
            try:
                self._interpret(address, arguments, moment, asker, sender)
            except SidemanError as error:
                error.message = f"{address[:200]}: {error.message}"
                raise
        ahead = sum(
            len(m.sets) + len(m.actions) + len(m.commands) for m in moments.values() if m.frame
        )
        if ahead and ahead + self._session.machine.store.waiting_count > MOST_WAITING:
            raise SidemanError(
                "busy", f"no more than {MOST_WAITING} messages can wait for their time"
            )
        return list(moments.values())

    def _moment(self, due: float) -> _Moment:
        if not due or (delay := due - time.time()) <= 0:
            return _Moment(0, 0.0)
        if delay > LONGEST_SECONDS:
            hint = "Check the sender's clock"
            raise SidemanError("bad_value", "the bundle is dated over an hour ahead", hint)
        return _Moment(round(self._session.machine.wall.frame_at(time.monotonic() + delay)), delay)

    def _interpret(
        self, address: str, arguments: list[Any], moment: _Moment, asker: Subscriber, sender: Sender
    ) -> None:
        addresses, word = self._addresses, arguments[0] if arguments else None
        if isinstance(word, str) and (
            word in faust.OF_ANY_PATH
            or (word in faust.OF_THE_ROOT and self._faust.is_root(address))
        ):
            return moment.actions.append(self._faust.command(address, arguments, asker, sender))
        if len(arguments) > 1 and any(
            addresses.aliased(f"{address}/{n}") for n in range(len(arguments))
        ):
            for number, each in enumerate(arguments):
                self._set(addresses.aliased(f"{address}/{number}"), [each], moment, asker)
            return None
        if address not in addresses.known and not addresses.aliased(address):
            parent, _, last = (folded := fold(address)).rpartition("/")
            if last == "note":
                group = "" if parent in (ENGINE, "") else parent
                return moment.actions.append(self._note(group, arguments, moment.frame, asker))
            if last in STAGE_COMMANDS and (parent == ENGINE or folded in ENGINE_NAMES):
                return moment.commands.extend(_command(last, arguments, moment.frame))
            if folded in (f"{ENGINE}/sync", f"{ENGINE}/sync/norm", f"{ENGINE}/meters"):
                return moment.actions.append(self._request(last, arguments, asker))
        return self._set(addresses.targets(address), arguments, moment, asker)

    def _set(
        self, targets: list[Target], arguments: list[Any], moment: _Moment, asker: Subscriber
    ) -> None:
        metre = self._session.parameters.metre
        for target in targets:
            if asker.xmit == 2 and not target.alias:
                raise SidemanError("bad_argument", "with xmit 2, only aliases are heard")
            moment.sets.append((target, target.quantity(arguments, metre)))

    def _request(self, name: str, arguments: list[Any], asker: Subscriber) -> Callable[[], None]:
        is_on = bool(number_in(arguments)) if arguments else True

        def grant() -> None:
            if name == "meters":
                asker.wants_meters = is_on
            elif is_on:
                if name == "norm" or not (asker.style or asker.uses_aliases):
                    asker.style = True, name == "norm"
                asker.resync(list(self._session.parameters.paths.items.values()))

        return grant

    def _note(
        self, group: str, arguments: list[Any], frame: int, asker: Subscriber
    ) -> Callable[[], None]:
        if len(arguments) != 2:
            hint = "Send the key, then a velocity from 1 to 127, or 0 to release it"
            raise SidemanError("bad_value", "a note takes two numbers", hint)
        notes, velocity, device = self._session.notes, number_in(arguments[1:]), device_of(asker)
        note = Note(units.parse_key(arguments[0]), min(velocity / 127, 1.0), device=device)
        if velocity <= 0:
            return lambda: notes.lift(notes.player(device, note.channel), note.key, group, frame)
        groups, source = notes.require_hearing(note, group), self._session.feed.source_id(SOURCE)
        return lambda: notes.press(note, groups, source, group, frame)

    def _do(self, command: str, arguments: dict[str, Any], delay: float, asker: Subscriber) -> None:
        def run() -> None:
            self._session.do(command, arguments, SOURCE, lambda e: self._complain(asker, str(e)))

        def run_later() -> None:
            self._timers.release()
            run()

        if not delay or "at" in STAGE_COMMANDS[command]:
            run()
        elif self._timers.acquire(blocking=False):
            (timer := threading.Timer(delay, run_later)).daemon = True
            timer.start()
        else:
            self._complain(asker, f"no more than {MOST_TIMERS} commands can wait for their time")


def device_of(asker: Subscriber) -> str:
    """A connection's notes are its own, so that they can end when it does."""
    return f"{SOURCE} {id(asker)}" if asker.write else ""


def _gather(moment: _Moment, run: Values, asker: Subscriber, sender: Sender) -> None:
    for target, quantity in moment.sets:
        run[target.parameter] = quantity
        asker.note_write(target, quantity.number, sender)


def _is_plain(moment: _Moment) -> bool:
    """Whether only its values matter, and not their order."""
    return not (moment.frame or moment.actions or moment.commands) and not any(
        each.targets or each.domain.kind is Kind.BUTTON or each in _ORDERED
        for each in (target.parameter for target, _ in moment.sets)
    )


def _command(name: str, arguments: list[Any], frame: int) -> list[tuple[str, dict[str, Any]]]:
    """Its arguments come in order. A button sends 1 instead, then 0 as it comes up."""
    names = STAGE_COMMANDS[name]
    is_button = not (names and names[0] != "at") and arguments and not isinstance(arguments[0], str)
    if is_button and not number_in(arguments):
        return []
    given = [] if is_button else [e if isinstance(e, str) else f"{e:g}" for e in arguments]
    if len(given) > len(names):
        raise SidemanError("bad_argument", f"it takes {listed(names) or 'no arguments'}")
    dated = {"at": f"frame {frame}"} if frame and "at" in names else {}
    return [(name, dated | dict(zip(names, given, strict=False)))]
