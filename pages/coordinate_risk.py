"""What does one keep-or-drop decision cost?"""

from risklab.lessons.coordinate_risk import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
