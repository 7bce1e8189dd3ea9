"""What OSC messages mean to a session."""

import math
import time
from collections.abc import Callable
from itertools import groupby
from typing import Any

from ...engine.patch.mappings import STAGE_COMMANDS
from ...engine.patch.model import Note, Parameter
from ...engine.session.session import Session
from ...engine.session.timing import Timing
from ...engine.values import units
from ...engine.values.errors import SidemanError, about, listed
from ...engine.values.moments import LONGEST_SECONDS, Moment
from ...engine.values.paths import ENGINE, ENGINE_NAMES, fold
from ...engine.values.units import Quantity
from .packets import Message, build

SOURCE = "osc"


class Translator:
    """`reply` sends a packet to the sender's out port."""

    def __init__(self, session: Session, reply: Callable[[bytes], None]) -> None:
        self._session, self._reply = session, reply

    def handle(self, messages: list[Message]) -> None:
        """The sets in a bundle land together, or not at all."""
        self._session.catch_up()
        self._commands: list[tuple[str, dict[str, Any]]] = []
        with self._session.lock:
            for due, together in groupby(messages, lambda message: message.time):
                values: dict[Parameter, Quantity] = {}
                actions: list[Callable[[], None]] = []
                for address, arguments, _ in together:
                    with about(address):
                        self._interpret(address, arguments, values, actions)
                if values:
                    self._session.touch(values, SOURCE, _timing(due))
                for action in actions:
                    action()
        for command, given in self._commands:
            self._session.do(command, given, SOURCE)

    def _interpret(
        self,
        address: str,
        arguments: list[Any],
        values: dict[Parameter, Quantity],
        actions: list[Callable[[], None]],
    ) -> None:
        parameters, folded = self._session.parameters, fold(address)
        parent, _, last = folded.rpartition("/")
        aliases = [each for each in parameters.surface.aliases if fold(each.address) == folded]
        if arguments == ["get"]:
            paths = [alias.path for alias in aliases] or [address]
            found = [each for path in paths for each in parameters.readable(path)]
            actions.append(lambda: self._send_values(found))
        elif aliases:
            for alias in aliases:
                parameter, (first, final) = parameters.paths.items[alias.path], alias.span
                position = (_number(arguments) - first) / (final - first)
                values[parameter] = Quantity(parameter.domain.from_position(position, alias.ends))
        elif last == "note":
            actions.append(self._note("" if parent in (ENGINE, "") else parent, arguments))
        elif last in STAGE_COMMANDS and (parent == ENGINE or folded in ENGINE_NAMES):
            self._command(last, arguments)
        elif last == "norm":
            parameter = parameters.paths.find(parent)
            values[parameter] = Quantity(parameter.domain.from_position(_number(arguments)))
        else:
            parameter = parameters.paths.find(address)
            is_text = len(arguments) == 1 and isinstance(arguments[0], str)
            given = arguments[0] if is_text else _number(arguments)
            values[parameter] = parameter.domain.parse(given, parameters.metre)

    def _command(self, name: str, arguments: list[Any]) -> None:
        """Its arguments come in order. A button sends 1 instead, then 0 as it comes up."""
        names = STAGE_COMMANDS[name]
        is_button = (
            not (names and names[0] != "at") and arguments and not isinstance(arguments[0], str)
        )
        if is_button and not _number(arguments):
            return
        given = (
            []
            if is_button
            else [each if isinstance(each, str) else f"{each:g}" for each in arguments]
        )
        if len(given) > len(names):
            raise SidemanError("bad_argument", f"it takes {listed(names) or 'no arguments'}")
        self._commands.append((name, dict(zip(names, given, strict=False))))

    def _send_values(self, found: list[Parameter]) -> None:
        for parameter in found:
            domain, value = parameter.domain, self._session.parameters.number(parameter)
            self._reply(build(parameter.path, *map(float, (value, domain.low, domain.high))))

    def _note(self, group: str, arguments: list[Any]) -> Callable[[], None]:
        if len(arguments) != 2:
            hint = "Send the key, then a velocity from 1 to 127, or 0 to release it"
            raise SidemanError("bad_value", "a note takes two numbers", hint)
        notes, velocity = self._session.notes, _number(arguments[1:])
        note = Note(units.parse_key(arguments[0]), min(velocity / 127, 1.0))
        if velocity <= 0:
            return lambda: notes.lift(notes.player(note.device, note.channel), note.key, group)
        groups = notes.require_hearing(note, group)
        return lambda: notes.press(note, groups, self._session.feed.source_id(SOURCE), group)


def _number(arguments: list[Any]) -> float:
    if len(arguments) != 1 or isinstance(arguments[0], str) or not math.isfinite(arguments[0]):
        raise SidemanError("bad_value", f"one finite number belongs here, not {arguments}"[:200])
    # A 32-bit 0.1 arrives as 0.10000000149.
    return float(f"{float(arguments[0]):.7g}")


def _timing(due: float) -> Timing:
    delay = max(0.0, due - time.time())
    if delay > LONGEST_SECONDS:
        hint = "Check the sender's clock"
        raise SidemanError("bad_value", "the bundle is dated over an hour ahead", hint)
    return Timing(start=Moment(delay=delay))
