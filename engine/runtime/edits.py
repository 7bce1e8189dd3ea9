"""Giving a program a new circuit while it sounds."""

from ..native import Value, select, when
from . import ramps, transport, voices
from .core import Core
from .program import Circuit, Handover, Life, Program

FADE_SECONDS = 0.02


def take_over(core: Core, program: Program, circuit: Circuit, fade: Value) -> None:
    """Its copies move state across, point the voices at their new units, and mark what has died."""
    with when(program.life != Life.FINISHED):
        for copy in circuit.copies.each(circuit.copy_count):
            copy.to[0] = copy.source[0]
        program.circuit, program.stale = circuit, -1
        for unit in circuit.units.each(circuit.unit_count):
            unit.awake = (unit.has_voices == 0) | (unit.is_ghost != 0)
        for pool in circuit.each_pool():
            for voice in voices.in_use(pool):
                voice.unit.awake += 1
        ramps.forget_dead(core)
        ramps.aim(core, program.handover, 0.0, 0)
        ramps.aim(core, program.handover, 1.0, fade)
        next_bar = core.clock.next_multiple(core.clock.bar_beats)
        program.turning_beat = select(transport.is_running(core), next_bar, 0.0)
    circuit.pointer_to("handover").release(Handover.FADING)


def settle(core: Core, program: Program) -> None:
    """Once the fade is over, Python may free the ghosts and the circuit before."""
    circuit = program.circuit
    with when((circuit.handover == Handover.FADING) & (program.handover.end <= core.clock.frame)):
        circuit.pointer_to("handover").release(Handover.SETTLED)
