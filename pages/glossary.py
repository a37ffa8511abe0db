"""Every symbol and term, linked to its definition."""

from risklab.ui import show_page

show_page("glossary")
