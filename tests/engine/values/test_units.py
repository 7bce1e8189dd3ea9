import pytest

from sideman.engine.values import units
from sideman.engine.values.domain import Domain, fader
from sideman.engine.values.errors import SidemanError
from sideman.engine.values.scales import Scale
from sideman.engine.values.units import Metre, Quantity, Unit

VALUES = [
    ("1.2kHz", Unit.HERTZ, 1200),
    ("1.2 KHZ", Unit.HERTZ, 1200),
    ("A4", Unit.HERTZ, 440),
    ("C#4", Unit.HERTZ, 277.1826),
    ("Bb3", Unit.HERTZ, 233.0819),
    ("-6dB", Unit.DECIBELS, -6),
    ("\N{MINUS SIGN}6\N{NO-BREAK SPACE}dB", Unit.DECIBELS, -6),
    ("-.5", Unit.DECIBELS, -0.5),
    ("-inf dB", Unit.DECIBELS, -120),
    ("-1dBTP", Unit.DECIBELS, -1),
    ("-16LUFS", Unit.LUFS, -16),
    ("250ms", Unit.SECONDS, 0.25),
    ("1e-3", Unit.SECONDS, 0.001),
    ("1/8D", Unit.SECONDS, 0.375),
    ("1/8T", Unit.SECONDS, 1 / 6),
    ("3beats", Unit.SECONDS, 1.5),
    ("4bars", Unit.SECONDS, 8),
    ("1/4", Unit.HERTZ, 2),
    ("35%", Unit.PROPORTION, 0.35),
    ("4:1", Unit.RATIO, 4),
    ("7st", Unit.SEMITONES, 7),
    ("10cents", Unit.SEMITONES, 0.1),
    ("2oct", Unit.SEMITONES, 24),
    ("120BPM", Unit.BPM, 120),
]


@pytest.mark.parametrize(("text", "unit", "number"), VALUES)
def test_a_value_means_what_a_musician_meant_and_its_display_parses_back(text, unit, number):
    quantity = units.parse(text, unit)
    assert quantity.at(120, unit) == pytest.approx(number)
    again = units.parse(units.display(quantity, unit), unit)
    assert again.in_beats == quantity.in_beats
    assert again.number == pytest.approx(quantity.number, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "unit", "said"),
    [
        ("6dB", Unit.HERTZ, "is a level, not a frequency"),
        ("35", Unit.PROPORTION, "Did you mean '35%'?"),
        ("1,5kHz", Unit.HERTZ, "Did you mean '1.5kHz'?"),
        ("1,500Hz", Unit.HERTZ, "'1500Hz' or '1.500Hz'"),
        ("nan", Unit.HERTZ, "is not a frequency"),
        ("inf", Unit.DECIBELS, "is not a level"),
        ("1/0", Unit.SECONDS, "is not a time"),
        ("0beats", Unit.HERTZ, "not a frequency"),
        ("9" * 5000, Unit.HERTZ, "too long"),
    ],
)
def test_a_refusal_names_its_cause(text, unit, said):
    with pytest.raises(SidemanError) as refusal:
        units.parse(text, unit)
    assert said in str(refusal.value)


def test_a_bar_follows_the_metre():
    assert units.parse("2bars", Unit.SECONDS, Metre(6, 8)) == Quantity(6, in_beats=True)


def test_middle_c_is_key_60():
    assert [units.parse_key(name) for name in ("C4", "c-1", "G9", "61")] == [60, 0, 127, 61]


@pytest.mark.parametrize(
    "domain",
    [
        Domain(Unit.HERTZ, 20, 20_000, Scale.LOG),
        Domain(Unit.SECONDS, 0, 30, Scale.POWER),
        fader(12),
    ],
)
def test_a_fader_reaches_both_ends_exactly_and_reads_back_where_it_stands(domain):
    assert (domain.from_position(0), domain.from_position(1)) == (domain.low, domain.high)
    for position in (0.1, 0.5, 0.9):
        assert domain.to_position(domain.from_position(position)) == pytest.approx(position)
