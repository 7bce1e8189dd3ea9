"""Finding the pitch of a sound."""

from .. import native
from ..dsl import Meter, Mono, Signal, Unit, maximum, meter, node, routine, sample_rate
from ..native import F32, I32, Field, Pointer, Record, Value, Variable, loop, loop_while, when
from .filters import FLAT, svf
from .kernels import latched

LOWEST, HIGHEST = 45, 2200
VOICED = 0.8  # The clarity above which a sound counts as having a pitch.

_MEMORY_SECONDS = 0.015
_HOP = 128
_GOOD_ENOUGH = 0.1
_SILENCE = 1e-8
_VECTOR = 8


class _Search(Record):
    count = Field(I32)
    newest = Field(I32)
    period = Field(F32)
    clarity = Field(F32)


def track(x: Signal) -> tuple[Signal, Signal]:
    """The period in frames, and its clarity from 0 to 1, by de Cheveigné and Kawahara's YIN.

    The difference function is a running average, so its cost is the same in every sample.
    """
    stride = 1 << max(0, round(sample_rate() / 48_000).bit_length() - 1)
    rate = sample_rate() / stride
    lags = -(-int(rate / LOWEST) // _VECTOR) * _VECTOR

    def listen(memory: Pointer, sample: Value) -> list[Value]:
        search, differences = _Search(memory.address), memory + _VECTOR
        history = differences + lags  # Newest first, and twice over, so that no read wraps.
        search.count += 1
        with when((search.count & (stride - 1)) == 0):
            newest = native.select(search.newest > 0, search.newest, lags) - 1
            search.newest = newest
            history[newest] = history[newest + lags] = sample
            for group in loop(lags // _VECTOR):
                gap = sample - history.vectors(_VECTOR)[newest + group * _VECTOR]
                mean = differences.vectors(_VECTOR) + group * _VECTOR
                mean[0] += (gap * gap - mean[0]) * (1 / (_MEMORY_SECONDS * rate))
        with when((search.count & (_HOP * stride - 1)) == 0):
            _find_dip(search, differences, int(rate / HIGHEST), lags)
        return [search.period * stride, search.clarity]

    # Without its highs, a wave's dips are round enough for a parabola to find their bottom.
    found = routine(listen, svf(x, 1500, FLAT).low, outputs=2, words=_VECTOR + 3 * lags)
    return found[0], found[1]


def _find_dip(search: _Search, differences: Pointer, shortest: int, lags: int) -> None:
    """The first dip that is deep enough against the mean before it, or else the deepest."""
    lag, total, best = Variable(1), Variable(0.0), Variable(1.0)
    with loop_while(lambda: (lag < lags - 1) & (best > _GOOD_ENOUGH)):
        before, here, after = (differences[lag + offset] for offset in (-1, 0, 1))
        total.set(total + here)
        with when((here < before) & (here <= after) & (lag >= shortest)):
            mean = total / lag.to(F32)
            with when((here < 0.9 * best * mean) & (mean > _SILENCE)):
                best.set(here / mean)
                search.period = lag.to(F32) + 0.5 * (before - after) / (before + after - 2 * here)
        lag.set(lag + 1)
    search.clarity = 1 - best


def last_pitch(period: Signal, clarity: Signal) -> Signal:
    """In hertz, held while the sound has none."""
    return maximum(latched(clarity > VOICED, sample_rate() / maximum(period, 1.0)), float(LOWEST))


@node("modulation", large=True, listens=True)
def pitch(
    x: Mono,
    freq: Meter = meter(Unit.HERTZ, LOWEST, LOWEST, 20_000, "The last pitch that it heard."),
    clarity: Meter = meter(Unit.PROPORTION, 0, 0, 1, "Above 80%, the sound has a pitch."),
) -> Mono:
    """A pitch tracker for one note at a time, from 45 Hz to 2.2 kHz. Its output is in hertz."""
    period, found = track(x)
    return freq.show(last_pitch(period, clarity.show(found)))
