"""What crosses between Python and the audio thread."""

from enum import IntEnum

from ..native import F32, F64, I32, I64, Field, Inline, Link, Record, Value
from .program import Circuit, Pool, Program, Slot

RING_SIZE = 1 << 14
PENDING_SIZE = 1 << 11
MOST_EDITS = 64  # That can wait at once. The pool keeps room for them.
UNREPORTED = -1  # The source of what patterns play.


class Action(IntEnum):
    NOTHING = 0
    SET = 1
    NOTE_ON = 2
    NOTE_OFF = 3
    BEND = 4
    HUSH = 5  # Fades out one player's voices.
    SWAP = 6
    DISMISS = 7  # Ends a ringing program early.
    PANIC = 8
    EDIT = 9
    CANCEL = 10  # The pending events whose `batch` is its `note`.
    HALT = 11  # Stops a slot's ramp.
    RELEASE = 12  # Lets go of every note.
    RESTART = 13  # Puts the song at `value` beats.
    METRE = 14  # Bars of `value` beats, counted in notes of `key` beats.
    EXPRESS = 15  # The pressure and timbre of a player's voices, or of one `note`.
    NUDGE = 16  # Moves the clock on by `value` beats, to keep step with another.


class Outcome(IntEnum):
    APPLIED = 0
    CANCELLED = 1
    NO_ROOM = 2


class Event(Record):
    """Times are in frames, or in beats where the matching flag says so."""

    id = Field(I64)
    action = Field(I32)
    source = Field(I32)
    program = Link(lambda: Program)
    circuit = Link(lambda: Circuit)
    slot = Link(lambda: Slot)
    pool = Link(lambda: Pool)
    value = Field(F64)  # A parameter's value, a velocity, or a bend from -1 to 1.
    value_in_beats = Field(I32)
    length_in_beats = Field(I32)
    length = Field(F64)  # Of the ramp, note or fade.
    glide = Field(F64)  # Longer smoothing than the slot's own, in frames.
    due = Field(F64)  # From arrival while in the ring, and absolute once pending.
    grid = Field(F64)  # If not zero, it waits for the transport to reach a multiple of these beats.
    after = Field(F64)  # And then for this many more.
    batch = Field(I64)
    due_in_beats = Field(I32)
    outcome = Field(I32)
    frame = Field(I64)  # When the outcome came about. In the inbox, if not zero, when it is due.
    note = Field(I64)
    player = Field(I64)
    key = Field(F32)
    bend = Field(F32)
    shift = Field(F32)  # Semitones of bend that no group's range scales, as MPE's is.
    pressure = Field(F32)
    timbre = Field(F32)


class Ring(Record):
    """One writer, one reader. The counters only grow, and the events keep them a page apart."""

    written = Field(I64)
    events = Inline(Event, RING_SIZE)
    read = Field(I64)

    def at(self, counter: Value) -> Event:
        return self.events[counter & (RING_SIZE - 1)]
