"""A program as the audio thread sees it: compiled units, and the memory that wires them up.

Time is cut into ticks of `TICK` frames, counted from the engine's first frame. A tick is cut into
segments wherever an event falls or a ramp ends, and parameters move in a straight line across a
segment. A span is the part of a segment that lies in one callback. Only spans depend on the block
size, and nothing that is heard depends on spans.
"""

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
)

TICK = 32
MAX_CHANNELS = 64
MOST_KEYS = 16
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
    low = Field(F64)
    high = Field(F64)
    is_frequency = Field(I32)
    scale = Field(I32)
    motion = Field(I32)
    smoothing = Field(I32)
    is_ramping = Field(I32)  # Moving because a caller asked for it to take time.
    is_listed = Field(I32)
    readers = Field(I64)  # The `bit` of each unit that reads it.
    program: "Link[Program]" = Link(lambda: Program)
    following: "Link[Slot]" = Link(lambda: Slot)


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


class VoiceState(IntEnum):
    FREE = 0
    HELD = 1
    RELEASED = 2
    FADING = 3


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
    unit = Link(lambda: Unit)
    pitch = Inline(Slot)
    fade = Inline(Slot)

    def changed(self) -> None:
        """Tells its unit that the gate, key or velocity has moved."""
        self.fade.program.stale |= self.unit.bit


class Mode(IntEnum):
    POLY = 0
    MONO = 1  # One voice, which each new key takes over.
    LEGATO = 2  # The same, with no gate edge while another key is down.


class Key(Record):
    """One of the keys that are down on a mono group."""

    note = Field(I64)
    player = Field(I64)
    key = Field(F32)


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
    key_count = Field(I32)
    keys = Link(lambda: Key)  # Oldest first.


class Route(Record):
    buffer = Points(F32)
    channel = Field(I32)
    gain = Field(F32)


class Life(IntEnum):
    PLAYING = 0
    RINGING = 1
    ENDING = 2
    FINISHED = 3


class Program(Record):
    units = Link(lambda: Unit)
    pools = Link(lambda: Pool)
    slots = Link(lambda: Slot)
    routes = Link(lambda: Route)
    sums = Points(F32)  # The buffers that voices add into.
    unit_count = Field(I32)
    pool_count = Field(I32)
    slot_count = Field(I32)
    route_count = Field(I32)
    sum_count = Field(I32)
    life = Field(I64)
    stale = Field(I64)  # The units whose controls have moved.
    is_clearing = Field(I32)
    is_broken = Field(I32)
    peak = Field(F32)
    quiet = Field(I32)
    patience = Field(I32)
    deadline = Field(I64)
    presence = Inline(Slot)  # Fades its free-running sources and live input.
    level = Inline(Slot)  # Fades all of it.
    limiter_of = Array(I32, MAX_CHANNELS)
    following: "Link[Program]" = Link(lambda: Program)
