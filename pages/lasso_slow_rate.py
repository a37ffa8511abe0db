"""How well does the lasso predict?"""

from risklab.lessons.lasso_slow_rate import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
