"""Why does the lasso set coefficients to exactly 0?"""

from risklab.lessons.lasso.kkt import KKT
from risklab.lessons.lasso.one_column import CONVEXITY, THRESHOLD
from risklab.lessons.lasso.two_columns import BALL, ZEROS
from risklab.model.lesson import Lesson

LESSON = Lesson("lasso", (BALL, CONVEXITY, KKT, THRESHOLD, ZEROS))
