"""How do AIC, BIC and RIC compare?"""

from risklab.lessons.criteria import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
