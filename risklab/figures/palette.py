"""Colours, after Okabe and Ito's colour-blind-safe set, darkened until labels read on white."""

BLUE = "#0068a5"
ORANGE = "#a86800"
GREEN = "#007a58"
RED = "#c24a00"
PURPLE = "#a8457f"
INK = "#1b2430"
GREY = "#66707c"
FAINT = "#aab2bc"
GRID = "#e6e9ed"
PAPER = "#fffffe"  # not pure white, so that it can be told apart and swapped

ON_DARK = {
    BLUE: "#56b4e9",
    ORANGE: "#f0c242",
    GREEN: "#2fcf9f",
    RED: "#ff8547",
    PURPLE: "#e596c2",
    INK: "#eef1f5",
    GREY: "#a3adba",
    FAINT: "#5d6775",
    GRID: "#2a313c",
    PAPER: "#0e1117",
}

# One meaning, one colour, on every page.
CRITERION = {
    "ls": GREY,
    "adjusted_r2": PURPLE,
    "aic": ORANGE,
    "cp": ORANGE,
    "bic": GREEN,
    "bic_plugin": GREEN,
    "ric": BLUE,
    "best": INK,
}
NULL, WORST = PURPLE, RED  # R₀ and RI(1); M and RI(p)
SLOW, FAST = ORANGE, GREEN
HARD, SOFT = BLUE, RED
TRUTH = BLUE

# The stylesheet's custom properties.
NAMED = {
    "blue": BLUE,
    "orange": ORANGE,
    "green": GREEN,
    "red": RED,
    "purple": PURPLE,
    "ink": INK,
    "gray": GREY,
    "faint": FAINT,
    "grid": GRID,
    "paper": PAPER,
}
