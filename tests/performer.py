"""Plays each bundled patch as a musician might, for its tests and benchmarks."""

from functools import cache

import numpy as np
from scipy import signal

from sideman.engine.patch.source import bundled
from support import RATE, Rig, key_down, key_up

LOUDNESS = -20
SECONDS = 8

CHORDS = [[48, 55, 64, 71], [45, 57, 64, 72], [41, 57, 60, 67], [43, 55, 62, 71]]
# What is struck, and how many times a second.
PARTS = {
    "bass": ([[36], [36], [43], [41], [33], [33], [40], [38]], 2),
    "lead": ([[72], [76], [79], [74], [69], [72], [76], [67]], 2),
    "drums": ([[36, 42], [42], [38, 42], [42], [36, 42], [36, 46], [38, 42], [45]], 4),
    "marimba": ([[48, 64], [55, 67], [57, 72], [53, 69]], 3),
    "harp": ([[48, 64], [55, 67], [57, 72], [53, 69]], 3),
    "aurora": ([[]], 1),
}
SINGER = """
    nodes:
      voice:
        mode: mono
        nodes:
          slide: {type: glide, in: note.freq}
          vibrato: {type: lfo, rate: 5Hz}
          cords: {type: saw, freq: {from: slide, mod: {vibrato: 20cents}}}
          words: {type: lfo, rate: 0.37Hz}
          mouth: {type: formant, in: cords, vowel: {value: 2, mod: {words: 2}}, q: 4}
          env: {type: adsr, gate: note.gate, attack: 40ms, sustain: 1, release: 200ms}
          amp: {type: vca, in: mouth, amount: env}
        out: amp
    out: voice
"""


def loudness(audio):
    """In LUFS by BS.1770's weighting at 48 kHz, with no gate. Audio is frames by channels."""
    shelf = [1.53512486, -2.69169619, 1.19839281, 1, -1.69065929, 0.73248077]
    rumble = [1, -2, 1, 1, -1.99004745, 0.99007225]
    weighted = signal.sosfilt([shelf, rumble], audio, axis=0)
    return 10 * np.log10(np.mean(weighted**2, axis=0).sum()) - 0.691


def play(rig, strikes, per_second, audio_in=None):
    step, pieces = RATE // per_second, []
    held = step * 4 // 5

    def run(start, stop):
        pieces.append(rig.frames(stop - start, None if audio_in is None else audio_in[start:stop]))

    for number in range(SECONDS * per_second):
        for key in (keys := strikes[number % len(strikes)]):
            key_down(rig, key)
        run(number * step, number * step + held)
        for key in keys:
            key_up(rig, key)
        run(number * step + held, (number + 1) * step)
    return np.concatenate(pieces)


def patch_rig(name, **format_):
    return Rig(bundled()[name].read_text(), folder=bundled()[name].parent, **format_)


@cache
def live_input(name):
    """Eight channels of a guitar or a singer, at the loudness of the instruments."""
    if name == "guitar":
        sound = play(patch_rig("harp"), [[40, 47, 52], [43, 50, 55], [45, 52, 57], [64]], 1)[:, :1]
    else:
        sound = play(Rig(SINGER), [[57], [60], [62], [64], [67], [64], [60], [55]], 1)[:, :1]
    sound *= 10 ** ((LOUDNESS - loudness(sound.repeat(2, axis=1))) / 20)
    return np.hstack([np.roll(sound, 31_001 * (n if name == "mixer" else 0)) for n in range(8)])


def perform(name):
    rig = patch_rig(name, inputs=8)
    return rig, play(rig, *PARTS.get(name, (CHORDS, 1)), live_input(name))
