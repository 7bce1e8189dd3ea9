"""Works out how one circuit takes over from another without a click.

A stage that an edit leaves alone keeps its memory and runs once. One that it changes or removes
goes on as a ghost for the length of a fade, beside a successor that starts from its state.
"""

from dataclasses import dataclass, field

import numpy as np

from ..compiler.plan import Buffer, Memory
from ..native.records import Rows
from ..patch.order import components
from .bodies import Body


@dataclass
class Handover:
    order: list[Body]  # Ghosts among them.
    ghosts: set[Body]
    changed: set[Body]
    copies: list[tuple[Rows, Rows]] = field(default_factory=list)  # Addresses to and from.
    empty: set[Body] = field(default_factory=set)  # Those whose delays start with nothing in them.


def outputs(body: Body) -> list[Buffer]:
    return [buffer for instance in body.stage.instances for buffer in instance.outputs]


def plan_handover(old: list[Body], new: list[Body]) -> Handover:
    """Gives each of the `new` bodies its memory."""
    alike = {body.signature(): body for body in old}
    heirs = {body: before for body in new if (before := alike.get(body.signature()))}
    unchanged = set(heirs)
    # A looper or a convolution cannot run twice, and must not start again for a small change.
    by_memory = {memory: body for body in old if (memory := _unshared_memory(body))}
    for body in new:
        before = by_memory.get(_unshared_memory(body))
        if body not in heirs and before and outputs(before) == outputs(body):
            heirs[body] = before

    afresh: set[Body] = set()
    while True:
        ghosts = [body for body in old if body not in heirs.values()]
        order = _schedule(new, ghosts, heirs)
        # Two tails that swap places would each wait for the other, so one of them starts again.
        tangled = [body for knot in order if len(knot) > 1 for body in knot if body in heirs]
        if not tangled:
            break
        lost = min(
            tangled, key=lambda body: (bool(_unshared_memory(body)), body.stage.kernel.hides)
        )
        afresh.add(lost)
        del heirs[lost]

    changed = {body for body in new if body not in heirs}
    handover = Handover([body for knot in order for body in knot], set(ghosts), changed)
    known = {memory.key: (body, memory, lanes) for body in old for memory, lanes in body.memories()}
    for body in new:
        if body in unchanged and body in heirs:
            body.cells, body.lines = heirs[body].cells, heirs[body].lines
        else:
            _inherit(body, {} if body in afresh else known, body in heirs, handover)
    return handover


def _unshared_memory(body: Body) -> frozenset[object]:
    runs_once = body.stage.kernel.lines_run_once
    memories = () if body.pool else body.memories()
    return frozenset(each.key for each, _ in memories if any(runs_once[n] for n in each.lines))


def _schedule(new: list[Body], ghosts: list[Body], heirs: dict[Body, Body]) -> list[list[Body]]:
    maker = {buffer: body for body in new for buffer in outputs(body)}
    ghost_of = {buffer: body for body in ghosts for buffer in outputs(body)}
    old_maker, haunting = maker | ghost_of, set(ghosts)

    def waits_for(body: Body) -> list[Body]:
        ports = [port for instance in body.stage.instances for port in instance.inputs]
        makers = old_maker if body in haunting else maker
        read = [makers[port] for port in ports if isinstance(port, Buffer) and port in makers]
        if body in haunting or body in heirs:
            return read
        faded = (buffer._replace(channel=0) for buffer in outputs(body))
        return read + [ghost_of[buffer] for buffer in faded if buffer in ghost_of]

    # Ghosts go first where they can, so a line that both write keeps the newer sound.
    return components([*ghosts, *new], waits_for)


def _inherit(
    body: Body, known: dict[object, tuple[Body, Memory, Rows]], is_alone: bool, handover: Handover
) -> None:
    kernel, shared, carried = body.stage.kernel, {}, []
    for memory, lanes in body.memories():
        if memory.key not in known:
            continue
        before, old, old_lanes = known[memory.key]
        if before.pool is not body.pool:
            continue
        # Lines lie lane by lane, so they pass on only where every lane keeps its place.
        instances = len(before.stage.instances), len(body.stage.instances)
        can_share = before.stage.kernel.lanes == kernel.lanes and lanes[0] == old_lanes[0]
        can_share &= instances[0] == instances[1]
        for number, old_number in zip(memory.lines, old.lines, strict=True):
            if can_share and (is_alone or not kernel.lines_run_once[number]):
                shared[number] = [unit[old_number] for unit in before.lines]
        count = min(len(lanes), len(old_lanes))
        carried.append((memory, lanes[:count], before.cell_addresses(old, old_lanes[:count])))
    body.allocate(shared)
    handover.copies += [
        (np.ravel(body.cell_addresses(memory, lanes)), np.ravel(sources))
        for memory, lanes, sources in carried
    ]
    if len(shared) < len(kernel.lines):
        handover.empty.add(body)
