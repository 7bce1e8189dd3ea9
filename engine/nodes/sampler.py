"""The sampler."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dsl import (
    Decibels,
    Hz,
    Seconds,
    Signal,
    Sound,
    State,
    Stereo,
    Table,
    Toggle,
    Unit,
    amplitude,
    clamp,
    log2,
    minimum,
    node,
    param,
    rarely,
    routine,
    sample_rate,
    select,
    settings,
    toggle,
)
from ..native import I32, Pointer, Value
from ..values.errors import SidemanError
from .kernels import LEVEL, TIME_CONSTANTS_IN_60_DB, approach, declicked, rising

LOOP_FADE_SECONDS = 0.01

_TAPS, _PHASES = 32, 128
_SPEEDS = 13  # A kernel for each quarter octave of speeding up, with its cutoff that much lower.
_ZONE = {
    "root": settings.number(261.6255653, 1, 20_000, Unit.HERTZ, "The pitch that was recorded."),
    "loop": settings.switch("Repeats until the note has died away."),
    "start": settings.number(0, 0, 600, Unit.SECONDS, "Where to start."),
    "loop_start": settings.number(0, 0, 600, Unit.SECONDS, "Where the loop starts."),
    "loop_end": settings.number(0, 0, 600, Unit.SECONDS, "Where it ends. 0 is the file's end."),
}


@node("source")
def sampler(
    gate: Toggle = toggle("Plays as this rises above zero, and releases as it falls."),
    freq: Hz = param(261.6255653, 1, 20_000, "Pitch, which also chooses the zone."),
    release: Seconds = param(0.1, 0.005, 30, "Time to fall by 60 dB after the gate.", smooth=0),
    once: Toggle = toggle("Plays on to the end whatever the gate does, as a drum would."),
    level: Decibels = LEVEL,
    file: Sound | None = settings.audio_file("For the keys that no zone has.", required=False),
    root: float = _ZONE["root"],
    start: float = _ZONE["start"],
    loop: bool = _ZONE["loop"],
    loop_start: float = _ZONE["loop_start"],
    loop_end: float = _ZONE["loop_end"],
    zones: Sequence[dict[str, Any]] = settings.rows(
        "Each has a file, its keys, and the five settings above. Later ones win.",
        file=settings.audio_file("Name its audio file."),
        keys=settings.keys("The keys that play it."),
        **_ZONE,
    ),
) -> Stereo:
    """Plays WAV, FLAC, AIFF, OGG or MP3 files at any pitch, by 32-point sinc interpolation."""
    whole = {"file": file, "keys": (0, 127), "root": root, "start": start, "loop": loop}
    whole |= {"loop_start": loop_start, "loop_end": loop_end}
    audio, places, speeds = _pack([whole, *zones] if file else zones)
    hit = rising(gate)

    def of_zone(numbers: NDArray[Any]) -> Signal:
        table, kept = Table(numbers), State(integer=numbers.dtype.kind == "i")
        return kept.set(rarely(hit, lambda: table[12 * log2(freq * (1 / 440)) + 69.5], kept))

    first, end, looped = map(of_zone, places)
    speed = minimum(freq * of_zone(speeds), 64.0)
    frame, fraction, loudness = State(integer=True), State(), State()
    now, between = select(hit, first, frame), select(hit, 0.0, fraction)
    ahead = between + speed
    fraction.set(ahead - ahead.to_int())
    after = now + ahead.to_int()
    frame.set(minimum(select(after >= end, after - looped, after), end))

    is_held = (gate > 0) | ((once > 0) & (looped == 0))
    fading = select(is_held, 0.0, approach(release / TIME_CONSTANTS_IN_60_DB))
    gain = loudness.set(select(hit, 1.0, loudness - loudness * fading))
    kernel = clamp(4 * log2(speed), 0.0, _SPEEDS - 1.0).to_int()
    return declicked(_read(audio, now, between, kernel) * gain, hit) * amplitude(level)


def _read(audio: NDArray[np.float32], frame: Signal, fraction: Signal, kernel: Signal) -> Signal:
    channels, frames = audio.shape

    def convolve(_: Pointer, samples: Pointer, kernels: Pointer, *at: Value) -> list[Value]:
        first, phase, kernel = at
        row = kernels.vectors(_TAPS) + (kernel * (_PHASES + 1) + phase.to(I32)) * _TAPS
        weights = row[0] + (row[_TAPS] - row[0]) * (phase - phase.to(I32))
        around = (samples.vectors(_TAPS)[first + channel * frames] for channel in range(channels))
        return [(each * weights).reduce("add") for each in around]

    first = clamp(frame - (_TAPS // 2 - 1), 0, frames - _TAPS)
    phase = clamp(fraction * _PHASES, 0.0, _PHASES - 0.001)
    tables = Table(audio), Table(_kernels())
    gap = sample_rate() // 2  # A silence inside a sample does not end its voice.
    return routine(convolve, first, phase, kernel, tables=tables, outputs=channels, hides=gap)


@cache
def _kernels() -> NDArray[np.float32]:
    offsets = np.arange(_TAPS) - (_TAPS // 2 - 1) - np.linspace(0, 1, _PHASES + 1)[:, None]
    window = np.i0(8 * np.sqrt(1 - (offsets / (_TAPS / 2)) ** 2))
    kernels = np.sinc(offsets / 2 ** (np.arange(_SPEEDS)[:, None, None] / 4)) * window
    return np.asarray(kernels / kernels.sum(axis=2, keepdims=True), np.float32)


def _pack(zones: Sequence[dict[str, Any]]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """All the audio end to end. Then for each key: its start, end and loop, and frames a cycle."""
    if not zones:
        raise SidemanError("invalid_patch", "a sampler needs a 'file', or 'zones'")
    channels = max(zone["file"].audio.shape[1] for zone in zones)
    silence = np.zeros((_TAPS, channels), np.float32)
    pieces, places, speeds = [silence], np.zeros((3, 128), np.int32), np.zeros(128)
    for zone in zones:
        file, keys = zone["file"], slice(zone["keys"][0], zone["keys"][1] + 1)
        audio, looped = _looped(zone) if zone["loop"] else (file.audio, 0)
        if zone["start"] * file.rate >= len(audio):
            raise file.refusal(f"has ended before its 'start', at {len(audio) / file.rate:g} s")
        offset = sum(map(len, pieces))
        end = offset + len(audio) + (-_TAPS if looped else _TAPS) // 2
        places[:, keys] = [[offset + round(zone["start"] * file.rate)], [end], [looped]]
        speeds[keys] = file.rate / sample_rate() / zone["root"]
        pieces += [np.broadcast_to(audio, (len(audio), channels)), silence, silence]
    return np.ascontiguousarray(np.concatenate(pieces).T), places, speeds


def _looped(zone: dict[str, Any]) -> tuple[NDArray[np.float32], int]:
    """The audio through the loop and a little way round again, and the loop's length."""
    file: Sound = zone["file"]
    start = round(zone["loop_start"] * file.rate)
    end = round(zone["loop_end"] * file.rate) or len(file.audio)
    if not start < end <= len(file.audio):
        raise file.refusal(f"is {file.seconds:g} s long, and the loop must lie inside it")
    audio, length = file.audio[:end].copy(), end - start
    # The end fades into what leads up to the start. With no lead-up, the start does the fading.
    longest = min(round(LOOP_FADE_SECONDS * file.rate), length)
    before = min(longest, start)
    after = min(longest - before, len(file.audio) - end)
    again = np.resize(audio[start:], (after + _TAPS, audio.shape[1]))
    audio = np.concatenate([audio, again])
    seam, fade = slice(end - before, end + after), np.linspace(0, 1, before + after)[:, None]
    audio[seam] = file.audio[seam] * (1 - fade) + file.audio[start - before : start + after] * fade
    return audio, length
