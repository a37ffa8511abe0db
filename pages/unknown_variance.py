"""What does estimating σ cost?"""

from risklab.lessons.unknown_variance import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
