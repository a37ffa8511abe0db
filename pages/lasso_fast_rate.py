"""When does the lasso converge faster?"""

from risklab.lessons.lasso_fast_rate import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
