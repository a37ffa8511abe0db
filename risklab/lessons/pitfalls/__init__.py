"""False claims, misapplied limits and misprints, each beside the true statement."""

from risklab.lessons.pitfalls import assumptions, bounds, inflation, lasso, tables
from risklab.model.lesson import Lesson

# Each view opens on its own counterexample, which another view's settings would remove.
LESSON = Lesson(
    "pitfalls",
    (*inflation.VIEWS, *assumptions.VIEWS, *tables.VIEWS, *bounds.VIEWS, *lasso.VIEWS),
    shares_settings=False,
)
