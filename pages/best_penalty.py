"""Which penalty has the least risk inflation?"""

from risklab.lessons.best_penalty import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
