"""LLVM itself: IR to object code in the worker, and object code to addresses in the engine."""

from contextlib import suppress
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from .symbols import ALLOWED, external_symbols
from .target import Target

LLVM_VERSION = ".".join(map(str, llvm.llvm_version_info))
SPEED_LEVEL = 1  # Higher levels compile this code more slowly, and it runs no faster.

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()


@cache
def host_target() -> Target:
    features = llvm.get_host_cpu_features()
    lanes = 16 if features.get("avx512f") else 8 if features.get("avx2") else 4
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features.flatten(), lanes)


def _machine(target: Target) -> Any:
    if target.triple != host_target().triple:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
    family = llvm.Target.from_triple(target.triple)
    return family.create_target_machine(cpu=target.cpu, features=target.features, jit=True)


def compile_object(ir: str, target: Target) -> bytes:
    with _machine(target) as machine, llvm.parse_assembly(ir) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        tuning = llvm.create_pipeline_tuning_options(speed_level=SPEED_LEVEL)
        # The code arrives vectorised, so these would only cost time.
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        passes = llvm.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)
        return bytes(machine.emit_object(module))


class Library:
    """Object code in an MCJIT engine of its own, which is freed with it."""

    def __init__(self, code: bytes) -> None:
        for symbol in external_symbols(code):
            if symbol not in ALLOWED or not llvm.address_of_symbol(symbol):
                raise RuntimeError(f"compiled code calls {symbol}, which the audio thread may not")
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(host_target()))
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def __del__(self) -> None:
        with suppress(AttributeError):  # It was refused, and has no engine.
            self._engine.close()

    def address(self, function: str) -> int:
        return int(self._engine.get_function_address(function))
