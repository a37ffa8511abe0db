"""Slips that are easy to make."""

from risklab.lessons.pitfalls import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
