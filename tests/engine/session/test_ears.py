"""`listen`, `set --measure` and `audition`, on sounds whose truth is known."""

import base64
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import signal

from performer import patch_rig
from sideman.engine.ears import picture
from sideman.engine.ears.measures import measure
from sideman.engine.patch.source import bundled
from sideman.engine.values.units import key_name
from support import RATE, Rig, db, effect, example, key_down, peak, rms, tone

NOISE = np.random.default_rng(0).normal(0, 0.1, (2 * RATE, 2))


def saw(key, seconds, rate=RATE):
    hertz = 440 * 2 ** ((key - 69) / 12)
    return sum(tone(n * hertz, seconds, rate) / n for n in range(1, min(int(8000 / hertz), 30) + 1))


def heard(audio, rate=RATE):
    return measure(np.reshape(audio, (len(audio), -1)).astype(np.float32), rate)


@pytest.mark.parametrize("rate", [44_100, 96_000])
def test_the_levels_of_a_known_tone(rate):
    found = heard(10 ** (-23 / 20) * tone(997, 2, rate)[:, None] * [1, 1], rate)
    assert (found["lufs"], found["peak_db"], found["rms_db"]) == (-23, -23, -26)
    assert (found["brightness_hz"], found["bands_db"]["mid"], found["width"]) == pytest.approx(
        (997, 0, 0), rel=0.002
    )


@pytest.mark.parametrize("key", range(23, 104, 4))
@pytest.mark.parametrize("cents", [0, 30])
def test_pitch(key, cents):
    found = heard(0.1 * saw(key + cents / 100, 1) + 0.03 * NOISE[:RATE, 0])
    assert found["pitch"]["note"] == key_name(key)
    assert found["pitch"]["cents"] == pytest.approx(cents, abs=4)
    assert found["key"] is None


def test_noise_and_chords_have_no_pitch():
    assert (heard(NOISE)["pitch"], heard(NOISE)["key"]) == (None, None)
    assert heard(0.1 * sum(saw(key, 1) for key in (48, 52, 55)))["pitch"] is None


@pytest.mark.parametrize(("mode", "third"), [("major", 4), ("minor", 3)])
@pytest.mark.parametrize("tonic", range(12))
def test_the_key_of_a_cadence(tonic, mode, third):
    chords = [(0, third, 7), (5, 5 + third, 12), (-5, -1, 2, 7), (-12, 0, third, 7)]
    audio = np.concatenate([sum(saw(52 + tonic + n, 1) for n in each) for each in chords])
    name = ["E", "F", "F#", "G", "Ab", "A", "Bb", "B", "C", "C#", "D", "Eb"][tonic]
    assert heard(0.05 * audio)["key"] == f"{name} {mode}"


def test_width_and_bands():
    widths = [
        heard(audio)["width"] for audio in (NOISE[:, :1] * [1, 0.2], NOISE, NOISE[:, :1] * [1, -1])
    ]
    assert widths == pytest.approx([0, 1, 2], abs=0.02)
    shares = 10 * np.log10(np.diff([0, 60, 250, 800, 2500, 8000, 24_000]) / 24_000)
    assert list(heard(NOISE)["bands_db"].values()) == pytest.approx(shares, abs=0.7)


def test_a_note_that_has_only_just_begun_is_a_sound():
    assert "bands_db" in heard(np.concatenate([np.zeros(RATE), 0.1 * tone(220, 0.005)]))


def test_silence_gives_finite_numbers():
    found = Rig().do("listen")
    assert (found["words"], found["lufs"], found["peak_db"]) == ("Silent.", -120, -120)


def test_the_limiter_is_reported_for_as_long_as_it_worked():
    rig = Rig("nodes: {g: {type: gain, in: input}}\nout: g", inputs=1)
    rig.through(np.concatenate([0.1 * tone(440, 3), 2 * tone(440, 1)]))
    found = rig.do("listen", seconds=4)
    assert found["limiter"] == {"share": 0.25, "deepest_db": 7.0}
    assert "limiter works 25% of the time" in found["words"]
    rig.through(0.1 * tone(440, 3))
    assert rig.do("listen", seconds=1)["limiter"] == {"share": 0, "deepest_db": 0}


def test_the_input():
    rig = effect("type: gain, gain: -20dB", inputs=4)
    rig.through(
        np.transpose(
            [0.1 * tone(220, 2), 0 * tone(1, 2), np.clip(2 * tone(330, 2), -1, 1), 0 * tone(1, 2)]
        )
    )
    assert rig.do("listen", source="input")["pitch"]["note"] == "A3"
    assert "full scale" in rig.do("listen", source="input.3")["words"]
    assert rig.call("listen", source="input.5")["error"]["code"] == "bad_value"
    assert Rig().call("listen", source="input")["error"]["code"] == "no_input"


def test_a_node_inside_voices_and_a_control():
    rig = Rig(example("synth"))
    key_down(rig, 57)
    raw, filtered = (rig.do("listen", source=each, seconds=0.5) for each in ("osc", "lead/filter"))
    assert (raw["source"], raw["pitch"]["note"]) == ("/synth/lead/osc", "A3")
    assert raw["brightness_hz"] > 2 * filtered["brightness_hz"]
    assert "lead/filter" in rig.call("listen", source="filtr")["error"]["hint"]
    rig = Rig("nodes: {m: {type: lfo}, o: {type: sine, level: {mod: {m: 1dB}}}}\nout: o")
    slow = rig.do("listen", source="m")
    assert (slow["lowest"], slow["highest"]) == pytest.approx((-1, 1), abs=0.01)
    assert "slowly" in slow["words"]


@pytest.mark.parametrize("name", bundled())
def test_tapping_any_node_is_not_heard(name):
    plain, tapped = (patch_rig(name, inputs=8) for _ in range(2))
    sound, pieces = 0.1 * np.tile(saw(45, 0.05)[:, None], 8), ([], [])

    def run(_seconds=0):
        for rig, made in zip((plain, tapped), pieces, strict=True):
            made.append(rig.through(sound))

    tapped.session.wait = run
    nodes = list(tapped.session.parameters.surface.flow)
    for node in nodes[:: max(1, len(nodes) // 3)]:
        for rig in (plain, tapped):
            rig.call("note", notes=["C2"], duration=0.3)
        assert tapped.claude("listen", source=node, seconds=0.4)["source"] == node
    without, with_taps = map(np.concatenate, pieces)
    assert db(rms(with_taps - without) / rms(without)) < -70
    assert tapped.do("status")["voices"] == plain.do("status")["voices"]
    assert [each["what"] for each in tapped.do("history")["history"]] == []


def test_the_spectrogram_shows_a_sweep():
    rig = effect("type: gain")
    time = np.arange(2 * RATE) / RATE
    rig.through(0.5 * signal.chirp(time, 100, 2, 10_000, "logarithmic"))
    png = base64.b64decode(rig.do("listen", spectrogram=True, output="a.png")["png"])
    assert Path("a.png").read_bytes() == png and len(png) < 100_000
    shades = np.asarray(Image.open(io.BytesIO(png)))[: picture.HEIGHT, picture.MARGIN :]
    hertz = np.geomspace(RATE / 2, picture.LOWEST_HZ, picture.HEIGHT)[shades.argmax(axis=0)]
    assert hertz[[140, 280, 420]] == pytest.approx([332, 1000, 3010], rel=0.1)
    assert rig.call("listen", output="a.png")["error"]["code"] == "file_exists"


def test_set_measures_once_its_ramp_has_ended():
    rig = Rig("nodes: {o: {type: saw, level: -20dB}, f: {type: lowpass, in: o}}\nout: f")
    rig.seconds(1.5)
    reply = rig.claude("set", by={"master": "-6dB"}, over="2s", at="1s", measure=True)
    assert (reply["change"]["lufs"], reply["words"]) == (
        pytest.approx(-6, abs=0.11),
        "6.0 dB quieter.",
    )
    assert "darker" in rig.claude("set", by={"cutoff": "-0.7oct"}, measure=True)["words"]
    assert not rig.claude("set", values={"master": -20}, at="armed", measure=True)["ok"]


CHANGES = [
    ({"by": {"master": "-6dB"}}, "6.0 dB quieter"),
    ({"values": {"filter/cutoff": "150Hz"}}, "arker"),
    (
        {"add": {"g": {"type": "gain", "in": "room", "gain": "24dB"}}, "rewire": {"out": "g"}},
        "limiter",
    ),
    ({"text": "nodes: {o: {type: noise, level: -20dB}}\nout: o"}, "brighter"),
    ({"patch": "techno"}, " dB "),
]


@pytest.mark.parametrize(("change", "said"), CHANGES)
def test_an_audition_reports_the_difference_and_nothing_is_heard(change, said):
    rig, untouched = Rig(example("synth")), Rig(example("synth"))
    for each in (rig, untouched):
        each.set("master", "-3dB")
        key_down(each, 60)
    reply = rig.claude("audition", **change)
    assert said in reply["words"]
    assert reply["difference_db"] > -10 and 0 < reply["cpu"]["before"] < 0.7
    assert (rig.seconds(0.5) == untouched.seconds(0.5)).all()
    assert rig.do("history")["history"] == untouched.do("history")["history"]


def test_an_audition_predicts_what_is_then_heard_on_the_recent_input():
    rig = Rig("nodes: {f: {type: lowpass, in: input, cutoff: 8kHz}}\nout: f", inputs=2)
    rig.set("f/q", 2)
    rig.through(NOISE)
    promised = rig.claude("audition", values={"cutoff": "500Hz"}, seconds=2)
    assert promised["played"] == "the recent input"
    assert promised["before"]["lufs"] == pytest.approx(rig.do("listen")["lufs"], abs=0.11)
    rig.set("cutoff", "500Hz")
    rig.through(NOISE)
    rig.through(NOISE)
    assert promised["after"]["lufs"] == pytest.approx(rig.do("listen")["lufs"], abs=0.21)


def test_an_audition_finds_something_to_play_and_tells_of_rules_and_cost():
    assert "C2" in patch_rig("drums").claude("audition", by={"master": -1})["played"]
    rig = Rig(example("vocal"))
    same = rig.claude("audition", values={"hall/mix": "15%"})
    assert "test signal" in same["played"] and same["after"]["lufs"] > -40
    assert same["difference_db"] == -120
    assert rig.claude("audition", values={"comp/ratio": 2})["error"]["code"] == "locked"
    heavy = example("synth").replace("voices: 8", "voices: 512")
    light, heavy = (rig.claude("audition", text=text) for text in (example("synth"), heavy))
    assert "A load would be refused" in light["warnings"][0]
    assert heavy["cpu"]["after"] > 5 * light["cpu"]["after"]
    assert peak(rig.seconds(0.1)) == 0


def test_the_master_is_the_bus_on_the_first_output():
    nodes = "nodes: {a: {type: sine, freq: A3, level: -9}, c: {type: sine, freq: C5, level: -9}}"
    rig = Rig(f"{nodes}\nout: {{ears: {{in: c, channels: [3, 4]}}, main: {{in: a}}}}", outputs=4)
    rig.seconds(2.5)
    assert rig.do("listen")["pitch"]["note"] == "A3"
