"""Macros and morphs, as the values that they write.

Both are straight lines along their targets' scales, as ramps are. So a ramp of a macro is exactly
a ramp of each target, and a hand on one target ends that ramp alone.
"""

from collections.abc import Callable, Mapping

from ..patch.model import Parameter
from ..values.domain import DEFAULT_TEMPO
from ..values.units import Quantity

Values = dict[Parameter, Quantity]
Restraint = Callable[[Values], Values]


def expanded(
    values: Mapping[Parameter, Quantity], known: Mapping[str, Parameter], allowed: Restraint = dict
) -> Values:
    """The values with those of their macros' targets. One that is given outright wins.

    A macro moves its targets only as far as it is `allowed` to move itself.
    """
    result, moved = dict(values), [each for each in values if each.targets]
    while moved:
        macro = moved.pop()
        if (value := allowed({macro: result[macro]}).get(macro)) is None:
            continue
        number = macro.domain.clamp(value.at(DEFAULT_TEMPO, macro.domain.unit))
        for path, ends in macro.targets.items():
            if (target := known[path]) not in result:
                position = macro.domain.to_position(number)
                result[target] = Quantity(target.domain.from_position(position, ends))
                moved += [target] * bool(target.targets)
    return result


def between(first: Values, second: Values, position: float, tempo: float) -> Values:
    """What only one of the scenes has stands, in the other, at its value in the file."""
    values = {}
    for each in first | second:
        start, end = (scene.get(each, each.value) for scene in (first, second))
        if not (0 < position < 1 and each.domain.continuous) or start == end:
            values[each] = start if position < 0.5 else end
        else:
            low, high = (each.domain.clamp(q.at(tempo, each.domain.unit)) for q in (start, end))
            values[each] = Quantity(each.domain.from_position(position, (low, high)))
    return values
