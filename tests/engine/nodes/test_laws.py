"""Laws that hold for every node type in the registry."""

import numpy as np
import pytest

from sideman.engine.nodes import NODE_TYPES
from support import Rig, db, every_way, peak

pytestmark = pytest.mark.parametrize("name", NODE_TYPES)


def free_parameters(rig):
    return [each for each in rig.plan.surface.parameters.values() if not each.driven_by]


def perform(name, pieces=(3000,), **format_):
    rig = Rig(every_way(name), raw=True, **format_)
    rig.do("note", notes=list(range(60, 71)), duration="50ms")
    audio = [rig.frames(1001)]
    moves = {
        each.path: each.domain.from_position(0.4)
        for each in free_parameters(rig)
        if "/mod/" not in each.path and each.path.split("/")[2] not in ("hiss", "wobble")
    }
    rig.do("set", values=moves, over="30ms")
    return np.concatenate([*audio, *map(rig.frames, pieces)])


def assert_same(audio, reference):
    assert peak(reference) > 1e-3
    assert db(peak(audio - reference) / max(1, peak(reference))) < -100


@pytest.mark.parametrize("rate", [44_100, 48_000, 96_000])
def test_block_size_does_not_change_the_sound(name, rate):
    reference = perform(name, rate=rate)
    for block in (1, 7, 513):
        assert_same(perform(name, rate=rate, block=block), reference)
    assert_same(perform(name, [1, 30, 33, 1000, 5, 1931], rate=rate), reference)


def test_lane_width_does_not_change_the_sound(name):
    reference = perform(name, lanes=8)
    for lanes in (1, 4):
        assert_same(perform(name, lanes=lanes), reference)


def test_extremes_stay_finite_without_help(name):
    rig, random = Rig(every_way(name), raw=True), np.random.default_rng(1)
    rig.do("note", notes=[0, 60, 127], duration=100)
    for _ in range(60):
        ends = {
            each.path: float(random.choice([each.domain.low, each.domain.high]))
            for each in free_parameters(rig)
        }
        rig.do("set", values=ends)
        assert np.isfinite(rig.frames(2000)).all()
    assert rig.do("status")["blowups"] == 0


def test_it_explains_itself(name):
    node_type = NODE_TYPES[name]
    assert node_type.help
    for declared in (node_type.parameters | node_type.settings).values():
        assert declared.help
        assert declared.domain.low <= declared.default.number <= declared.domain.high
