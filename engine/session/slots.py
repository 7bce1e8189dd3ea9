"""A parameter's memory on the audio thread."""

from ..patch.model import Parameter
from ..runtime.program import Motion, Slot
from ..values.domain import Kind
from ..values.units import Quantity, Unit

_MOTIONS = {Kind.NUMBER: Motion.GLIDES, Kind.BUTTON: Motion.PULSES}


def slot_at_rest(
    parameter: Parameter, quantity: Quantity, tempo: float, rate: int, program: int
) -> tuple[float, ...]:
    domain = parameter.domain
    value = domain.clamp(quantity.at(tempo, domain.unit))
    return Slot.row(
        now=value,
        next=value,
        target=value,
        goal=domain.scale.warp(value),
        beats=quantity.number * quantity.in_beats,
        low=domain.low,
        high=domain.high,
        is_frequency=domain.unit is Unit.HERTZ,
        scale=domain.scale,
        motion=Motion.GLIDES if parameter.smooth else _MOTIONS.get(domain.kind, Motion.STEPS),
        smoothing=round(parameter.smooth * rate),
        program=program,
    )


def open_fader(program: int) -> tuple[float, ...]:
    return Slot.row(now=1, next=1, target=1, goal=1, high=1, program=program)


def fits(old: Parameter, new: Parameter) -> bool:
    """Whether one can go on in the other's slot."""
    return (old.domain, old.smooth) == (new.domain, new.smooth)
