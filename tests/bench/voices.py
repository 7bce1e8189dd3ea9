"""32 subtractive voices with the cutoff moving: Sideman against the same algorithm in FAUST."""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from bench.twin import CUTOFFS, FIRST_KEY, FRAMES, HERE, RATE, VOICES, Twin
from support import Rig

BLOCK = 128
PIECE = 75 * BLOCK
ROUNDS = 15
# As one program, the -vec builds take minutes each and run slower than any of these.
FORMS = [
    ("-scal", 1),
    ("-scal", VOICES),
    ("-vec", 1),
    ("-vec -lv 1 -vs 16", 1),
    ("-vec -vs 128", 1),
]
TWINS = [Twin(compiler, *form) for compiler in ("g++", "clang++") for form in FORMS]


def run_sideman(block=BLOCK):
    """Through the real callback: store, ramp, voices, limiter and taps are all in the time."""
    rig = Rig((HERE / "voices.yaml").read_text(), block=block)
    rig.do("note", notes=list(range(FIRST_KEY, FIRST_KEY + VOICES)), duration=10)
    rig.do("set", values={"cutoff": CUTOFFS[1]}, over=FRAMES / RATE)
    audio = np.ones((FRAMES, 2), np.float32)  # Touched beforehand, as the twin's is.
    began = time.thread_time()
    for piece in np.split(audio, FRAMES // PIECE):
        piece[:] = rig.session.machine.advance(PIECE)
    seconds = time.thread_time() - began
    assert rig.do("status")["voices"] == VOICES
    return seconds, audio[rig.session.machine.format.latency :, 0]


def difference_db(ours, theirs):
    return 20 * np.log10(np.linalg.norm(ours - theirs[: len(ours)]) / np.linalg.norm(ours))


def main():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as builders:
        root = Path(folder)
        list(builders.map(lambda twin: twin.build(root), TWINS))
        runners = {"Sideman": run_sideman} | {str(t): lambda t=t: t.run(root, BLOCK) for t in TWINS}
        # Taking turns gives everyone the same share of a noisy machine.
        rounds = [{name: run() for name, run in runners.items()} for _ in range(ROUNDS)]

    cost = {name: statistics.median(r[name][0] for r in rounds) / FRAMES * 1e9 for name in runners}
    ours = rounds[0]["Sideman"][1]
    print(f"{VOICES} voices, {BLOCK}-frame blocks, median of {ROUNDS} rounds")
    for name in sorted(cost, key=cost.get):
        gap = (
            "" if name == "Sideman" else f"{difference_db(ours, rounds[0][name][1]):6.0f} dB apart"
        )
        print(f"  {name:46}{cost[name]:7.1f} ns/frame{gap}")
    best_peer = min(cost[str(twin)] for twin in TWINS)
    print(f"Sideman is {best_peer / cost['Sideman']:.2f}x FAUST's best build")
