"""How do the null risk and the worst risk depend on the penalty?"""

from risklab.lessons.worst_case.curves import CURVES, LIMIT, TABLE
from risklab.lessons.worst_case.proofs import LOWER_BOUND, UPPER_BOUND
from risklab.model.lesson import Lesson

LESSON = Lesson("worst_case", (CURVES, TABLE, LIMIT, UPPER_BOUND, LOWER_BOUND))
