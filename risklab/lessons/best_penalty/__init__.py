"""Which penalty has the least risk inflation?"""

from risklab.lessons.best_penalty.branches import ANY_P, CROSSING
from risklab.lessons.best_penalty.modified import MODIFIED
from risklab.lessons.best_penalty.partial import PARTIAL, SURFACE
from risklab.lessons.best_penalty.ric import OPTIMUM, UPPER_BOUND
from risklab.model.lesson import Lesson

LESSON = Lesson("best_penalty", (CROSSING, PARTIAL, ANY_P, SURFACE, UPPER_BOUND, OPTIMUM, MODIFIED))
