"""The looper, the player and the click."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import signal

from quality.kit import hiss, wav
from support import RATE, Rig, db, largest_step, level_at, peak, sine_step, tone

BAR = 2 * RATE


def looper(more="", round_trip=0, tempo=120):
    loop = f"{{type: looper, in: input, dry: -inf dB{more}}}"
    rig = Rig(f"tempo: {tempo}\nnodes: {{loop: {loop}}}\nout: loop", raw=True, inputs=1)
    rig.session.machine.core["round_trips"] = round_trip
    rig.frames(64)
    return rig


def press(rig, button, audio):
    rig.set(f"loop/{button}", "on")
    return rig.through(audio)[:, 0]


def state(rig):
    return rig.get("loop/state")["display"]


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def test_one_switch_records_plays_and_overdubs_and_undo_takes_the_layer_away():
    rig = looper()
    assert peak(press(rig, "cycle", 0.3 * tone(200))) == 0
    assert (state(rig), rig.get("length")["value"]) == ("recording", 0)
    played = press(rig, "cycle", 0.3 * tone(200, 2))
    assert (state(rig), rig.get("length")["value"]) == ("playing", 1)
    assert peak(played[300:] - 0.3 * tone(200, 2)[300:]) < 1e-5

    def layers(audio):
        return [round(level_at(audio[-RATE:], hertz), 2) for hertz in (200, 500, 900)]

    assert layers(press(rig, "cycle", 0.2 * tone(500))) == [0.3, 0, 0]
    assert layers(press(rig, "cycle", silence(1))) == [0.3, 0.2, 0]
    press(rig, "overdub", 0.1 * tone(900, 2))
    assert layers(press(rig, "overdub", silence(1))) == [0.3, 0.2, 0.2]
    assert layers(press(rig, "undo", silence(2))) == [0.3, 0.2, 0]
    assert layers(press(rig, "undo", silence(1))) == [0.3, 0.2, 0]
    assert layers(press(rig, "stop", silence(1))) == [0, 0, 0]
    assert layers(press(rig, "cycle", silence(1))) == [0.3, 0.2, 0]
    assert layers(press(rig, "clear", silence(1))) == [0, 0, 0]
    assert (peak(press(rig, "play", silence(1))), state(rig)) == (0, "empty")


def test_nothing_clicks_wherever_the_presses_fall():
    rig, sound, start, heard = looper(round_trip=555), 0.3 * tone(100, 9), 0, []
    buttons = "cycle cycle cycle cycle undo overdub stop play overdub undo record cycle clear"
    buttons += " cycle overdub stop"
    for number, button in enumerate(buttons.split()):
        heard.append(press(rig, button, sound[start : (start := start + 20_120 + 377 * number)]))
    assert peak(np.concatenate(heard)) > 0.29
    assert largest_step(np.concatenate(heard)) < 3 * sine_step(100, 0.3)


def test_with_the_transport_it_keeps_to_the_bar_and_takes_the_round_trip_off():
    rig, late = looper(round_trip=700), 700
    rig.do("start")
    rig.frames(5000)
    # The player hits the second beat of bar 2 as they hear it, so it arrives late.
    played = np.zeros(6 * BAR)
    played[BAR + RATE // 2 + late] = 1
    played[3 * BAR + RATE + late] = 0.5
    cuts = [5000, BAR + 9000, 2 * BAR + 9000, 3 * BAR + 9000, 6 * BAR]
    pieces = (press(rig, "cycle", played[a:b]) for a, b in pairwise(cuts))
    heard = np.concatenate([np.zeros(5000), *pieces])
    beats = np.flatnonzero(heard > 0.1) / (RATE / 2)
    assert list(beats) == [9, 13, 17, 18, 21, 22]


def test_a_loop_stays_on_a_bar_that_is_no_whole_number_of_frames():
    rig, bar = looper(tempo=133), 4 * RATE * 60 / 133
    rig.do("start")
    press(rig, "cycle", np.roll(signal.unit_impulse(20_000), 10_000))
    press(rig, "cycle", silence(1))
    rig.frames(start := round(300 * bar) - 20_000 - RATE)
    assert np.argmax(rig.seconds(1)) + start + 20_000 + RATE - 300 * bar == pytest.approx(
        10_000, abs=1.5
    )


def test_a_loop_survives_a_panic_an_edit_and_running_out_of_room():
    rig = looper(", longest: 1s")
    assert db(peak(press(rig, "record", 0.3 * tone(200, 1.5))[-4800:])) == pytest.approx(
        -10.5, abs=0.1
    )
    rig.do("panic")
    assert (peak(rig.seconds(0.5)[1000:]), state(rig)) == (0, "stopped")
    rig.do(
        "edit", add={"g": "{type: gain, in: loop}"}, rewire={"out": "g", "loop/level": {"max": 0}}
    )
    assert level_at(press(rig, "play", silence(1)), 200) == pytest.approx(0.3, abs=0.01)


def player(audio, more="", rate=RATE):
    return Rig(
        f"{more}\nnodes: {{p: {{type: player, file: {wav(audio, rate)}}}}}\nout: p", raw=True
    )


def test_a_track_streams_whole_and_starts_again_with_the_song():
    track = hiss(30, 2).astype(np.float32)
    rig = player(track)
    assert peak(rig.frames(1001)) == 0
    for seconds in (31, 14):
        rig.do("start")
        heard = rig.frames(seconds * RATE)
        assert (heard[: len(track)] == track[: len(heard)]).all()
    assert rig.get("position")["value"] == pytest.approx(14, abs=0.001)


def test_a_track_at_another_rate_fades_as_it_stops_and_joins_a_song_under_way():
    rig = Rig("nodes: {a: {type: gain, in: input}}\nout: a", raw=True)
    rig.do("start")
    rig.seconds(20)
    file = wav(0.5 * tone(100.3, 30, 44_100), 44_100)
    rig.do("edit", add={"p": {"type": "player", "file": str(file)}}, rewire={"out": "p"})
    joined = rig.seconds(2.0025)
    assert peak(joined[RATE + 4800 :] - 0.5 * tone(100.3, 22.0025)[21 * RATE + 4800 :]) < 1e-3
    rig.do("stop")
    audio = np.concatenate([joined, rig.seconds(0.2)])
    assert largest_step(audio) < 2 * sine_step(100.3, 0.5)
    assert peak(audio[-2000:]) < 1e-9


def test_the_click_accents_each_bar_and_counts_the_track_in():
    text = f"""
        count_in: 1bar
        metre: 6/8
        nodes: {{band: {{type: player, file: {wav(np.full(RATE, 0.25))}}}, tick: {{type: click}}}}
        out: {{main: {{in: band}}, ears: {{in: tick, channels: [3, 4]}}}}
    """
    rig = Rig(text, raw=True, outputs=4)
    rig.frames(77)
    rig.do("start")
    audio = rig.frames(3 * RATE)
    assert np.flatnonzero(audio[:, 0])[0] == 72_000
    ticks = audio[:, 2].reshape(12, -1)
    assert (abs(ticks[:, 0]) > 0.01).all() and peak(ticks[:, -1]) < 1e-6
    assert db(abs(ticks).max(axis=1)) == pytest.approx([-12, *[-18] * 5] * 2, abs=0.4)
    rig.do("stop")
    rig.set("tick/when", "count_in")
    rig.seconds(0.3)
    rig.do("start")
    assert (
        list(abs(rig.frames(3 * RATE)[:, 2].reshape(12, -1)).max(axis=1) > 0.01)
        == [True] * 6 + [False] * 6
    )
