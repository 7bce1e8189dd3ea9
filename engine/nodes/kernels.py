"""Small pieces that several families share."""

import math

from ..dsl import (
    Signal,
    State,
    beat,
    constants,
    delayed,
    exp2,
    maximum,
    minimum,
    param,
    rarely,
    sample_rate,
    seed,
    select,
    sine,
    stereo,
    tempo,
    toggle,
    wrap,
)

TIME_CONSTANTS_IN_60_DB = math.log(1000)

FREQ = param(440, 1, 20_000, "Pitch.")
LEVEL = param(0, -120, 12, "Level. At 0 dB the amplitude is about 1.")
TRIGGER = toggle("Sounds each time this rises above zero.")
SYNC = toggle("Locks the phase to the beat while the transport runs.")

_TURN = 2.0**32
_LOCKING_SECONDS = 0.01


def cycles_per_sample(freq: Signal) -> Signal:
    """Held below Nyquist, whatever the sample rate."""
    return minimum(freq * (1 / sample_rate()), 0.49)


def phasor(cycles: Signal, start: Signal | None = None) -> Signal:
    """Phase in turns, rising from 0 and wrapping from 0.5 to -0.5.

    An integer keeps slow phases as exact as fast ones, and wraps for free. So does `start`.
    """
    phase = State(cycles.width, integer=True)
    phase.set(phase + (cycles * _TURN).to_int())
    return (phase if start is None else phase + start) * (1 / _TURN)


def synced_phasor(rate: Signal, sync: Signal) -> Signal:
    """A phasor that is pulled, without a jump, to where the transport says it should be."""
    last = State()

    def pull() -> Signal:
        behind = wrap(beat() * (rate * 60) / tempo() - last - cycles_per_sample(rate))
        return behind * (1 / (_LOCKING_SECONDS * sample_rate()))

    is_locked = select(sync > 0, beat(), -1.0) >= 0
    return last.set(phasor(cycles_per_sample(rate) + rarely(is_locked, pull, otherwise=0.0)))


def approach(time_constant: Signal | float) -> Signal:
    """The share of the remaining distance that an exponential covers in one sample.

    This is Padé's form of 1 - exp(-1 / frames), which keeps its precision at long times.
    """
    frames = constants(sample_rate()) * time_constant
    held = maximum(frames, 0.3)  # Below this the form turns back, so a straight line goes on to 1.
    return minimum(held / (held * (held + 0.5) + 1 / 12) + 0.25 * (held - frames), 1.0)


def smoothed(x: Signal, time_constant: Signal | float) -> Signal:
    level = State(x.width)
    return level.set(level + (x - level) * approach(time_constant))


def lowpassed(x: Signal, cutoff: Signal | float) -> Signal:
    """One pole."""
    return smoothed(x, 1 / (2 * math.pi) / cutoff)


def without_dc(x: Signal, cutoff: Signal | float = 10.0) -> Signal:
    return x - lowpassed(x, cutoff)


def envelope(x: Signal, attack: Signal | float, release: Signal | float) -> Signal:
    """Holds each peak and lets it fall, then smooths the rises."""
    peak = State(x.width)
    return smoothed(peak.set(maximum(peak + (x - peak) * approach(release), x)), attack)


def loss(seconds: Signal | float, decay: Signal) -> Signal:
    """The gain, over some time, of a sound that takes `decay` to fall by 60 dB."""
    return exp2(seconds * -math.log2(1000) / decay)


def rising(gate: Signal) -> Signal:
    """True for one sample, as the gate opens."""
    return (gate > 0) & (delayed(gate) <= 0)


def latched(when: Signal, value: Signal) -> Signal:
    held = State(max(when.width, value.width), integer=not value.type.is_float)
    return held.set(select(when, value, held))


def declicked(x: Signal, restarts: Signal) -> Signal:
    """Where a sound starts afresh, its last value dies away in place of a step."""
    last, remnant = State(x.width), State(x.width)
    return last.set(x + remnant.set(select(restarts, last, remnant - remnant * approach(0.002))))


def scrambled(bits: Signal) -> Signal:
    """Wellons's 32-bit hash."""
    bits = (bits ^ (bits >> 16)) * 0x7FEB352D
    bits = (bits ^ (bits >> 15)) * 0x846CA68B
    return bits ^ (bits >> 16)


def seeds(width: int) -> Signal:
    return scrambled(seed() + constants(*range(width)).to_int() * 0x9E3779B9)


def white(width: int = 1) -> Signal:
    """Even from -1 to 1, and unrelated between channels."""
    counter = State(integer=True)
    return scrambled(counter.set(counter + 1) + seeds(width)) * 2.0**-31


def nearness(position: Signal, place: float) -> Signal:
    """1 at `place`, falling to 0 one unit away."""
    return maximum(1 - abs(position - place), 0.0)


def placed(x: Signal, positions: Signal) -> Signal:
    """Pans each channel of `x` at constant power, and sums them to stereo."""
    left, right = ((x * sine((1 + side * positions) * (1 / 8))).fold("add") for side in (-1, 1))
    return stereo(left, right)
