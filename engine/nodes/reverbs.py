"""Rooms, halls and plates."""

import math
from collections.abc import Sequence
from typing import Any

from ..dsl import (
    DelayLine,
    Proportion,
    Seconds,
    Signal,
    State,
    Stereo,
    blend,
    constants,
    maximum,
    node,
    param,
    sample_rate,
    sine,
    sqrt,
)
from .kernels import cycles_per_sample, loss, phasor

# Milliseconds. No two lengths are near a simple ratio, so their echoes do not pile up.
ROOM_LINES = (31.3, 36.9, 41.7, 47.3, 53.9, 61.1, 69.7, 79.3)
HALL_LINES = (
    43.1,
    47.9,
    52.3,
    58.1,
    63.7,
    70.9,
    77.3,
    85.1,
    93.7,
    101.9,
    113.3,
    123.1,
    135.7,
    149.3,
    163.9,
    179.9,
)
DIFFUSERS = ((4.3, 4.9), (3.1, 2.7), (11.9, 12.7), (8.9, 7.7))

MIX = param(0.25, 0, 1, "From all dry to all reverb.")
DAMPING = param(0.3, 0, 1, "How much faster the highs die away.")
PREDELAY = param(0.02, 0, 0.25, "Silence before the reverb begins.", smooth=0.2)

_DATTORRO_RATE = 29.761  # His lengths are in frames at this many kilohertz.
_SIGNS = (1, 1, -1, 1, 1, -1, -1, -1, 1, -1, 1, 1, -1, -1, -1, 1)


def _decay(seconds: float) -> Any:
    return param(seconds, 0.1, 30, "Time for the tail to fall by 60 dB.")


@node("space", large=True)
def reverb(
    x: Stereo, decay: Seconds = _decay(2), mix: Proportion = MIX, damping: Proportion = DAMPING
) -> Stereo:
    """A room: allpass diffusers into a feedback delay network of eight lines, after Jot."""
    return blend(x, _network(x, ROOM_LINES, decay, damping), mix)


@node("space", large=True)
def hall(
    x: Stereo,
    decay: Seconds = _decay(3),
    mix: Proportion = MIX,
    damping: Proportion = DAMPING,
    predelay: Seconds = PREDELAY,
) -> Stereo:
    """A large hall: sixteen longer lines, which drift so that no note rings."""
    speeds = constants(*(0.23 + 0.047 * line for line in range(len(HALL_LINES))))
    drift = sine(phasor(cycles_per_sample(speeds))) * (0.00015 * sample_rate())
    return blend(x, _network(_predelayed(x, predelay), HALL_LINES, decay, damping, drift), mix)


@node("space", large=True)
def plate(
    x: Stereo,
    decay: Seconds = _decay(1.8),
    mix: Proportion = MIX,
    damping: Proportion = DAMPING,
    predelay: Seconds = PREDELAY,
) -> Stereo:
    """Dattorro's plate: dense and bright. The two halves of its tank are two channels."""

    def lengths(*frames: int) -> list[float]:
        return [each / _DATTORRO_RATE for each in frames]

    sound = _predelayed(x.mono(), predelay)
    for frames, gain in ((142, 0.75), (107, 0.75), (379, 0.625), (277, 0.625)):
        sound = _Line(lengths(frames)).allpass(sound, gain)

    wavering, first, scattering, second = (
        _Line(lengths(*pair), decay)
        for pair in ((672, 908), (4453, 4217), (1800, 2656), (3720, 3163))
    )
    drift = sine(phasor(cycles_per_sample(constants(0.9, 1.1)))) * (0.00027 * sample_rate())
    # Its first echoes are some 50 ms in. This keeps it about as loud at any decay.
    feed = sqrt(1 - loss(2 * 0.36, decay)) / maximum(loss(0.05, decay), 0.17)
    entering = sound * feed + second.end().pick([1, 0])
    first.write(wavering.allpass(entering, -0.7, drift))
    second.write(scattering.allpass(_damped(first.end(), damping), 0.5))

    def tap(line: _Line, *frames: int) -> Signal:
        return line.at(lengths(*frames))

    far = tap(first, 353, 266) + tap(first, 3627, 2974) - tap(scattering, 1228, 1913)
    far += tap(second, 2673, 1996)
    near = tap(first, 1990, 2111) + tap(scattering, 187, 335) + tap(second, 1066, 121)
    return blend(x, (far.pick([1, 0]) - near) * 0.45, mix)


class _Line(DelayLine):
    """Channels of different lengths. With a `decay`, each loses what that much time should."""

    def __init__(self, milliseconds: Sequence[float], decay: Signal | None = None) -> None:
        super().__init__((max(milliseconds) + 1) * sample_rate() / 1000, len(milliseconds))
        self._milliseconds, self._decay = milliseconds, decay

    def at(self, milliseconds: Sequence[float], drift: Signal | None = None) -> Signal:
        frames = constants(*(round(each * sample_rate() / 1000) for each in milliseconds))
        sound = self.tap(frames) if drift is None else self.read(frames + drift)
        return sound if self._decay is None else sound * loss(frames / sample_rate(), self._decay)

    def end(self, drift: Signal | None = None) -> Signal:
        return self.at(self._milliseconds, drift)

    def allpass(self, x: Signal, gain: float, drift: Signal | None = None) -> Signal:
        late = self.end(drift)
        self.write(entering := x + late * gain)
        return late - entering * gain


def _network(
    x: Signal, lengths: Sequence[float], decay: Signal, damping: Signal, drift: Signal | None = None
) -> Signal:
    for pair in DIFFUSERS:
        x = _Line(pair).allpass(x, 0.65)
    lines, count = _Line(lengths), len(lengths)
    arriving, kept = lines.end(drift), loss(constants(*lengths) / 1000, decay)
    # Feeding in what each trip loses keeps the room as loud at any decay.
    feed = sqrt(1 - kept * kept) * constants(*_SIGNS[:count])
    lines.write(_hadamard(_damped(arriving, damping) * kept) + x * feed)
    return (arriving * constants(*_SIGNS[::-1][:count])).fold("add", 2) * math.sqrt(2 / count)


def _predelayed(x: Signal, seconds: Signal) -> Signal:
    line = DelayLine(0.25 * sample_rate(), x.width)
    line.write(x)
    return line.read(seconds * sample_rate())


def _damped(x: Signal, damping: Signal) -> Signal:
    last = State(x.width)
    return last.set(x + (last - x) * (damping * 0.6 ** (48_000 / sample_rate())))


def _hadamard(x: Signal) -> Signal:
    """Mixes every channel into every other, and keeps their energy."""
    channels = range(x.width)
    for bit in (1 << level for level in range(x.width.bit_length() - 1)):
        signs = constants(*(-1 if channel & bit else 1 for channel in channels))
        x = x * signs + x.pick(channel ^ bit for channel in channels)
    return x * (1 / math.sqrt(x.width))
