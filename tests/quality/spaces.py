import numpy as np
from scipy import signal

from support import RATE, effect, rms, tone

from .kit import (
    RATES,
    decay_seconds,
    error_db,
    hiss,
    impulse,
    measure,
    off_db,
    percent_off,
    response,
    through,
    wav,
)

SECONDS = np.arange(RATE) / RATE


@measure("delay", "Echoes, straight and ping-pong, against their times and levels", -60, "dB")
def echoes(_):
    for ping_pong, sides in (("off", [[1, 1], [1, 1]]), ("on", [[1, 0], [0, 1]])):
        ideal = np.zeros((RATE, 2))
        ideal[::18_000] = np.array([[1, 1], *sides]) * [[0.6], [0.4], [0.2]]
        rig = effect(f"type: delay, time: 1/8D, feedback: 50%, mix: 40%, ping_pong: {ping_pong}")
        yield error_db(rig.through(impulse(1)), ideal)


@measure("delay", "A 1 kHz sine, read between samples", -90, "dB")
def fractional(_):
    late = through("type: delay, time: 1.01ms, feedback: 0, mix: 1", tone(1000))
    return error_db(late[100:], np.sin(2 * np.pi * 1000 * (SECONDS - 0.00101))[100:])


@measure("delay", "Its two filters at their corners, against 3 dB", 0.3, "dB")
def filters(_):
    for name in ("low_cut", "high_cut"):
        echo = response(f"type: delay, time: 10ms, feedback: 0, mix: 1, {name}: 300Hz", [300])
        yield off_db(echo, 0.5**0.5)


def late_tone(milliseconds):
    return np.sin(2 * np.pi * 500 * (SECONDS - milliseconds / 1000))


@measure("chorus", "Against two copies with swept delays", -70, "dB")
def chorus(_):
    first, second = np.sin(2 * np.pi * 3 * SECONDS), np.cos(2 * np.pi * 3 * 0.71 * SECONDS)
    ideal = (late_tone(11 + 2 * first) + late_tone(19 + 2 * second)) * 0.5**0.5
    return error_db(through("type: chorus, rate: 3, mix: 1", tone(500))[2000:], ideal[2000:])


@measure("flanger", "Against a copy with a swept delay", -70, "dB")
def flanger(_):
    ideal = (tone(500) + late_tone(2 * 2 ** np.sin(2 * np.pi * 3 * SECONDS))) / 2
    return error_db(through("type: flanger, rate: 3, feedback: 0", tone(500))[2000:], ideal[2000:])


@measure("phaser", "At rest, against six allpasses", -80, "dB")
def phaser(_):
    hertz = np.geomspace(20, 20_000, 60)
    s = 1j * np.tan(np.pi * hertz / RATE) / np.tan(np.pi * 800 / RATE)
    return error_db(
        response("type: phaser, depth: 0, feedback: 0", hertz), 0.5 + 0.5 * ((1 - s) / (1 + s)) ** 6
    )


@measure("tremolo", "Against a raised cosine", -90, "dB")
def tremolo(_):
    ideal = 0.7 + 0.3 * np.cos(2 * np.pi * 5 * SECONDS)
    return error_db(through("type: tremolo, depth: 60%", np.ones(RATE)), ideal)


def tail(node, decay, rate=RATE):
    rig = effect(f"type: {node}, decay: {decay}, mix: 1, damping: 0", rate=rate)
    return rig.through(impulse(decay * 1.3 + 0.2, rate))


@measure("reverb hall plate", "Decay from 250 Hz to 4 kHz, against settings of 0.8 to 8 s", 10, "%")
def decay(node):
    for rate in RATES:
        band = signal.butter(4, [250, 4000], "bandpass", fs=rate, output="sos")
        for seconds in (0.8, 2.5, 8):
            yield percent_off(
                decay_seconds(signal.sosfilt(band, tail(node, seconds, rate)[:, 0]), rate), seconds
            )


@measure("reverb hall plate", "Correlation of left and right", 0.3, "")
def width(node):
    return abs(np.corrcoef(tail(node, 2).T)[0, 1])


@measure("reverb hall plate", "Wet level on noise, against the dry, at any decay", 3, "dB")
def level(node):
    noise = signal.lfilter(*signal.butter(2, 2000, fs=RATE), hiss(12))
    for seconds in (0.8, 8):
        wet = through(f"type: {node}, decay: {seconds}, mix: 1, damping: 0", noise)
        yield off_db(rms(wet[-4 * RATE :]), rms(noise))


@measure("convolve", "Against direct convolution, for every pairing of channels", -100, "dB")
def convolve(_):
    for frames, sides, inputs, block in [
        (1, 1, 1, 128),
        (129, 2, 1, 1),
        (5000, 1, 2, 7),
        (40_001, 2, 2, 513),
        (8193, 2, 1, 128),
    ]:
        response = np.random.default_rng(1).normal(0, 0.02, (frames, sides)).astype(np.float32)
        audio = hiss(2, inputs).reshape(2 * RATE, -1)
        rig = effect(f"type: convolve, raw: on, file: {wav(response)}", inputs, block=block)
        ideal = signal.fftconvolve(audio, response, axes=0)[: len(audio)]
        yield error_db(rig.through(audio), ideal)


@measure("convolve", "Gain of a response at another sample rate", 0.1, "dB")
def resampled(_):
    file = wav(np.roll(impulse(0.1, 96_000), 1000), 96_000)
    return off_db(response(f"type: convolve, raw: on, file: {file}", [100, 10_000]), 1)
