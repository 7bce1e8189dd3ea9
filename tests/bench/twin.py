"""Builds and runs the FAUST twin of voices.yaml."""

import subprocess
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

from sideman.engine.native.maths import EXP2
from sideman.engine.nodes.edges import step_design
from sideman.engine.nodes.oversampling import HALF_BANDS

HERE = Path(__file__).parent
RATE = 48_000
FRAMES = 2 * RATE
VOICES = 32
FIRST_KEY = 40
CUTOFFS = (300, 3000)

# -fwrapv because the phase is an integer that wraps.
FLAGS = ["-O3", "-march=native", "-ffast-math", "-fwrapv"]


def horner(x, coefficients, suffix=""):
    terms = [f"({c:.9e}{suffix})" for c in reversed(coefficients)]
    return reduce(lambda inner, term: f"({term} + {x} * {inner})", terms)


@dataclass(frozen=True)
class Twin:
    compiler: str
    options: str
    voices_each: int  # One voice an instance is how FAUST's own polyphony works.

    def __str__(self):
        form = "one voice x 32" if self.voices_each == 1 else "one program"
        return f"{self.compiler} {self.options}, {form}"

    def folder(self, root):
        return root / f"{self.compiler}{self.options}-{self.voices_each}".replace(" ", "")

    def build(self, root):
        folder = self.folder(root)
        folder.mkdir(parents=True, exist_ok=True)
        half_width, step = step_design(RATE)
        (folder / "design.lib").write_text(
            f"RATE = {RATE}.0; VOICES = {self.voices_each}; HALF_WIDTH = {half_width};\n"
            + "".join(f"HALF_BAND({n}) = {a};\n" for n, a in enumerate(HALF_BANDS[2][0]))
            + f"step_polynomial(x) = {horner('x', step)};\n"
        )
        # FAUST cannot write this bit trick, and libm's exp2f would be slower than ours.
        (folder / "twin.h").write_text(
            "static inline float twin_exp2(float x) {\n"
            "    x = std::min(std::max(x, -126.0f), 126.0f);\n"
            "    union { int bits; float power; } whole = {int(x + 127.5f)};\n"
            "    float f = x - float(whole.bits - 127);\n"
            "    whole.bits <<= 23;\n"
            f"    return {horner('f', EXP2, 'f')} * whole.power;\n"
            "}\n"
        )
        sizes = {
            "RATE": RATE,
            "FRAMES": FRAMES,
            "VOICES": self.voices_each,
            "INSTANCES": VOICES // self.voices_each,
        }
        faust = ["faust", "-t", "0", *self.options.split(), "-I", ".", "-o", "voices.h"]
        subprocess.run([*faust, HERE / "voices.dsp"], cwd=folder, check=True)
        defines = [f"-D{name}={size}" for name, size in sizes.items()]
        command = [self.compiler, *FLAGS, *defines, "-I.", HERE / "twin.cpp", "-o", "twin"]
        subprocess.run(command, cwd=folder, check=True)
        np.geomspace(*CUTOFFS, FRAMES, endpoint=False).astype(np.float32).tofile(folder / "cutoff")

    def run(self, root, block):
        """The CPU seconds that it took, and its audio."""
        folder = self.folder(root)
        command = [folder / "twin", "cutoff", "out", str(block), str(FIRST_KEY)]
        seconds = float(subprocess.check_output(command, cwd=folder))
        return seconds, np.fromfile(folder / "out", np.float32)
