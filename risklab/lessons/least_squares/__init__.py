"""How large is the error of least squares?"""

from risklab.lessons.least_squares.minimax import MINIMAX
from risklab.lessons.least_squares.mse import BOUNDS, DISTRIBUTION
from risklab.lessons.least_squares.proofs import MEAN_PROOF, TAIL_PROOF
from risklab.lessons.least_squares.sweeps import PARAMETER, RANK
from risklab.model.lesson import Lesson

LESSON = Lesson(
    "least_squares", (BOUNDS, MEAN_PROOF, TAIL_PROOF, DISTRIBUTION, RANK, PARAMETER, MINIMAX)
)
