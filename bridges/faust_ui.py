"""A patch's outline in the JSON with which a FAUST program describes its controls."""

from typing import Any

Data = dict[str, Any]

_TYPES = {"number": "hslider", "toggle": "checkbox", "button": "button", "choice": "nentry"}


def faust_ui(outline: Data, inputs: int, outputs: int) -> Data:
    groups: dict[str, list[Data]] = {"": []}
    for parameter in outline["parameters"]:
        names, holder = parameter["path"].split("/")[1:], ""
        for name, label in zip(names[:-1], parameter["labels"], strict=False):
            if (path := f"{holder}/{name}") not in groups:
                groups[path] = []
                groups[holder].append({"type": "vgroup", "label": label, "items": groups[path]})
            holder = path
        groups[holder].append(_widget(parameter))
    name = outline["patch"] or ""
    return {"name": name, "inputs": inputs, "outputs": outputs, "meta": [], "ui": groups[""]}


def _widget(parameter: Data) -> Data:
    kind, low, high = parameter["kind"], parameter["min"], parameter["max"]
    choices = (f"'{_plain(name)}':{number}" for number, name in enumerate(parameter["choices"]))
    meta = {
        "unit": parameter["unit"].strip("%"),
        "scale": "log" * (parameter["scale"] == "log"),
        "style": f"menu{{{';'.join(choices)}}}" * (kind == "choice"),
        "tooltip": parameter["help"],
    }
    widget = {
        "type": _TYPES.get(kind, "hbargraph"),
        "label": parameter["labels"][-1],
        "shortname": "_".join(parameter["path"].split("/")[2:]),
        "address": parameter["path"],
        "meta": [{key: value} for key, value in meta.items() if value],
    }
    if kind in ("number", "choice"):
        step = 1 if kind == "choice" else parameter["step"] or min((high - low) / 1000, 1)
        widget |= {"init": parameter["default"], "step": step}
    return widget | ({} if kind in ("toggle", "button") else {"min": low, "max": high})


def _plain(name: str) -> str:
    return name.translate(str.maketrans("';{}", "\N{RIGHT SINGLE QUOTATION MARK},()"))
