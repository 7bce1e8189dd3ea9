"""A patch as plain data, for a client that builds controls from it."""

from typing import Any

from ..values.domain import DEFAULT_TEMPO
from ..values.units import Unit
from .house import HOUSE
from .model import Parameter, Surface

Data = dict[str, Any]


def outlined(surface: Surface) -> Data:
    own = (each for each in surface.parameters.values() if not each.driven_by)
    kinds = {path: line.partition(",")[0] for path, line in surface.flow.items()}
    return {
        "patch": surface.labels.get(f"/{surface.name}"),
        "root": f"/{surface.name}",
        "parameters": [_outlined(surface, each) for each in own],
        "house": [_outlined(surface, each) for each in HOUSE.values()],
        "nodes": [{"path": p, "type": kind, **surface.wiring[p]} for p, kind in kinds.items()],
        "scenes": list(surface.scenes),
        "patterns": list(surface.patterns),
        "has_voices": bool(surface.voices),
    }


def _outlined(surface: Surface, parameter: Parameter) -> Data:
    names, domain = parameter.path.split("/"), parameter.domain
    labels = (surface.labels.get("/".join(names[: n + 1]), names[n]) for n in range(1, len(names)))
    usual = domain.clamp(parameter.value.at(surface.tempo or DEFAULT_TEMPO, domain.unit))
    return {
        "path": parameter.path,
        "labels": list(labels),
        "kind": "meter" if parameter.is_meter else domain.kind.value,
        "min": float(domain.low),
        "max": float(domain.high),
        "step": domain.step,
        "scale": domain.scale.name.lower(),
        "unit": "%" if domain.unit is Unit.PROPORTION else domain.unit.symbol,
        "choices": list(domain.choices),
        "default": usual,
        "default_text": domain.display(parameter.value),
        "zero": domain.to_position(0.0) if domain.low < 0 < domain.high else 0,
        "help": parameter.help,
        "is_macro": parameter.is_macro,
    }
