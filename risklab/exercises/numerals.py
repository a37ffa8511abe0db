"""Parses a number in the notations that students type."""

import math
import re
import unicodedata

MAX_ANSWER_LENGTH = 40

_SIGNS = str.maketrans("−–—’×·*", "---'xxx")
_NUMERAL = re.compile(
    r"(?P<sign>[-+]?) ?(?P<digits>[\d.,]([\d.,' ]*[\d.,])?)"
    r"( ?(e| ?x ?10 ?\^) ?(?P<power>[-+]?\d{1,3}|\([-+]?\d{1,3}\)))? ?(?P<percent>%?)",
    re.ASCII,
)


def _normalize_digits(digits: str, point: str, thousands: str) -> str | None:
    """Return `digits` in Python's syntax, or None if they are malformed for these separators."""
    integer_part = rf"[1-9]\d{{0,2}}(?P<gap>[{thousands}' ])\d{{3}}((?P=gap)\d{{3}})*|\d+"
    if not re.fullmatch(rf"({integer_part})([{point}]\d*)?|[{point}]\d+", digits):
        return None
    return re.sub(f"[{thousands}' ]", "", digits).replace(point, ".")


def _parse_numeral(text: str) -> set[float]:
    if not (match := _NUMERAL.fullmatch(text.strip())):
        return set()
    with_point, with_comma = (_normalize_digits(match["digits"], *marks) for marks in (".,", ",."))
    # Every page writes a decimal point, so 1.234 means what it does there. 1,234 may mean either.
    forms = {with_point} if with_point and "." in match["digits"] else {with_point, with_comma}
    power = int((match["power"] or "0").strip("()")) - 2 * bool(match["percent"])
    return {float(f"{match['sign']}{form}e{power}") for form in forms if form}


def parse_number(typed: str) -> tuple[float, ...]:
    """Return every value that `typed` may denote, in ascending order.

    >>> [parse_number(t) for t in ("0,57", "57 %", "−1/4", "1.5×10⁻³", "1,234", "1 2")]
    [(0.57,), (0.57,), (-0.25,), (0.0015,), (1.234, 1234.0), ()]
    """
    if len(typed) > MAX_ANSWER_LENGTH:
        return ()
    # Normalising makes full-width digits plain, and would also turn 10² into 102.
    text = re.sub("[⁺⁻⁰¹²³⁴-⁹]+", r"^\g<0>", typed)
    text = " ".join(unicodedata.normalize("NFKC", text).lower().translate(_SIGNS).split())
    text = re.sub(r"^([-+]?)10 ?\^", r"\g<1>1x10^", text)
    numerator, slash, denominator = text.partition("/")
    divisors = _parse_numeral(denominator) - {0} if slash else {1.0}
    values = {value / divisor for value in _parse_numeral(numerator) for divisor in divisors}
    return tuple(sorted(filter(math.isfinite, values)))
