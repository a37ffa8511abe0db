"""Can any rule do better than the best penalty?"""

from risklab.lessons.lower_bound import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
