"""The one grammar of values, for patches, tools and flags."""

import math
import re
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from .errors import SidemanError, quoted

SILENCE_DB = -120.0
LARGEST = 1e12


class Unit(Enum):
    NUMBER = ("", "a plain number", "0.5")
    PROPORTION = ("", "a proportion", "35%")
    HERTZ = ("Hz", "a frequency", "800Hz, 1.2kHz or C#4")
    DECIBELS = ("dB", "a level", "-6dB")
    LUFS = ("LUFS", "a loudness", "-16LUFS")
    SECONDS = ("s", "a time", "250ms, 1/8D or 2bars")
    RATIO = (":1", "a ratio", "4:1")
    SEMITONES = ("st", "an interval", "7st, 10cents or 2oct")
    BPM = ("BPM", "a tempo", "120BPM")

    def __init__(self, symbol: str, noun: str, example: str) -> None:
        self.symbol = symbol
        self.noun = noun
        self.example = example


class Quantity(NamedTuple):
    """A number in its unit's base, or a length in beats (quarter notes) that follows the tempo."""

    number: float
    in_beats: bool = False

    def at(self, tempo: float, unit: Unit = Unit.SECONDS) -> float:
        """The number in base units. For a frequency, the beats are one cycle's length."""
        if not self.in_beats:
            return self.number
        seconds = self.number * 60 / tempo
        return 1 / seconds if unit is Unit.HERTZ else seconds


@dataclass(frozen=True)
class Metre:
    count: int = 4
    note: int = 4

    @property
    def bar_beats(self) -> float:
        return self.count * 4 / self.note

    def __str__(self) -> str:
        return f"{self.count}/{self.note}"


COMMON_TIME = Metre()
TRANSPOSABLE = (Unit.HERTZ, Unit.SECONDS)  # What an interval can multiply.

SUFFIXES: dict[str, tuple[Unit, float]] = {
    suffix: (unit, factor)
    for unit, factor, suffixes in [
        (Unit.HERTZ, 1.0, "hz hertz"),
        (Unit.HERTZ, 1e3, "khz k"),
        (Unit.DECIBELS, 1.0, "db dbfs dbtp"),
        (Unit.LUFS, 1.0, "lufs"),
        (Unit.SECONDS, 1.0, "s sec secs second seconds"),
        (Unit.SECONDS, 1e-3, "ms msec"),
        (Unit.SECONDS, 60.0, "min"),
        (Unit.PROPORTION, 0.01, "% percent"),
        (Unit.SEMITONES, 1.0, "st semitone semitones"),
        (Unit.SEMITONES, 0.01, "cents cent ct"),
        (Unit.SEMITONES, 12.0, "oct octave octaves"),
        (Unit.BPM, 1.0, "bpm"),
    ]
    for suffix in suffixes.split()
}
_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_NOTE_NAMES = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"]
_NOTE_STRETCH = {"": 1.0, "d": 1.5, "t": 2 / 3}
_TYPOGRAPHY = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{MUSIC SHARP SIGN}": "#", "♭": "b", "∞": "inf"}
)
_DECIMAL = r"(?:\d+(?:\.\d*)?|\.\d+)"
_MEASURE = re.compile(rf"([+-]?{_DECIMAL}(?:e[+-]?\d+)?) ?([a-z%]*)")
_RATIO = re.compile(rf"({_DECIMAL}) ?: ?({_DECIMAL})")
_NOTE_LENGTH = re.compile(r"(\d+) ?/ ?([1-9]\d*) ?([dt]?)")
_NOTE = re.compile(r"([a-g])([#b]?)(-1|\d)")
_SILENCE = re.compile(r"-\.?inf(?:inity)? ?(?:db)?")
_LONGEST_VALUE = 64


def _tidy(given: str | float) -> str:
    text = " ".join(str(given).translate(_TYPOGRAPHY).lower().split())
    if len(text) > _LONGEST_VALUE:
        raise _refusal(given, "is too long for a value", "")
    return text


def _refusal(given: object, cause: str, hint: str) -> SidemanError:
    return SidemanError("bad_value", f"{quoted(given)} {cause}", hint)


def read(given: str | float, metre: Metre = COMMON_TIME) -> tuple[Quantity, Unit] | None:
    """What a value says by itself, with `Unit.NUMBER` if it is bare. None if it is no value."""
    text = _tidy(given)
    if measure := _MEASURE.fullmatch(text):
        number, suffix = max(-LARGEST, min(float(measure[1]), LARGEST)), measure[2]
        if not suffix:
            return Quantity(number), Unit.NUMBER
        if suffix in ("beat", "beats"):
            return Quantity(number, True), Unit.SECONDS
        if suffix in ("bar", "bars"):
            return Quantity(number * metre.bar_beats, True), Unit.SECONDS
        if suffix in SUFFIXES:
            unit, factor = SUFFIXES[suffix]
            return Quantity(float(f"{number * factor:.15g}")), unit
    if _SILENCE.fullmatch(text):
        return Quantity(SILENCE_DB), Unit.DECIBELS
    if (ratio := _RATIO.fullmatch(text)) and float(ratio[2]):
        return Quantity(float(ratio[1]) / float(ratio[2])), Unit.RATIO
    if length := _NOTE_LENGTH.fullmatch(text):
        beats = 4 * int(length[1]) / int(length[2]) * _NOTE_STRETCH[length[3]]
        return Quantity(beats, True), Unit.SECONDS
    if (key := _named_key(text)) is not None:
        return Quantity(440 * 2 ** ((key - 69) / 12)), Unit.HERTZ
    return None


def is_bare(given: str | float) -> bool:
    reading = read(given)
    return reading is not None and reading[1] is Unit.NUMBER


def parse(given: str | float, unit: Unit, metre: Metre = COMMON_TIME) -> Quantity:
    """A value that must be of `unit`'s kind. A bare number is in the base unit."""
    hint = f"Write {unit.noun}, such as {unit.example}"
    reading = read(given, metre)
    if reading is None:
        raise _refusal(given, f"is not {unit.noun}", _comma_hint(str(given)) or hint)
    quantity, found = reading
    if found is Unit.NUMBER and unit is Unit.PROPORTION and 2 <= abs(quantity.number) <= 100:
        cause = "is too large for a proportion, which runs from 0 to 1"
        raise _refusal(given, cause, f"Did you mean '{quantity.number:g}%'?")
    is_cycle_length = unit is Unit.HERTZ and quantity.in_beats and quantity.number > 0
    if found not in (unit, Unit.NUMBER) and not is_cycle_length:
        raise _refusal(given, f"is {found.noun}, not {unit.noun}", hint)
    if unit is Unit.DECIBELS:
        return Quantity(max(quantity.number, SILENCE_DB))
    return quantity


def _comma_hint(text: str) -> str:
    point, thousands = text.replace(",", ".", 1), text.replace(",", "")
    if "," not in text or read(point) is None:
        return ""
    if re.search(r",\d{3}(?!\d)", text):
        return f"Did you mean '{thousands}' or '{point}'?"
    return f"Did you mean '{point}'?"


def parse_switch(given: str | float) -> bool:
    if (word := _tidy(given)) in _SWITCH:
        return _SWITCH[word]
    if is_bare(given):
        return parse(given, Unit.NUMBER).number >= 0.5
    raise _refusal(given, "is neither on nor off", "Write on or off")


def parse_whole(given: str | float, low: int, high: int) -> int:
    number = parse(given, Unit.NUMBER).number if is_bare(given) else math.nan
    if not (number.is_integer() and low <= number <= high):
        raise _refusal(given, f"is not a whole number from {low} to {high}", "")
    return int(number)


def parse_metre(given: str) -> Metre:
    match = re.fullmatch(r"([1-9]\d?) ?/ ?(1|2|4|8|16|32)", _tidy(given))
    if not match:
        raise _refusal(given, "is not a metre", "Write it like 4/4 or 6/8")
    return Metre(int(match[1]), int(match[2]))


def _named_key(text: str) -> int | None:
    if not (note := _NOTE.fullmatch(text)):
        return None
    accidental = {"": 0, "#": 1, "b": -1}[note[2]]
    return _NOTE_NAMES.index(note[1].upper()) + accidental + 12 * (int(note[3]) + 1)


def parse_key(given: str | float) -> int:
    """A MIDI key from its number or name. C4 is 60."""
    if is_bare(given):
        return parse_whole(given, 0, 127)
    key = _named_key(_tidy(given))
    if key is None or not 0 <= key <= 127:
        raise _refusal(given, "is not a note", "Write a name such as C#4 or Bb3, or a key 0..127")
    return key


def key_name(key: int) -> str:
    return f"{_NOTE_NAMES[key % 12]}{key // 12 - 1}"


def display(quantity: Quantity, unit: Unit) -> str:
    """The value as a musician writes it, to five figures. `parse` reads it back."""
    number = quantity.number + 0.0
    if quantity.in_beats:
        return _display_beats(number)
    match unit:
        case Unit.HERTZ if abs(number) >= 1000:
            return f"{number / 1000:.5g} kHz"
        case Unit.SECONDS if abs(number) < 1:
            return f"{number * 1000:.5g} ms"
        case Unit.DECIBELS if number <= SILENCE_DB:
            return "-inf dB"
        case Unit.PROPORTION:
            return f"{number * 100:.5g}%"
        case Unit.RATIO:
            return f"{number:.5g}:1"
        case Unit.SEMITONES if number and number % 12 == 0:
            return f"{number / 12:.5g} oct"
    return f"{number:.5g} {unit.symbol}".rstrip()


def _display_beats(beats: float) -> str:
    for letter, stretch in _NOTE_STRETCH.items():
        for division in (2, 4, 8, 16, 32, 64):
            if math.isclose(beats, 4 / division * stretch):
                return f"1/{division}{letter.upper()}"
    return f"{beats:.5g} beats"


def decibels(amplitude: float) -> float:
    """Floored at silence, so that it is always a finite number in JSON."""
    return round(20 * math.log10(max(amplitude, 10 ** (SILENCE_DB / 20))), 2)
