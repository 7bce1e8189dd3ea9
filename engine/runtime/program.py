"""A program as the audio thread sees it: compiled units, and the memory that wires them up.

Time is cut into ticks of `TICK` frames, counted from the engine's first frame. A tick is cut into
segments wherever an event falls or a ramp ends, and parameters move in a straight line across a
segment. A span is the part of a segment that lies in one callback. Only spans depend on the block
size, and nothing that is heard depends on spans.
"""

from collections.abc import Iterator
from enum import IntEnum

from ..native import (
    F32,
    F64,
    I32,
    I64,
    POINTER,
    Array,
    Field,
    Inline,
    Link,
    Points,
    Record,
    Value,
    constant,
    loop,
)

TICK = 32
MAX_CHANNELS = 64
MOST_KEYS = 16
STOPPED = -1e9  # What the clock's signals read while the transport is.
SILENCE = 10 ** (-90 / 20)


class Span(Record):
    """Positions count frames from the start of the tick, and index every audio buffer."""

    tick_frame = Field(I32)  # The low bits of the tick's first frame, for delay lines.
    first = Field(I32)
    stop = Field(I32)
    progress = Array(F32, TICK)  # How far through the segment each position is.

    def covers(self, positions: Value) -> Value:
        return (positions >= self.first) & (positions < self.stop)

    def line(self, now: Value, next_: Value) -> Value:
        """From a value at the segment's start to one at its end, at every position of the tick."""
        return now + (next_ - now) * self.progress.vectors(TICK)[0]


def tick_positions(count: int = TICK) -> Value:
    return constant(I32, *range(count))


class Motion(IntEnum):
    GLIDES = 0
    STEPS = 1
    PULSES = 2  # Steps, and a press is never too short to be seen.


class Slot(Record):
    """One parameter. Units read only `now` and `next`, its values at the segment's two ends."""

    now = Field(F32)
    next = Field(F32)
    origin = Field(F32)  # The ramp's two ends, as positions on the scale.
    goal = Field(F32)
    start = Field(I64)
    end = Field(I64)
    target = Field(F64)
    beats = Field(F64)  # Not zero if the target follows the tempo.
    end_beat = Field(F64)  # Not zero if the length of the ramp does.
    low = Field(F64)
    high = Field(F64)
    is_frequency = Field(I32)
    scale = Field(I32)
    motion = Field(I32)
    smoothing = Field(I32)
    is_ramping = Field(I32)  # Moving because a caller asked for it to take time.
    is_listed = Field(I32)
    is_dead = Field(I32)  # An edit has removed it.
    readers = Field(I64)  # The `bit` of each unit that reads it.
    program: "Link[Program]" = Link(lambda: Program)
    following: "Link[Slot]" = Link(lambda: Slot)


class Blend(Record):
    old = Points(F32)
    new = Points(F32)
    result = Points(F32)


class Unit(Record):
    """One vector's worth of a compiled graph. Each table has a row per port, a column per lane."""

    prepare = Field(POINTER)  # Recomputes `coefficients` from `controls`.
    process = Field(POINTER)
    controls = Points(POINTER)
    buffers = Points(POINTER)
    lines = Points(POINTER)
    tables = Points(POINTER)
    coefficients = Points(F32)
    scratch = Points(F32)  # Shared by all of a program's units.
    cells = Points(F32)  # State. In a unit of voices, the first row is each voice's recent peak.
    rows = Field(I32)
    lanes = Field(I32)
    bit = Field(I64)
    awake = Field(I32)  # Its sounding voices, or 1 if it has no voices.
    has_voices = Field(I32)
    is_ghost = Field(I32)  # An edit has replaced it, and it runs only while it fades.
    before_count = Field(I32)
    after_count = Field(I32)
    before = Link(lambda: Blend)  # These fade its inputs in, where its delays start empty.
    after = Link(lambda: Blend)  # These fade its outputs in, from those of ghosts.


class VoiceState(IntEnum):
    FREE = 0
    HELD = 1
    RELEASED = 2
    FADING = 3


EXPRESSION = ("pressure", "timbre")
VOICE_SLOTS = ("pitch", "fade", *EXPRESSION)


class Voice(Record):
    gate = Field(F32)
    velocity = Field(F32)
    key = Field(F32)
    state = Field(I32)
    note = Field(I64)  # The tag that its note-off will carry.
    player = Field(I64)  # The device and channel that bend it.
    started = Field(I64)
    order = Field(I64)
    quiet = Field(I32)
    number = Field(I32)
    lane = Field(I32)
    ghost_lane = Field(I32)
    unit = Link(lambda: Unit)
    ghost = Link(lambda: Unit)  # Where else it sounds while an edit fades, if anywhere.
    pitch = Inline(Slot)
    fade = Inline(Slot)
    pressure = Inline(Slot)
    timbre = Inline(Slot)

    def changed(self) -> None:
        """Tells its unit that the gate, key or velocity has moved."""
        self.fade.program.stale |= self.unit.bit


class Mode(IntEnum):
    POLY = 0
    MONO = 1  # One voice, which each new key takes over.
    LEGATO = 2  # The same, with no gate edge while another key is down.


class Key(Record):
    note = Field(I64)
    player = Field(I64)
    key = Field(F32)
    velocity = Field(F32)


class Keys(Record):
    down = Inline(Key, MOST_KEYS)  # Oldest first.
    count = Field(I64)
    turn = Field(I64)


class Pool(Record):
    """A polyphonic group. It has voices to spare, so a stolen one fades beside its successor."""

    voices = Link(lambda: Voice)
    count = Field(I32)
    polyphony = Field(I32)
    reach = Field(I32)  # Every voice from here on is free.
    patience = Field(I32)  # Frames of silence that end a released voice.
    hears_gate = Field(I32)
    bend_range = Field(F32)
    mode = Field(I32)
    is_dead = Field(I32)
    arpeggio = Link(lambda: Slot)  # The `on` of a pattern that takes its keys.
    held = Inline(Keys)
    arpeggiated = Inline(Keys)


class Arpeggio(IntEnum):
    OFF = 0
    UP = 1
    DOWN = 2
    UPDOWN = 3
    RANDOM = 4
    PLAYED = 5


class Hit(Record):
    """A note for a pool, or else a value for a slot."""

    pool = Link(lambda: Pool)
    slot = Link(lambda: Slot)
    value = Field(F64)
    beats = Field(F64)
    key = Field(F32)
    value_in_beats = Field(I32)


class Pattern(Record):
    on = Link(lambda: Slot)
    swing = Link(lambda: Slot)
    hits = Link(lambda: Hit)
    first_hits = Points(I64)  # Of each step, and then one past the last.
    step_count = Field(I64)
    step_beats = Field(F64)
    step = Field(I64)  # The next one, counted from the downbeat.
    starts = Field(I64)  # The clock's, when `step` was last found.
    arpeggio = Field(I32)
    octaves = Field(I32)
    turn = Field(I32)  # -1 if it plays only until the program's turning beat, and 1 if from then.


class Route(Record):
    buffer = Points(F32)
    mix = Points(F32)
    gain = Field(F32)
    fade = Field(I32)  # -1 if an edit is taking it away, and 1 if bringing it in.


class Copy(Record):
    to = Points(I32)
    source = Points(I32)


class Handover(IntEnum):
    WAITING = 0
    FADING = 1
    SETTLED = 2


class Circuit(Record):
    """All of a program that an edit replaces. Slots and pools outlive it, so it points to each."""

    units = Link(lambda: Unit)
    routes = Link(lambda: Route)
    patterns = Link(lambda: Pattern)
    copies = Link(lambda: Copy)
    pools = Points(POINTER)
    slots = Points(POINTER)
    sums = Points(POINTER)  # The buffers that voices add into.
    unit_count = Field(I32)
    route_count = Field(I32)
    pattern_count = Field(I32)
    copy_count = Field(I32)
    pool_count = Field(I32)
    slot_count = Field(I32)
    sum_count = Field(I32)
    patience = Field(I32)
    probe = Array(POINTER, 2)  # The buffers of a node that is being listened to.
    handover = Field(I64)
    limiter_of = Array(I32, MAX_CHANNELS)  # -1 for a channel that it does not use.

    def each_pool(self) -> Iterator[Pool]:
        for index in loop(self.pool_count):
            yield Pool(self.pools[index])

    def each_slot(self) -> Iterator[Slot]:
        for index in loop(self.slot_count):
            yield Slot(self.slots[index])


class Life(IntEnum):
    PLAYING = 0
    RINGING = 1
    ENDING = 2
    FINISHED = 3


class Program(Record):
    circuit = Link(lambda: Circuit)
    life = Field(I64)
    stale = Field(I64)  # The units whose controls have moved.
    is_rig = Field(I32)
    is_clearing = Field(I32)
    is_broken = Field(I32)
    peak = Field(F32)
    quiet = Field(I32)
    deadline = Field(I64)
    turning_beat = Field(F64)  # The bar line at which edited patterns change over.
    presence = Inline(Slot)  # Fades its free-running sources and live input.
    level = Inline(Slot)  # Fades all of it.
    handover = Inline(Slot)  # Fades from before an edit to after it.
    following: "Link[Program]" = Link(lambda: Program)
