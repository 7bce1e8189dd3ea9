"""Clouds of short, overlapping pieces of a sound."""

from collections.abc import Callable

import numpy as np

from ..dsl import (
    Decibels,
    DelayLine,
    Interval,
    Proportion,
    Seconds,
    Signal,
    Sound,
    State,
    Stereo,
    Table,
    Toggle,
    age,
    amplitude,
    blend,
    clamp,
    constants,
    delayed,
    exp2,
    floor,
    interpolate,
    maximum,
    node,
    param,
    sample_rate,
    select,
    settings,
    sine,
    toggle,
)
from .kernels import LEVEL, latched, phasor, smoothed, white

GRAINS = 8  # Four a side.
FROZEN_SECONDS = 2.5

SIZE = param(0.15, 0.01, 0.5, "Length of each grain.")
PITCH = param(0, -24, 24, "Transposition.")


def _cloud(
    size: Signal,
    pitch: Signal,
    origin: Callable[[Signal, Signal], Signal],
    at: Callable[[Signal], Signal],
    drift: int = 0,
) -> Signal:
    """`origin` gives a grain its first frame, from a random number and the frames it will travel.

    `at` reads a whole frame, and `drift` is how fast the audio itself moves along.
    """
    stagger = constants(*(grain * 2**32 // GRAINS - 2**31 for grain in range(GRAINS))).to_int()
    length = size * sample_rate()
    phase = phasor(1 / length, stagger)
    begins = (phase < delayed(phase)) | (age() == 0)
    speed = latched(begins, exp2(pitch / 12))
    first = latched(begins, origin(white(GRAINS), speed * length).to_int())
    elapsed = State(GRAINS)
    travelled = elapsed.set(select(begins, 0.0, elapsed + 1)) * (speed - drift)
    whole = floor(travelled)
    sound = interpolate(lambda k: at(first + whole.to_int() + k), travelled - whole)
    window = sine(0.25 - 0.5 * abs(phase))
    # Grains that were under way at a reset fade in.
    return (sound * window * window).fold("add", 2) * (0.7 * smoothed(constants(1), 0.005))


@node("source", large=True)
def grains(
    position: Proportion = param(0.5, 0, 1, "Where in the file the grains come from."),
    size: Seconds = SIZE,
    spray: Seconds = param(0.05, 0, 10, "How far they stray from there."),
    pitch: Interval = PITCH,
    level: Decibels = LEVEL,
    file: Sound = settings.audio_file("Name the audio file to draw on."),
) -> Stereo:
    """A granular player. Move its position to play a file at any speed, or hold it still."""
    audio = np.pad(file.at(sample_rate()), ((2, 2), (0, 0)))
    frames, table = len(audio), Table(audio.T)
    channel = constants(*(side % audio.shape[1] for side in range(2))).to_int() * frames

    def origin(random: Signal, travel: Signal) -> Signal:
        last = maximum(frames - travel, 0.0)
        strayed = abs(position * last + random * spray * sample_rate())
        return maximum(last - abs(last - strayed), 0.0)  # It bounces off both ends.

    cloud = _cloud(size, pitch, origin, lambda frame: table[clamp(frame, 0, frames - 1) + channel])
    return cloud * amplitude(level)


@node("time", large=True)
def freeze(
    x: Stereo,
    hold: Toggle = toggle("Keeps the last moments sounding.", fades=True),
    size: Seconds = SIZE,
    spray: Seconds = param(0.3, 0, 0.45, "How far back the grains reach."),
    pitch: Interval = PITCH,
    mix: Proportion = param(0.5, 0, 1, "From all dry to all grains, while it holds."),
) -> Stereo:
    """A granular freeze of the live sound."""
    # While it holds, the line repeats itself, so the frozen moment comes by once a loop.
    loop = round(FROZEN_SECONDS * sample_rate())
    line, since = DelayLine(2 * loop + sample_rate(), 2), State(integer=True)
    line.write(blend(x, line.tap(loop), hold))
    held = since.set(select((hold > 0) & (since < loop - 1), since + 1, 0))

    def origin(random: Signal, travel: Signal) -> Signal:
        return -(held + travel + 4 + abs(random) * spray * sample_rate())

    cloud = _cloud(size, pitch, origin, lambda frame: line.tap(maximum(-frame, 1)), drift=1)
    return blend(x, cloud, mix * hold)
