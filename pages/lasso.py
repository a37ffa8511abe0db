"""Why does the lasso set coefficients to exactly 0?"""

from risklab.lessons.lasso import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
