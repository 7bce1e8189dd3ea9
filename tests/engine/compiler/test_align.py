import numpy as np

from support import RATE, Rig, peak, tone

PARALLEL = """
    {}
    nodes:
      source: {{type: gain, {}}}
      hiss: {{type: noise, level: -12dB}}
      slow: {{type: limiter, in: source}}
      less: {{type: expr, formula: slow - source}}
    out: less
"""


def test_parallel_paths_are_lined_up():
    rig = Rig(PARALLEL.format("", "in: hiss"), raw=True)
    assert peak(rig.frames(RATE)) < 1e-6
    assert rig.plan.bus_latencies == [87]


def test_live_input_waits_only_when_the_patch_asks():
    sound = 0.5 * tone(300)
    direct = Rig(PARALLEL.format("", "in: input"), raw=True, inputs=1)
    assert np.allclose(direct.through(sound)[:87, 0], -sound[:87])
    assert direct.plan.bus_latencies == [0]
    aligned = Rig(PARALLEL.format("align: on", "in: input"), raw=True, inputs=1)
    assert peak(aligned.through(sound)) < 1e-6


def test_an_instrument_does_not_wait_for_a_singer():
    patch = "nodes: {a: {type: noise}, b: {type: tune, in: input}}\nout: [a, b]"
    assert Rig(patch, raw=True, inputs=1).frames(1)[0, 0] != 0


def test_a_side_chain_is_lined_up_with_its_sound():
    patch = """
        nodes:
          beat: {type: lfo, shape: square, rate: 1}
          slow: {type: limiter, in: beat, gain: -6dB}
          key: {type: expr, formula: beat > 0}
          cut: {type: gate, in: slow, sidechain: key, hold: 10ms, attack: 0.1ms, release: 1ms}
        out: cut
    """
    second = Rig(patch, raw=True).seconds(1.1)[RATE - 100 :]
    assert second.min() > -1e-3 and second.max() > 0.49
