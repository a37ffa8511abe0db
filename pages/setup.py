"""Which columns should a regression keep?"""

from risklab.lessons.setup import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
