"""MIDI clock in and out, on a clock that the tests own."""

import mido
import numpy as np
import pytest

from sideman.bridges.midi.clock import TICKS, ClockIn, ClockOut
from support import RATE, Rig, example


def follow(rig, clock, tempo, seconds, jitter=0.0, seed=0, latency=0.0):
    """Returns the echo's time and the song's place after each tick."""
    random, seen, began = np.random.default_rng(seed), [], rig.now
    for tick in range(1, round(seconds * tempo / 60 * TICKS) + 1):
        rig.frames(round((began + tick * 60 / tempo / TICKS - rig.now) * RATE))
        now = rig.now + random.uniform(-jitter, jitter)
        clock.take(mido.Message("clock"), "drums", now, (now - latency) * RATE)
        seen.append((rig.get("echo/time")["value"], rig.session.transport.song_beats()))
    return np.transpose(seen)


@pytest.fixture
def rig():
    return Rig(example("synth"))


@pytest.mark.parametrize("seed", range(5))
def test_a_synced_delay_holds_still_under_2_ms_of_jitter(rig, seed):
    times, _ = follow(rig, ClockIn(rig.session), 120, 20, 0.002, seed)
    assert set(times[2 * TICKS :]) == {0.375}


def test_it_follows_a_change_and_outranks_everything_until_it_stops(rig):
    clock = ClockIn(rig.session)
    follow(rig, clock, 120, 4, 0.001)
    follow(rig, clock, 93.5, 8, 0.001)
    assert (rig.do("status")["tempo"], rig.do("status")["clock"]) == (93.5, "drums")
    assert rig.call("set", values={"tempo": 60})["error"]["code"] == "external_clock"
    assert rig.call("tap")["error"]["code"] == "external_clock"
    rig.do("load", text=example("vocal"))
    assert rig.get("tempo")["value"] == 93.5
    clock.check(rig.now + 1)
    assert rig.set("tempo", 60)["value"] == 60


def test_the_song_starts_with_the_leader_and_keeps_step_with_a_drifting_one(rig):
    clock = ClockIn(rig.session)

    def send(kind, **fields):
        clock.take(mido.Message(kind, **fields), "drums", rig.now, rig.now * RATE)

    follow(rig, clock, 120.02, 2, 0.002)
    send("start")
    times, beats = follow(rig, clock, 120.02, 60, 0.002)
    error = (beats - np.arange(len(beats)) / TICKS)[2 * TICKS :] / 2
    assert abs(error).max() < 0.003 and len(set(times)) <= 2
    send("stop")
    assert not rig.do("status")["running"]
    send("songpos", pos=64), send("continue")
    assert follow(rig, clock, 120, 1)[1][12] == pytest.approx(16.5, abs=0.01)


@pytest.mark.parametrize("latency", [0.012, 0.2])
def test_the_song_runs_ahead_by_the_devices_latency(rig, latency):
    clock = ClockIn(rig.session)
    clock.take(mido.Message("start"), "drums", rig.now, rig.now * RATE)
    _, beats = follow(rig, clock, 120, 6, latency=latency)
    ahead = (beats - np.arange(len(beats)) / TICKS)[4 * TICKS :] / 2
    assert ahead == pytest.approx(latency, abs=0.002)


def test_clock_out(rig):
    out = ClockOut(rig.session)

    def sent(seconds):
        found = []
        for _ in range(round(seconds * 1000)):
            rig.frames(48)
            found += [(rig.now, message.type) for message in out.due(rig.now * RATE)]
        return found

    rig.set("tempo", 125)
    assert {kind for _, kind in sent(0.1)} == {"clock"}
    rig.do("start")
    times, kinds = zip(*sent(1.91), strict=True)
    assert kinds == ("start", *["clock"] * 4 * TICKS)
    assert np.diff(times[1:]) == pytest.approx(0.02, abs=0.0011)
    rig.do("stop")
    assert sent(0.1)[0][1] == "stop"
