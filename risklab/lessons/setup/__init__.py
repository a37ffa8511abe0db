"""Which columns should a regression keep?"""

from risklab.lessons.setup.criteria import CRITERIA
from risklab.lessons.setup.fits import FIT, SUBSETS
from risklab.lessons.setup.risks import INFLATION, ORACLE
from risklab.model.lesson import Lesson

LESSON = Lesson("setup", (FIT, SUBSETS, ORACLE, INFLATION, CRITERIA))
