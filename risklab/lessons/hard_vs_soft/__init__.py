"""Subset selection, the lasso and other threshold rules on one scale."""

from risklab.lessons.hard_vs_soft.adaptive import ADAPTIVE
from risklab.lessons.hard_vs_soft.exact import INFLATION, RISK
from risklab.lessons.hard_vs_soft.proof import PROOF
from risklab.lessons.hard_vs_soft.rules import OTHERS
from risklab.lessons.hard_vs_soft.same_draws import COMPARE
from risklab.model.lesson import Lesson

LESSON = Lesson("hard_vs_soft", (RISK, INFLATION, PROOF, OTHERS, ADAPTIVE, COMPARE))
