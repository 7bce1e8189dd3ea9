"""What a switch's command does as it goes down, and what takes that back."""

from collections.abc import Callable
from functools import partial

from ...engine.patch.mappings import STAGE_COMMANDS
from ...engine.patch.model import ANY, Trigger
from ...engine.session.history import Entry
from ...engine.session.session import Session
from ...engine.values.errors import SidemanError

SOURCE = "midi"

Deed = Callable[[], object]  # To be done without the session's lock.
WaysBack = dict[Trigger, Deed]

_OPPOSITES = {"start": "stop", "next": "previous", "undo": "redo"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def press(session: Session, trigger: Trigger, value: int, ways_back: WaysBack) -> None:
    """A momentary switch goes back as it comes up, and a toggle at its next press."""
    if trigger.mode == "toggle" and trigger in ways_back:
        ways_back.pop(trigger)()
        return
    command, arguments = trigger.command, dict(trigger.arguments)
    if (trigger.kind, trigger.number) == ("program", ANY) and command in ("scene", "goto"):
        arguments.setdefault(STAGE_COMMANDS[command][0], str(value + 1))
    song, latest = session.show.index + 1, session.history.latest
    _do(session, command, arguments)
    if trigger.mode not in ("momentary", "toggle"):
        return
    if command == "scene" and (entry := session.history.latest) and entry is not latest:
        ways_back[trigger] = partial(_take_back, session, entry, session.programs.playing)
    elif command == "goto":
        ways_back[trigger] = partial(_do, session, command, arguments | {"song": str(song)})
    elif opposite := _OPPOSITES.get(command):
        shared = {key: each for key, each in arguments.items() if key in STAGE_COMMANDS[opposite]}
        ways_back[trigger] = partial(_do, session, opposite, shared)


def release(ways_back: WaysBack) -> list[Deed]:
    return [ways_back.pop(each) for each in list(ways_back) if each.mode == "momentary"]


def _take_back(session: Session, entry: Entry, song: object) -> None:
    with session.lock:
        if session.programs.playing is song:
            session.history.take_back(entry, SOURCE)


def _do(session: Session, command: str, arguments: dict[str, str]) -> None:
    def complain(error: SidemanError) -> None:
        session.announce(SOURCE, "midi", f"{command} failed: {error.message}")

    session.do(command, arguments, SOURCE, complain)
