"""Reading macros, scenes, and the paths that scenes leave alone."""

from functools import partial

from ..values.errors import quoted
from ..values.paths import Directory, is_within
from .document import Tree
from .fields import Fields, entries_of, items_of, pair_of, text_of
from .house import HOUSE
from .model import Parameter, Scene, Surface
from .order import components
from .parameters import ParameterReader
from .report import Report, refusal


def within(surface: Surface, group: str, *more: Parameter) -> Directory[Parameter]:
    inside = {path: each for path, each in surface.parameters.items() if is_within(path, group)}
    return Directory(group, inside | {each.path: each for each in more})


class SceneReader:
    def __init__(self, surface: Surface, values: ParameterReader, report: Report) -> None:
        self._surface, self._values, self._report = surface, values, report

    def macros(self) -> None:
        parameters = self._surface.parameters
        for path, fields in self._values.macros:
            paths = within(self._surface, path.rpartition("/")[0])
            for key, ends in fields.entries("targets"):
                with self._report.at(key.place, "targets"):
                    target = paths.find(key.text).require_free()
                    number = partial(self._values.number, domain=target.domain, path=target.path)
                    parameters[path].targets[target.path] = pair_of(ends, number)
        places = {path: fields.place for path, fields in self._values.macros}
        for first, *others in components(places, lambda path: parameters[path].targets):
            if others or first in parameters[first].targets:
                self._report.error(places[first], f"the macro {first} would move itself")

    def read(self, group: str, fields: Fields) -> None:
        """The scenes of a group, or of an included patch, go by its path and then their name."""
        if "scenes" not in fields and "exempt" not in fields:
            return
        paths = within(self._surface, group, HOUSE["tempo"], HOUSE["master"])
        prefix = "".join(f"{name}/" for name in group.split("/")[2:])
        for key, tree in fields.entries("scenes"):
            self._surface.scenes[prefix + key.text] = self._scene(key.text, tree, paths)
        for item in items_of(fields["exempt"]) if "exempt" in fields else ():
            with self._report.at(item.place, "exempt"):
                found = paths.find_all(text_of(item).removesuffix("/*"))
                self._surface.exempt.update(each.path for each in found)

    def _scene(self, name: str, tree: Tree, paths: Directory[Parameter]) -> Scene:
        scene = {}
        for key, value in entries_of(tree, f"the scene {quoted(name)}", self._report):
            with self._report.at(key.place, name):
                each = paths.find(key.text).require_free()
                if each.path in scene:
                    raise refusal(f"{each.path} is given twice")
                scene[each.path] = self._values.quantity(text_of(value), each.domain, each.path)
        return scene
