"""All that traced code asks of the operating system and the processor.

System calls enter as function pointers, so that object code names no system symbol.
"""

import ctypes
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .functions import call_pointer
from .listing import instruction, target
from .memory import displace, scratch
from .records import Field, Record
from .types import F64, I32, I64, POINTER
from .value import Value, constant, intrinsic

_X86_FLUSH_DENORMALS = 0x8040
_ARM_FLUSH_DENORMALS = 1 << 24
_PAGE = 4096
_DEEPEST_STACK = 256 * 1024


class Host(Record):
    read_clock = Field(POINTER)
    pause = Field(POINTER)
    wall_clock = Field(I32)
    cpu_clock = Field(I32)
    seconds_per_count = Field(F64)

    def wall_seconds(self) -> Value:
        return self._seconds(self.wall_clock)

    def cpu_seconds(self) -> Value:
        """This thread's own time. Windows counts that too coarsely, so it gets the wall clock."""
        return self._seconds(self.cpu_clock)

    def _seconds(self, clock: Value) -> Value:
        reading = scratch(I64, 2)
        if target().is_windows:
            call_pointer(self.read_clock, I32, reading)
            return reading[0] * self.seconds_per_count
        call_pointer(self.read_clock, I32, clock, reading)
        return reading[0] + reading[1] * self.seconds_per_count

    def sleep(self, seconds: Value) -> None:
        if target().is_windows:
            call_pointer(self.pause, None, (seconds * 1000).to(I32))
            return
        request = scratch(I64, 2)
        request[0] = seconds
        request[1] = (seconds - request[0]) * 1e9
        call_pointer(self.pause, I32, request, constant(POINTER, 0))


def this_host() -> tuple[float, ...]:
    """The `Host` record for this process."""
    if sys.platform == "win32":
        kernel, frequency = ctypes.windll.kernel32, ctypes.c_int64()
        kernel.QueryPerformanceFrequency(ctypes.byref(frequency))
        return Host.row(
            read_clock=_address(kernel.QueryPerformanceCounter),
            pause=_address(kernel.Sleep),
            seconds_per_count=1 / frequency.value,
        )
    libc = ctypes.CDLL(None)
    return Host.row(
        read_clock=_address(libc.clock_gettime),
        pause=_address(libc.nanosleep),
        wall_clock=time.CLOCK_MONOTONIC,
        cpu_clock=time.CLOCK_THREAD_CPUTIME_ID,
        seconds_per_count=1e-9,
    )


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def commit_stack() -> None:
    """Windows grows a stack only as each page is touched in turn, and a large frame skips pages."""
    if target().is_windows:
        top = intrinsic("stacksave.p0", POINTER)
        for depth in range(_PAGE, _DEEPEST_STACK, _PAGE):
            instruction(f"load volatile i8, {displace(top, -depth)}")


@contextmanager
def denormals_flushed() -> Iterator[None]:
    """Keeps decaying tails cheap, then gives the caller its floating-point flags back."""
    if target().is_arm:
        flags = intrinsic("aarch64.get.fpcr", I64)
        intrinsic("aarch64.set.fpcr", None, flags | _ARM_FLUSH_DENORMALS)
        yield
        intrinsic("aarch64.set.fpcr", None, flags)
        return
    saved, flushing = scratch(I32, 1), scratch(I32, 1)
    intrinsic("x86.sse.stmxcsr", None, saved.address)
    flushing[0] = saved[0] | _X86_FLUSH_DENORMALS
    intrinsic("x86.sse.ldmxcsr", None, flushing.address)
    yield
    intrinsic("x86.sse.ldmxcsr", None, saved.address)
