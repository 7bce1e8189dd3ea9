"""The parameters of a patch that is not playing yet. Nothing is compiled."""

from collections.abc import Sequence

from ..engine.commands.table import Reply
from ..engine.patch.model import Surface
from ..engine.patch.outline import outlined
from ..engine.patch.resolve import read_patch
from ..engine.patch.setlist import read_set_list
from ..engine.patch.source import PatchSource
from ..engine.values.folders import Folders
from .rig import load_nodes


def outline_of(patch: str, folders: Folders, nodes: Sequence[str]) -> Reply:
    """For a set list, those of its first song and its rig."""
    if not patch:
        return outlined(Surface(""))
    load_nodes(nodes)
    source = PatchSource.open(patch, folders)
    if not (set_list := read_set_list(source)):
        return outlined(read_patch(source).surface)
    parts = filter(None, [set_list.songs[0], set_list.rig])
    song, *rig = (read_patch(PatchSource.open(p.patch, source.folders)).surface for p in parts)
    return outlined(song.over(*rig) if rig else song)
