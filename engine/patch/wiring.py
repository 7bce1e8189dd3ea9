"""Reading one node: its type, inputs, settings and parameters."""

from collections.abc import Collection
from dataclasses import replace

from ..dsl.declare import Input, NodeType
from ..nodes import NODE_TYPES
from ..nodes.formula import Formula
from ..values import units
from ..values.domain import Domain
from ..values.paths import segments
from ..values.units import parse_switch
from .document import Table, Text, Tree
from .fields import Fields, has_key, items_of, one_of, text_of
from .junctions import SEND
from .model import Node, Wire
from .parameters import ParameterReader
from .report import Report, refusal
from .scope import Scope
from .settings import SettingReader

COMMON_KEYS = ("type", "description", "align")

_ANY = Domain(low=-1000, high=1000)


class NodeReader:
    def __init__(self, values: ParameterReader, report: Report) -> None:
        self._values, self._report = values, report
        self._settings = SettingReader(values)

    def typed(self, path: str, tree: Table, scope: Scope) -> Node | None:
        written = next(value for key, value in tree.entries if key.text.lower() == "type")
        with self._report.at(written.place):
            type_ = NODE_TYPES[one_of(NODE_TYPES, "node type")(text_of(written))]
            if type_.name == "expr":
                return self._formula(path, type_, tree, scope)
            known = (*COMMON_KEYS, *type_.inputs, *type_.parameters, *type_.settings)
            return self.node(
                path, type_, Fields(tree, f"a {type_.name}", known, self._report), scope
            )
        return None

    def node(self, path: str, type_: NodeType, fields: Fields, scope: Scope) -> Node:
        node = Node(path, type_, fields.place, scope.voices)
        node.aligns_live = fields.value("align", parse_switch, scope.aligns_live)
        for name, port in type_.inputs.items():
            if port.required:
                fields.require(name, "Name the node that feeds it")
            if name in fields:
                node.inputs[name] = self.wires(f"{path}/{name}", fields[name], scope)
        node.settings = self._settings.read(type_.settings, fields, scope.folders)
        for name, declared in type_.meters.items():
            node.meters[name] = self._values.meter(f"{path}/{name}", declared, fields.place)
        for name, declared in type_.parameters.items():
            if declared.up_to:
                domain = replace(declared.domain, high=node.settings[declared.up_to])
                declared = replace(declared, domain=domain)
            tree = fields.get(name) or Table(fields.place, [])
            node.drives[name] = self._values.drive(f"{path}/{name}", declared, tree, scope)
        return node

    def _formula(self, path: str, type_: NodeType, tree: Table, scope: Scope) -> Node:
        """Each name in it is a key of the node, with a signal or a value, or else a signal."""
        keys = [key.text.lower() for key, _ in tree.entries]
        text = Fields(tree, "an expr", keys, self._report).value("formula", str, "0")
        line = next(
            (v.place for key, v in tree.entries if key.text.lower() == "formula"), tree.place
        )
        names: Collection[str] = keys
        with self._report.at(line, "formula"):
            names = Formula(text).names
            if taken := next((name for name in names if name in (*COMMON_KEYS, "formula")), ""):
                raise refusal(f"'{taken}' is a key of every node", "Choose another name")
        own = [name for name in names if name not in (*COMMON_KEYS, "formula")]
        fields = Fields(tree, "this expr", (*COMMON_KEYS, "formula", *own), self._report)
        node = self.node(path, type_, fields, scope)
        node.type = replace(type_, inputs={name: Input(name, None, True) for name in own})
        for name in own:
            given = fields.get(name) or Text(line, name)
            is_value = has_key(given, "value", "min", "max", "type") or (
                isinstance(given, Text) and not scope.find(given.text) and units.read(given.text)
            )
            if is_value:
                node.inputs[name] = [Wire(self._values.control(f"{path}/{name}", given, _ANY))]
            else:
                node.inputs[name] = self.wires(f"{path}/{name}", given, scope)
        return node

    def wires(self, path: str, tree: Tree, scope: Scope) -> list[Wire]:
        """A name, a list to sum, or a mapping of sends, whose levels become parameters."""
        wires, subject = [], path.rpartition("/")[2]
        for item in items_of(tree):
            sends = item.entries if isinstance(item, Table) else [(item, None)]
            for name, level in sends:
                with self._report.at(name.place, subject):
                    wires.append(wire := scope.wire(text_of(name)))
                    if level:
                        send = f"{path}/{segments(text_of(name))}"
                        wire.send = self._values.drive(send, SEND, level, scope)
        if not (tree.entries if isinstance(tree, Table) else items_of(tree)):
            self._report.error(tree.place, f"'{subject}' is empty", "Name the node that feeds it")
        return wires
