"""Can any rule do better than the best penalty?"""

from risklab.lessons.lower_bound.growth import BY_P, LIMIT
from risklab.lessons.lower_bound.prior import GAME, SELECTION, SHRINKAGE
from risklab.model.lesson import Lesson

LESSON = Lesson("lower_bound", (GAME, SELECTION, SHRINKAGE, BY_P, LIMIT))
