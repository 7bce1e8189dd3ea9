from bench.twin import Twin
from bench.voices import BLOCK, difference_db, run_sideman


def test_the_faust_twin_makes_the_same_sound(tmp_path):
    """This fails when a node has changed and voices.dsp has not."""
    twin = Twin("g++", "-scal", 1)
    twin.build(tmp_path)
    assert difference_db(run_sideman()[1], twin.run(tmp_path, BLOCK)[1]) < -60
