"""A patch's parameters as plain data, for a client that builds controls from them."""

from typing import Any

from .model import Parameter, Surface


def outlined(surface: Surface) -> dict[str, Any]:
    free = (each for each in surface.parameters.values() if not (each.driven_by or each.is_meter))
    return {
        "patch": surface.labels.get(f"/{surface.name}"),
        "parameters": [_outlined(surface, each) for each in free],
    }


def _outlined(surface: Surface, parameter: Parameter) -> dict[str, Any]:
    names, domain = parameter.path.split("/"), parameter.domain
    labels = (surface.labels.get("/".join(names[: n + 1]), names[n]) for n in range(1, len(names)))
    return {"path": parameter.path, "labels": list(labels), "min": domain.low, "max": domain.high}
