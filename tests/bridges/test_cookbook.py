"""Spoken requests, the calls that answer them, and what must then be true of the sound.

The calls go through the SDK's client and the server to a real session. It has no device, so the
tests own the clock.
"""

import json
import re
from contextlib import asynccontextmanager, closing
from pathlib import Path

import mcp
import numpy as np
import pytest
from scipy import signal

from performer import live_input, loudness
from sideman.bridges.mcp.server import SidemanServer
from sideman.engine.commands.table import Caller
from sideman.engine.patch.source import bundled_shows
from sideman.engine.session.server import Server
from sideman.tools.commands import TABLE
from sideman.tools.mcp_serve import backstage
from support import (
    EXAMPLES,
    RATE,
    ROOT,
    Rig,
    db,
    example,
    key_down,
    largest_step,
    level_at,
    midi,
    peak,
    pitch,
    rms,
    spectrum,
)

pytestmark = pytest.mark.anyio

BEAT = 60 / 110
ORGAN = """\
name: organ
nodes:
  voice:
    voices: 8
    nodes:
      pipe: {type: sine, freq: note.freq, level: -18dB}
      env: {type: adsr, gate: note.gate, sustain: 100%}
      amp: {type: vca, in: pipe, amount: env}
    out: amp
out: voice
"""
# What is said, and the calls that follow one `describe`.
REQUESTS = {
    "Darker over four bars": [("set", {"by": {"filter/cutoff": "-2oct"}, "over": "4bars"})],
    "Add a dotted-eighth echo": [
        (
            "edit",
            {
                "add": {"slap": {"type": "delay", "in": "voice", "time": "1/8D", "mix": "30%"}},
                "rewire": {"out": "slap"},
            },
        )
    ],
    "Undo that": [("undo", {})],
    "Why is it distorting?": [("listen", {})],
    "Turn it down a bit": [("set", {"by": {"master": "-3dB"}})],
    "Louder!": [("set", {"by": {"master": "3dB"}})],
    "Make my voice bigger": [("set", {"by": {"space": "40%"}})],
    "Chorus on the next bar": [("scene", {"name": "chorus", "at": "bar"})],
    "Give me an A": [("note", {"notes": ["A4"], "duration": "2s"})],
    "Am I in tune?": [("listen", {"source": "input", "seconds": 0.5})],
    "What key am I in?": [("listen", {"seconds": 4})],
    "Play a bass line in C, eighth notes": [
        ("pattern", {"name": "bass", "to": "voice", "rate": "1/8", "steps": "C2 . G2 ."})
    ],
    "Put reverb on the next knob I turn": [("map", {"path": "room/mix"})],
    "Remember this as the bridge": [("scene", {"action": "capture", "name": "bridge"})],
    "Get ready to drop the filter. Go!": [
        ("set", {"values": {"filter/cutoff": "100Hz"}, "at": "armed"}),
        ("transport", {"action": "fire"}),
    ],
    "Would more resonance be too loud?": [("audition", {"values": {"filter/q": 18}})],
    "Make me an organ": [("audition", {"text": ORGAN}), ("load", {"text": ORGAN})],
    "Next song on the bar": [("song", {"action": "next", "at": "bar"})],
    "Slow down to 90": [("set", {"values": {"tempo": 90}})],
    "Fade out over two bars": [("set", {"values": {"master": "-inf dB"}, "over": "2bars"})],
    "Stop everything!": [("panic", {})],
    "Keep this sound": [("save", {"file": "tonight.yaml"})],
    "Cut the top, and tell me what it did": [
        ("set", {"values": {"filter/cutoff": "300Hz"}, "measure": True})
    ],
}


class Stage:
    def __init__(self, rig, client):
        self.rig, self._client = rig, client

    async def call(self, name, arguments):
        result = await self._client.call_tool(f"sideman_{name}", arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def say(self, request, part=slice(None)):
        return [await self.call(*each) for each in REQUESTS[request][part]][-1]


@pytest.fixture
def stage(home):
    @asynccontextmanager
    async def playing(patch, **format_):
        rig = Rig(example(patch) if patch in ("synth", "vocal") else patch, **format_)
        with closing(Server(rig.session, TABLE, home.path, {})):
            async with mcp.Client(SidemanServer(backstage(Caller("shell"), "", {}))) as client:
                await (made := Stage(rig, client)).call("describe", {})
                yield made, rig

    return playing


def brightness(audio):
    hertz, amplitudes = spectrum(audio)
    return hertz @ amplitudes / amplitudes.sum()


def held(rig, key=48):
    key_down(rig, key)
    rig.seconds(3)
    return rig.seconds(1)


def onsets(audio):
    """In seconds."""
    envelope = abs(audio[: len(audio) // 480 * 480]).reshape(-1, 480).max(axis=1)
    is_loud = signal.medfilt(envelope, 3) > envelope.max() / 10
    return np.flatnonzero(np.diff(is_loud.astype(int), prepend=0) > 0) / 100


def test_there_are_twenty_of_at_most_two_calls_and_the_cookbook_is_taken_from_them():
    assert len(REQUESTS) >= 20 and max(map(len, REQUESTS.values())) <= 2
    assert all(
        f'"{said}"' in Path(__file__).read_text().partition("class Stage")[2] for said in REQUESTS
    )
    rows = re.findall(
        r'^\| "(.+)" \| (.+) \|$', (ROOT / "docs/claude.md").read_text(), re.MULTILINE
    )
    assert len(rows) >= 10
    for said, cell in rows:
        calls = re.findall(r"`sideman_(\w+) (\{.*?\})`", cell)
        assert [(name, json.loads(given)) for name, given in calls] == REQUESTS[said]


async def test_darker_over_four_bars(stage):
    async with stage("synth") as (claude, rig):
        before = held(rig)
        await claude.say("Darker over four bars")
        bars = [brightness(rig.seconds(4 * BEAT)) for _ in range(6)]
        assert brightness(before) > bars[0] > bars[1] > bars[2] > bars[3] > bars[4]
        assert bars[5] == pytest.approx(bars[4], rel=0.1) and bars[5] < brightness(before) / 2.5


async def test_an_echo_and_its_undoing(stage):
    def blip(rig):
        rig.do("note", notes=["A4"], duration="50ms")
        return onsets(rig.seconds(2))

    async with stage(ORGAN.replace("sustain: 100%", "release: 20ms")) as (claude, rig):
        await claude.say("Add a dotted-eighth echo")
        assert blip(rig)[:2] == pytest.approx([0, 0.375], abs=0.015)
        assert (await claude.say("Undo that"))["undone"] == "add slap, rewire out"
        rig.seconds(0.1)
        assert list(blip(rig)) == [0]


async def test_why_it_distorts(stage):
    async with stage("synth") as (claude, rig):
        rig.set("osc/level", "6dB")
        key_down(rig, 55)
        assert db(peak(held(rig))) == pytest.approx(-1, abs=0.01)
        assert "which can distort" in (await claude.say("Why is it distorting?"))["words"]
        rig.set("osc/level", "-12dB")
        rig.seconds(5)
        assert "limiter" not in (await claude.say("Why is it distorting?"))["words"]


async def test_quieter_and_louder_but_never_past_0_db(stage):
    async with stage(ORGAN) as (claude, rig):
        before, levels = rms(held(rig, 69)), []
        for request in ("Turn it down a bit", "Louder!", "Louder!"):
            await claude.say(request)
            assert largest_step(rig.seconds(0.5)) < 0.008
            levels.append(db(rms(rig.seconds(1)) / before))
        assert levels == pytest.approx([-3, 0, 0], abs=0.01)


def tail_db(rig):
    rig.through(live_input("vocal")[: RATE // 2, :1])
    return db(rms(rig.seconds(2)[RATE:]))


async def test_a_bigger_voice(stage):
    async with stage("vocal", inputs=1) as (claude, rig):
        rig.set("echo/mix", 0)
        before = tail_db(rig)
        await claude.say("Make my voice bigger")
        assert tail_db(rig) > before + 10


async def test_a_scene_on_the_bar(stage):
    sung, rig_alone = live_input("vocal")[: 4 * RATE, :1], Rig(EXAMPLES / "vocal.yaml", inputs=1)
    async with stage("vocal", inputs=1) as (claude, rig):
        for each in (rig, rig_alone):
            each.do("start")
            each.seconds(1)
        await claude.say("Chorus on the next bar")
        change = abs(rig.through(sung) - rig_alone.through(sung))[:, 0]
        assert 1 + np.argmax(change > 1e-6) / RATE == pytest.approx(4 * 60 / 92, abs=0.003)


async def test_an_a(stage):
    async with stage(ORGAN) as (claude, rig):
        await claude.say("Give me an A")
        assert pitch(rig.seconds(2)) == pytest.approx(440, abs=0.1)
        assert peak(rig.seconds(2)[RATE:]) < 1e-4


async def test_tuning(stage):
    async with stage("vocal", inputs=1) as (claude, rig):
        rig.through(
            0.2 * signal.sawtooth(2 * np.pi * 220 * 2 ** (-20 / 1200) * np.arange(RATE) / RATE)
        )
        found = (await claude.say("Am I in tune?"))["pitch"]
        assert (found["note"], found["cents"]) == ("A3", pytest.approx(-20, abs=2))


async def test_the_key(stage):
    async with stage("synth") as (claude, rig):
        for chord in ("D3 F3 A3", "G3 Bb3 D4", "A2 C#3 E3 A3", "D2 D3 F3 A3"):
            rig.do("note", notes=[chord], duration="0.9s")
            rig.seconds(1)
        assert (await claude.say("What key am I in?"))["key"] == "D minor"


async def test_a_bass_line_then_a_slower_one(stage):
    async with stage(ORGAN.replace("sustain: 100%", "release: 20ms")) as (claude, rig):
        await claude.say("Play a bass line in C, eighth notes")
        audio = rig.seconds(2)
        assert onsets(audio) == pytest.approx([0, 0.5, 1, 1.5], abs=0.025)
        assert [pitch(audio[n * 24_000 :][:9600]) for n in (0, 1)] == pytest.approx(
            [65.4, 98], abs=0.5
        )
        await claude.say("Slow down to 90")
        assert np.diff(onsets(rig.seconds(4)))[1:] == pytest.approx(2 / 3, abs=0.025)


async def test_reverb_on_a_knob(stage):
    def tail_at(rig, position):
        midi(rig, "control_change", control=21, value=position)
        rig.do("panic")
        rig.seconds(0.1)
        rig.do("note", notes=["C4"], duration="100ms")
        return rms(rig.seconds(1.5)[RATE:])

    async with stage("synth") as (claude, rig):
        rig.set("echo/mix", 0)
        await claude.say("Put reverb on the next knob I turn")
        midi(rig, "control_change", control=21, value=64)
        assert tail_at(rig, 127) > 100 * tail_at(rig, 0)


async def test_a_scene_and_a_file_bring_the_sound_back(stage):
    async with stage(ORGAN) as (claude, rig):
        rig.set("pipe/level", "-30dB")
        wanted = rms(held(rig, 69))
        await claude.say("Remember this as the bridge")
        await claude.say("Keep this sound")
        assert Path("tonight.scenes.yaml").exists()
        assert rms(held(Rig(Path("tonight.yaml").absolute()), 69)) == pytest.approx(
            wanted, rel=1e-3
        )
        rig.set("pipe/level", "-6dB")
        rig.do("scene", name="bridge")
        assert rms(rig.seconds(1.5)[RATE // 2 :]) == pytest.approx(wanted, rel=1e-3)


async def test_a_drop_on_cue(stage):
    async with stage("synth") as (claude, rig):
        before = brightness(held(rig))
        await claude.say("Get ready to drop the filter. Go!", slice(1))
        assert brightness(rig.seconds(1)) == pytest.approx(before, rel=0.05)
        await claude.say("Get ready to drop the filter. Go!", slice(1, 2))
        assert brightness(rig.seconds(4)[-RATE:]) < before / 3


async def test_a_question_changes_nothing_and_is_answered_truly(stage):
    def played(rig):
        rig.do("note", notes=["C3 G3 E4"], duration="1.8s")
        return rig.frames(3 * RATE)

    async with stage("synth") as (claude, rig):
        answer = await claude.say("Would more resonance be too loud?")
        assert db(peak(played(rig))) == pytest.approx(answer["before"]["peak_db"], abs=0.5)
        resonant = Rig(EXAMPLES / "synth.yaml")
        resonant.set("filter/q", 18)
        assert loudness(played(resonant)) == pytest.approx(answer["after"]["lufs"], abs=1.5)
        assert answer["change"]["lufs"] > 1


async def test_a_new_instrument(stage):
    async with stage("synth") as (claude, rig):
        await claude.say("Make me an organ")
        audio = held(rig, 69)
        assert (
            db(level_at(audio, 440)) == pytest.approx(-18, abs=0.1) and level_at(audio, 880) < 1e-4
        )


async def test_the_next_song(stage):
    alone = Rig(bundled_shows()["techno"])
    async with stage(bundled_shows()["techno"]) as (claude, rig):
        rig.seconds(0.5), alone.seconds(0.5)
        assert (await claude.say("Next song on the bar"))["song"] == "Sunrise"
        change = abs(rig.seconds(3) - alone.seconds(3))
        assert 0.5 + np.argmax(change > 1e-6) / RATE == pytest.approx(4 * 60 / 126, abs=0.005)


async def test_a_fade(stage):
    async with stage(ORGAN) as (claude, rig):
        levels = [rms(held(rig, 69))]
        await claude.say("Fade out over two bars")
        levels += [rms(rig.seconds(1)) for _ in range(4)]
        assert levels == sorted(levels, reverse=True) and levels[-1] > 0
        assert peak(rig.seconds(1)[100:]) < 1e-6


async def test_stopping_everything(stage):
    async with stage("synth") as (claude, rig):
        assert rms(held(rig)) > 0.01
        await claude.say("Stop everything!")
        assert peak(rig.seconds(1)[RATE // 20 :]) == 0


async def test_a_measured_change(stage):
    async with stage("synth") as (claude, rig):
        before = brightness(held(rig))
        reply = await claude.say("Cut the top, and tell me what it did")
        assert "darker" in reply["words"].lower()
        assert reply["before"]["brightness_hz"] == pytest.approx(before, rel=0.15)
        assert brightness(rig.seconds(1)) < before / 2
