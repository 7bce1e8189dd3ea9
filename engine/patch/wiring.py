"""Reading one node: its type, inputs, settings and parameters."""

from dataclasses import replace
from functools import partial

from ..dsl.declare import NodeType
from ..nodes import NODE_TYPES
from ..values.paths import segments
from .document import Table, Tree
from .fields import Fields, items_of, one_of, text_of
from .junctions import SEND
from .model import Node, Wire
from .parameters import ParameterReader
from .report import Report
from .scope import Scope


class NodeReader:
    def __init__(self, values: ParameterReader, report: Report) -> None:
        self._values, self._report = values, report

    def typed(self, path: str, tree: Table, scope: Scope) -> Node | None:
        written = next(value for key, value in tree.entries if key.text.lower() == "type")
        with self._report.at(written.place):
            type_ = NODE_TYPES[one_of(NODE_TYPES, "node type")(text_of(written))]
            known = ("type", "description", *type_.inputs, *type_.parameters, *type_.settings)
            return self.node(
                path, type_, Fields(tree, f"a {type_.name}", known, self._report), scope
            )
        return None

    def node(self, path: str, type_: NodeType, fields: Fields, scope: Scope) -> Node:
        node = Node(path, type_, fields.place, scope.voices)
        for name, port in type_.inputs.items():
            if port.required:
                fields.require(name, "Name the node that feeds it")
            if name in fields:
                node.inputs[name] = self.wires(f"{path}/{name}", fields[name], scope)
        for name, declared in type_.settings.items():
            number = partial(self._values.number, domain=declared.domain)
            node.settings[name] = fields.value(name, number, declared.default.number)
        for name, declared in type_.parameters.items():
            if declared.up_to:
                domain = replace(declared.domain, high=node.settings[declared.up_to])
                declared = replace(declared, domain=domain)
            tree = fields.get(name) or Table(fields.place, [])
            node.drives[name] = self._values.drive(f"{path}/{name}", declared, tree, scope)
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
