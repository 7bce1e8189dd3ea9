"""A spectrogram, small enough for a model to look at."""

import io

import numpy as np
from PIL import Image, ImageDraw

from ..native.records import Rows

WIDTH, HEIGHT, MARGIN = 560, 280, 36
LOWEST_HZ, LOWEST_DB = 30, -100

_COLOURS = np.array([(0, 0, 8), (40, 14, 96), (150, 36, 104), (240, 112, 32), (255, 250, 190)])
_SHADES = [np.interp(np.linspace(0, 4, 256), range(5), part) for part in _COLOURS.T]
_PALETTE = np.transpose(_SHADES).astype(np.uint8).tobytes()


def spectrogram(audio: Rows, rate: int) -> bytes:
    """A PNG. Time runs to the right, pitch upward, and colour from -100 dB to full scale."""
    size = 1 << round(np.log2(rate / 12))
    starts = np.linspace(0, len(audio) - size, WIDTH // 2).astype(int)
    window = np.hanning(size).astype(np.float32)
    pieces = np.nan_to_num(audio.T)[:, starts[:, None] + np.arange(size)] * window
    amplitudes = abs(np.fft.rfft(pieces)).max(axis=0) * 2 / window.sum()
    rows = np.geomspace(LOWEST_HZ, rate / 2, HEIGHT + 1)[:-1]
    strongest = np.maximum.reduceat(amplitudes, np.round(rows * size / rate).astype(int), axis=1)
    shades = 255 * (1 - 20 * np.log10(strongest.T[::-1].repeat(2, axis=1) + 1e-9) / LOWEST_DB)

    image = Image.new("P", (WIDTH + MARGIN, HEIGHT + MARGIN // 2))
    image.paste(Image.fromarray(shades.clip(0, 255).astype(np.uint8) & 0xFC), (MARGIN, 0))
    image.putpalette(_PALETTE)
    draw = ImageDraw.Draw(image)
    for hertz in (50, 100, 200, 500, 1000, 2000, 5000, 10_000):
        height = HEIGHT * (1 - np.log(hertz / LOWEST_HZ) / np.log(rate / 2 / LOWEST_HZ))
        label = f"{hertz // 1000}kHz" if hertz >= 1000 else f"{hertz}"
        draw.text((MARGIN - 2, height), label, 255, anchor="rm")
    for part, anchor in enumerate("lmmmr"):
        label = f"{len(audio) / rate * part / 4:.2g} s"
        draw.text((MARGIN + WIDTH * part / 4, HEIGHT + 4), label, 255, anchor=anchor + "t")
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
