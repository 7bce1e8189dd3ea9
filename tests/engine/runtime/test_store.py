import threading
from contextlib import closing

import numpy as np
import pytest

from sideman.engine.runtime.devices import Choice, Driver
from sideman.engine.runtime.events import PENDING_SIZE, RING_SIZE
from sideman.engine.values.errors import SidemanError
from stack import eventually
from support import RATE, Rig, example, key_down, key_up, largest_step, peak

# Its output is the value of its controls.
PROBE = """
controls:
  a: {value: 0, min: -1, max: 1}
  b: {value: 0, min: -1, max: 1}
  hertz: {value: 100Hz, min: 100Hz, max: 1600Hz}
  switch: {type: toggle}
  tap: {type: button}
nodes: {sum: {type: vca, in: [a, b, hertz, switch, tap]}}
out: sum
"""


def probe(**format_):
    rig = Rig(PROBE, raw=True, **format_)
    rig.frames(77)
    return rig


def test_a_set_is_smoothed_and_a_switch_is_not():
    rig = probe()
    rig.set("a", 1)
    assert rig.seconds(0.03)[[0, 480, 960]] - 100 == pytest.approx([0, 0.5, 1], abs=1e-4)
    rig.set("switch", "on")
    assert rig.frames(1)[0, 0] == 102


def test_a_seven_bit_knob_leaves_no_steps():
    rig, pieces = probe(), []
    for step in range(128):
        rig.set("a", step / 127)
        pieces.append(rig.seconds(0.01))
    assert largest_step(np.concatenate(pieces)) < 1 / 127 / 200


def test_a_ramp_runs_along_the_scale():
    rig = probe()
    reply = rig.set("hertz", "1.6kHz", over="1s")
    assert (reply["value"], reply["target"], reply["pending"]) == (100, 1600, True)
    assert rig.seconds(0.5)[-1] == pytest.approx(400, rel=1e-3)
    assert rig.get("hertz")["value"] == pytest.approx(400, rel=0.01)
    assert rig.seconds(0.6)[-1] == 1600
    assert "pending" not in rig.get("hertz")


@pytest.mark.parametrize("block", [64, 1000])
def test_a_change_at_the_bar_lands_on_its_sample(block):
    rig = probe(block=block)
    rig.do("set", values={"transport": "on", "tempo": 100})
    rig.frames(1234)
    assert rig.set("switch", "on", at="bar")["pending"]
    assert 1234 + np.argmax(rig.seconds(3) > 100) == 4 * 60 * RATE // 100


def test_while_the_transport_is_stopped_at_means_now():
    rig = probe()
    rig.set("switch", "on", at="bar")
    assert rig.frames(1)[0, 0] == 101


def test_a_button_is_pressed_once():
    rig = probe()
    rig.set("tap", "on")
    assert (rig.seconds(0.5) > 100).sum() == 0.1 * RATE


def test_a_flood_of_sets_overflows_nothing_and_the_latest_wins():
    rig = probe()
    for step in range(2 * RING_SIZE + 1):
        rig.set("a", step / (2 * RING_SIZE))
    assert rig.get("a")["value"] == 1
    rig.frames(1)
    assert rig.seconds(0.1)[-1] == 101
    assert rig.do("status")["dropped_events"] == 0


def test_a_full_ring_is_reported_and_still_takes_note_offs():
    rig = Rig(example("synth"))
    key_down(rig, 60)
    with pytest.raises(SidemanError, match="not taking events"):
        for _ in range(RING_SIZE):
            key_down(rig, 61)
    key_up(rig, 60)
    key_up(rig, 61)
    rig.seconds(2)
    assert rig.do("status")["voices"] == 0


def test_the_pending_pool_is_bounded_and_panic_empties_it():
    rig = probe()
    rig.set("transport", "on")
    rig.frames(1)
    for _ in range(PENDING_SIZE):
        rig.set("a", 1, at="bar")
    rig.frames(1)
    assert rig.call("set", values={"b": 1}, at="bar")["error"]["code"] == "busy"
    rig.do("panic")
    assert peak(rig.seconds(3)) == 100
    assert "pending" not in rig.get("a")


def test_batches_from_several_threads_land_whole_on_a_running_clock():
    rig = Rig(PROBE.replace("in: [a, b, hertz, switch, tap]", "in: [a, b]"), raw=True, block=16)
    machine, worst = rig.session.machine, []

    def writer(seed):
        for value in np.random.default_rng(seed).uniform(-1, 1, 2000).tolist():
            rig.do("set", values={"a": value, "b": -value})
            rig.session.tend()
        worst.append(peak(machine.monitor.recent(2)))

    with closing(Driver(Choice(None, None, machine.format), machine)):
        eventually(lambda: machine.monitor.count("frame") > 1000)
        threads = [threading.Thread(target=writer, args=[seed]) for seed in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert worst == [0, 0, 0]


def test_the_feed_says_what_was_applied_when_and_by_whom():
    rig = probe()
    since = rig.do("changes")["latest"]
    rig.set("hertz", "A4")
    assert not rig.do("changes", since=since)["changes"]
    rig.frames(1)
    (change,) = rig.do("changes", since=since)["changes"]
    assert (change["source"], change["display"], change["seconds"]) == ("test", "440 Hz", 77 / RATE)
