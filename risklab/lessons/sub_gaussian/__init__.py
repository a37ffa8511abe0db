"""How large can noise be?"""

from risklab.lessons.sub_gaussian.maximum import MAXIMUM
from risklab.lessons.sub_gaussian.nets import NET, PACKING
from risklab.lessons.sub_gaussian.sums import SUMS
from risklab.lessons.sub_gaussian.tails import DEFINITION, TAILS
from risklab.model.lesson import Lesson

LESSON = Lesson("sub_gaussian", (DEFINITION, TAILS, SUMS, MAXIMUM, PACKING, NET))
