"""What patches mean, judged by their sound. Controls stand in for steady signals."""

import numpy as np
import pytest
from scipy import signal

from support import RATE, Rig, db, example, level_at, peak, pitch, rms, tone


def level(patch, **options):
    return Rig(patch, raw=True, **options).seconds(0.1)[-1]


def test_synth_plays_as_written():
    rig = Rig(example("synth"))
    assert peak(rig.seconds(0.1)) == 0
    rig.do("note", notes=["A3"], duration="1s")
    assert pitch(rig.seconds(1)) == pytest.approx(220, abs=1)
    assert rig.get("echo/time")["value"] == pytest.approx(0.75 * 60 / 110)
    assert db(rms(rig.seconds(2)[-4800:])) > -80


def test_mixer_plays_as_written():
    rig = Rig(example("mixer"))
    audio = rig.seconds(1)
    assert db(level_at(audio, 220) / 0.8) == pytest.approx(-12, abs=0.01)
    assert db(level_at(audio, 329.63) / 0.6) == pytest.approx(-12, abs=0.01)
    rig.set("/Mixer/Channel_1/Mute", "on")
    audio = rig.seconds(1)[4800:]
    assert db(level_at(audio, 220)) < -100 < -20 < db(level_at(audio, 329.63))


def test_lists_sum_sends_are_parameters_and_order_does_not_matter():
    patch = """
        name: desk
        out: [verb, a]
        nodes: {verb: {type: vca, in: {a: -20dB, b: -inf dB}}}
        controls: {a: 0.5, b: 0.25}
    """
    rig = Rig(patch, raw=True)
    assert rig.seconds(0.1)[-1] == pytest.approx(0.55)
    rig.set("/desk/verb/in/b", "0dB")
    assert rig.seconds(0.1)[-1] == pytest.approx(0.8)


def test_names_resolve_in_the_nearest_group_and_may_descend():
    patch = """
        controls: {x: 0.5, y: 0.125}
        nodes:
          outer:
            in: y
            controls: {x: 0.25}
            nodes:
              inner: {nodes: {it: {type: vca, in: [x, in]}}, out: it}
            out: inner
          probe: {type: vca, in: outer/inner/it}
        out: probe
    """
    assert level(patch) == 0.375


@pytest.mark.parametrize(
    ("freq", "heard"),
    [
        ("{value: 400Hz, mod: {m: 2oct}}", 800),
        ("{value: 400Hz, mod: {m: 100Hz}}", 450),
        ("{value: 400Hz, max: 600Hz, mod: {m: 2oct}}", 600),
        ("{from: base, mod: {m: -24st}}", 150),
    ],
)
def test_mod_adds_or_multiplies_then_clamps(freq, heard):
    patch = f"controls: {{m: 0.5, base: 300Hz}}\nnodes: {{o: {{type: sine, freq: {freq}}}}}\nout: o"
    assert pitch(Rig(patch).seconds(1)) == pytest.approx(heard, abs=0.1)


def test_a_side_chain_ducks():
    patch = """
        controls: {pad: 0.01}
        nodes:
          drums: {controls: {hit: 1}, nodes: {kick: {type: vca, in: hit}}, out: kick}
          duck: {type: compressor, in: pad, sidechain: drums/kick, threshold: -20, ratio: 2}
        out: duck
    """
    assert db(level(patch) / 0.01) == pytest.approx(-10, abs=0.05)


def test_the_edge_that_closes_a_cycle_is_one_sample_late():
    patch = """
        nodes:
          echo: {type: delay, in: back, time: 10ms, feedback: 0, mix: 1}
          back: {type: vca, in: [input, echo], amount: 50%}
        out: back
    """
    echoes = Rig(patch, raw=True, inputs=1).through(signal.unit_impulse(1000))[:, 0]
    assert list(np.flatnonzero(abs(echoes) > 1e-3)) == [0, 481, 962]
    assert echoes[::481] == pytest.approx([0.5, 0.25, 0.125], abs=1e-3)


def test_use_includes_a_patch_with_its_values_and_input_replaced(tmp_path):
    (tmp_path / "fx").mkdir()
    (tmp_path / "fx" / "trim.yaml").write_text(
        "tempo: 60\nnodes: {g: {type: gain, in: input, gain: -6dB}}\nout: g\n"
        "midi: [{cc: 1, path: g/gain}]"
    )
    patch = """
        controls: {a: 1}
        nodes: {pedal: {use: fx/trim.yaml, in: a, set: {g/gain: -20dB}}}
        out: pedal
    """
    rig = Rig(patch, raw=True, folder=tmp_path)
    assert rig.seconds(0.1)[-1] == pytest.approx(0.1)
    assert (rig.get("tempo")["value"], rig.do("describe").get("midi")) == (120, None)


def test_mono_widens_and_inputs_can_be_taken_apart():
    patch = """
        controls: {a: 0.125}
        nodes: {left: {type: pan, in: input.2, position: -1}}
        out: [left, a]
    """
    out = Rig(patch, raw=True, inputs=2).through(np.tile([0.5, 0.25], (9, 1)))
    assert out[-1] == pytest.approx([0.375, 0.125])


def test_a_time_in_beats_follows_the_tempo():
    patch = "tempo: 120\nnodes: {d: {type: delay, in: input, time: 1/4, mix: 1}}\nout: d"
    rig = Rig(patch, raw=True, inputs=1)
    rig.frames(10)
    rig.set("tempo", 90)
    rig.seconds(1)
    assert np.argmax(rig.through(signal.unit_impulse(RATE))[:, 0]) == 32_000
    assert rig.get("d/time")["display"] == "1/4"


def test_like_groups_share_lanes_and_keep_their_own_values():
    strips = "\n".join(
        f"  s{n}: {{nodes: {{o: {{type: sine, freq: {100 * n}, level: {-n}}}}}, out: o}}"
        for n in range(1, 22)
    )
    rig = Rig(f"nodes:\n{strips}\nout: [{', '.join(f's{n}' for n in range(1, 22))}]", raw=True)
    assert len(rig.plan.stages[0].instances) == 21
    expected = sum(tone(100 * n, 0.01) * 10 ** (-n / 20) for n in range(1, 22))
    assert db(peak(rig.seconds(0.01) - expected)) < -90


def test_like_groups_in_a_chain_run_in_turn():
    pedal = "{{in: {}, nodes: {{g: {{type: vca, in: in, amount: 50%}}}}, out: g}}"
    nodes = f"{{second: {pedal.format('first')}, first: {pedal.format('input')}}}"
    out = Rig(f"nodes: {nodes}\nout: second", raw=True, inputs=1).through([1, 0, 0])
    assert list(out[:, 0]) == [0.25, 0, 0]


def test_a_chain_of_a_thousand_nodes():
    nodes = "\n".join(f"  n{n + 1}: {{type: vca, in: n{n}}}" for n in range(1000))
    assert level(f"controls: {{n0: 0.5}}\nnodes:\n{nodes}\nout: n1000") == 0.5
