"""How the solvers are compiled. Importing this loads numba."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])

# Compiled functions allocate nothing, so they run without reference counting,
# which would cost more than the arithmetic. Sums may be reordered; infinities are preserved.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_SOLVER_FILES = (
    "_active_set.py",
    "_entry_queue.py",
    "subsets/*.py",
    "lasso/*.py",
    "compatibility/*.py",
)
_SOURCES = [
    path for pattern in _SOLVER_FILES for path in sorted(Path(__file__).parent.glob(pattern))
]
_CHECKSUM = zlib.crc32(b"".join(path.read_bytes() for path in [Path(__file__), *_SOURCES]))


def jit_entry_point[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a function that Python calls.

    numba's cache notices a change only in that function's own file. Its name therefore carries a
    checksum of the others, or an upgrade could run stale code on new arrays.
    """
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    try:
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no writable cache directory
        return cast(Function, njit(**_OPTIONS)(function))


def jit_inline[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a function that is inlined into its compiled callers."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def jit_function[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a function that compiled code calls without inlining, which compiles faster."""
    return cast(Function, njit(no_cpython_wrapper=True, **_OPTIONS)(function))
