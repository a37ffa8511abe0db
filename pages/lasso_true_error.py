"""How do AIC, BIC and RIC compare?"""

from risklab.lessons.lasso_true_error import LESSON
from risklab.ui import show_lesson

show_lesson(LESSON)
