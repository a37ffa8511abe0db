"""Numbers as a reader wants them, the same in every language."""

import math
from typing import SupportsFloat

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def format_number(
    value: SupportsFloat, digits: int = 4, plain: tuple[float, float] = (1e-4, 9_999_999)
) -> str:
    """Round to significant digits, keeping all before the point. Outside `plain`, use powers.

    >>> [format_number(x) for x in (0.5724067, -2.0, 123456, 1e9, 1.38e-6, math.inf)]
    ['0.5724', '−2', '123,456', '10⁹', '1.38×10⁻⁶', '∞']
    """
    x = float(value)
    if math.isnan(x):
        return "—"
    sign, size = "−" * (x < 0), abs(x)
    if math.isinf(size):
        return sign + "∞"
    if size and not plain[0] <= size <= plain[1]:
        mantissa, exponent = f"{size:.{digits - 1}e}".split("e")
        power = "10" + str(int(exponent)).translate(_SUPERSCRIPT)
        return sign + (power if float(mantissa) == 1 else f"{float(mantissa):.15g}×{power}")
    if size >= 10 ** (digits - 1):
        return f"{sign}{size:,.0f}"
    return f"{sign}{float(f'{size:.{digits}g}'):,.15g}"
