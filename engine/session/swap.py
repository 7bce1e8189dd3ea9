"""Puts a new program in place, and frees the old ones once they have rung out."""

from ..native.records import address_of
from ..runtime.events import Action
from ..runtime.machine import Machine
from ..runtime.program import Life
from ..runtime.programs import HANDOVER_SECONDS
from ..runtime.store import Fields
from ..values.errors import SidemanError
from .loader import LoadedProgram

MOST_RINGING = 3  # Beyond this, the oldest tails are faded early.
MOST_UNFINISHED = 64


class Programs:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.playing: LoadedProgram | None = None
        self.ringing: list[LoadedProgram] = []

    def swap(self, program: LoadedProgram | None, source_id: int, *, fade_in: bool = True) -> None:
        if len(self.ringing) >= MOST_UNFINISHED:
            message = "the patches before this one have not ended yet"
            raise SidemanError("busy", message, "Wait a second, and check the audio device")
        retired = [*self.ringing, self.playing] if self.playing else self.ringing
        swap: Fields = {
            "action": Action.SWAP,
            "source": source_id,
            "program": program.address if program else 0,
            "length": fade_in * HANDOVER_SECONDS * self._machine.format.rate,
        }
        dismissals: list[Fields] = [
            {"action": Action.DISMISS, "program": old.address} for old in retired[:-MOST_RINGING]
        ]
        self._machine.store.post([swap, *dismissals])
        self.playing, self.ringing = program, retired

    def free_finished(self) -> None:
        for program in list(self.ringing):
            if self._machine.store.acquire(address_of(program.record["life"])) == Life.FINISHED:
                self.ringing.remove(program)
                program.free()
