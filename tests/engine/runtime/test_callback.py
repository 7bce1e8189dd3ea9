import ctypes
import time
from contextlib import closing

import numpy as np
import pytest

from sideman.engine.runtime.devices import Choice, Driver
from sideman.engine.runtime.safety import CEILING, LATENCY
from stack import eventually
from support import RATE, Rig, db, example, largest_step, level_at, peak, sine_step, tone

WIRE = "nodes: {fx: {type: gain, in: input}}\nout: fx"


@pytest.mark.parametrize("name", ["synth", "mixer"])
def test_the_examples_sound_the_same_at_any_block_size(name):
    def perform(block):
        rig = Rig(example(name), block=block)
        rig.call("note", notes=["C3", "E4", "G5"], duration="1/8")
        before = rig.frames(5003)
        rig.do("set", values={"master": "12dB", "tempo": 93}, over="1/16")
        return np.concatenate([before, rig.frames(RATE)])

    reference = perform(128)
    assert db(peak(reference)) > -6
    for block in (1, 7, 513):
        assert db(peak(perform(block) - reference)) < -100


def test_blocks_advance_while_python_holds_the_gil():
    machine = Rig(example("mixer")).session.machine
    with closing(Driver(Choice(None, None, machine.format), machine)):
        eventually(lambda: machine.monitor.count("blocks"))
        began, before = time.monotonic(), machine.monitor.count("frame")
        ctypes.PyDLL(None).usleep(1_000_000)
        frames, seconds = machine.monitor.count("frame") - before, time.monotonic() - began
    assert frames > 0.9 * seconds * RATE


def test_below_the_ceiling_the_safety_stage_changes_nothing():
    quiet = (0.89 * tone(997)).astype(np.float32)
    assert LATENCY / 44_100 < 0.001
    assert (Rig(WIRE, inputs=1).through(quiet)[LATENCY:, 0] == quiet[:-LATENCY]).all()


def test_the_limiter_holds_a_step_of_100_db_without_clipping_and_lets_go():
    rig = Rig(WIRE, inputs=1)
    blast = np.concatenate([tone(100) * 0.009, tone(100) * 900, tone(100, 2) * 0.5])
    out = rig.through(blast)[:, 0]
    assert peak(out) <= CEILING < 10 ** (-1 / 20)
    loud = out[RATE + 4800 : 2 * RATE]
    assert db(level_at(loud, 300) / level_at(loud, 100)) < -60
    assert peak(out[-4800:]) == pytest.approx(0.5)


def test_each_bus_has_its_own_limiter():
    patch = """
        nodes: {loud: {type: sine, level: 12dB}, soft: {type: sine, level: -6dB}}
        out: {main: {in: loud, channels: [1, 2]}, ears: {in: soft, channels: [3, 4]}}
    """
    levels = db(abs(Rig(patch, outputs=4).frames(RATE)).max(axis=0))
    assert levels == pytest.approx([-1, -1, -6, -6], abs=0.01)
    rig = Rig(patch.replace("12dB", "-120dB"), outputs=2)
    assert peak(rig.frames(RATE)) == 0
    assert "Bus 'ears' is silent" in rig.do("status")["warnings"][0]


@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e38])
def test_a_filter_survives_a_broken_input(poison):
    rig = Rig("nodes: {fx: {type: lowpass, in: input, cutoff: 5kHz}}\nout: fx", inputs=1)
    audio = 0.5 * tone(100)
    audio[1000:1010] = poison
    out = rig.through(audio)[:, 0]
    assert peak(out) < 0.6
    assert peak(out[-4800:]) == pytest.approx(0.5, abs=0.01)


def test_a_patch_that_blows_up_is_reset_and_sounds_again():
    rig = Rig("nodes: {a: {type: sine, level: -6dB}, fx: {type: lowpass, in: a}}\nout: fx")
    level = peak(rig.seconds(0.1)[-1000:])
    unit = rig.session.programs.playing.wiring.units[0]
    ctypes.memset(int(unit["cells"]), 0xFF, 4 * int(unit["rows"]))  # All ones is a NaN.
    after = rig.seconds(0.1)
    assert np.isfinite(after).all()
    assert peak(after[-1000:]) == pytest.approx(level, abs=0.01)
    assert rig.do("status")["blowups"] == 1


def test_tails_flush_to_zero_and_the_caller_keeps_its_denormals():
    rig = Rig("nodes: {fx: {type: lowpass, in: input}}\nout: fx", inputs=1, raw=True)
    tail = abs(rig.through(np.r_[1.0, np.zeros(RATE)]))
    assert not ((tail > 0) & (tail < np.finfo(np.float32).tiny)).any()
    assert np.float32(1e-38) * np.float32(0.01) > 0


def test_the_last_fade_has_no_click():
    rig = Rig("nodes: {a: {type: sine, freq: 100Hz, level: -6dB}}\nout: a")
    before = rig.seconds(0.1025)
    rig.session.fade_out(0.1)
    audio = np.concatenate([before, rig.seconds(0.2)])
    assert largest_step(audio) < 1.1 * sine_step(100, 0.5)
    assert peak(audio[-1000:]) == 0


def test_meters_follow_the_sound():
    rig = Rig(example("mixer"))
    heard = rig.frames(RATE)
    assert rig.do("status")["peak_db"] == pytest.approx(db(peak(heard[-9600:])), abs=0.01)
    assert (heard[-4800:] == rig.session.machine.monitor.recent(0.1).T).all()
