"""Code for every machine that Sideman runs on calls nothing that could allocate, lock or wait."""

import pytest

from sideman.engine.compiler.build import LocalCompiler
from sideman.engine.compiler.cache import ObjectCache
from sideman.engine.native import F32, Module, Target
from sideman.engine.native.jit import Library, compile_object, host_target
from sideman.engine.native.symbols import ALLOWED, external_symbols
from sideman.engine.native.value import intrinsic
from sideman.engine.nodes import NODE_TYPES
from support import CACHE, RATE, every_way, source

TARGETS = {
    "host": host_target(),
    "macOS arm64": Target("arm64-apple-macosx13.0", "apple-m1", "", 4),
    # MCJIT loads ELF objects on Windows.
    "Windows": Target("x86_64-pc-windows-msvc-elf", "x86-64-v3", "", 8),
    "x86-64-v2": Target("x86_64-unknown-linux-gnu", "x86-64-v2", "", 4),
    "AVX-512": Target("x86_64-unknown-linux-gnu", "x86-64-v4", "", 16),
}


@pytest.fixture(params=TARGETS)
def compiler(request):
    return LocalCompiler(ObjectCache(CACHE, TARGETS[request.param]))


def test_the_runtime(compiler):
    assert external_symbols(compiler.runtime()) <= ALLOWED


@pytest.mark.parametrize("name", NODE_TYPES)
def test_every_node(compiler, name):
    for code in compiler.plan(source(every_way(name)), RATE, 2).code.values():
        assert external_symbols(code) <= ALLOWED


def calling_the_c_library(target):
    module = Module(target)
    module.export("sine", lambda x: intrinsic("sin.f32", F32, x), F32)
    return compile_object(str(module), target)


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_a_library_call_would_be_seen(target):
    assert external_symbols(calling_the_c_library(target)) == {"sinf"}


def test_code_with_a_library_call_is_not_loaded():
    with pytest.raises(RuntimeError, match="sinf"):
        Library(calling_the_c_library(host_target()))
