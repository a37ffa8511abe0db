"""Compilation when numba has nowhere to write its cache."""

import pytest
from numba import njit
from numba.core import config

from riskcore._compile import jit_entry_point


def add_one(x):
    return x + 1


@pytest.mark.slow
def test_function_compiles_without_a_writable_cache_directory(monkeypatch, tmp_path):
    # File permissions do not restrict root, so allow only a cache directory inside a regular file.
    (tmp_path / "file").touch()
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    with pytest.raises(RuntimeError, match="cannot cache function"):
        njit(cache=True)(add_one)
    assert jit_entry_point(add_one)(1) == 2
