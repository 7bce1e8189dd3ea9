import numpy as np
import pytest

from sideman.engine.values.errors import SidemanError
from support import RATE, Rig, key_down, key_up, peak

# While a note is on, its key is on the left and its velocity on the right.
PROBE = """
tempo: {tempo}
controls: {{knob: {{value: 0, smooth: off}}}}
nodes:
  keys:
    voices: 8
    notes: {{channel: 1}}
    nodes:
      key: {{type: expr, formula: note.key * note.gate}}
      force: {{type: expr, formula: note.velocity * note.gate + knob * 0}}
      both: {{type: join, left: key, right: force}}
    out: both
out: [keys, knob]
patterns: {{{patterns}}}
"""
STEP = 6000


def probe(pattern, tempo=120, **format_):
    patterns = f"riff: {{to: keys, {pattern}}}" if pattern else ""
    return Rig(PROBE.format(tempo=tempo, patterns=patterns), raw=True, **format_)


def steps(rig, count, channel=0):
    return [round(float(each), 2) for each in rig.frames(count * STEP)[100::STEP, channel]]


def onsets(audio):
    return np.flatnonzero(np.diff(audio, prepend=0) > 1)


@pytest.mark.parametrize(
    ("written", "keys"),
    [
        ("C3+E3+G3 _ . x", [155, 155, 0, 60, 155]),
        ("x..X | C4*2 ._", [60, 0, 0, 60, 60, 60, 0, 0, 60]),
        ("_ . Bb2 _*2", [0, 0, 46, 46, 46, 46, 0]),
    ],
)
def test_the_notation(written, keys):
    assert steps(probe(f"steps: '{written}'"), len(keys)) == keys


def test_velocities():
    assert steps(probe("steps: 'x X o C3! C3:25%'"), 5, channel=1) == [0.8, 1, 0.45, 1, 0.25]


@pytest.mark.parametrize("block", [7, 1000])
def test_swing_delays_every_second_step(block):
    audio = probe("steps: x, swing: 50%, gate: 30%", block=block).frames(4 * STEP)[:, 0]
    assert list(onsets(audio)) == [0, 7500, 12_000, 19_500]


def test_a_pattern_has_not_drifted_after_an_hour():
    rig = probe("steps: x, rate: 1/8T", tempo=133)
    for _ in range(60):
        rig.session.machine.advance(60 * RATE)
    step, start = RATE * 60 / 133 / 3, 3600 * RATE + 1000
    rig.frames(1000)
    audio = rig.seconds(2)
    found = start + onsets(audio)[1:]
    assert len(found) > 10
    assert abs(found - np.round(found / step) * step).max() <= 0.5


def test_parameter_steps():
    rig = Rig(PROBE.format(tempo=120, patterns="sweep: {to: knob, steps: '25% . 1 _'}"), raw=True)
    assert steps(rig, 5) == [0.25, 0.25, 1, 1, 0.25]


def test_a_first_pattern_starts_the_transport_and_a_new_one_takes_over_on_the_bar():
    rig = probe("")
    assert not rig.do("status")["running"]
    rig.do("pattern", name="riff", to="keys", steps="C4")
    assert steps(rig, 5) == [60] * 5
    rig.do("pattern", name="riff", steps="D4")
    assert steps(rig, 3) == [60] * 3
    rig.do("pattern", name="riff", steps="E4")
    assert steps(rig, 10) == [60] * 8 + [64] * 2
    rig.do("undo")
    assert steps(rig, 16) == [64] * 14 + [62] * 2
    rig.do("pattern", name="riff", remove=True)
    assert steps(rig, 2) == [0, 0]


def test_an_edit_elsewhere_neither_drops_nor_doubles_a_step():
    rig = probe("steps: x, swing: 30%")
    pieces = []
    for number, frames in enumerate([STEP, 900, 5100, 1, 12_000]):
        pieces.append(rig.frames(frames)[:, 0])
        rig.do("edit", add={f"idle{number}": "{type: meter, in: keys}"})
    assert (np.concatenate(pieces) == probe("steps: x, swing: 30%").frames(24_001)[:, 0]).all()


def test_on_and_stop_and_start():
    rig = probe("steps: C4 D4 E4")
    rig.frames(1)
    rig.set("riff/on", "off", at="beat")
    assert steps(rig, 6) == [60, 62, 64, 60, 0, 0]
    rig.do("stop")
    rig.frames(777)
    rig.set("riff/on", "on")
    assert steps(rig, 2) == [60, 62]
    rig.do("panic")
    assert peak(rig.seconds(1)[1000:]) == 0


@pytest.mark.parametrize(
    ("order", "keys"),
    [
        ("arp: up", [60, 64, 67, 60]),
        ("arp: down", [67, 64, 60, 67]),
        ("arp: played", [64, 60, 67, 64]),
        ("arp: updown, octaves: 2", [60, 64, 67, 72, 76, 79, 76, 72, 67, 64, 60, 64]),
        ("arp: up, steps: 'x.x_'", [60, 0, 64, 64, 67]),
    ],
)
def test_arpeggios(order, keys):
    rig = probe(order)
    for key in (64, 60, 67):
        key_down(rig, key)
    assert steps(rig, len(keys)) == keys
    for key in (64, 60, 67):
        key_up(rig, key)
    assert steps(rig, 3)[1:] == [0, 0]
    rig.set("riff/on", "off")
    key_down(rig, 50)
    assert steps(rig, 2) == [50, 50]


def test_a_random_arpeggio_uses_every_key_in_no_fixed_order():
    rig = probe("arp: random")
    for key in (60, 64, 67):
        key_down(rig, key)
    played = steps(rig, 90)
    assert all(18 < played.count(key) < 42 for key in (60, 64, 67))
    assert played[:9] != played[9:18]


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        ("steps: C3 H3", "step 2: 'H3' is not a note"),
        ("steps: x*9999", "1 to 4096"),
        ("steps: '|'", "no steps"),
        ("steps: x, rate: 100ms", "1/16"),
        ("arp: sideways", "updown"),
        ("rate: 1/8", "needs 'steps'"),
    ],
)
def test_a_slip_is_explained(pattern, said):
    with pytest.raises(SidemanError) as refusal:
        probe(pattern)
    assert said in str(refusal.value)
