"""What changes when the columns are correlated?"""

from risklab.lessons.correlated import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
