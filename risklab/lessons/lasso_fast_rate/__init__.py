"""When does the lasso's error fall like 1/n?"""

from risklab.lessons.lasso_fast_rate.formulas import BOUND, SURFACE
from risklab.lessons.lasso_fast_rate.in_cone import CONE
from risklab.lessons.lasso_fast_rate.proofs import LEMMA, PROOF
from risklab.lessons.lasso_fast_rate.sweep import PARAMETER, RATES
from risklab.model.lesson import Lesson

LESSON = Lesson("lasso_fast_rate", (BOUND, SURFACE, RATES, PARAMETER, CONE, LEMMA, PROOF))
