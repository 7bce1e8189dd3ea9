"""The looper.

Every frame keeps its sound, its sound before the last overdub that touched it, and that overdub's
number. So undo copies nothing: frames are put back as the loop comes round to them.
"""

from enum import IntEnum

from .. import native
from ..dsl import (
    Decibels,
    Meter,
    Seconds,
    Stereo,
    Toggle,
    Unit,
    amplitude,
    button,
    constants,
    maximum,
    meter,
    node,
    param,
    pulse_in_bar,
    round_trip,
    routine,
    sample_rate,
    select,
    settings,
    state_meter,
)
from ..native import F32, I32, I64, Array, Field, Pointer, Record, Value, Variable, when
from .kernels import declicked, rising
from .stage import bar_line

FADE_SECONDS = 0.005

_NEVER = 1 << 60


class Phase(IntEnum):
    EMPTY = 0
    RECORDING = 1
    PLAYING = 2
    OVERDUBBING = 3
    STOPPED = 4


class Press(IntEnum):
    NONE = 0
    CYCLE = 1
    RECORD = 2
    OVERDUB = 3
    PLAY = 4
    STOP = 5
    UNDO = 6
    CLEAR = 7


class _Frame(Record):
    sound = Array(F32, 2)
    before = Array(F32, 2)
    layer = Field(I32)


class _Loop(Record):
    is_awake = Field(I64)  # The only field that a reset clears.
    now = Field(I64)
    phase = Field(I64)
    wanted = Field(I64)  # The phase that waits for the bar line, plus one.
    length = Field(I64)  # While recording, the room that there is.
    head = Field(I64)
    taken = Field(I64)  # Frames of the first take that have been written, or minus those to wait.
    opens = Field(I64)  # When the writing starts and ends.
    closes = Field(I64)
    layer = Field(I32)
    undone = Field(I32)  # A bit for each of the last layers.
    is_on_grid = Field(I32)
    undoing = Field(F32)
    writing = Field(F32)
    loudness = Field(F32)


@node("source", large=True)
def looper(
    x: Stereo,
    cycle: Toggle = button("For one switch: record, play, overdub, play, and so on."),
    record: Toggle = button("Starts a new loop, or ends the recording."),
    overdub: Toggle = button("Starts or ends an overdub."),
    play: Toggle = button("Plays, from the top if it was stopped."),
    stop: Toggle = button("Stops, and keeps the loop."),
    undo: Toggle = button("Takes away the last overdub."),
    clear: Toggle = button("Stops, and forgets the loop."),
    level: Decibels = param(0, -120, 12, "Of the loop."),
    dry: Decibels = param(0, -120, 12, "Of the input."),
    offset: Seconds = param(0, -0.5, 0.5, "Added to the device's own round trip.", smooth=0),
    state: Meter = state_meter(" ".join(each.name.lower() for each in Phase), "What it is doing."),
    length: Meter = meter(Unit.SECONDS, 0, 0, 600, "Of the loop."),
    longest: float = settings.number(60, 1, 600, Unit.SECONDS, "The most that it can record."),
    compensate: str = settings.one_of("on off", "Turn it off to loop an instrument in the patch."),
) -> Stereo:
    """Records a loop and adds layers to it. While the transport runs, it changes on the bar."""
    pressed = constants(0).to_int()
    for press, given in zip(
        list(Press)[1:], (cycle, record, overdub, play, stop, undo, clear), strict=True
    ):
        pressed = select(rising(given), int(press), pressed)
    room, step = round(longest * sample_rate()), 1 / (FADE_SECONDS * sample_rate())
    late = maximum(round_trip() * float(compensate == "on") + offset * sample_rate() + 0.5, 0.0)
    sound = select(abs(x) < 1000, x, 0.0)

    def run(memory: Pointer, *given: Value) -> list[Value]:
        left, right, press, is_running, is_bar, late = given
        loop = _Loop(memory.address)
        frames = _Frame((memory + _Loop.dtype.itemsize // 4).address)
        _obey(loop, press, is_running != 0, is_bar != 0, late.to(I64), room)
        heard = _read(loop, frames, step)
        _write(loop, frames, native.join([left, right]), late.to(I64), step)
        loop.now += 1
        is_round = (loop.phase != Phase.RECORDING) & (loop.head + 1 >= loop.length)
        loop.head = native.select(is_round, 0, loop.head + 1)
        kept = native.select(loop.phase > Phase.RECORDING, loop.length, 0)
        return [heard.shuffle([0]), heard.shuffle([1]), loop.phase.to(F32), kept.to(F32)]

    flags = (select(each, 1, 0).to_int() for each in (pulse_in_bar() >= 0, bar_line()))
    words = (_Loop.dtype.itemsize + room * _Frame.dtype.itemsize) // 4
    found = routine(
        run, sound[0], sound[1], pressed, *flags, late.to_int(), outputs=4, words=1, kept=words
    )
    state.show(found[2])
    length.show(found[3] * (1 / sample_rate()))
    is_new = rising(select(found[2] == float(Phase.RECORDING), 1.0, 0.0))
    return x * amplitude(dry) + declicked(found.pick([0, 1]), is_new) * amplitude(level)


_EMPTY, _RECORDING, _PLAYING, _OVERDUBBING, _STOPPED = Phase
# What each press leads to, from each phase in the order above.
_AFTER = {
    Press.CYCLE: (_RECORDING, _PLAYING, _OVERDUBBING, _PLAYING, _PLAYING),
    Press.RECORD: (_RECORDING, _PLAYING, _RECORDING, _RECORDING, _RECORDING),
    Press.OVERDUB: (_RECORDING, _OVERDUBBING, _OVERDUBBING, _PLAYING, _OVERDUBBING),
    Press.PLAY: (_EMPTY, _PLAYING, _PLAYING, _PLAYING, _PLAYING),
    Press.STOP: (_EMPTY, _STOPPED, _STOPPED, _STOPPED, _STOPPED),
}


def _obey(
    loop: _Loop, press: Value, is_running: Value, is_bar: Value, late: Value, room: int
) -> None:
    pick, next_phase = native.select, Variable(loop.phase)
    with when(press != Press.NONE):
        for known, phases in _AFTER.items():
            for phase, after in zip(Phase, phases, strict=True):
                loop.wanted = pick((press == known) & (loop.phase == phase), after + 1, loop.wanted)
        with when(
            (press == Press.UNDO) & (loop.layer > 0) & ((loop.undone & _bit(loop.layer)) == 0)
        ):
            loop.undone, loop.undoing = loop.undone | _bit(loop.layer), 1.0
            loop.closes, loop.writing, loop.wanted = loop.now, 0.0, 0
            next_phase.set(pick(loop.phase == Phase.OVERDUBBING, Phase.PLAYING, loop.phase))
        with when(press == Press.CLEAR):
            loop.wanted = 0
            next_phase.set(Phase.EMPTY)
    with when((loop.wanted > 0) & (is_bar | ~is_running)):
        next_phase.set(loop.wanted - 1)
        loop.wanted = 0
    with when((loop.phase == Phase.RECORDING) & (loop.head >= room)):
        next_phase.set(Phase.PLAYING)
    # A panic stops a loop, and so does stopping the transport that it was made to.
    with when((loop.is_awake == 0) | ((loop.is_on_grid != 0) & ~is_running)):
        loop.loudness = pick(loop.is_awake == 0, 0.0, loop.loudness)
        loop.is_awake, loop.is_on_grid = 1, 0
        with when(loop.phase != Phase.EMPTY):
            loop.wanted = 0
            next_phase.set(Phase.STOPPED)
    with when(next_phase != loop.phase):
        _enter(loop, next_phase.get(), is_running, late, room)
    # A bar is seldom a whole number of frames, so the loop is nudged back onto it.
    is_near_top = (loop.head < 3) | (loop.head > loop.length - 3)
    with when(is_bar & is_near_top & (loop.phase > Phase.RECORDING)):
        loop.head = 0


def _enter(loop: _Loop, phase: Value, is_running: Value, late: Value, room: int) -> None:
    was = loop.phase

    def writes(phase: Value) -> Value:
        return (phase == Phase.RECORDING) | (phase == Phase.OVERDUBBING)

    with when(was == Phase.RECORDING):
        loop.length, loop.head = native.maximum(loop.head, 1), 0
    with when((was == Phase.STOPPED) & (phase != Phase.EMPTY)):
        loop.head = 0
    with when(writes(phase) & ~writes(was)):
        loop.opens, loop.closes = loop.now + late, _NEVER
    with when(~writes(phase) & writes(was)):
        loop.closes = loop.now + late
    with when(phase == Phase.OVERDUBBING):
        loop.layer += 1
        loop.undone &= ~_bit(loop.layer)
    with when(phase == Phase.RECORDING):
        loop.length, loop.head, loop.taken = room, 0, -late
        loop.layer, loop.undone, loop.opens = 0, 0, loop.now + late
        loop.writing, loop.loudness = 0.0, 0.0
    loop.phase, loop.is_on_grid = (
        phase,
        is_running & (phase != Phase.STOPPED) & (phase != Phase.EMPTY),
    )


def _bit(layer: Value) -> Value:
    return native.constant(I32, 1) << (layer & 31)


def _is_undone(loop: _Loop, frame: _Frame) -> Value:
    return (frame.layer > 0) & ((loop.undone & _bit(frame.layer)) != 0)


def _write(loop: _Loop, frames: _Frame, sound: Value, late: Value, step: float) -> None:
    """What arrives now was played against what went out `late` frames ago."""
    is_open = (loop.now >= loop.opens) & (loop.now < loop.closes)
    loop.writing = native.clamp(loop.writing + native.select(is_open, step, -step), 0.0, 1.0)
    is_first = (loop.taken >= 0) & (loop.taken < loop.length)
    with when(is_first):
        frame = frames[loop.taken]
        frame.sound.vectors(2)[0], frame.layer = sound * loop.writing, 0
    # The first take runs on over its own start as it fades, which makes the join seamless.
    with when((loop.taken >= loop.length) & (loop.length > 0) & (loop.writing > 0)):
        turns = ((late + 0.5) / loop.length).to(I64) + 1
        place = loop.head - late + turns * loop.length
        frame = frames[native.select(place >= loop.length, place - loop.length, place)]
        with when(frame.layer != loop.layer):
            kept = native.select(
                _is_undone(loop, frame), frame.before.vectors(2)[0], frame.sound.vectors(2)[0]
            )
            frame.sound.vectors(2)[0] = frame.before.vectors(2)[0] = kept
            frame.layer = loop.layer
        frame.sound.vectors(2)[0] += sound * loop.writing
    loop.taken = native.minimum(loop.taken + 1, _NEVER)


def _read(loop: _Loop, frames: _Frame, step: float) -> Value:
    is_playing = (loop.phase == Phase.PLAYING) | (loop.phase == Phase.OVERDUBBING)
    loop.loudness = native.clamp(loop.loudness + native.select(is_playing, step, -step), 0.0, 1.0)
    loop.undoing = native.maximum(loop.undoing - step, 0.0)
    heard = Variable(native.constant(F32, 0, 0))
    with when((loop.loudness > 0) & (loop.head < native.minimum(loop.taken, loop.length))):
        frame = frames[loop.head]
        sound, before = frame.sound.vectors(2), frame.before.vectors(2)
        heard.set(sound[0])
        with when(_is_undone(loop, frame)):
            heard.set(before[0] + (sound[0] - before[0]) * loop.undoing)
            with when(loop.undoing == 0):
                sound[0], frame.layer = before[0], 0
        with when((frame.layer != loop.layer) & ~_is_undone(loop, frame)):
            frame.layer = 0
    return heard * loop.loudness
