"""How much risk does variable selection add?"""

from risklab.lessons.home.inflation import INFLATION
from risklab.model.lesson import Lesson

LESSON = Lesson("home", (INFLATION,))
