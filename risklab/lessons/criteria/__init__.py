"""How do AIC, BIC and RIC compare?"""

from risklab.lessons.criteria.views import RACE, TABLE, WINNERS
from risklab.model.lesson import Lesson

LESSON = Lesson("criteria", (TABLE, RACE, WINNERS))
