"""What does choosing variables cost?"""

from risklab.lessons.home import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
