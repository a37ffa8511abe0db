"""What is the risk of one keep-or-drop decision?"""

from risklab.lessons.coordinate_risk.curves import PARTS, SLICES, SURFACE
from risklab.lessons.coordinate_risk.proofs import INTEGRAL, SUM
from risklab.lessons.coordinate_risk.simulated import SIMULATED
from risklab.model.lesson import Lesson

LESSON = Lesson("coordinate_risk", (SLICES, SURFACE, PARTS, SUM, INTEGRAL, SIMULATED))
