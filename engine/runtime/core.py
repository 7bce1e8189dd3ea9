"""Everything that the audio thread owns. The callback gets a pointer to one `Core`."""

from ..native import F32, F64, I32, I64, Array, Field, Inline, Link, Points, Record
from ..native.host import Host
from .clock import Clock
from .events import MOST_EDITS, PENDING_SIZE, Event, Ring
from .monitor import Counters
from .program import MAX_CHANNELS, TICK, Program, Slot, Span


class Channel(Record):
    """One output of the device, and its share of the limiter."""

    mix = Array(F32, TICK)
    ahead = Array(F32, TICK)
    limiter = Field(I32)  # The first channel of its bus.
    bus_peak = Field(F32)
    gain_from = Field(F32)
    gain_to = Field(F32)
    hold_until = Field(I64)


class Core(Record):
    input = Array(F32, MAX_CHANNELS * TICK)
    beats = Array(F32, TICK)  # The clock, as signals for nodes.
    pulses = Array(F32, TICK)
    tempos = Array(F32, TICK)
    song_frames = Array(I32, TICK)
    round_trips = Array(F32, TICK)
    song = Array(F32, 2 * TICK)  # What the songs send to the rig.
    channels = Inline(Channel, MAX_CHANNELS)
    inputs = Field(I32)
    outputs = Field(I32)
    is_raw = Field(I32)
    stop_clock = Field(I64)
    host = Inline(Host)
    cpu_seconds = Field(F64)  # Of the audio thread, when the last block ended.
    clock = Inline(Clock)
    span = Inline(Span)
    counters = Link(lambda: Counters)
    taps = Points(F32)
    probed = Link(lambda: Program)  # Its probe goes to the taps. It is compared, never followed.

    master = Inline(Slot)
    tempo = Inline(Slot)
    transport = Inline(Slot)
    count_in = Inline(Slot)
    morph = Inline(Slot)
    show = Inline(Slot)
    curtain = Inline(Slot)  # Fades everything out before the engine ends.
    house = Inline(Program)  # Owns those slots, and never sounds.

    sounding = Link(lambda: Program)
    moving = Link(lambda: Slot)
    notes_started = Field(I64)
    notes_struck = Field(I64)
    struck = Inline(Event)  # The step that a pattern is playing.
    edits_free = Field(I64)  # The first frame at which another edit may start.

    last_id = Field(I64)  # Of the events that have left the inbox.
    pending_count = Field(I64)
    pending = Inline(Event, PENDING_SIZE + MOST_EDITS)
    inbox = Inline(Ring)
    reports = Inline(Ring)
