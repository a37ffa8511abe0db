"""Questions on proofs: put the steps in order, or find the one that is false.

The steps are the catalogue's entries `NAME.step.1` and so on. A step that can be false also has an
entry `NAME.false.N`, and a solution `NAME.solution.N`.
"""

from itertools import permutations

from risklab.exercises.grading import make_choice_part, make_order_part
from risklab.exercises.question import Problem, Question, define_question

_LETTERS = "ABCDE"
_ORDERS = tuple(map("".join, permutations(_LETTERS)))[1:]  # all but the displayed order
_STEP_NUMBERS = tuple("12345")


def _define_ordering(name: str, view_path: str, statement: str) -> Question:
    @define_question(name, view_path, statement, order=_ORDERS)
    def build_problem(order: str) -> Problem:
        steps = {letter: f"step.{order.index(letter) + 1}" for letter in _LETTERS}
        return Problem([make_order_part(order)], {}, steps=steps)

    return build_problem


def _define_false_step(name: str, view_path: str, statement: str, false_steps: str) -> Question:
    @define_question(name, view_path, statement, false_step=tuple(false_steps))
    def build_problem(false_step: str) -> Problem:
        steps = {n: f"false.{n}" if n == false_step else f"step.{n}" for n in _STEP_NUMBERS}
        part = make_choice_part(_STEP_NUMBERS, false_step, "true_step")
        return Problem([part], {}, steps=steps, solution_key=f"solution.{false_step}")

    return build_problem


ORDERING_QUESTIONS = (
    _define_ordering("order_thresholding", "selection/proof", "thresholding"),
    _define_ordering("order_lower_bound", "lower_bound/selection", "selection-lower-bound"),
    _define_ordering("order_chernoff", "sub_gaussian/tails", "sub-gaussian-tail"),
    _define_ordering("order_slow_rate", "lasso_slow_rate/proof", "slow-rate"),
    _define_ordering("order_fast_rate", "lasso_fast_rate/proof", "fast-rate"),
)
FALSE_STEP_QUESTIONS = (
    _define_false_step("false_oracle", "setup/oracle", "oracle-risk", "245"),
    _define_false_step("false_ric", "best_penalty/upper_bound", "ric-upper-bound", "134"),
    _define_false_step("false_maximum", "sub_gaussian/maximum", "maximal-inequality", "123"),
    _define_false_step("false_net", "least_squares/tail_proof", "ls-tail-bound", "234"),
    _define_false_step("false_cone", "lasso_fast_rate/lemma", "cone-lemma", "235"),
)
