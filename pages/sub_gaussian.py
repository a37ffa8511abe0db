"""How large can noise be?"""

from risklab.lessons.sub_gaussian import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
