"""Tempo, bars and the start of the song, and the signals that tell nodes of them."""

from ..native import F32, F64, I32, I64, Operand, Value, maximum, select, subroutine, when
from . import ramps
from .core import Core
from .program import STOPPED, TICK


def is_running(core: Core) -> Value:
    return core.transport.target > 0


@subroutine
def follow_tempo(core: Core) -> None:
    """A ramp whose length is in beats stretches, so that it still ends on its beat."""
    clock = core.clock
    beats_per_frame = ramps.value_at(core.tempo, clock.frame) / (clock.rate * 60)
    with when(beats_per_frame != clock.beats_per_frame):
        clock.anchor_beat = clock.beat()
        clock.anchor_frame = clock.frame
        clock.beats_per_frame = beats_per_frame
        for slot in core.moving.chain("following"):
            with when((slot.end_beat > 0) & (slot.end > clock.frame)):
                ramps.aim(
                    core, slot, slot.target, maximum(clock.frame_at(slot.end_beat) - clock.frame, 0)
                )
        with when(clock.downbeat > clock.beat()):
            clock.downbeat_frame = clock.frame_at(clock.downbeat)


def restart(core: Core, position: Operand, bars_in: Operand) -> None:
    """Makes this moment `position` beats into the song, or the start of a count-in."""
    clock = core.clock
    clock.bar_origin, clock.bars_before = clock.beat() - position, -bars_in
    clock.downbeat = clock.bar_origin + clock.bar_beats * bars_in
    clock.downbeat_frame = clock.frame_at(clock.downbeat)
    clock.starts += 1


def set_metre(core: Core, bar_beats: Value, pulse_beats: Value) -> None:
    """A new bar starts here."""
    clock = core.clock
    bars = (clock.beat() - clock.bar_origin) / clock.bar_beats
    clock.bars_before += (bars + 0.999).to(I64)
    clock.bar_origin, clock.bar_beats, clock.pulse_beats = clock.beat(), bar_beats, pulse_beats


def signal(core: Core, elapsed: Value) -> None:
    """Fills the clock's buffers. `elapsed` is each position's frames since the segment began."""
    clock, running = core.clock, core.transport.now > 0
    ahead = elapsed.to(F32) * clock.beats_per_frame.to(F32)
    # Half a frame on, so that a bar line falls on the same frame as an event due there.
    in_bars = clock.beat() - clock.bar_origin + 0.5 * clock.beats_per_frame
    bar = clock.bar_beats
    next_line = ((in_bars / bar).to(I64) + 1).to(F64) * bar
    to_line = (in_bars - next_line).to(F32) + ahead
    in_bar = select(to_line < 0, (in_bars - next_line + bar).to(F32) + ahead, to_line)
    pulses = in_bar * (1 / clock.pulse_beats).to(F32)
    core.beats.vectors(TICK)[0] = select(
        running, (clock.beat() - clock.downbeat).to(F32) + ahead, STOPPED
    )
    core.pulses.vectors(TICK)[0] = select(running, pulses, STOPPED)
    core.song_frames.vectors(TICK)[0] = select(
        running, (clock.frame - clock.downbeat_frame).to(I32) + elapsed, int(STOPPED)
    )
    core.tempos.vectors(TICK)[0] = core.tempo.now
