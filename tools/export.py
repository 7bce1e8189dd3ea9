"""`sideman export`: a patch's controls as a session for Open Stage Control."""

import json
import re
from collections.abc import Sequence
from functools import partial
from itertools import count

from ..bridges.osc.settings import PORT
from ..engine.commands.client import Client
from ..engine.commands.table import Caller, Reply
from ..engine.values.errors import SidemanError, quoted
from ..engine.values.folders import write_whole
from ..engine.values.paths import segment
from .home import home
from .outline import outline_of
from .printing import Output

_CELL = 96
_BUTTONS = ("start", "stop", "tap", "previous", "next", "undo", "sync/norm", "panic")


def export(
    caller: Caller,
    _output: Output,
    patch: str = "",
    output: str = "",
    target: str = "",
    nodes: Sequence[str] = (),
    overwrite: bool = False,
) -> Reply:
    engine = Client(home(), caller)
    outline = outline_of(patch, caller.folders, nodes) if patch else engine.ask("outline")
    port = PORT if patch else engine.ask("status")["osc"]["port"]
    if not re.fullmatch(r"[\w.-]+:\d{1,5}", target := target or f"127.0.0.1:{port}"):
        raise SidemanError("bad_argument", f"target: {quoted(target)} is not HOST:PORT")
    name = re.sub(r"[^\w-]", "_", outline["root"][1:]) or "sideman"
    file = caller.folders.destination(output or f"{name}.json", ".json", overwrite)
    content = _Layout(target).root(outline)
    session = {"createdWith": "Open Stage Control", "version": "1.26.0", "type": "session"}
    write_whole(file, json.dumps(session | {"content": content}, indent=1).encode())
    return {
        "outputs": [{"path": str(file)}],
        "run": f"open-stage-control --osc-port 5511 --load {file}",
    }


def _text(name: str) -> str:
    """Open Stage Control runs what is between braces, and draws an icon for a caret."""
    return re.sub(r"[{}<>^]", "_", name)


class _Layout:
    """Knobs send along the parameter's scale, from 0 to 1, so they need know nothing of it."""

    def __init__(self, target: str) -> None:
        self._target, self._ids = target, count(1)

    def _widget(self, type_: str, **properties: object) -> Reply:
        sends = (
            {"target": self._target, "decimals": 5} if "address" in properties else {"bypass": True}
        )
        return {"type": type_, "id": f"{type_}_{next(self._ids)}", **sends, **properties}

    def root(self, outline: Reply) -> Reply:
        cards: dict[str, dict[str, list[Reply]]] = {}
        for each in outline["parameters"]:
            _, patch, *names = each["path"].split("/")
            tab = (
                names[0]
                if len(names) > 2 and names[1] not in ("in", "out") and "mod" not in names[:3]
                else patch
            )
            holder = [name for name in names[:-1] if name != tab]
            cards.setdefault(tab, {}).setdefault("/".join(holder) or tab, []).append(each)
        tabs = [
            self._widget(
                "tab", label=_text(tab), widgets=[self._card(*each) for each in held.items()]
            )
            for tab, held in cards.items()
        ]
        greetings = (f"send('{self._target}', '/sideman/{n}', 1)" for n in ("meters", "sync/norm"))
        stage = self._stage(outline)
        return self._widget("root", id="root", tabs=[stage, *tabs], onCreate="\n".join(greetings))

    def _stage(self, outline: Reply) -> Reply:
        tap = partial(self._widget, "button", mode="tap", width=2 * _CELL, height=_CELL)
        buttons = [
            tap(label=name.removesuffix("/norm"), address=f"/sideman/{name}") for name in _BUTTONS
        ]
        buttons[-1]["colorWidget"] = "red"
        buttons += [
            tap(label=_text(name), address="/sideman/scene", on=number)
            for number, name in enumerate(outline["scenes"], 1)
        ]
        macros = [each for each in outline["parameters"] if each["is_macro"]]
        house = [
            each for each in outline["house"] if each["labels"][-1] in ("master", "tempo", "morph")
        ]
        cards = [self._card("engine", house), *([self._card("macros", macros)] if macros else [])]
        return self._widget("tab", label="stage", widgets=buttons + cards)

    def _card(self, title: str, parameters: list[Reply]) -> Reply:
        cells = [self._cell(each) for each in parameters]
        row = self._widget("panel", layout="horizontal", expand=True, widgets=cells)
        heading = self._widget("text", default=_text(title), height=24)
        size = {"width": _CELL * min(len(cells), 10) + 24, "height": _CELL + 84}
        return self._widget("panel", layout="vertical", widgets=[heading, row], **size)

    def _cell(self, parameter: Reply) -> Reply:
        kind = parameter["kind"]
        control = partial(self._widget, address=f"{parameter['path']}/norm", expand=True)
        if kind == "choice":
            names = (_text(segment(each)) for each in parameter["choices"])
            widget = control("dropdown", values={name: n for n, name in enumerate(names)})
            widget["address"] = parameter["path"]
        elif kind in ("toggle", "button"):
            widget = control("button", mode="toggle" if kind == "toggle" else "push", label=False)
        else:
            is_fader = kind == "meter" or parameter["scale"] == "fader"
            widget = control("fader" if is_fader else "knob", interaction=kind != "meter")
        label = self._widget("text", default=_text(parameter["labels"][-1]), height=24)
        return self._widget("panel", layout="vertical", width=_CELL, widgets=[widget, label])
