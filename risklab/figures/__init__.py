"""Computed values in, Plotly figures and tables out. Nothing here needs Streamlit."""

from risklab.figures import palette
from risklab.figures.axis import Axis, make_log_grid, round_up
from risklab.figures.block import Block
from risklab.figures.chart import Chart
from risklab.figures.labels import Side
from risklab.figures.plot import Kind, Plot
from risklab.figures.surface import Surface
from risklab.figures.table import Table

__all__ = [
    "Axis",
    "Block",
    "Chart",
    "Kind",
    "Plot",
    "Side",
    "Surface",
    "Table",
    "make_log_grid",
    "palette",
    "round_up",
]
