"""Sources, takeover, banks and feedback."""

from itertools import pairwise

import numpy as np
import pytest

from sideman.bridges.midi.feedback import Feedback
from sideman.engine.values.errors import SidemanError
from support import Rig, key_down, key_up, midi, turn

DESK = """
controls:
  a: 0.5
  b: 0.5
  lit: {type: toggle}
  hit: {type: button}
  bank: {choices: [drums, bass, keys]}
nodes: {}
out: a
scenes: {low: {a: 0.1}, high: {a: 0.9}}
midi:
"""


def desk(*entries):
    return Rig(DESK + "".join(f"  - {{{each}}}\n" for each in entries), raw=True)


def value(rig, path="a"):
    return rig.get(path)["value"]


def trace(rig, messages, pause=0.0):
    """The value after each message, and once any half pair has had its time."""
    values = []
    for message in messages:
        turn(rig, *message)
        rig.seconds(pause)
        rig.midi.check(rig.now)
        values.append(value(rig))
    rig.midi.check(rig.now + 1)
    return [*values, value(rig)]


def test_pickup_catches_as_it_crosses():
    rig = desk("cc: 1, path: a, takeover: pickup")
    assert trace(rig, [(1, n) for n in (127, 90, 30, 0)])[:4] == pytest.approx(
        [0.5, 0.5, 30 / 127, 0]
    )


@pytest.mark.parametrize("seed", range(20))
def test_by_default_nothing_leaps_and_the_knob_always_meets_its_value(seed):
    random, rig = np.random.default_rng(seed), desk("cc: 1, path: a")
    turn(rig, 1, start := int(random.integers(0, 128)))
    rig.set("a", moved := float(random.uniform()))
    values = trace(rig, [(1, n) for n in (*range(start, 128), *range(127, -1, -1), *range(128))])
    assert abs(np.diff([moved, *values])).max() <= 8.001 / 127
    assert values[: 128 - start] == sorted(values[: 128 - start])
    assert values[-129:-1] == pytest.approx(np.arange(128) / 127, abs=0.02) and values[-1] == 1


def test_a_knob_that_has_never_been_heard_does_not_undo_a_scene():
    rig = desk("cc: 1, path: a")
    rig.do("scene", name="low", over=0)
    assert trace(rig, [(1, 100), (1, 101)])[:2] == pytest.approx([0.1, 0.133], abs=0.001)


def test_a_scene_that_puts_back_the_patchs_own_value_has_moved_it():
    rig = desk("cc: 1, path: a")
    turn(rig, 1, 120)
    rig.set("a", 0.5)
    rig.midi.unplug("keys")
    assert trace(rig, [(1, 121)])[0] == 0.5


@pytest.mark.parametrize("option", ["", "takeover: pickup", "invert: on", "encoder: twos"])
def test_a_value_outside_a_knobs_range_is_led_into_it(option):
    rig = desk(f"cc: 1, path: a, min: 0.6, {option}")
    turn(rig, 1, 1 if "encoder" in option else 64)
    rig.set("a", 0.1)
    sweep = [*range(63, -1, -1), *range(128), *range(127, -1, -1), *range(128)]
    values = trace(rig, [(1, n) for n in ([127, *[1] * 99] if "encoder" in option else sweep)])
    assert abs(np.diff([0.1, *values])).max() < 0.026 and max(values) == 1


def test_a_wheel_picks_up_if_it_is_asked_to():
    rig = desk("bend: wheel, path: a, takeover: pickup")
    midi(rig, "pitchwheel", pitch=8000)
    assert value(rig) == 0.5


@pytest.mark.parametrize("target", ["path: a, min: 0.5, max: 0.9", "scene: high, over: 0"])
@pytest.mark.parametrize("unplugs", [False, True])
def test_a_momentary_switch_takes_back_its_own_press_and_no_more(target, unplugs):
    rig = desk(f"cc: 1, {target}, mode: momentary, when: {{bank: drums}}")
    rig.set("b", 0.3)
    turn(rig, 1, 0, 127)
    assert value(rig) == 0.9
    rig.do("set", values={"b": 0.2, "bank": "bass"})
    rig.midi.unplug("keys") if unplugs else turn(rig, 1, 0)
    rig.seconds(0.5)
    assert (value(rig), value(rig, "b")) == (0.5, 0.2)


@pytest.mark.parametrize(("takeover", "ends"), [("scale", 1), ("pickup", 1), ("jump", 3 / 127)])
def test_a_knob_that_has_not_caught_its_value_cancels_no_ramp(takeover, ends):
    rig = desk(f"cc: 1, path: a, takeover: {takeover}")
    rig.set("a", 1, over="1s")
    rig.seconds(0.3)
    turn(rig, 1, 1, 2, 3)
    assert rig.seconds(1)[-1] == pytest.approx(ends)


@pytest.mark.parametrize("pause", [0, 0.01])
@pytest.mark.parametrize("step", [37, 300, 1000])
@pytest.mark.parametrize("order", ["low first", "high first", "only what changed"])
def test_a_14_bit_fader_steps_down_to_zero_with_no_wobble(order, step, pause):
    rig, messages, last = desk("cc14: 7, path: a, takeover: jump"), [], None
    for high, low in (divmod(n, 128) for n in (*range(4000, 0, -step), 0)):
        pair = [(7, high), (39, low)]
        messages += {"low first": pair[::-1], "high first": pair}.get(order, pair[high == last :])
        last = high
    values = trace(rig, messages, pause)
    assert values == sorted(values, reverse=True) and values[-1] == 0
    assert pytest.approx(values[1]) == 4000 / 16_383


def test_a_lone_high_half_reaches_both_ends():
    rig = desk("cc14: 7, path: a")
    assert [trace(rig, [(7, n)])[-1] for n in (127, 0)] == [1, 0]


def test_nrpn_keeps_its_selection_until_an_rpn_takes_over():
    rig = desk("nrpn: 300, path: a, takeover: jump", "cc: 6, path: b")
    assert trace(rig, [(99, 2), (98, 44), (6, 32), (38, 5)])[-1] == pytest.approx(4101 / 16_383)
    assert trace(rig, [(96, 0), (96, 0), (97, 0)])[-1] == pytest.approx(4102 / 16_383)
    assert trace(rig, [(6, 127), (38, 127), (101, 0), (100, 0), (6, 2)])[-1] == 1
    turn(rig, 101, 127), turn(rig, 100, 127), turn(rig, 6, 0)
    assert (value(rig), value(rig, "b")) == (1, 0)


@pytest.mark.parametrize(
    ("dialect", "up", "down"), [("twos", 1, 127), ("offset", 65, 63), ("signed", 1, 65)]
)
def test_encoders_and_their_acceleration(dialect, up, down):
    rig = desk(f"cc: 1, path: a, encoder: {dialect}", f"cc: 2, path: bank, encoder: {dialect}")
    assert trace(rig, [(1, up)] * 4 + [(1, down)], 0.2)[-1] == pytest.approx(0.5 + 3 / 127)
    assert trace(rig, [(1, up + 2)], 0.2)[-1] == pytest.approx(0.5 + 6 / 127)
    assert trace(rig, [(1, down)] * 5, 0.015)[-1] == pytest.approx(0.5 - 11 / 127)
    assert trace(rig, [(1, down)] * 40)[-1] == 0
    turn(rig, 2, up, up, up, down)
    assert rig.get("bank")["display"] == "bass"


@pytest.mark.parametrize(
    ("mode", "states"),
    [
        ("", [1, 0, 1, 0]),
        ("mode: momentary", [1, 0, 1, 0]),
        ("mode: toggle", [1, 1, 0, 0]),
        ("mode: any", [1, 0, 1, 0]),
    ],
)
def test_switches(mode, states):
    rig, seen = desk(f"cc: 1, path: lit, {mode}", f"note: C1, path: lit, {mode}"), []
    for position in (127, 0, 127, 0):
        turn(rig, 1, position)
        seen.append(value(rig, "lit"))
    for move in (key_down, key_up) * 2:
        move(rig, 24)
        seen.append(value(rig, "lit"))
    assert seen == states * 2


@pytest.mark.parametrize(
    ("mode", "running"),
    [("", [1, 1, 1, 1]), ("mode: momentary", [1, 0, 1, 0]), ("mode: toggle", [1, 1, 0, 0])],
)
def test_a_switch_that_runs_a_command(mode, running):
    rig = desk(f"cc: 1, do: start, {mode}")
    assert [turn(rig, 1, n) or value(rig, "transport") for n in (127, 0, 127, 0)] == running


def test_each_press_acts_once():
    rig = desk("cc: 1, path: bank, mode: toggle", "cc: 2, scene: high, mode: momentary")
    turn(rig, 1, 70, 100, 127, 0)  # A pedal.
    assert value(rig, "bank") == 1
    turn(rig, 1, 127, 127)  # A switch that sends no release.
    assert value(rig, "bank") == 0
    assert [turn(rig, 2, n) or rig.seconds(0.5)[-1] for n in (127, 0)] == pytest.approx([0.9, 0.5])


def test_other_sources_ranges_and_inversion():
    rig = desk(
        "aftertouch: channel, path: a, max: 0.8",
        "aftertouch: C4, path: a, invert: on",
        "bend: wheel, path: a",
        "bend: wheel, path: b, min: 0.2, max: 0.4",
        "program: any, do: scene, over: 0",
        "program: 9, path: hit",
    )
    for kind, fields, wanted in [
        ("aftertouch", {"value": 127}, 0.8),
        ("polytouch", {"note": 60, "value": 127}, 0),
        ("polytouch", {"note": 61, "value": 0}, 0),
        ("pitchwheel", {"pitch": 8191}, 1),
        ("program_change", {"program": 0}, 0.1),
        ("program_change", {"program": 1}, 0.9),
    ]:
        midi(rig, kind, **fields)
        assert value(rig) == wanted
    midi(rig, "program_change", program=9)
    rig.seconds(0.2)
    assert (value(rig, "b"), value(rig, "hit")) == (0.4, 0)


def test_banks_and_devices():
    rig = desk(
        "cc: 1, path: a, when: {bank: drums}",
        "cc: 1, path: b, when: {bank: bass}",
        "cc: 9, path: bank, device: nano",
    )
    turn(rig, 1, 127)
    turn(rig, 9, 64, device="other")
    turn(rig, 1, 100)
    turn(rig, 9, 64, device="nanoKONTROL2")
    turn(rig, 1, 99)
    assert (value(rig), value(rig, "b")) == pytest.approx((100 / 127, 0.495))


def test_an_unplugged_pedal_comes_up():
    rig = desk("cc: 1, path: hit", "cc: 2, path: lit")
    turn(rig, 1, 127), turn(rig, 2, 127)
    rig.midi.unplug("keys")
    assert (value(rig, "hit"), value(rig, "lit")) == (0, 1)


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("cc: 1, note: C1, path: a", "'note' does not go"),
        ("cc: 1, do: tap, min: 0", "'min' does not go"),
        ("note: C1, path: a, encoder: twos", "'encoder' does not go"),
        ("cc14: 40, path: a", "0 to 31"),
        ("cc: 1, path: a, takeover: pikup", "'pickup'"),
        ("cc: 1, path: a, when: {page: 1}", "A bank is a control"),
        ("cc: 1, path: a, when: {bank: drum}", "'drums'"),
    ],
)
def test_a_mapping_that_makes_no_sense(entry, said):
    with pytest.raises(SidemanError, match=said):
        desk(entry)


def lights(rig):
    feedback = Feedback(rig.session, rig.midi.controls)

    def sent(seconds=0.02):
        rig.seconds(seconds)
        return [message.hex() for _, messages in feedback.due(rig.now) for message in messages]

    return sent


def test_feedback_goes_to_every_kind_of_control_and_not_back_to_the_hand():
    rig = desk(
        "cc: 1, path: a",
        "cc14: 2, channel: 3, path: a",
        "nrpn: 300, path: b",
        "note: C1, path: lit",
    )
    sent = lights(rig)
    assert sent() == [
        "B0 01 40",
        "B2 02 40",
        "B2 22 00",
        "B0 63 02",
        "B0 62 2C",
        "B0 06 40",
        "B0 26 00",
        "90 18 00",
    ]
    assert sent() == []
    turn(rig, 1, 127)
    assert sent(1) == ["B2 02 7F", "B2 22 7F"]
    rig.set("lit", "on")
    assert sent() == ["90 18 7F"]


def test_a_motor_fader_follows_a_ramp_and_its_echo_does_not_end_it():
    rig = desk("cc: 1, path: a")
    sent, positions, echoes = lights(rig), [], []
    rig.set("a", 1, over="1s")
    for _ in range(60):
        turn(rig, 1, *echoes)
        positions += (echoes := [int(each[-2:], 16) for each in sent()])
    assert value(rig) == 1 and positions[-1] == 127
    assert all(0 < later - earlier < 4 for earlier, later in pairwise(positions))
    rig.seconds(0.5)
    turn(rig, 1, 110)
    assert value(rig) == pytest.approx(110 / 127)


def test_a_change_of_bank_moves_the_lights():
    rig = desk("cc: 1, path: a, when: {bank: drums}", "cc: 1, path: b, when: {bank: bass}")
    sent = lights(rig)
    rig.set("b", 1)
    assert sent() == ["B0 01 40"]
    rig.set("bank", "bass")
    assert sent() == ["B0 01 7F"]
