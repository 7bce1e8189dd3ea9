import numpy as np

from support import db, effect, largest_step, tone

from .kit import alone, error_db, hiss, measure

PAIR = hiss(0.1, 2)
LEFT, RIGHT = PAIR.T
ANGLE = 0.7 * np.pi / 4
# Each node's fields on a stereo input, and the two channels that should come out.
FORMULAS = {
    "gain": [("in: input, gain: -6dB", PAIR * 10 ** (-6 / 20))],
    "vca": [("in: input, amount: 30%", PAIR * 0.3)],
    "pan": [
        ("in: input.1, position: -0.3", np.outer(LEFT, [np.cos(ANGLE), np.sin(ANGLE)])),
        ("in: input, position: -0.3", PAIR * [1, 0.7]),
    ],
    "width": [("in: input, width: 150%", PAIR @ [[1.25, -0.25], [-0.25, 1.25]])],
    "crossfade": [
        (
            "a: input.1, b: input, position: 35%",
            LEFT[:, None] * np.cos(ANGLE) + PAIR * np.sin(ANGLE),
        ),
        ("a: input.1, b: input, law: linear", (LEFT[:, None] + PAIR) / 2),
    ],
    "switch": [("a: input.1, b: input.2, d: input, to: d", PAIR)],
    "split": [
        ("in: input, channel: right", RIGHT[:, None]),
        ("in: input, channel: side", (LEFT - RIGHT)[:, None] / 2),
    ],
    "join": [
        ("left: input.2, right: input.1", PAIR[:, ::-1]),
        ("left: input.1, right: input.2, mid_side: on", PAIR @ [[1, 1], [1, -1]]),
    ],
    "expr": [
        ("in: input, amount: 3, formula: tanh(in * amount)", np.tanh(3 * PAIR)),
        (
            "x: input, formula: '-x^2 + 2^-1 * cos(pi*x) - 8/4/2'",
            -(PAIR**2) + np.cos(np.pi * PAIR) / 2 - 1,
        ),
        (
            "formula: 'if(input.1 > 0, exp(input.2), (input.1 * 10) % 3)'",
            np.where(LEFT > 0, np.exp(RIGHT), LEFT * 10 % 3)[:, None],
        ),
        ("formula: input / (input - input) + input * 0", None),
    ],
}


@measure(" ".join(FORMULAS), "Against its formula", -80, "dB")
def formula(node):
    for fields, ideal in FORMULAS[node]:
        out = alone(f"type: {node}, {fields}", inputs=2).through(PAIR)
        yield db(abs(out).max()) if ideal is None else error_db(out, ideal)


@measure("gain switch", "Largest step as it mutes or switches a steady 1", 0.005, "")
def clicks(node):
    fields, change = {
        "gain": ("in: input", {"mute": "on"}),
        "switch": ("a: input, b: input", {"to": "c"}),
    }[node]
    rig = alone(f"type: {node}, {fields}", inputs=1)
    before = rig.through(np.ones(100))
    rig.do("set", values=change)
    audio = np.concatenate([before, rig.through(np.ones(1000))])[:, 0]
    assert (audio[0], audio[-1]) == (1, 0)
    return largest_step(audio)


@measure("meter", "Peak and RMS of a sine", 0.05, "dB")
def meter(_):
    rig = effect("type: meter")
    rig.through(0.1 * tone(997, 3))
    return abs(rig.get("peak")["value"] + 20), abs(rig.get("rms")["value"] + 23.01)
