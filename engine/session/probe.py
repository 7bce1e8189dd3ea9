"""Hearing one node of the playing patch, without changing what the audience hears."""

import threading
from typing import TYPE_CHECKING

from ..native.records import Rows
from ..runtime.monitor import PROBES
from ..values.errors import SidemanError
from ..values.paths import Directory
from .loader import LoadedProgram

if TYPE_CHECKING:
    from .session import Session

SOURCE = "listen"


class Probe:
    """A node inside a unit has no buffer, so the unit is compiled again with one, as in an edit."""

    def __init__(self, session: "Session") -> None:
        self._session, self._in_use = session, threading.Lock()

    def find(self, given: str) -> str:
        surface = self._session.parameters.surface
        known = {path: path for path in (*surface.flow, *surface.unheard)}
        path = Directory(surface.name, known, "node", surface.rig).find(given, endings=True)
        if path in surface.unheard:
            raise SidemanError(
                "bad_argument", f"{path} is not running", "Nothing leads it to 'out'"
            )
        return path

    def hear(self, node: str, seconds: float) -> Rows:
        """From now on. In a polyphonic group, it is the sum of the voices."""
        session, format_ = self._session, self._session.machine.format
        with self._in_use:
            program = self._attach(node)
            session.machine.core["probed"] = program.address
            try:
                session.let_pass(2 * session.reviser.fade_seconds + format_.block / format_.rate)
                stop = session.let_pass(seconds)
            finally:
                session.machine.core["probed"] = 0
            if program not in session.programs.in_place() or program.wiring.plan.probed != node:
                raise SidemanError("busy", "the patch changed while listening", "Listen again")
            start, first = stop - round(seconds * format_.rate), format_.outputs + format_.inputs
            return session.machine.monitor.between(start, stop, first, PROBES).T

    def _attach(self, node: str) -> LoadedProgram:
        session = self._session
        program = session.reviser.program_at(node)
        if (source := program.source) and program.wiring.plan.probed == node:
            return program
        plan = session.stagehand.plan(source, node)  # Before the turn, so that no song waits.
        with session.turn:
            if program.source is not source or plan.surface.files != program.surface.files:
                raise SidemanError("busy", "the patch changed meanwhile", "Listen again")
            session.reviser.reattach(program, plan, SOURCE)
        return program
