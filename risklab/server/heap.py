"""Return freed memory from glibc's heap to the system. These are no-ops with another C library."""

import ctypes
import platform

_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def limit_malloc_arenas() -> None:
    """Use one malloc arena, so that short-lived threads do not fragment memory over many."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def trim_heap() -> None:
    """Release the heap's free pages."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
