"""Audio files as people really have them."""

import struct

import numpy as np
import pytest
import soundfile

from quality.kit import wav
from sideman.engine.patch.source import PatchSource
from sideman.engine.values.errors import SidemanError
from sideman.engine.values.folders import Folders
from support import COMPILER, RATE, Rig, db, key_down, key_up, level_at, peak, pitch, tone

NEEDING_FILES = ["sampler", "grains", "wavetable", "convolve, in: input"]


def keyboard(settings):
    sampler = f"{{type: sampler, gate: note.gate, freq: note.freq, {settings}}}"
    return Rig(f"nodes: {{v: {{voices: 4, nodes: {{s: {sampler}}}, out: s}}}}\nout: v", raw=True)


def strike(rig, key, seconds=0.5):
    key_down(rig, key)
    audio = rig.frames(round(seconds * RATE))
    key_up(rig, key)
    rig.seconds(1)
    return audio


@pytest.mark.parametrize(
    ("suffix", "rate", "channels"),
    [
        ("wav", 8000, 1),
        ("wav", 192_000, 6),
        ("flac", 96_000, 2),
        ("aiff", 22_050, 3),
        ("ogg", 44_100, 2),
        ("mp3", 48_000, 1),
    ],
)
def test_any_format_rate_and_channel_count_plays_in_tune(suffix, rate, channels):
    file = wav(np.tile(0.2 * tone(500, rate=rate)[:, None], channels), rate, suffix)
    for side in strike(keyboard(f"file: {file}"), 67).T:
        assert pitch(side) == pytest.approx(500 * 2 ** (7 / 12), abs=0.3)
        assert -14.5 < db(peak(side)) < -5


def test_stereo_stays_stereo():
    audio = strike(keyboard(f"file: {wav(np.stack([tone(300), tone(700)], 1))}"), 60)
    assert [round(pitch(side)) for side in audio.T] == [300, 700]


def test_zones_choose_the_file_by_key():
    low, high = wav(tone(200)), wav(tone(1000, rate=44_100), 44_100)
    zones = (
        f"[{{file: {low}, keys: [C2, B2], root: C2}}, {{file: {high}, keys: [C5, C6], root: C6}}]"
    )
    rig = keyboard(f"zones: {zones}")
    assert [round(pitch(strike(rig, key)[:, 0])) for key in (36, 84, 72)] == [200, 1000, 500]
    assert peak(strike(rig, 60)) == 0


def test_once_plays_through_a_silence_to_the_end_and_frees_its_voice():
    sound = np.concatenate([tone(400, 0.1), np.zeros(RATE // 5), tone(900, 0.2)])
    rig = keyboard(f"file: {wav(sound)}, once: on")
    rig.do("note", notes=[60], duration="10ms")
    assert level_at(rig.seconds(0.5)[-9600:], 900) == pytest.approx(1, abs=0.01)
    rig.seconds(1)
    assert rig.do("status")["voices"] == 0


def write_long(path):
    """Eleven minutes by its header, and a hole on disk."""
    size = 11 * 60 * 8000 * 2
    header = struct.pack(
        "<4sI8sIHHIIHH4sI",
        b"RIFF",
        size + 36,
        b"WAVEfmt ",
        16,
        1,
        1,
        8000,
        16_000,
        2,
        16,
        b"data",
        size,
    )
    with path.open("wb") as file:
        file.write(header)
        file.truncate(size + len(header))


@pytest.mark.parametrize("node", NEEDING_FILES)
@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda path: None, "there is no audio file"),
        (lambda path: path.mkdir(), "there is no audio file"),
        (lambda path: path.touch(), "it is empty"),
        (lambda path: path.write_text("not a sound" * 99), "not audio that can be read"),
        (
            lambda path: path.write_bytes(wav(tone(1)).read_bytes()[:30]),
            "not audio that can be read",
        ),
        (lambda path: soundfile.write(path, np.zeros(0), RATE), "holds no audio"),
        (lambda path: soundfile.write(path, [0, np.nan], RATE, "FLOAT"), "is damaged"),
        (write_long, "over the limit of 10 minutes"),
    ],
    ids=["missing", "folder", "empty", "text", "cut short", "no frames", "NaN", "long"],
)
def test_a_bad_file_is_named(tmp_path, node, write, said):
    write(tmp_path / "kick drum.wav")
    with pytest.raises(SidemanError) as refusal:
        Rig(f"nodes:\n  it: {{type: {node}, file: kick drum.wav}}\nout: it", folder=tmp_path)
    (problem,) = refusal.value.problems
    assert problem.line == 2
    assert said in problem.message and str(tmp_path / "kick drum.wav") in problem.message


@pytest.mark.parametrize("node", NEEDING_FILES)
def test_a_file_of_one_frame_works(node):
    rig = Rig(f"nodes: {{it: {{type: {node}, file: {wav([0.5], 96_000)}}}}}\nout: it", inputs=1)
    rig.through(tone(100, 0.5))
    assert rig.do("status")["blowups"] == 0


@pytest.mark.parametrize(
    ("fields", "seconds", "said"),
    [
        ("sampler, loop: on, loop_end: 2s", 1, "the loop must lie inside it"),
        ("sampler, start: 2s", 1, "has ended before its 'start'"),
        ("wavetable", 1, "length of one wave"),
        ("convolve, in: input", 13, "over the 12 s"),
    ],
)
def test_a_file_that_does_not_suit_its_node_is_named(fields, seconds, said):
    file = wav(tone(100, seconds))
    with pytest.raises(SidemanError) as refusal:
        Rig(f"nodes:\n  it: {{type: {fields}, file: {file}}}\nout: it")
    assert f"<text>:2: {file}" in str(refusal.value) and said in str(refusal.value)


def test_a_patch_cannot_read_audio_outside_the_allowed_folders(tmp_path):
    text = f"nodes: {{it: {{type: sampler, file: {wav(tone(1))}}}}}\nout: it"
    with pytest.raises(SidemanError, match="outside the allowed"):
        COMPILER.plan(PatchSource.from_text(text, Folders(".", (str(tmp_path),))), RATE, 2)


def test_a_file_is_found_beside_the_patch_that_names_it(tmp_path):
    (kit := tmp_path / "kit").mkdir()
    soundfile.write(kit / "hit.wav", tone(100), RATE)
    (kit / "kit.yaml").write_text("nodes: {it: {type: sampler, file: hit.wav, gate: on}}\nout: it")
    rig = Rig("nodes: {drums: {use: kit/kit.yaml}}\nout: drums", folder=tmp_path)
    assert pitch(rig.seconds(1)) == pytest.approx(100, abs=0.1)
