"""Laws that hold for every node type in the registry."""

import numpy as np
import pytest
from scipy import signal

from quality.kit import hiss
from sideman.engine.nodes import NODE_TYPES
from support import RATE, Rig, db, every_way, needs, peak, tone

pytestmark = pytest.mark.parametrize("name", NODE_TYPES)


def free_parameters(rig):
    return [
        each
        for each in rig.plan.surface.parameters.values()
        if not (each.driven_by or each.is_meter)
    ]


def perform(name, pieces=(3000,), **format_):
    rig = Rig(every_way(name), raw=True, **format_)
    rig.do("note", notes=list(range(60, 71)), duration="50ms")
    rig.do("start")
    audio = [rig.frames(1001)]
    moves = {
        each.path: each.domain.from_position(0.4)
        for each in free_parameters(rig)
        if "/mod/" not in each.path and each.path.split("/")[2] not in ("hiss", "wobble")
    }
    rig.do("set", values=moves | {"master": -1}, over="30ms")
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


def wired(name, more=""):
    """The node with the live input on each of its inputs."""
    fields = [f"type: {name}", *(f"{port}: input" for port in NODE_TYPES[name].inputs), more]
    fields += [each.replace("hiss", "input") for each in needs(name)]
    fields += ["gate: input"] * ("gate" in NODE_TYPES[name].parameters)
    return Rig(f"nodes: {{it: {{{', '.join(filter(None, fields))}}}}}\nout: it", raw=True, inputs=1)


@pytest.mark.parametrize("jitter", ["type: noise", "type: sample_hold, rate: 90, glide: 0"])
def test_random_modulation_over_every_range_stays_bounded(name, jitter):
    node_type, nodes, fields = NODE_TYPES[name], [], []
    for key, declared in node_type.parameters.items():
        domain = declared.domain
        formula = f"mix({domain.low}, {domain.high}, 0.5 + 0.6 * {key}_dice)"
        nodes += [f"{key}_dice: {{{jitter}}}", f"{key}_sweep: {{type: expr, formula: '{formula}'}}"]
        fields += [f"{key}: {key}_sweep"]
    fields += [f"type: {name}", *(f"{port}: hiss" for port in node_type.inputs), *needs(name)]
    nodes += ["hiss: {type: noise}", f"it: {{{', '.join(fields)}}}"]
    rig = Rig(f"nodes: {{{', '.join(nodes)}}}\nout: it", raw=True)
    assert peak(rig.frames(3 * RATE)) < 1e6
    assert rig.do("status")["blowups"] == 0


def test_a_tail_holds_no_subnormal_numbers(name):
    """They are what would make a tail cost more than a signal."""
    rig = wired(name)
    rig.through(hiss(0.1))
    tail = abs(rig.seconds(40))
    assert not ((tail > 0) & (tail < np.finfo(np.float32).tiny)).any()


def test_after_a_panic_it_sounds_as_it_did_at_first(name):
    used, fresh = wired(name), wired(name)
    used.through(hiss(0.3))
    fresh.through(-0.1 * hiss(0.3)[::-1])
    for rig in (used, fresh):
        rig.do("panic")
        rig.seconds(0.02)
    assert (used.through(hiss(0.5)) == fresh.through(hiss(0.5))).all()


def test_its_declared_latency_is_true(name):
    node_type = NODE_TYPES[name]
    latency = node_type.latency(RATE)
    assert wired(name).plan.bus_latencies == [latency]
    if latency:
        quiet = signal.lfilter(*signal.butter(2, 4000, fs=RATE), 0.01 * hiss())
        assert (
            np.argmax(signal.correlate(wired(name).through(quiet)[:, 0], quiet))
            == RATE - 1 + latency
        )
    elif node_type.is_effect:
        assert np.flatnonzero(wired(name).through(np.repeat([0, 0.5], 100))[:, 0])[0] == 100


def test_bypass_fades_to_the_input_and_keeps_the_latency(name):
    node_type = NODE_TYPES[name]
    assert ("bypass" in node_type.parameters) == node_type.is_effect
    if node_type.is_effect:
        rig, sound = wired(name), 0.1 * tone(100, 0.2025).astype(np.float32)
        wet = wired(name).through(np.tile(sound, 2))[:, 0]
        dry = np.roll(np.tile(sound, 2), node_type.latency(RATE))[len(sound) :]
        rig.through(sound)
        rig.set("bypass", "on")
        fade = np.minimum(np.arange(len(sound)) / 480, 1)
        assert peak(rig.through(sound)[:, 0] - (wet[len(sound) :] * (1 - fade) + dry * fade)) < 1e-5


def test_it_explains_itself(name):
    node_type = NODE_TYPES[name]
    assert node_type.help
    for declared in (node_type.parameters | node_type.meters).values():
        assert declared.help
        assert declared.domain.low <= declared.default.number <= declared.domain.high
