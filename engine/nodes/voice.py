"""Effects for singers."""

import numpy as np

from ..dsl import (
    Audio,
    Choice,
    Decibels,
    DelayLine,
    Interval,
    Meter,
    Mono,
    Number,
    Proportion,
    Seconds,
    Signal,
    State,
    Stereo,
    Table,
    Unit,
    amplitude,
    blend,
    choice,
    clamp,
    constants,
    delayed,
    exp2,
    floor,
    log2,
    maximum,
    meter,
    minimum,
    node,
    param,
    sample_rate,
    select,
    sqrt,
    stereo,
)
from .filters import FLAT, svf
from .kernels import envelope, placed, smoothed
from .tracking import LOWEST, VOICED, last_pitch, track

SCALES = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "harmonic_minor": (0, 2, 3, 5, 7, 8, 11),
    "major_pentatonic": (0, 2, 4, 7, 9),
    "minor_pentatonic": (0, 3, 5, 7, 10),
    "chromatic": tuple(range(12)),
}
KEY = choice("C C# D Eb E F F# G Ab A Bb B", "The first note of the scale.")
SCALE = choice(" ".join(SCALES), "Which notes belong.")
BANDS = 16

_SHORTEST_JUMP_SECONDS = 0.008
_SPLICE_SECONDS = 0.004
_FURTHEST_STEP = 14
_DEGREES = range(-_FURTHEST_STEP - 1, 13 + _FURTHEST_STEP)
_SEMITONES = np.array(
    [[12 * (d // len(s)) + s[d % len(s)] for d in _DEGREES] for s in SCALES.values()], np.float32
)
# For each scale and each half of a semitone in the octave, the place of its nearest note above.
_NEAREST = np.array(
    [abs(row - np.arange(0.25, 12, 0.5)[:, None]).argmin(axis=1) for row in _SEMITONES], np.int32
)


def _latency(rate: int) -> int:
    """Room for half of the longest period, and for a splice."""
    return round(rate * (0.5 / LOWEST + _SPLICE_SECONDS)) + 4


def _shifted(x: Signal, semitones: Signal, period: Signal) -> Signal:
    """Reads a delay line at another speed, and splices by whole periods to stay near its middle."""
    middle, rate = _latency(sample_rate()), sample_rate()
    line = DelayLine(2 * middle, x.width)
    line.write(x)
    drift = 1 - exp2(semitones / 12)
    period = maximum(period, 8.0)
    jump = period * (floor(_SHORTEST_JUMP_SECONDS * rate / period) + 1)

    offset, leaving, fading = (State(drift.width) for _ in range(3))
    direction = select(drift < 0, -1.0, 1.0)
    splices = (offset * direction > 0.5 * jump) & (fading <= 0)
    old = leaving.set(select(splices, offset, leaving) + drift)
    new = offset.set(offset + drift - select(splices, direction * jump, 0.0))
    step = maximum(abs(drift), 1.0) * (1 / (_SPLICE_SECONDS * rate))
    fade = fading.set(select(splices, 1.0, maximum(fading - step, 0.0)))
    return blend(line.read(middle + new), line.read(middle + old), fade * fade * (3 - 2 * fade))


def _in_scale(note: Signal, key: Signal, scale: Signal, steps: Signal) -> tuple[Signal, Signal]:
    """The scale's nearest note, and the semitones from there to `steps` further along."""
    last = State()
    # Leaning toward the last answer keeps a wavering voice from flipping between two notes.
    lean = select(abs(last - note) < 1.7, clamp(last - note, -0.15, 0.15), 0.0)
    leaning = note + lean - floor(key + 0.5)
    octave, row = 12 * floor(leaning / 12), (scale + 0.5).to_int()
    place = Table(_NEAREST)[row * 24 + minimum(2 * (leaning - octave), 23.0).to_int()]
    place += row * len(_DEGREES)
    nearest, further = (Table(_SEMITONES)[place + n] for n in (0, floor(steps + 0.5).to_int()))
    return last.set(nearest + octave + floor(key + 0.5)), further - nearest


def _key_of(hertz: Signal) -> Signal:
    return 69 + 12 * log2(hertz / 440)


@node("voice", large=True, latency=_latency)
def pitch_shift(
    x: Audio,
    shift: Interval = param(0, -24, 24, "Transposition."),
    mix: Proportion = param(1, 0, 1, "From all dry to all shifted."),
) -> Audio:
    """Transposes without changing the speed. It is cleanest on one note at a time."""
    wet = _shifted(x, shift, track(x.mono())[0])
    return blend(delayed(x, _latency(sample_rate())), wet, mix)


@node("voice", large=True)
def harmony(
    x: Mono,
    key: Choice = KEY,
    scale: Choice = SCALE,
    first: Number = param(2, -14, 14, "Steps along the scale: 2 is a third up.", step=1, smooth=0),
    second: Number = param(-3, -14, 14, "The same: -3 is a fourth down.", step=1, smooth=0),
    first_level: Decibels = param(-6, -120, 6, "Of the first voice."),
    second_level: Decibels = param(-6, -120, 6, "Of the second voice."),
    dry: Decibels = param(0, -120, 6, "Of the singer, who is not delayed."),
    spread: Proportion = param(0.6, 0, 1, "How far apart the two voices stand."),
) -> Stereo:
    """Two more voices that follow the singer in a key, 15 ms behind."""
    period, clarity = track(x)
    intervals = _in_scale(_key_of(last_pitch(period, clarity)), key, scale, stereo(first, second))[
        1
    ]
    voices = _shifted(x, smoothed(clamp(intervals, -24.0, 24.0), 0.008), period)
    levels = amplitude(stereo(first_level, second_level))
    return x * amplitude(dry) + placed(voices * levels, spread * constants(-1, 1)) * (1 / FLAT)


@node("voice", large=True, latency=_latency)
def tune(
    x: Audio,
    key: Choice = KEY,
    scale: Choice = SCALE,
    speed: Seconds = param(
        0.05, 0, 1, "Time constant of the pull. 0 is the robot sound.", smooth=0
    ),
    amount: Proportion = param(1, 0, 1, "How much of the way it pulls."),
    correction: Meter = meter(Unit.SEMITONES, 0, -12, 12, "How far it is pulling now."),
) -> Audio:
    """Pitch correction: pulls a voice to the nearest note of a scale."""
    period, clarity = track(x.mono())
    sung = _key_of(last_pitch(period, clarity))
    error = select(clarity > VOICED, _in_scale(sung, key, scale, constants(0))[0] - sung, 0.0)
    return _shifted(x, correction.show(smoothed(error * amount, speed)), period)


@node("voice", large=True)
def vocoder(
    x: Mono,
    carrier: Mono,
    release: Seconds = param(0.03, 0.005, 2, "Time constant of each band's fall.", smooth=0),
    shift: Interval = param(0, -12, 12, "Moves the formants."),
    sibilance: Proportion = param(0.3, 0, 1, "How much of the voice's own hiss gets through."),
    level: Decibels = param(0, -120, 24, "Level afterwards."),
) -> Mono:
    """Makes the carrier, best a bright one near -12 dB, speak with the voice at `in`."""
    centres = constants(*np.geomspace(120, 7000, BANDS).tolist())

    def bands(sound: Signal, hertz: Signal) -> Signal:
        return svf(svf(sound, hertz, 3.0).band, hertz, 3.0).band

    loudness = envelope(abs(bands(x, centres)), 0.002, release)
    # The tilt undoes the fall of a saw's harmonics, so the voice keeps its own balance.
    tilt = sqrt(centres * (1 / 500)) * constants(1, -1) * 12
    spoken = (bands(carrier, centres * exp2(shift / 12)) * loudness * tilt).fold("add")
    hiss = svf(svf(x, 6000, FLAT).high, 6000, FLAT).high
    return (spoken + hiss * sibilance) * amplitude(level)
