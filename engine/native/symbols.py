"""What an object file expects from outside. MCJIT does not check, and crashes on the call."""

import struct
from collections.abc import Iterator

# LLVM may add these by itself. None of them allocates, locks or waits.
ALLOWED = frozenset({"memcpy", "memmove", "memset", "bzero"})

_ELF_SYMBOL_TABLE = 2
_MACH_SYMBOL_TABLE = 2
_MACH_UNDEFINED_EXTERNAL = 0x01


def external_symbols(code: bytes) -> set[str]:
    """MCJIT loads Mach-O on macOS, and ELF everywhere else, Windows included."""
    return set(_elf_externals(code) if code.startswith(b"\x7fELF") else _mach_externals(code))


def _elf_externals(code: bytes) -> Iterator[str]:
    table, entry_size, count = struct.unpack_from("<40xQ10xHH", code)
    sections = [
        struct.unpack_from("<4xI16xQQI", code, table + i * entry_size) for i in range(count)
    ]
    for kind, start, size, strings in sections:
        if kind == _ELF_SYMBOL_TABLE:
            for name, section in struct.iter_unpack("<I2xH16x", code[start : start + size]):
                if name and not section:
                    yield _string(code, sections[strings][1] + name)


def _mach_externals(code: bytes) -> Iterator[str]:
    (count,), position = struct.unpack_from("<16xI", code), 32
    for _ in range(count):
        kind, size = struct.unpack_from("<II", code, position)
        if kind == _MACH_SYMBOL_TABLE:
            start, symbols, strings = struct.unpack_from("<8xIII", code, position)
            for name, type_ in struct.iter_unpack("<IB11x", code[start : start + 16 * symbols]):
                if type_ == _MACH_UNDEFINED_EXTERNAL:
                    yield _string(code, strings + name).removeprefix("_")
        position += size


def _string(code: bytes, start: int) -> str:
    return code[start : code.index(0, start)].decode()
