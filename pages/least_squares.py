"""How large is the error of least squares?"""

from risklab.lessons.least_squares import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
