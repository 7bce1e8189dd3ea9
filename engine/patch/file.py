"""One patch file's top level, and the files that it uses."""

from pathlib import Path

from ..values.errors import quoted
from ..values.folders import Folders
from . import document
from .fields import Fields, is_blank, require_format
from .report import Report, refusal
from .source import PatchSource

FORMAT = 1
DEEPEST_USE = 16
BODY_KEYS = ("description", "nodes", "controls", "out", "align", "scenes", "exempt", "patterns")

TOP_KEYS = (
    *BODY_KEYS,
    "format",
    "name",
    "tempo",
    "metre",
    "count_in",
    "midi",
    "osc",
    "use",
    "set",
    "folder",
    "ai",
)


class PatchFile:
    """A parsed patch file. One that has `use` at its top is another patch with new values."""

    def __init__(self, source: PatchSource, report: Report, users: tuple[Path | None, ...]) -> None:
        self.source, self.users = source, (*users, source.path)
        tree = document.parse(source.text, source.file, report)
        if is_blank(tree):
            raise report.give_up(tree.place, "the patch is empty", "It needs 'nodes' and 'out'")
        self.fields = Fields(tree, "a patch", TOP_KEYS, report)
        require_format(self.fields, FORMAT, "patch")
        folders = source.folders
        base = self.fields.value("folder", Path(folders.base).joinpath, Path(folders.base))
        self.folders = Folders(str(base), folders.allowed)

    def use(self, name: str) -> "PatchFile":
        source = PatchSource.open(name, self.folders)
        self.fields.report.reading(source.path or Path())
        if source.path in self.users:
            raise refusal(f"{quoted(name)} would include itself")
        if len(self.users) > DEEPEST_USE:
            raise refusal(f"patches include each other more than {DEEPEST_USE} deep")
        return PatchFile(source, self.fields.report, self.users)

    def layers(self) -> list["PatchFile"]:
        """This file, then each one that it is a variation of."""
        fields = self.fields
        if "use" not in fields:
            return [self]
        for key in ("nodes", "controls", "out"):
            if key in fields:
                hint = "To add to that patch, put 'use' in an entry under 'nodes'"
                fields.report.error(fields[key].place, f"'use' leaves no room for '{key}'", hint)
        base = fields.value("use", self.use, None)
        if base is None:
            raise fields.report.failure()
        return [self, *base.layers()]
