import numpy as np
import pytest
from scipy import signal

from support import RATE, Rig, db, effect, largest_step, peak, sine_step, tone


def impulse(seconds, rate=RATE):
    return signal.unit_impulse(round(seconds * rate))


@pytest.mark.parametrize("rate", [44_100, 96_000])
@pytest.mark.parametrize(("cutoff", "q"), [(100, 0.7071), (1000, 8), (15_000, 2)])
@pytest.mark.parametrize("kind", ["lowpass", "highpass", "bandpass"])
def test_filters_follow_the_prewarped_prototype(kind, cutoff, q, rate):
    rig = effect(f"type: {kind}, cutoff: {cutoff}, q: {q}", rate=rate)
    hertz = np.geomspace(20, 20_000, 60)
    measured = signal.freqz(rig.through(impulse(1, rate))[:, 0], worN=hertz, fs=rate)[1]
    s = 1j * np.tan(np.pi * hertz / rate) / np.tan(np.pi * cutoff / rate)
    ideal = {"lowpass": 1, "highpass": s * s, "bandpass": s / q}[kind] / (s * s + s / q + 1)
    assert peak(db(abs(measured / ideal))[db(abs(ideal)) > -50]) < 0.01


def test_a_filter_stays_bounded_under_a_random_cutoff():
    patch = """
        nodes:
          hiss: {type: noise}
          jitter: {type: noise}
          it: {type: lowpass, in: hiss, q: 20, cutoff: {value: 1kHz, mod: {jitter: 10oct}}}
        out: it
    """
    assert peak(Rig(patch, raw=True).seconds(5)) < 20


def test_gain_and_its_click_free_mute():
    rig = effect("type: gain, gain: -6dB")
    assert rig.through(tone(100))[:, 0] == pytest.approx(tone(100) * 10 ** (-6 / 20), abs=1e-6)
    rig.set("fx/mute", "on")
    muting = rig.through(np.ones(1000))[:, 0]
    assert largest_step(muting) < sine_step(20)
    assert muting[-1] == 0


@pytest.mark.parametrize("position", [-1, -0.3, 0, 1])
def test_pan_keeps_constant_power(position):
    left, right = effect(f"type: pan, position: {position}").through(np.ones(4))[-1]
    angle = (position + 1) * np.pi / 4
    assert (left, right) == pytest.approx((np.cos(angle), np.sin(angle)), abs=1e-6)


def test_drive_is_tanh():
    ramp = np.linspace(-1, 1, 10_000)
    assert peak(effect("type: drive, drive: 20dB").through(ramp)[:, 0] - np.tanh(10 * ramp)) < 1e-4


def test_delay_echoes_on_the_beat():
    echoes = effect("type: delay, time: 1/8D, feedback: 50%, mix: 40%").through(impulse(1))[:, 0]
    assert list(np.flatnonzero(abs(echoes) > 1e-3)) == [0, 18_000, 36_000]
    assert echoes[::18_000] == pytest.approx([0.6, 0.4, 0.2], abs=1e-3)


def test_delay_reads_between_samples():
    late = effect("type: delay, time: 1.01ms, feedback: 0, mix: 1").through(tone(1000))[:, 0]
    expected = np.sin(2 * np.pi * 1000 * (np.arange(RATE) / RATE - 0.00101))
    assert db(peak((late - expected)[100:])) < -90


@pytest.mark.parametrize("rate", [44_100, 48_000, 96_000])
@pytest.mark.parametrize("decay", [0.8, 4])
def test_reverb_decays_on_time_and_is_wide(rate, decay):
    rig = effect(f"type: reverb, decay: {decay}, mix: 1, damping: 0", rate=rate)
    tail = rig.through(impulse(decay * 1.5, rate)).astype(float)
    energy = db(np.cumsum((tail**2).sum(axis=1)[::-1])[::-1]) / 2
    seconds = (np.argmax(energy < energy[0] - 35) - np.argmax(energy < energy[0] - 5)) / rate
    assert 2 * seconds == pytest.approx(decay, rel=0.1)
    assert abs(np.corrcoef(tail.T)[0, 1]) < 0.3


@pytest.mark.parametrize(("given", "leaving"), [(-40, -40), (-20, -20.9375), (0, -15)])
def test_compressor_curve(given, leaving):
    rig = effect("type: compressor, threshold: -20dB, ratio: 4:1, knee: 10dB")
    assert db(rig.through(np.full(RATE, 10 ** (given / 20)))[-1, 0]) == pytest.approx(
        leaving, abs=0.05
    )


def test_compressor_times():
    rig = effect("type: compressor, threshold: -40dB, ratio: 2, knee: 0, attack: 10ms")
    assert db(rig.through(np.ones(RATE))[479, 0]) == pytest.approx(-20 * (1 - 1 / np.e), rel=0.02)
    rig.do("set", values={"attack": 0, "release": "100ms"})
    recovering = rig.through(np.full(RATE, 0.001))[:, 0] / 0.001
    assert db(recovering[4799]) == pytest.approx(-20 / np.e, rel=0.02)
