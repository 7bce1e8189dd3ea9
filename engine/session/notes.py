"""Notes: which groups hear them, and the pedals and wheels of whoever plays them."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

from ..patch.model import Note, Voices
from ..runtime.events import Action
from ..runtime.machine import Machine
from ..runtime.program import EXPRESSION
from ..runtime.store import RESERVED_FOR_NOTE_OFFS, Fields
from ..values.errors import SidemanError, listed
from ..values.paths import Directory
from ..values.units import key_name
from .loader import LoadedProgram
from .timing import Timing


@dataclass
class Player:
    """One channel of one device."""

    id: int
    bend: float = 0.0
    shift: float = 0.0
    pressure: float = 0.0
    timbre: float = 0.0
    is_pedal_down: bool = False
    starts: dict[int, int] = field(default_factory=dict)  # The frame that each tag was sent for.
    sounding: dict[tuple[int, str], int] = field(default_factory=dict)  # Tags, by key and group.
    pedalled: set[tuple[int, str]] = field(default_factory=set)


class Notes:
    def __init__(self, machine: Machine) -> None:
        self._store, self._rate = machine.store, machine.format.rate
        self._tags = count(1)
        self._players: dict[tuple[str | None, int], Player] = defaultdict(
            lambda: Player(next(self._tags))
        )
        self.follow([])

    def follow(self, programs: list[LoadedProgram]) -> None:
        groups = {group.path: group for each in programs for group in each.surface.voices}
        song, rig, *_ = *(each.surface.name for each in programs), "", ""
        self._groups = Directory(song, groups, "polyphonic group", rig)
        self._destinations: dict[str, Fields] = {
            path: {"program": each.address, "pool": pool.address}
            for each in programs
            for path, pool in each.wiring.pools.items()
        }

    def destination(self, group: str) -> Fields:
        return self._destinations[group]

    def group_at(self, pool: int) -> str | None:
        return next((path for path, to in self._destinations.items() if to["pool"] == pool), None)

    def player(self, device: str | None, channel: int) -> Player:
        return self._players[device, channel]

    def hearing(self, note: Note, to: str = "", *, endings: bool = False) -> list[Voices]:
        """A group that is named hears the note whatever its filter says."""
        if to:
            return self._groups.find_all(to, endings=endings)
        groups = self._groups.items.values()
        return [group for group in groups if all(each.passes(note) for each in group.filters)]

    def require_hearing(self, note: Note, to: str = "", *, endings: bool = False) -> list[Voices]:
        if groups := self.hearing(note, to, endings=endings):
            return groups
        hint = f"Name a group: {listed(self._groups.items)}"
        if not self._groups.items:
            hint = "Notes need a patch with a group that has 'voices'"
        raise SidemanError("no_voices", f"no group hears {key_name(note.key)}", hint)

    def play(self, notes: dict[Note, list[Voices]], common: Fields, timing: Timing) -> None:
        """Notes that end by themselves."""
        timed = timing.fields(self._rate) | common
        batch = [
            event | timed
            for note, groups in notes.items()
            for event in self._starts(note, groups, next(self._tags), 0)
        ]
        self._store.post(batch)

    def press(
        self, note: Note, groups: list[Voices], source_id: int, to: str = "", frame: int = 0
    ) -> None:
        """A note that sounds until `lift` is called with the same key and `to`."""
        player = self.player(note.device, note.channel)
        if sum(len(each.sounding) for each in self._players.values()) >= RESERVED_FOR_NOTE_OFFS:
            raise SidemanError("busy", "too many keys are down", "Release some, or use panic")
        tag = player.sounding.get((note.key, to)) or next(self._tags)
        self._store.post([e | {"frame": frame} for e in self._starts(note, groups, tag, source_id)])
        player.starts[tag] = frame
        player.sounding[note.key, to] = tag
        player.pedalled.discard((note.key, to))

    def _starts(self, note: Note, groups: list[Voices], tag: int, source_id: int) -> list[Fields]:
        player = self.player(note.device, note.channel)
        return [
            {
                "action": Action.NOTE_ON,
                "source": source_id,
                **self.destination(group.path),
                "key": note.key + group.transpose,
                "value": note.velocity,
                "note": tag,
                "player": player.id,
                **{name: getattr(player, name) for name in ("bend", "shift", *EXPRESSION)},
            }
            for group in groups
        ]

    def lift(self, player: Player, key: int, to: str = "", frame: int = 0) -> None:
        if (key, to) in player.sounding:
            player.pedalled.add((key, to))
            self.pedal(player, player.is_pedal_down, frame)

    def lift_all(self, player: Player) -> None:
        player.pedalled.update(player.sounding)
        self.pedal(player, player.is_pedal_down)

    def pedal(self, player: Player, is_down: bool, frame: int = 0) -> None:
        """A note that was sent ahead of its time never ends before it has begun."""
        player.is_pedal_down = is_down
        if not is_down and player.pedalled:
            tags = [player.sounding.pop(key) for key in player.pedalled]
            player.pedalled.clear()
            ends = {tag: max(frame, player.starts.pop(tag, 0)) for tag in tags}
            self._store.post(
                [
                    {"action": Action.NOTE_OFF, "note": tag, "frame": end}
                    for tag, end in ends.items()
                ]
            )

    def bend(self, player: Player, *, only_held: bool = False) -> None:
        """Sends where its wheel stands now."""
        self._move(player, only_held, action=Action.BEND, value=player.bend, shift=player.shift)

    def express(self, player: Player, *, only_held: bool = False) -> None:
        fields = {name: getattr(player, name) for name in EXPRESSION}
        self._move(player, only_held, action=Action.EXPRESS, **fields)

    def lean_on(self, player: Player, key: int, pressure: float) -> None:
        if tag := player.sounding.get((key, "")):
            event = {"action": Action.EXPRESS, "player": player.id, "note": tag}
            self._store.post([event | {"pressure": pressure, "timbre": player.timbre}])

    def _move(self, player: Player, only_held: bool, **fields: float) -> None:
        """MPE gives a channel to one note after another, and the tail of the last must stay put."""
        held = (tag for key, tag in player.sounding.items() if key not in player.pedalled)
        tags = held if only_held else [0]
        self._store.post([fields | {"player": player.id, "note": tag} for tag in tags])

    def unplug(self, device: str | None) -> None:
        """Lets go of everything that a device was holding."""
        for name in [name for name in self._players if name[0] == device]:
            (player := self._players.pop(name)).is_pedal_down = False
            self.lift_all(player)

    def hush(self, player: Player) -> None:
        self._store.post([{"action": Action.HUSH, "player": player.id}])
        player.sounding.clear()
        player.pedalled.clear()
        player.starts.clear()

    def forget_keys(self) -> None:
        """After a panic, so that a stuck pedal or wheel does not spoil the next note."""
        self._players.clear()
