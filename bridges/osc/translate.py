"""What OSC messages mean to a session."""

import math
import time
from collections.abc import Callable
from itertools import groupby
from typing import Any

from ...engine.patch.model import Note, Parameter
from ...engine.session.session import Session
from ...engine.session.timing import LONGEST_SECONDS, Timing
from ...engine.values import units
from ...engine.values.errors import SidemanError, about
from ...engine.values.paths import ENGINE, fold
from ...engine.values.units import Quantity
from .packets import Message, build

SOURCE = "osc"


class Translator:
    """`reply` sends a packet to the sender's out port."""

    def __init__(self, session: Session, reply: Callable[[bytes], None]) -> None:
        self._session, self._reply = session, reply

    def handle(self, messages: list[Message]) -> None:
        """The sets in a bundle land together, or not at all."""
        with self._session.lock:
            for due, together in groupby(messages, lambda message: message.time):
                values: dict[Parameter, Quantity] = {}
                actions: list[Callable[[], None]] = []
                for address, arguments, _ in together:
                    with about(address):
                        self._interpret(address, arguments, values, actions)
                if values:
                    self._session.set(values, SOURCE, _timing(due))
                for action in actions:
                    action()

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
        elif last == "panic" and parent in (ENGINE, ""):
            if not arguments or _number(arguments):  # A button sends 0 as it comes back up.
                actions.append(lambda: self._session.panic(SOURCE))
        elif last == "norm":
            parameter = parameters.paths.find(parent)
            values[parameter] = Quantity(parameter.domain.from_position(_number(arguments)))
        else:
            parameter = parameters.paths.find(address)
            is_text = len(arguments) == 1 and isinstance(arguments[0], str)
            given = arguments[0] if is_text else _number(arguments)
            values[parameter] = parameter.domain.parse(given, parameters.surface.metre)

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
    return Timing(delay=delay)
