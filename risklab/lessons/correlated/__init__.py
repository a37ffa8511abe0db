"""What changes when the columns are correlated?"""

from risklab.lessons.correlated.bounds import BOUNDS
from risklab.lessons.correlated.proof import PROOF
from risklab.lessons.correlated.risk import RISK
from risklab.lessons.correlated.star import GROWTH, STAR
from risklab.model.lesson import Lesson

LESSON = Lesson("correlated", (RISK, STAR, GROWTH, PROOF, BOUNDS))
