"""Reading a node's settings."""

from functools import partial
from pathlib import Path
from typing import Any

from ..dsl.settings import Form, Setting
from ..dsl.sound import MOST_SAMPLES, Sound
from ..dsl.take import AudioTake
from ..values.domain import Kind
from ..values.folders import Folders
from .document import Tree
from .fields import Fields, items_of, text_of
from .mappings import key_range
from .parameters import ParameterReader
from .report import Report


class SettingReader:
    """Decodes each audio file once, however many nodes name it."""

    def __init__(self, values: ParameterReader) -> None:
        self._values = values
        self._sounds: dict[Path, Sound] = {}

    def read(
        self, settings: dict[str, Setting], fields: Fields, folders: Folders
    ) -> dict[str, Any]:
        found = {}
        for name, setting in settings.items():
            if setting.required:
                fields.require(name, setting.help.rstrip("."))
            read = partial(self._one, setting, folders, fields.report)
            found[name] = fields.tree(name, read, setting.default)
        return found

    def _one(self, setting: Setting, folders: Folders, report: Report, tree: Tree) -> Any:
        match setting.form:
            case Form.FILE:
                return self._sound(report.reading(folders.reach(text_of(tree))))
            case Form.STREAM:
                path = report.reading(folders.reach(text_of(tree)))
                AudioTake(path, None).close()
                return path
            case Form.KEYS:
                return key_range(tree)
            case Form.TEXT:
                return text_of(tree)
            case Form.ROWS:
                rows = (Fields(row, "an entry", setting.columns, report) for row in items_of(tree))
                return [self.read(setting.columns, row, folders) for row in rows]
        domain = setting.domain
        number = self._values.number(text_of(tree), domain)
        if domain.kind is Kind.CHOICE:
            return domain.choices[int(number)]
        return number if domain.continuous else bool(number)

    def _sound(self, path: Path) -> Sound:
        if path not in self._sounds:
            sound = Sound(path)
            if sum(each.audio.size for each in (sound, *self._sounds.values())) > MOST_SAMPLES:
                raise sound.refusal(f"takes the patch's samples over {MOST_SAMPLES >> 18} MB")
            self._sounds[path] = sound
        return self._sounds[path]
