"""Names in a patch, and what each refers to."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..runtime.program import MAX_CHANNELS
from ..values import units
from ..values.errors import quoted, spelling_hint
from ..values.folders import Folders
from ..values.paths import fold, segment
from .model import LiveInput, NoteFilter, NoteSignal, Output, SongInput, Source, Voices, Wire
from .report import refusal

NOTE_SIGNALS = (
    "note.freq",
    "note.gate",
    "note.velocity",
    "note.key",
    "note.pressure",
    "note.timbre",
)
RESERVED = ("in", "input", "note")


@dataclass
class Member:
    name: str
    source: Source
    inside: "Scope | None" = None


@dataclass
class Scope:
    """A group's names. An included patch has no `parent`, so it cannot see its host's."""

    path: str
    folders: Folders = field(default_factory=Folders)  # Where the file that it is written in is.
    aligns_live: bool = False
    parent: "Scope | None" = None
    voices: Voices | None = None
    filters: tuple[NoteFilter, ...] = ()
    inlet: Output | None = None  # What `in` means.
    live: Output | LiveInput = field(default_factory=LiveInput)  # What `input` means.
    members: dict[str, Member] = field(default_factory=dict)

    def path_of(self, name: str) -> str:
        return f"{self.path}/{segment(name)}"

    def add(self, member: Member) -> None:
        folded = fold(segment(member.name))
        check_name(member.name)
        if folded.partition(".")[0] in RESERVED:
            raise refusal(f"{quoted(member.name)} is a reserved word", "Choose another name")
        if folded in self.members:
            raise refusal(f"{quoted(member.name)} names both a control and a node", "Rename one")
        self.members[folded] = member

    def find(self, name: str) -> Wire | None:
        word = name.lower()
        if word == "in" and self.inlet:
            return Wire(self.inlet)
        if word == "input":
            return Wire(self.live)
        if word.startswith("input."):
            most = MAX_CHANNELS if isinstance(self.live, LiveInput) else 2
            return Wire(self.live, units.parse_whole(word.removeprefix("input."), 1, most) - 1)
        if word in NOTE_SIGNALS:
            if not self.voices:
                hint = "Put this node in a group that has 'voices: 8'"
                raise refusal(f"{quoted(name)} exists only in a polyphonic group", hint)
            return Wire(NoteSignal(word.removeprefix("note.")))
        for scope in self._outward():
            if member := scope.members.get(fold(segment(name))) or scope._descend(fold(name)):
                return Wire(member.source)
        return Wire(SongInput()) if word == "song" else None

    def wire(self, name: str) -> Wire:
        if found := self.find(name):
            return found
        if name.lower() == "in":
            raise refusal("this group has no 'in' to read", "For live audio, write 'input'")
        raise refusal(f"nothing is called {quoted(name)}", spelling_hint(name, self.names()))

    def names(self) -> list[str]:
        visible = [name for scope in self._outward() for name in scope._names_below()]
        return [*visible, "input", *["in"] * bool(self.inlet), *NOTE_SIGNALS * bool(self.voices)]

    def _outward(self) -> Iterator["Scope"]:
        yield self
        if self.parent:
            yield from self.parent._outward()

    def _descend(self, path: str) -> Member | None:
        first, _, rest = path.partition("/")
        member = self.members.get(first)
        if member and rest:
            return member.inside._descend(rest) if member.inside else None
        return member

    def _names_below(self) -> Iterator[str]:
        for member in self.members.values():
            yield member.name
            if member.inside:
                yield from (f"{member.name}/{name}" for name in member.inside._names_below())


def check_name(name: str) -> None:
    if not name or len(name) > 64 or not segment(name).isprintable() or "=" in name:
        hint = "A name has 1 to 64 printable characters, and no '='"
        raise refusal(f"{quoted(name)} could not be used in a path", hint)
