"""What a control surface has yet to be shown."""

from typing import TYPE_CHECKING, NamedTuple

from ..patch.house import HOUSE
from ..patch.model import Parameter, Surface
from ..values.paths import ENGINE
from .feed import Change
from .macros import expanded

if TYPE_CHECKING:
    from .session import Session

_FRESH_STARTS = (f"/{ENGINE}/load", f"/{ENGINE}/scene")


class News(NamedTuple):
    moved: list[Parameter]  # Some may stand where they stood.
    changes: list[Change]
    is_new_patch: bool
    is_fresh_start: bool  # A scene or a song, after which surfaces are told everything.


class Follower:
    """Call it with the session's lock held. A ramp is news until it has ended."""

    def __init__(self, session: "Session") -> None:
        self._session, self._seen = session, session.feed.latest
        self._surface: Surface | None = None
        self._moving: set[Parameter] = set()
        self._patterned: set[Parameter] = set()

    def take(self) -> News:
        feed, parameters = self._session.feed, self._session.parameters
        known, surface = parameters.paths.items, parameters.surface
        changes, self._seen = feed.since(self._seen), feed.latest
        is_new_patch, self._surface = surface is not self._surface, surface
        is_fresh_start = any(each.path in _FRESH_STARTS for each in changes)
        if is_new_patch:
            targets = (known[each.to] for each in surface.patterns.values() if each.to in known)
            self._patterned = set(expanded({each: each.value for each in targets}, known))
            self._moving = set(
                map(known.__getitem__, self._session.agenda.ramping() & known.keys())
            )
        moved = self._moving | {known[each.path] for each in changes if each.path in known}
        begun = (each for each in moved if each.path in feed.ramps)
        self._moving = set(filter(parameters.is_moving, self._moving.union(begun)))
        if is_new_patch or is_fresh_start or HOUSE["tempo"] in moved:
            return News(list(known.values()), changes, is_new_patch, is_fresh_start)
        if parameters.is_running or HOUSE["transport"] in moved:
            moved |= self._patterned
        return News(list(moved), changes, False, False)
