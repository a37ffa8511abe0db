"""How well does the lasso predict?"""

from risklab.lessons.lasso_slow_rate.consistency import CONSISTENCY
from risklab.lessons.lasso_slow_rate.noise import NOISE
from risklab.lessons.lasso_slow_rate.one_draw import PATH, PROOF
from risklab.lessons.lasso_slow_rate.theorem import BOUND, SURFACE, TRUTH
from risklab.model.lesson import Lesson

LESSON = Lesson("lasso_slow_rate", (BOUND, PROOF, NOISE, SURFACE, CONSISTENCY, PATH, TRUTH))
