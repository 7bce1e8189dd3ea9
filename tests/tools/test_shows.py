"""The bundled shows, recording and the soundcheck, as a user meets them."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from sideman.engine.ears.loudness import loudness
from sideman.engine.patch.source import bundled_shows
from stack import envelope, eventually
from support import RATE, Rig, db, example, key_down, key_up, level_at, midi, peak, rms, tone


def switch(rig, number):
    for value in (127, 0):
        midi(rig, "control_change", control=number, value=value)
        rig.frames(64)


def test_the_songwriter_loops_a_guitar_then_plays_to_a_track_with_the_click_in_the_ears():
    rig = Rig(bundled_shows()["songwriter"], inputs=2, outputs=4)
    guitar = 0.1 * tone(330, 2)[:, None] * [0, 1]
    switch(rig, 80)
    rig.through(guitar)
    switch(rig, 80)
    switch(rig, 87)
    assert db(level_at(rig.seconds(4), 330)) > -30
    switch(rig, 83)
    switch(rig, 87)
    rig.seconds(4)
    switch(rig, 84)
    count_in, song = rig.frames(round(4.9 * RATE)), rig.frames(10 * RATE)
    assert db(peak(count_in[:, :2])) < -80 < -20 < db(peak(count_in[:, 2:]))
    assert -30 < loudness(song[:, :2], RATE) < -18
    assert db(level_at(song[:, 2] - song[:, 0], 1000)) > -70


def test_the_techno_set_ducks_under_its_kick_and_changes_on_the_bar():
    rig, beat = Rig(bundled_shows()["techno"]), round(RATE * 60 / 126)
    rig.frames(4 * beat + 1500)
    ducked = rig.get("duck/reduction")["value"]
    rig.frames(beat - 3000)
    assert ducked > 8 > 2 > rig.get("duck/reduction")["value"]
    switch(rig, 82)
    switch(rig, 87)
    assert rig.do("status")["song"] == "Warehouse"
    rig.frames(4 * beat)
    key_down(rig, 69)
    audio = rig.frames(8 * RATE)
    status = rig.do("status")
    assert (status["song"], status["tempo"], rig.get("clap/on")["value"]) == ("Sunrise", 130, 1)
    assert -22 < loudness(audio, RATE) < -15


def test_the_keyboard_splits_and_morphs():
    rig = Rig(bundled_shows()["keyboards"])
    midi(rig, "control_change", control=1, value=127)
    assert rig.get("out/pad")["value"] == -5
    midi(rig, "program_change", program=1)
    for key, hertz, absent in [(52, 82.41, 0), (57, 220, 110)]:
        key_down(rig, key)
        audio = rig.seconds(1)
        key_up(rig, key)
        rig.seconds(3)
        assert db(level_at(audio, hertz)) > -35 > -60 > db(level_at(audio, absent))


def test_loudness_passes_the_gated_case_of_tech_3341():
    levels = np.repeat(
        [-72, -36, -23, -36, -72], [10 * RATE, 10 * RATE, 60 * RATE, 10 * RATE, 10 * RATE]
    )
    assert loudness(
        (10 ** (levels / 20) * tone(1000, 100))[:, None] * [1, 1], RATE
    ) == pytest.approx(-23, abs=0.1)


def test_soundcheck_finds_each_kind_of_trouble():
    files = {
        "stage.yaml": "nodes: {g: {type: gain, in: song}}\nout: g\nmidi: [{cc: 74, do: next}]",
        "good.yaml": "nodes: {a: {type: sine, freq: 997, level: -23}}\nout: a",
        "loud.yaml": "nodes: {a: {type: sine, level: 6}}\n"
        "out: {far: {in: a, channels: 20}, main: {in: a}}",
        "clash.yaml": example("synth").replace("channel: 1", "device: Nord"),
        "gone.yaml": "nodes: {a: {type: player, file: band.wav}}\nout: a",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    Path("show.yaml").write_text(
        f"rig: stage.yaml\nsongs: [{', '.join(f'{{patch: {n}}}' for n in list(files)[1:])}]"
    )
    reply = envelope("soundcheck", "show.yaml")
    good, loud, clash, gone = reply["songs"]
    assert not reply["ready"]
    assert (good["lufs"], good["peak_db"], good["problems"]) == (-23, -23, [])
    assert 0 < good["cpu_margin"] <= 1
    for song, texts in [
        (loud, ["'far' is silent", "+6.0 dB"]),
        (clash, ["Nord", "CC 74"]),
        (gone, ["band.wav"]),
    ]:
        assert [text in line for text, line in zip(texts, song["problems"], strict=True)] == [
            True
        ] * len(texts)
    assert (
        "no audio output"
        in envelope("soundcheck", "show.yaml", "--device", "Scarlett")["warnings"][0]
    )


def test_a_log_replays_the_performance_sample_for_sample():
    rig = Rig(bundled_shows()["keyboards"])
    rig.set("pedal/gain", -3)
    rig.seconds(0.1001)
    rig.do("record", file="take.wav")
    acts = [
        lambda: rig.do("goto", song="1"),
        lambda: key_down(rig, 60),
        lambda: rig.do("start"),
        lambda: rig.do("scene", name="chorus", over="1/8", at="beat"),
        lambda: rig.do("next", at="beat"),
        lambda: midi(rig, "pitchwheel", pitch=4000),
        lambda: rig.do("pattern", name="riff", to="left", steps="C2 . G2"),
        lambda: key_up(rig, 60),
        lambda: rig.do("note", notes=["E5"], duration="1/4"),
        lambda: rig.do(
            "edit", add={"e": "{type: delay, in: right}"}, rewire={"out": ["left", "e"]}
        ),
        lambda: rig.do("set", values={"tempo": 140}, over="1s"),
        lambda: rig.do("cancel"),
        lambda: rig.do("undo"),
        lambda: rig.do("panic"),
    ]
    for number, act in enumerate(acts):
        act()
        rig.frames(30_001 + 777 * number)
    rig.do("record", stop=True)
    assert envelope("render", "take.log.jsonl", "-o", "again.wav")["ok"]
    take, again = soundfile.read("take.wav")[0], soundfile.read("again.wav")[0]
    assert take.shape == again.shape and db(rms(take)) > -40
    assert db(peak(take - again)) < -90
    assert rig.call("record", file="take.wav")["error"]["code"] == "file_exists"


def test_a_recording_and_its_log_are_readable_after_a_kill(home):
    home.play("techno")
    home.client.ask("record", file="take.wav")
    eventually(lambda: home.status()["recording"]["seconds"] > 1)
    os.kill(home.status()["pid"], signal.SIGKILL)
    audio, rate = soundfile.read("take.wav")
    assert len(audio) > rate and db(peak(audio)) > -20
    with Path("take.log.jsonl").open("a") as log:
        log.write('{"frame": 12')
    assert (
        envelope("render", "take.log.jsonl", "-o", "again.wav", "--seconds", 1)["metrics"][
            "peak_db"
        ]
        > -20
    )


def test_a_live_show_follows_osc_the_shell_and_its_files(home):
    Path("synth.yaml").write_text(example("synth"))
    Path("show.yaml").write_text("songs: [{patch: keys}, {patch: synth.yaml, notes: Go gently}]")
    home.play("show.yaml")
    subprocess.run(
        ["oscsend", "127.0.0.1", str(home.status()["osc"]["port"]), "/sideman/next", "f", "1"],
        check=True,
    )
    eventually(lambda: "playing 2/2 synth" in home.output and "Go gently" in home.output)
    assert envelope("edit", "--add", "g={type: gain, in: room}", "--rewire", "out=g")["ok"]
    assert envelope("save")["ok"]
    Path("synth.yaml").write_text(Path("synth.yaml").read_text().replace("q: 2", "q: 2 dB"))
    eventually(lambda: "synth.yaml:15" in home.output)
    Path("synth.yaml").write_text(Path("synth.yaml").read_text().replace("q: 2 dB", "q: 7"))
    eventually(lambda: home.value("filter/q") == 7)
    assert home.value("g/gain") == 0
