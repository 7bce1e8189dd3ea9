import numpy as np
import pytest
from scipy import signal

from support import RATE, Rig, db, peak

ANGLE = 2 * np.pi * 5.859375 * np.arange(RATE) / RATE  # 8192 samples a cycle.


@pytest.mark.parametrize(
    ("shape", "formula"),
    [
        ("sine", np.sin(ANGLE)),
        ("triangle", signal.sawtooth(ANGLE + np.pi / 2, 0.5)),
        ("saw", signal.sawtooth(ANGLE + np.pi)),
        ("square", signal.square(ANGLE)),
    ],
)
def test_lfo_shapes(shape, formula):
    rig = Rig(f"nodes: {{it: {{type: lfo, rate: 5.859375, shape: {shape}}}}}\nout: it", raw=True)
    between_edges = np.arange(RATE) % 4096 > 0
    assert peak((rig.seconds(1) - formula)[between_edges]) < 1e-5


def test_adsr_keeps_its_times():
    times = "attack: 10ms, decay: 100ms, sustain: 50%, release: 200ms"
    rig = Rig(f"nodes: {{env: {{type: adsr, gate: on, {times}}}}}\nout: env", raw=True)
    held = rig.seconds(0.5)
    assert held[:479] == pytest.approx(np.arange(1, 480) / 480, abs=1e-4)
    assert peak(held) == 1
    assert db((held[480 + 2400] - 0.5) / 0.5) == pytest.approx(-30, abs=0.1)
    rig.set("env/gate", "off")
    assert db(rig.seconds(0.2)[-1] / 0.5) == pytest.approx(-60, abs=0.1)


def test_a_slow_adsr_reaches_its_sustain_level():
    rig = Rig("nodes: {env: {type: adsr, gate: on, attack: 30s, decay: 30s}}\nout: env", raw=True)
    level = rig.seconds(90)
    assert np.argmax(level) / RATE == pytest.approx(30, rel=0.02)
    # In 32 bits the slowest decay stops a little short, where its steps round to nothing.
    assert abs(db(level[-1] / 0.7)) < 0.1
