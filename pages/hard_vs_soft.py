"""Subset selection or the lasso?"""

from risklab.lessons.hard_vs_soft import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
