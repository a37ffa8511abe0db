"""Constraints between settings that several lessons apply."""

from collections.abc import Collection


def raise_default_n(n: int, p: int, chosen_keys: Collection[str]) -> int:
    """Part I needs p ≤ n, so an `n` that the user has not chosen rises with `p`."""
    return n if "n" in chosen_keys else max(n, p)
