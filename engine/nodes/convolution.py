"""Convolution with no latency, after Gardner, and with the same cost in every block.

The first taps are a plain dot product. Each later stretch of the response belongs to a stage that
works by FFT on blocks of B frames. A stage's stretch starts 2B frames in, which leaves it a whole
block of time for each block's work, and it does an equal share of that every few frames.

Signals are complex, so that one convolution carries two channels.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..dsl import (
    Audio,
    Decibels,
    Proportion,
    Signal,
    Sound,
    Stereo,
    Table,
    amplitude,
    blend,
    constants,
    node,
    param,
    routine,
    sample_rate,
    settings,
    stereo,
)
from ..native import I64, Pointer, Value, Variable, loop, when
from ..native import select as pick

LONGEST_SECONDS = 12
BLOCKS = (64, 512, 4096)

_RUN = 8  # Numbers handled at once, and frames between shares of the work.
_HEAD = 2 * BLOCKS[0]
_HISTORY = 4 * BLOCKS[-1]


@node("space", large=True)
def convolve(
    x: Audio,
    mix: Proportion = param(1, 0, 1, "From all dry to all convolved."),
    level: Decibels = param(0, -120, 24, "Level of the convolved sound."),
    file: Sound = settings.audio_file("Name the impulse response, of up to 12 seconds."),
    raw: bool = settings.switch("Keeps the file's own level, which may be very loud."),
) -> Stereo:
    """A real room or loudspeaker, from its impulse response, with no latency."""
    if file.seconds > LONGEST_SECONDS:
        raise file.refusal(f"is over the {LONGEST_SECONDS} s that an impulse response may be")
    response = file.at(sample_rate()) * np.float64(file.rate / sample_rate())
    if not response.any():
        raise file.refusal("is silent")
    if not raw:
        response /= _gain_on_music(response)
    if response.shape[1] == 1:
        wet = _convolved(x[0], x[-1], response[:, 0])
    elif x.width == 1:
        wet = _convolved(x, constants(0), response @ [1, 1j])
    else:
        wet = stereo(*(_convolved(x[c], constants(0), response[:, c])[0] for c in range(2)))
    return blend(x, wet * amplitude(level), mix)


def _gain_on_music(response: NDArray[Any]) -> float:
    """Its gain on pink noise from 40 Hz up."""
    size = max(2 * len(response), 1 << 14)
    hertz = np.fft.rfftfreq(size, 1 / sample_rate())
    power = np.mean(abs(np.fft.rfft(response, size, axis=0)) ** 2, axis=1)
    heard = (hertz > 40) & (hertz < 20_000)
    return float(np.sqrt(np.average(power[heard], weights=1 / hertz[heard])))


class _Complex(NamedTuple):
    real: Value
    imaginary: Value

    def plus(self, other: "_Complex", sign: int = 1) -> "_Complex":
        return _Complex(*(a + b if sign > 0 else a - b for a, b in zip(self, other, strict=True)))

    def times(self, other: "_Complex", sign: int = 1) -> "_Complex":
        """A `sign` of -1 takes the conjugate of `other`."""
        (a, b), (c, d) = self, other
        return (
            _Complex(a * c - b * d, b * c + a * d)
            if sign > 0
            else _Complex(a * c + b * d, b * c - a * d)
        )


class _Array:
    """Complex numbers: `size` real parts, then as many imaginary ones. Rows of them may follow."""

    def __init__(self, start: Pointer, size: int) -> None:
        self._start, self._size = start, size

    def row(self, number: Value | int) -> "_Array":
        return _Array(self._start + number * (2 * self._size), self._size)

    def get(self, index: Value | int, count: int = _RUN) -> _Complex:
        parts = self._start.vectors(count) + index
        return _Complex(parts[0], parts[self._size])

    def put(self, index: Value | int, value: _Complex) -> None:
        parts = self._start.vectors(value.real.type.lanes) + index
        parts[0], parts[self._size] = value


def _flat(numbers: NDArray[Any]) -> NDArray[np.float32]:
    return np.stack([numbers.real, numbers.imag], axis=-2).astype(np.float32)


class _Stage:
    """Overlap-save on transforms of two blocks.

    Pease's FFT has the same shape in every pass, and its order of bins suits a product as well as
    any. So the work is a list of rows, and each row is a sweep of equal steps.
    """

    def __init__(self, block: int, response: NDArray[Any]) -> None:
        self._block, self._size = block, (size := 2 * block)
        self._passes = passes = size.bit_length() - 1
        self._parts = -(-len(response) // block)
        parts = np.pad(response, (0, -len(response) % block)).reshape(-1, block)
        reversed_bits = np.arange(size).reshape([2] * passes).T.ravel()
        self.spectra = Table(_flat(np.fft.fft(parts, size)[:, reversed_bits] / size))
        shifts = np.arange(passes)[:, None]
        self.twiddles = Table(
            _flat(np.exp(-2j * np.pi / size * (np.arange(block) >> shifts << shifts)))
        )
        self.cleared = 2 * size  # Its output: one block being played, and one being made.
        self.kept = 2 * size * (2 + self._parts)  # Two rows to work in, and the past spectra.

    def output(self, cleared: Pointer, frame: Value) -> _Complex:
        return _Array(cleared, self._size).get(frame & (self._size - 1), 1)

    def work(self, frame: Value, history: _Array, *memory: Pointer) -> None:
        block, passes, parts = self._block, self._passes, self._parts
        output, working, spectra = (_Array(each, self._size) for each in memory[:3])
        twiddles, past = _Array(memory[3], block), working.row(2)
        blocks_done, steps_in_row = frame >> (passes - 1), block // _RUN
        newest = blocks_done - ((blocks_done + 0.5) * (1 / parts)).to(I64) * parts
        rows = 2 * passes + parts + 2
        first = ((frame & (block - 1)) >> 3) * rows
        for step in loop(first + rows, start=first):
            row, index = step >> (passes - 4), (step & (steps_in_row - 1)) * _RUN
            with when(row == 0):
                start = (blocks_done - 2) * block + 2 * index
                working.put(2 * index, history.get(start & (_HISTORY - 1), 2 * _RUN))
            for n in _among(row, 1, passes):
                source = working.row(n & 1)
                goal = working.row(pick(n == passes - 1, 2 + newest, (n + 1) & 1))
                a, b = source.get(index), source.get(index + block)
                even, odd = a.plus(b), a.plus(b, -1).times(twiddles.row(n).get(index))
                goal.put(2 * index, _Complex(*map(Value.interleave, even, odd)))
            for n in _among(row, 1 + passes, parts):
                with when(n <= blocks_done):  # Anything older is from before a reset.
                    then = past.row(pick(n > newest, newest + parts, newest) - n)
                    product = then.get(2 * index, 2 * _RUN).times(
                        spectra.row(n).get(2 * index, 2 * _RUN)
                    )
                    total = product.plus(working.get(2 * index, 2 * _RUN))
                    working.put(
                        2 * index,
                        _Complex(
                            *(pick(n == 0, *each) for each in zip(product, total, strict=True))
                        ),
                    )
            for n in _among(row, 1 + passes + parts, passes):
                pairs = working.row(n & 1).get(2 * index, 2 * _RUN)
                even, odd = (
                    _Complex(*(p.shuffle(range(k, 2 * _RUN, 2)) for p in pairs)) for k in (0, 1)
                )
                turned, goal = (
                    odd.times(twiddles.row(passes - 1 - n).get(index), -1),
                    working.row((n + 1) & 1),
                )
                goal.put(index, even.plus(turned))
                goal.put(index + block, even.plus(turned, -1))
            with when(row == rows - 1):
                made = working.row(passes & 1).get(block + index)
                output.put(((blocks_done + 1) & 1) * block + index, made)


def _among(row: Value, first: int, count: int) -> Iterator[Value]:
    """Runs its body if the row is one of those, and says which."""
    with when((row >= first) & (row < first + count)):
        yield row - first


def _convolved(real: Signal, imaginary: Signal, response: NDArray[Any]) -> Signal:
    starts = [2 * block for block in BLOCKS]
    stages = [
        _Stage(block, response[start:end])
        for block, (start, end) in zip(BLOCKS, pairwise([*starts, len(response)]), strict=True)
        if start < len(response)
    ]
    head = Table(_flat(np.pad(response[:_HEAD], (0, _HEAD))[_HEAD - 1 :: -1]))
    own = 2 * _RUN + 4 * _HEAD + 2 * _HISTORY
    cleared = own + sum(stage.cleared for stage in stages)

    def run(memory: Pointer, taps: Pointer, *rest: Any) -> _Complex:
        *tables, real, imaginary = rest
        sample, counter = _Complex(real, imaginary), memory.as_type(I64)
        recent, history = (
            _Array(memory + 2 * _RUN, 2 * _HEAD),
            _Array(memory + 2 * _RUN + 4 * _HEAD, _HISTORY),
        )
        frame = counter[0]
        counter[0] = frame + 1
        history.put(frame & (_HISTORY - 1), sample)
        place = frame & (_HEAD - 1)
        for copy in (0, _HEAD):  # Twice over, so that no read wraps.
            recent.put(place + copy, sample)
        sums = [Variable(part) for part in recent.get(place + 1).times(_Array(taps, _HEAD).get(0))]
        for run in loop(_HEAD // _RUN, start=1):
            product = recent.get(place + 1 + run * _RUN).times(_Array(taps, _HEAD).get(run * _RUN))
            for total, part in zip(sums, product, strict=True):
                total.set(total + part)
        sound = _Complex(*(total.get().reduce("add") for total in sums))

        output, working = memory + own, memory + cleared
        for number, stage in enumerate(stages):
            with when((frame & (_RUN - 1)) == 0):
                stage.work(frame, history, output, working, *tables[2 * number : 2 * number + 2])
            sound = sound.plus(stage.output(output, frame))
            output, working = output + stage.cleared, working + stage.kept
        return sound

    tables = [head, *(table for stage in stages for table in (stage.spectra, stage.twiddles))]
    kept = sum(stage.kept for stage in stages)
    return routine(
        run,
        real,
        imaginary,
        tables=tables,
        outputs=2,
        words=cleared,
        kept=kept,
        hides=len(response),
    )
