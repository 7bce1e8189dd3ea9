"""Nodes that follow the transport."""

from pathlib import Path

from ..dsl import (
    Choice,
    Decibels,
    Hz,
    Meter,
    Mono,
    Signal,
    State,
    Stereo,
    Unit,
    age,
    amplitude,
    beat,
    choice,
    delayed,
    floor,
    maximum,
    meter,
    minimum,
    node,
    param,
    pulse_in_bar,
    routine,
    sample_rate,
    select,
    settings,
    sine,
    slew,
    song_frame,
    wrap,
)
from ..dsl.streams import CHUNK, CHUNK_BITS, HEADER_WORDS, WORDS, StreamHeader, place_of
from ..native import F32, I64, Pointer, Value
from ..native import maximum as larger
from ..native import select as pick
from .kernels import LEVEL, approach, cycles_per_sample, declicked, latched


def bar_line() -> Signal:
    """True for the first sample of each bar."""
    now = pulse_in_bar()
    return (now >= 0) & ((now < delayed(now)) | (delayed(now) < 0) | ((age() == 0) & (now < 1e-3)))


@node("source")
def click(
    level: Decibels = param(-12, -120, 0, "Level of the first beat of a bar."),
    accent: Decibels = param(6, 0, 24, "How much quieter the other beats are."),
    freq: Hz = param(1000, 200, 4000, "Pitch. The first beat is a fifth higher."),
    when: Choice = choice("always count_in", "Whether it goes on once the song has started."),
) -> Mono:
    """A metronome. Give it a bus of its own to keep it in the ears."""
    count, is_first = floor(maximum(pulse_in_bar(), 0.0)), bar_line()
    is_due = is_first | ((count > delayed(count)) & (age() > 0))
    ticks = is_due & ((when < 0.5) | (beat() < -1e-3))
    phase, loudness = State(), State()
    cycles = latched(ticks, cycles_per_sample(select(is_first, 1.5 * freq, freq)))
    struck = select(is_first, 1.0, amplitude(-accent))
    dying = loudness.set(select(ticks, struck, loudness - loudness * approach(0.008)))
    return sine(phase.set(wrap(select(ticks, 0.0, phase) + cycles))) * dying * amplitude(level)


@node("source", large=True)
def player(
    level: Decibels = LEVEL,
    file: Path = settings.stream("Name the backing track."),
    start: float = settings.number(0, -3600, 3600, Unit.SECONDS, "Where in the file bar 1 is."),
    position: Meter = meter(Unit.SECONDS, 0, 0, 86_400, "How far into the file it is."),
) -> Stereo:
    """Streams a file from disk while the transport runs. Tempo does not stretch it."""
    is_running, last = pulse_in_bar() >= 0, State(integer=True)
    # It runs on for a moment after a stop, to fade.
    gain = slew(select(is_running, 1.0, 0.0), 0.01)
    coasting = select(gain > 0, last + 1, 0)
    frame = last.set(select(is_running, song_frame() + round(start * sample_rate()), coasting))
    position.show(frame * (1 / sample_rate()))

    def read(memory: Pointer, frame: Value) -> list[Value]:
        header, chunk = StreamHeader(memory.address), larger(frame, 0).to(I64) >> CHUNK_BITS
        header.pointer_to("wanted").release(chunk)
        place = place_of(chunk)
        is_here = ((header.tags + place).acquire() == chunk + 1) & (frame >= 0)
        pair = memory + HEADER_WORDS + 2 * (place * CHUNK + (frame & (CHUNK - 1)))
        return [pick(is_here, pair[0], 0.0), pick(is_here, pair[1], 0.0), is_here.to(F32)]

    found = routine(read, frame, outputs=3, kept=WORDS, stream=file)
    sound = found.pick([0, 1]) * select(is_running, 1.0, gain)
    # From the top of the file it starts at once. Anywhere else, it fades in.
    opening = State()
    jumps = ((frame != delayed(frame) + 1) & is_running) | (found[2] != delayed(found[2]))
    opened = opening.set(
        select(jumps, select(frame > 0, 0.0, 1.0), minimum(opening + approach(0.005), 1.0))
    )
    return declicked(sound * opened, jumps) * amplitude(level)
