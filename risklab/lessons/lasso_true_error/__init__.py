"""What is the lasso's true error on a Gaussian design?"""

from risklab.lessons.lasso_true_error.curves import ERROR, SURFACE
from risklab.lessons.lasso_true_error.debiasing import DEBIASED
from risklab.lessons.lasso_true_error.transition import TRANSITION
from risklab.model.lesson import Lesson

LESSON = Lesson("lasso_true_error", (ERROR, DEBIASED, SURFACE, TRANSITION))
