import pytest

from performer import LOUDNESS, loudness, patch_rig, perform
from sideman.engine.patch.source import bundled
from support import RATE, db, midi, peak, tone


def test_the_loudness_meter_reads_a_known_tone():
    assert loudness(10 ** (-23 / 20) * tone(997, 5)[:, None] * [1, 1]) == pytest.approx(
        -23, abs=0.02
    )


@pytest.mark.parametrize("name", bundled())
def test_a_bundled_patch_is_level_matched_and_clear_of_the_limiter(name):
    rig, audio = perform(name)
    assert loudness(audio) == pytest.approx(LOUDNESS, abs=1)
    assert db(peak(audio)) < -1.5
    assert db(abs(audio.mean())) < -60
    described = rig.do("describe")
    assert (described.get("warnings"), rig.do("status")["blowups"]) == (None, 0)
    assert described["description"] and len(described["midi"]) >= 3


def test_dub_at_full_feedback_sustains_without_reaching_the_limiter():
    rig = patch_rig("dub", inputs=1)
    midi(rig, "control_change", control=1, value=127)
    rig.through(0.3 * tone(600, 0.2))
    assert -20 < db(peak(rig.frames(30 * RATE)[-2 * RATE :])) < -3
