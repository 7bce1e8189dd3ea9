import numpy as np
import pytest

from support import RATE, Rig, db, level_at, peak, rms, spectrum, tone


def play(node, seconds=1.0, **format_):
    return Rig(f"nodes: {{osc: {{{node}}}}}\nout: osc", raw=True, **format_).seconds(seconds)


def strongest_alias_db(audio, hertz, rate):
    """Below 20 kHz, against the fundamental."""
    frequencies, amplitudes = spectrum(audio, rate)
    from_harmonic = abs(frequencies - np.round(frequencies / hertz) * hertz)
    stray = amplitudes[(from_harmonic > 10) & (frequencies < 20_000)]
    return db(stray.max() / level_at(audio, hertz, rate))


def test_sine_is_a_sine_of_amplitude_one():
    assert db(peak(play("type: sine, freq: 375Hz") - tone(375))) < -110


@pytest.mark.parametrize("rate", [44_100, 48_000, 96_000])
@pytest.mark.parametrize("hertz", [55.1, 440.3, 1244.5, 2637, 3520.7, 4186])
def test_saw_meets_the_alias_bar_and_keeps_its_harmonics(rate, hertz):
    audio = play(f"type: saw, freq: {hertz}", rate=rate)
    assert strongest_alias_db(audio, hertz, rate) < -80
    last = int(15_000 / hertz)
    for harmonic in {1, 2, 3, last // 2 + 1, last}:
        ideal = 2 / (np.pi * harmonic)
        assert abs(db(level_at(audio, harmonic * hertz, rate) / ideal)) < 1


@pytest.mark.parametrize("hertz", [5600, 5700, 8372])
def test_saw_stays_clean_where_its_edges_overlap(hertz):
    assert strongest_alias_db(play(f"type: saw, freq: {hertz}"), hertz, RATE) < -75


def test_noise_is_white_and_differs_by_path():
    audio = play("type: noise", seconds=4)
    assert rms(audio) == pytest.approx(3**-0.5, rel=0.01)
    bands = np.array_split(abs(np.fft.rfft(audio)) ** 2, 12)
    assert np.ptp(10 * np.log10([band.mean() for band in bands])) < 0.3
    assert (play("type: noise", seconds=4) == audio).all()
    other = Rig("nodes: {other: {type: noise}}\nout: other", raw=True).seconds(4)
    assert abs(np.corrcoef(audio, other)[0, 1]) < 0.01
