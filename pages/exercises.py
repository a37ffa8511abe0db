"""Practice questions, with numbers from the seed in the link."""

from risklab.ui import show_page

show_page("exercises")
