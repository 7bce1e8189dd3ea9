"""Reading a set list. Its patches are only named here."""

from dataclasses import dataclass, field
from functools import partial

from ..values import units
from ..values.domain import DEFAULT_TEMPO, TEMPO
from ..values.errors import quoted
from ..values.units import Metre
from . import document
from .fields import Fields, has_key, items_of, require_format, text_of
from .model import Surface
from .parameters import ParameterReader
from .report import Place, Report
from .source import PatchSource

FORMAT = 1
MOST_SONGS = 200

_SONG_KEYS = ("name", "patch", "scene", "tempo", "metre", "count_in", "set", "notes")


@dataclass(frozen=True)
class Song:
    name: str
    patch: str
    place: Place
    scene: str = ""
    tempo: float | None = None
    metre: Metre | None = None
    count_in: int | None = None
    notes: str = ""
    values: dict[str, tuple[str, Place]] = field(default_factory=dict)  # As written, by path.


@dataclass(frozen=True)
class SetList:
    name: str
    rig: Song | None
    songs: list[Song]


def parse_bars(text: str) -> int:
    return units.parse_whole(text.lower().removesuffix("s").removesuffix("bar"), 0, 8)


def read_set_list(source: PatchSource) -> SetList | None:
    """None if the file has no `songs` and no `rig`, and so is a patch."""
    tree = document.parse(source.text, source.file, report := Report())
    if not has_key(tree, "songs", "rig"):
        return None
    report.code = "invalid_set_list"
    fields = Fields(tree, "a set list", ("format", "name", "description", "rig", "songs"), report)
    require_format(fields, FORMAT, "set list")
    fields.require("songs")
    entries = items_of(fields["songs"]) if "songs" in fields else []
    if "songs" in fields and not 0 < len(entries) <= MOST_SONGS:
        raise report.give_up(fields["songs"].place, f"a set list has 1 to {MOST_SONGS} songs")
    songs = [_song(Fields(entry, "a song", _SONG_KEYS, report)) for entry in entries]
    rig = fields.value("rig", lambda name: Song("rig", name, fields["rig"].place), None)
    name = fields.value("name", str, source.path.stem if source.path else "untitled")
    report.stop_if_failed()
    return SetList(name, rig, songs)


def _song(fields: Fields) -> Song:
    fields.require("patch", "Name a patch file, or a bundled patch")
    patch, values = fields.value("patch", str, ""), {}
    for key, tree in fields.entries("set"):
        with fields.report.at(key.place, f"set {quoted(key.text)}"):
            values[key.text] = text_of(tree), key.place
    reader = ParameterReader(Surface(""), DEFAULT_TEMPO, fields.report)
    return Song(
        fields.value("name", str, patch.rpartition("/")[2].partition(".")[0]),
        patch,
        fields.place,
        fields.value("scene", str, ""),
        fields.value("tempo", partial(reader.number, domain=TEMPO), None),
        fields.value("metre", units.parse_metre, None),
        fields.value("count_in", parse_bars, None),
        fields.prose("notes"),
        values,
    )
