"""What does a penalty do to one data set?"""

from risklab.lessons.selection.proof import PROOF
from risklab.lessons.selection.threshold import DRAW, RISK
from risklab.model.lesson import Lesson

LESSON = Lesson("selection", (DRAW, RISK, PROOF))
