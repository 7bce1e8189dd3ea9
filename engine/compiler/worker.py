"""The compiler in a process of its own, where it can neither hold up nor bloat the engine."""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..values.errors import ENGINE_FAULT, SidemanError

if TYPE_CHECKING:  # The engine starts the worker before it imports anything slow.
    from ..patch.setlist import SetList
    from ..patch.source import PatchSource
    from .plan import Plan

JOBS_PER_PROCESS = 100
PATIENCE_SECONDS = 120
_CRASHED = object()


class Worker:
    """A `Compiler` that is always warm. Its pipes are private to the engine, so they use pickle."""

    def __init__(self, cache_folder: Path) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(cache_folder)]
        self._lock = threading.Lock()
        self._node_files: Sequence[str] = ()
        self._start()

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe)
        self._jobs = 0

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()

    def load_nodes(self, files: Sequence[str]) -> None:
        self._node_files = files
        self._ask("load_nodes", files)

    def runtime(self) -> bytes:
        return bytes(self._ask("runtime"))

    def plan(self, source: "PatchSource", rate: int, input_width: int, probed: str = "") -> "Plan":
        plan: Plan = self._ask("plan", source, rate, input_width, probed)
        return plan

    def set_list(self, source: "PatchSource") -> "SetList | None":
        found: SetList | None = self._ask("set_list", source)
        return found

    def _ask(self, *job: object) -> Any:
        with self._lock:
            if self._process.poll() is not None:
                self._restart()
            if not self._jobs and job[0] != "load_nodes":  # A new process knows none of them.
                self._exchange(("load_nodes", self._node_files))
            answer = self._exchange(job)
            self._jobs += 1
            if answer is _CRASHED or self._jobs >= JOBS_PER_PROCESS:
                self._restart()
        if answer is _CRASHED:
            message = f"the compiler crashed, or took over {PATIENCE_SECONDS} s"
            raise SidemanError("compile_failed", message, exit_code=ENGINE_FAULT)
        if isinstance(answer, SidemanError):
            raise answer
        return answer

    def _exchange(self, job: object) -> Any:
        process = self._process
        assert process.stdin and process.stdout
        timer = threading.Timer(PATIENCE_SECONDS, process.kill)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return _CRASHED
        finally:
            timer.cancel()

    def _restart(self) -> None:
        self.close()
        self._start()


def _serve(cache_folder: Path) -> None:
    from .build import LocalCompiler

    if sys.platform != "win32":
        os.nice(5)
    compiler = LocalCompiler.for_host(cache_folder)
    gc.freeze()
    gc.set_threshold(50_000)  # Tracing makes many small objects, and few cycles.
    jobs, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError):
        while True:
            method, *arguments = pickle.load(jobs)
            try:
                answer = getattr(compiler, method)(*arguments)
            except SidemanError as error:
                answer = error
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
