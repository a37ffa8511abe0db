"""What does a penalty do to one data set?"""

from risklab.lessons.selection import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
