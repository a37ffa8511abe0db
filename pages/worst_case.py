"""What are the best and the worst that one column can cost?"""

from risklab.lessons.worst_case import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
