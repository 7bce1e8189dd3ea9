import pytest

from sideman.engine.compiler.build import LocalCompiler
from sideman.engine.compiler.worker import Worker
from sideman.engine.values.errors import SidemanError
from support import CACHE, COMPILER, RATE, example, source


def code(text, compiler=COMPILER):
    return compiler.plan(source(text), RATE, 2).code


def test_parameter_values_are_never_compiled_in():
    assert code(example("synth").replace("1.2kHz", "300Hz")) == code(example("synth"))


def test_an_edit_compiles_only_the_unit_that_it_changed():
    before, after = code(example("synth")), code(example("synth").replace("lowpass", "highpass"))
    assert len(before) > 2
    assert len(after.keys() - before.keys()) == 1


def test_the_cache_is_used_and_a_damaged_entry_is_rebuilt(tmp_path):
    compiler = LocalCompiler.for_host(tmp_path / "cache")
    first = code(example("mixer"), compiler)
    files = {path: path.read_bytes() for path in (tmp_path / "cache").iterdir()}
    assert {path.name for path in files} == first.keys()
    for path, whole in files.items():
        path.write_bytes(whole[:200])
    assert code(example("mixer"), compiler) == first
    assert {path: path.read_bytes() for path in files} == files


def test_the_worker_compiles_reports_errors_and_survives_a_crash():
    worker = Worker(CACHE)
    try:
        with pytest.raises(SidemanError) as refusal:
            code("nodes: {a: {type: sw}}\nout: a", worker)
        assert refusal.value.problems[0].hint == "Did you mean 'saw'?"
        worker._process.kill()
        worker._process.wait()
        assert code(example("synth"), worker) == code(example("synth"))
    finally:
        worker.close()
