"""Table 1 of Foster & George (1994), Ann. Statist. 22(4), digit for digit as printed."""

from typing import NamedTuple


class PrintedRow(NamedTuple):
    penalty: float
    null_risk: str
    worst_risk: str


def is_truncation(printed: str, exact: float) -> bool:
    """Return whether `printed` is `exact` with its later digits removed."""
    return 0 <= exact - float(printed) + 1e-15 < 10.0 ** -len(printed.partition(".")[2])


TABLE_1 = (
    PrintedRow(0, "1", "1"),
    PrintedRow(0.5, "0.918", "1.099"),
    PrintedRow(1, "0.801", "1.260"),
    PrintedRow(1.5, "0.682", "1.448"),
    PrintedRow(2, "0.572", "1.650"),
    PrintedRow(2.5, "0.475", "1.862"),
    PrintedRow(3, "0.391", "2.082"),
    PrintedRow(3.5, "0.320", "2.307"),
    PrintedRow(4, "0.261", "2.537"),
    PrintedRow(4.5, "0.212", "2.772"),
    PrintedRow(5, "0.171", "3.011"),
    PrintedRow(6, "0.111", "3.500"),
    PrintedRow(7, "0.0718", "4.000"),
    PrintedRow(8, "0.0460", "4.517"),
    PrintedRow(9, "0.0292", "5.045"),
    PrintedRow(10, "0.01856", "5.581"),
    PrintedRow(15, "0.001816", "8.399"),
    PrintedRow(20, "0.000169", "11.39"),
    PrintedRow(25, "0.0000154", "14.52"),
    PrintedRow(30, "0.00000138", "17.76"),
)
