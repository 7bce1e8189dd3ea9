"""Echoes and rooms."""

import math

from ..dsl import (
    Audio,
    DelayLine,
    Proportion,
    Seconds,
    Signal,
    State,
    Stereo,
    amplitude,
    constants,
    node,
    param,
    sample_rate,
    setting,
    sqrt,
)
from ..values.units import Unit
from .kernels import blend

# Milliseconds. No two lengths are near a simple ratio, so their echoes do not pile up.
ROOM_LINES = (31.3, 36.9, 41.7, 47.3, 53.9, 61.1, 69.7, 79.3)
DIFFUSERS = ((4.3, 4.9), (3.1, 2.7), (11.9, 12.7), (8.9, 7.7))


@node("space", large=True)
def delay(
    x: Audio,
    time: Seconds = param(0.375, 0.001, 4, "Time between echoes.", smooth=0.2, up_to="longest"),
    feedback: Proportion = param(0.3, 0, 1, "Level of each echo against the one before."),
    mix: Proportion = param(0.25, 0, 1, "From all dry to all echo."),
    longest: float = setting(4, 0.01, 60, Unit.SECONDS, "The most that time can be."),
) -> Audio:
    """An echo. Changing its time bends the pitch, as tape does."""
    line = DelayLine(longest * sample_rate(), x.width)
    echo = line.read(time * sample_rate())
    line.write(x + echo * feedback)
    return blend(x, echo, mix)


@node("space", large=True)
def reverb(
    x: Stereo,
    decay: Seconds = param(2, 0.1, 30, "Time for the tail to fall by 60 dB."),
    mix: Proportion = param(0.25, 0, 1, "From all dry to all room."),
    damping: Proportion = param(0.3, 0, 1, "How much faster the highs die away."),
) -> Stereo:
    """A room: allpass diffusers into a feedback delay network of eight lines, after Jot."""
    diffused = x
    for lengths in DIFFUSERS:
        diffused = _allpass(diffused, lengths, 0.65)

    lines, lengths_in_frames = _lines(ROOM_LINES)
    loss = amplitude(constants(*ROOM_LINES) * (-60 / 1000) / decay)
    arriving = lines.tap(lengths_in_frames)
    dulled = State(len(ROOM_LINES))
    pole = damping * 0.6 ** (48_000 / sample_rate())
    kept = dulled.set(arriving + (dulled - arriving) * pole) * loss
    # Feeding in what each trip loses keeps the room as loud at any decay.
    feed = sqrt(1 - loss * loss) * constants(1, 1, -1, 1, 1, -1, -1, -1)
    lines.write(_hadamard(kept) + diffused * feed)
    return blend(x, (arriving * constants(1, 1, 1, -1, -1, 1, 1, 1)).fold("add", 2) * 0.5, mix)


def _lines(milliseconds: tuple[float, ...]) -> tuple[DelayLine, Signal]:
    frames = [round(length * sample_rate() / 1000) for length in milliseconds]
    return DelayLine(max(frames), len(frames)), constants(*frames)


def _allpass(x: Signal, milliseconds: tuple[float, ...], gain: float) -> Signal:
    line, lengths = _lines(milliseconds)
    delayed = line.tap(lengths)
    entering = x + delayed * gain
    line.write(entering)
    return delayed - entering * gain


def _hadamard(x: Signal) -> Signal:
    """Mixes every channel into every other, and keeps their energy."""
    channels = range(x.width)
    for bit in (1 << level for level in range(x.width.bit_length() - 1)):
        signs = constants(*(-1 if channel & bit else 1 for channel in channels))
        x = x * signs + x.pick(channel ^ bit for channel in channels)
    return x * (1 / math.sqrt(x.width))
