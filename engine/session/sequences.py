"""A patch's patterns as tables for the audio thread."""

from collections.abc import Iterator, Mapping

import numpy as np

from ..native.records import address_of
from ..patch import model
from ..runtime.program import Hit, Pattern
from .circuit import Wiring
from .macros import expanded


def lay_out_patterns(wiring: Wiring, heard: Mapping[str, model.Pattern] | None) -> None:
    """Those that differ from the patterns that are `heard` now change over at the next bar."""
    patterns, slots = wiring.plan.surface.patterns, wiring.slots
    heard = patterns if heard is None else heard
    turns = [(each, int(heard.get(path) != each)) for path, each in patterns.items()]
    turns += [(each, -1) for path, each in heard.items() if patterns.get(path, each) != each]
    rows = []
    for pattern, turn in turns:
        found = list(_hits(wiring, pattern))
        hits = wiring.keep(Hit.allocate(len(found)))
        hits[:] = [row for _, row in found]
        steps = np.array([step for step, _ in found])
        first_hits = np.searchsorted(steps, np.arange(pattern.step_count + 1)).astype(np.int64)
        rows.append(
            Pattern.row(
                on=address_of(slots[f"{pattern.path}/on"]),
                swing=address_of(slots[f"{pattern.path}/swing"]),
                hits=address_of(hits),
                first_hits=address_of(wiring.keep(first_hits)),
                step_count=pattern.step_count,
                step_beats=pattern.step_beats,
                starts=-1,
                arpeggio=pattern.arpeggio,
                octaves=pattern.octaves,
                turn=turn,
            )
        )
    wiring.link("pattern", Pattern, rows)
    arpeggios = {each.to: slots[f"{each.path}/on"] for each in patterns.values() if each.arpeggio}
    for path, pool in wiring.pools.items():
        wiring.assign(
            pool.record["arpeggio"], address_of(arpeggios[path]) if path in arpeggios else 0
        )


def _hits(wiring: Wiring, pattern: model.Pattern) -> Iterator[tuple[int, tuple[float, ...]]]:
    surface = wiring.plan.surface
    transpose = sum(group.transpose for group in surface.voices if group.path == pattern.to)
    for hit in pattern.hits:
        if hit.steps and (pool := wiring.pools.get(pattern.to)):
            beats = (hit.steps - 1 + pattern.gate) * pattern.step_beats
            note = {"key": hit.key + transpose, "value": hit.value.number, "beats": beats}
            yield hit.step, Hit.row(pool=pool.address, **note)
        elif not hit.steps and (parameter := surface.parameters.get(pattern.to)):
            for each, value in expanded({parameter: hit.value}, surface.parameters).items():
                slot = address_of(wiring.slots[each.path])
                yield (
                    hit.step,
                    Hit.row(slot=slot, value=value.number, value_in_beats=value.in_beats),
                )
