"""Student numbers, and the choices that they determine.

Seeds appear in links and on printed sheets, so they are a stored format. After a release, a
question's name, the names of its parameters and their options must not change.
"""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

DEFAULT_SEED = "0"
MAX_SEED_LENGTH = 32


def parse_seed(typed: str) -> str | None:
    """Return the canonical form of a student number, or None if `typed` is not one.

    >>> [parse_seed(typed) for typed in ("2026-12345", "007", "a123 4567", "-1", "1.5", "name")]
    ['202612345', '7', 'A1234567', None, None, None]
    """
    normalized = unicodedata.normalize("NFKC", typed).strip()
    seed = re.sub(r"(?<=\w)[- ](?=\w)", "", normalized).upper()
    if len(seed) > MAX_SEED_LENGTH:
        return None
    if seed.isdecimal():
        return str(int(seed))
    return seed if re.fullmatch(r"[A-Z]*[0-9][A-Z0-9]*", seed) else None


def make_range(low: float, high: float, step: float) -> tuple[float, ...]:
    """Return evenly spaced options with both ends, free of binary rounding error."""
    return tuple(round(low + i * step, 6) for i in range(round((high - low) / step) + 1))


def choose_option[T](seed: str, question: str, parameter: str, options: Sequence[T]) -> T:
    # Unlike a random generator's stream, a hash is the same on every platform and version.
    digest = hashlib.sha256(f"{seed}/{question}/{parameter}".encode()).digest()
    return options[int.from_bytes(digest, "big") % len(options)]
