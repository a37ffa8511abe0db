"""What does the restricted eigenvalue measure?"""

from risklab.lessons.restricted_eigenvalue import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
