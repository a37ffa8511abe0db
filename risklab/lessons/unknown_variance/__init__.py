"""What changes when σ is estimated?"""

from risklab.lessons.unknown_variance.exact import COORDINATE, INFLATION
from risklab.lessons.unknown_variance.simulated import BREAKDOWN, PENALTY
from risklab.model.lesson import Lesson

LESSON = Lesson("unknown_variance", (INFLATION, PENALTY, COORDINATE, BREAKDOWN))
