"""Apply the selection criteria to a table: the code behind `/your-data` and `risklab select`.

>>> table = load_sample("diabetes")
>>> analyse(table, "progression").criteria["ric"].selected
['sex', 'bmi', 'bp', 's1', 's2', 's5']
"""

from risklab.data.analysis.columns import find_excluded_columns
from risklab.data.analysis.criteria import Choice
from risklab.data.analysis.selection import Analysis, analyse
from risklab.data.labels import shorten_names
from risklab.data.messages import DataError
from risklab.data.parsing.reading import read_table
from risklab.data.parsing.table import Table
from risklab.data.report import to_csv, to_json, to_text
from risklab.data.samples import SAMPLES, load_sample

__all__ = [
    "SAMPLES",
    "Analysis",
    "Choice",
    "DataError",
    "Table",
    "analyse",
    "find_excluded_columns",
    "load_sample",
    "read_table",
    "shorten_names",
    "to_csv",
    "to_json",
    "to_text",
]
