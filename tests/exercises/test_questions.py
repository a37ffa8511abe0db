"""Each question's numbers, answers, mistakes, text and link."""

import re
from itertools import combinations, product
from math import exp, log, pi, sqrt
from statistics import fmean

import numpy as np
import pytest

from risklab.exercises import QUESTIONS, SECTIONS, make_sheet
from risklab.exercises.page import render_page, render_question, render_solution
from risklab.lessons import exhibit, load_lesson
from risklab.model.link import parse_link
from risklab.rendering.context import PageContext
from risklab.text import LANGUAGES, Text, load_entries
from tests.exercises import references
from tests.exercises.references import NORMAL, REFERENCES

SEEDS = ("0", "7", "202612345", "A1234567")
CLASS_SEEDS = tuple(map(str, range(100)))
TEXT = Text("en", "exercises")


def get_answer(part):
    return fmean(part.rules[0].interval) if part.is_numeric else part.key


def list_answers(exercise):
    return [get_answer(part) for part in exercise.problem.parts]


def list_exercises(name, seeds=CLASS_SEEDS[:20]):
    return [QUESTIONS[name].make_exercise(seed) for seed in seeds]


def grade_value(part, value):
    return part.grade_answer(f"{value:.10g}", TEXT)


@pytest.mark.parametrize("field", REFERENCES)
def test_answer_agrees_with_quadrature_or_root_finding(field):
    for exercise in list_exercises(field.partition(".")[0], SEEDS):
        expected = REFERENCES[field](**exercise.given)
        assert get_answer(exercise.fields[field]) == pytest.approx(expected, rel=1e-4)


def refutes_zero_claim(lam, ols1, ols2, rho):
    X = sqrt(2) * np.linalg.cholesky([[1, rho], [rho, 1]]).T
    return np.count_nonzero(references.solve_lasso(X, X @ [ols1, ols2], lam)) == 1


def refutes_lasso_claim(t, level, p):
    null, worst = references.compute_soft_risk(0, t), references.compute_soft_risk(50, t)
    return max(references.list_partial_inflations(p, null, worst)) < level


REFUTATIONS = {
    "refute_risk": lambda w, level, penalty: references.compute_hard_risk(w, penalty) > level,
    "refute_ric": lambda penalty, level, p: references.compute_inflation(p, penalty) < level,
    "refute_rule": lambda w, level, **given: references.compute_bayes_bound(w=w, **given) > level,
    "refute_zero": lambda lam, level, **given: refutes_zero_claim(lam, **given),
    "refute_lasso": refutes_lasso_claim,
}


@pytest.mark.parametrize("question", SECTIONS["counterexample"], ids=lambda q: q.name)
def test_counterexample_is_accepted_exactly_when_it_refutes_the_claim(question):
    for exercise in list_exercises(question.name, SEEDS[:2]):
        problem = exercise.problem
        (part,), start = problem.parts, problem.settings[problem.slider_key]
        for value in (
            start,
            *(end + step for end in part.rules[0].interval for step in (-1e-3, 1e-3)),
        ):
            is_refuted = REFUTATIONS[question.name](
                value, problem.quoted.get("level"), **exercise.given
            )
            assert (grade_value(part, value).verdict == "correct") == is_refuted


@pytest.mark.parametrize("question", SECTIONS["counterexample"], ids=lambda q: q.name)
@pytest.mark.slow
def test_slider_starts_outside_the_interval_and_can_reach_it(question):
    view = load_lesson(question.page).get_view(question.view)
    for values in product(*question.options.values()):
        problem = question.build_exercise(
            **dict(zip(question.options, values, strict=True))
        ).problem
        (low, high), control = problem.parts[0].rules[0].interval, view.controls[problem.slider_key]
        assert control.low < low < high - 3 * control.step < control.high
        assert not low <= problem.settings[problem.slider_key] <= high


def test_crossing_figure():
    for exercise in list_exercises("read_crossing", SEEDS[:1]):
        label, best, least = list_answers(exercise)
        expected = references.find_best_penalty(exercise.given["p"])
        assert (best, least) == pytest.approx((expected.x, expected.fun), rel=1e-4)
    for exercise in list_exercises("read_crossing"):
        (label, best, least), diagram = list_answers(exercise), exercise.problem.diagram
        assert diagram.curves[label][0] == pytest.approx(exercise.given["p"])
        for curve in diagram.curves.values():
            assert np.interp(best, diagram.x, curve) == pytest.approx(least, rel=1e-3)


def test_other_figures_show_their_answers():
    for exercise in list_exercises("read_risk"):
        x, (curve,) = exercise.problem.diagram.x, exercise.problem.diagram.curves.values()
        assert list_answers(exercise) == pytest.approx([curve.max(), x[curve.argmax()]], rel=0.01)
    for exercise in list_exercises("read_rates"):
        x, curves = exercise.problem.diagram.x, dict(exercise.problem.diagram.curves)
        label, crossing, factor = list_answers(exercise)
        fast, (slow,) = curves.pop(label), curves.values()
        assert np.polyfit(x, fast, 1)[0] == pytest.approx(-1)
        assert factor ** np.polyfit(x, slow, 1)[0] == pytest.approx(0.1)
        assert np.interp(crossing, x, fast - slow) == pytest.approx(0, abs=1e-9)
    for exercise in list_exercises("read_path"):
        diagram, lam = exercise.problem.diagram, exercise.given["lam"]
        ols = np.array([curve[0] for curve in diagram.curves.values()])
        solution = references.solve_lasso(2 * np.eye(4), 2 * ols, lam)
        assert [np.interp(lam, diagram.x, c) for c in diagram.curves.values()] == pytest.approx(
            solution
        )
        expected = [np.count_nonzero(solution), abs(ols).max(), diagram.curves["B"][0]]
        assert list_answers(exercise) == pytest.approx(expected)


def test_criteria_answers_follow_from_the_tables():
    for exercise in list_exercises("data_subsets"):
        rows, sigma = exercise.make_table(TEXT).body, exercise.given["sigma"]
        expected = [
            min((sse + size * sigma**2 * penalty, size) for size, sse in rows)[1]
            for penalty in (2, log(60), 2 * log(40))
        ]
        assert list_answers(exercise) == pytest.approx(expected) and len(set(expected)) == 3
    for exercise in list_exercises("data_variance"):
        (size, sse), (p, full_sse) = exercise.make_table(TEXT).body
        n = exercise.problem.quoted["n"]
        expected = [full_sse / (n - p), sse * (n - p) / full_sse - n + 2 * size]
        assert list_answers(exercise) == pytest.approx(expected) and abs(expected[1]) > 0.5


def test_ric_by_hand_agrees_with_exhaustive_search():
    subsets = [list(subset) for size in range(6) for subset in combinations(range(5), size)]
    for exercise in list_exercises("data_orthogonal"):
        _, products, norms = np.array(exercise.make_table(TEXT).body).T
        X, y, fits = np.diag(norms), products / norms, []
        for subset in subsets:
            coefficients = np.linalg.lstsq(X[:, subset], y)[0]
            sse = np.sum((y - X[:, subset] @ coefficients) ** 2)
            penalty = len(subset) * exercise.given["sigma"] ** 2 * 2 * log(6)
            fits.append((sse + penalty, subset, coefficients))
        _, subset, coefficients = min(fits, key=lambda fit: fit[0])
        assert subset[0] == 0
        assert list_answers(exercise) == pytest.approx([len(subset), coefficients[0]])


def test_lasso_tables_agree_with_scikit_learn():
    for exercise in list_exercises("data_lasso"):
        table, (*coefficients, largest) = (
            np.array(exercise.make_table(TEXT).body),
            list_answers(exercise),
        )
        X, y = table[:, :2], table[:, 2]
        assert coefficients == pytest.approx(references.solve_lasso(X, y, exercise.given["lam"]))
        counts = [np.count_nonzero(references.solve_lasso(X, y, largest * k)) for k in (0.99, 1.01)]
        assert counts == [1, 0]
    for exercise in list_exercises("data_kkt"):
        indices, theta, gradient = np.array(exercise.make_table(TEXT).body).T
        # With XᵀX = nI, this response has the table's gradient at its coefficients.
        X = sqrt(5) * np.eye(5)
        solution = references.solve_lasso(X, X @ (theta + gradient), exercise.given["lam"])
        assert indices[abs(solution - theta) > 1e-6].tolist() == [int(*list_answers(exercise))]


def test_ordering_key_lists_the_catalogue_steps_in_order():
    for question in SECTIONS["order"]:
        for exercise in list_exercises(question.name):
            steps, (key,) = exercise.format_steps(TEXT), list_answers(exercise)
            expected = [TEXT(f"{question.name}.step.{number}") for number in range(1, 6)]
            assert [steps[letter] for letter in key] == expected != list(steps.values())


def test_only_the_keyed_step_differs_from_the_true_proof():
    for question in SECTIONS["false_step"]:
        for exercise in list_exercises(question.name):
            steps = exercise.format_steps(TEXT)
            changed = [n for n, step in steps.items() if step != TEXT(f"{question.name}.step.{n}")]
            assert changed == list_answers(exercise)


def test_numbers_quoted_against_the_false_steps():
    penalty = 2 * log(100)
    null, worst = references.compute_hard_risk(0, penalty), references.compute_worst_risk(penalty)
    sparse, *_, dense = references.list_partial_inflations(100, null, worst)
    expected = {
        "false_ric.hint": [penalty, null, worst],
        "false_ric.solution.1": [sparse, dense],
        "false_ric.solution.3": [null, exp(-penalty / 2)],
        "false_ric.solution.4": [1 + (sqrt(2 * penalty / pi) + 1) / 100 + 0.005, sparse],
        "false_oracle.solution.5": [2 * NORMAL.cdf(-sqrt(2)), references.compute_hard_risk(0, 2)],
        "false_maximum.solution.2": [exp(-1 / 2)],
    }
    for key, values in expected.items():
        assert re.findall(r"\d\.\d+", TEXT(key)) == [f"{value:.3g}" for value in values]


def test_lasso_proofs_hold_and_their_false_steps_fail():
    rng, failure_counts = np.random.default_rng(0), np.zeros(3)
    for _ in range(30):
        X, noise, truth = (
            rng.normal(size=(60, 30)),
            rng.normal(size=60),
            np.r_[2.0, -2, 2, [0] * 27],
        )
        level = abs(X.T @ noise).max() / 60
        lam = 2 * level
        estimate = references.solve_lasso(X, X @ truth + noise, lam)
        error, shrinkage = estimate - truth, 6 - abs(estimate).sum()
        inside, outside = abs(error[:3]).sum(), abs(error[3:]).sum()
        mse, cross = np.mean((X @ error) ** 2), 2 * noise @ X @ error / 60
        slow = [cross, 2 * level * (inside + outside), 2 * level * (12 - shrinkage)]
        fast = [lam * (3 * inside - outside), 3 * lam * inside, 3 * lam * sqrt(3 * error @ error)]
        assert np.diff([mse, *np.add(slow, 2 * lam * shrinkage), 4 * lam * 6]).min() > -1e-9
        assert np.diff([mse, *fast]).min() > -1e-9 and shrinkage <= inside - outside + 1e-9
        false_steps = (
            cross <= lam * abs(error).max(),
            shrinkage <= outside - inside,
            3 * inside <= outside,
        )
        failure_counts += np.logical_not(false_steps)
    assert failure_counts.min() > 0


@pytest.mark.parametrize(
    ("field", "compute_mistake", "expected_feedback"),
    [
        ("dropped.null", lambda w, t: NORMAL.cdf(-t), "one tail"),
        ("column_risk.lower", lambda w, t: 0, "one tail"),
        ("bic.few", lambda p, n: 1 + 4 * references.compute_hard_risk(0, log(n)), "That is RI(1)"),
        (
            "lambda_star",
            lambda n, d, sigma, delta: sigma * sqrt(2 * log(d / delta) / n),
            "log(d/δ)",
        ),
        ("lambda_star.tail", lambda n, d, sigma, delta: delta / d, "log(d/δ)"),
    ],
)
def test_common_mistake_fails_with_its_name(field, compute_mistake, expected_feedback):
    for exercise in list_exercises(field.partition(".")[0], CLASS_SEEDS):
        verdict, feedback = grade_value(exercise.fields[field], compute_mistake(**exercise.given))
        assert verdict == "wrong" and expected_feedback in feedback


# Shared links and printed sheets depend on these. A new question adds a line and changes none.
SHEET_42 = {
    "threshold": {"p": 130, "sigma": 1.5, "norm": 25},
    "dropped": {"w": 2.9, "t": 1.5},
    "null_risk": {"penalty": 6.0},
    "column_risk": {"w": 1.1, "t": 2.2},
    "partial": {"p": 110, "j": 8, "penalty": 4.0},
    "inflation": {"p": 100, "penalty": 7.0},
    "best_for": {"penalty": 9.7},
    "modified": {"p": 20, "w": 0.6, "penalty": 4.5},
    "bic": {"p": 100, "n": 650},
    "same_rule": {"p": 79},
    "quoted_bound": {"p": 60, "size": 6, "penalty": 11.0},
    "estimated": {"p": 110, "df": 9, "penalty": 7.5},
    "mean_error": {"n": 350, "d": 26, "copies": 5, "sigma": 0.8},
    "tail_bound": {"n": 750, "rank": 4, "sigma": 1.2, "delta": 0.1},
    "lambda_star": {"n": 650, "d": 400, "sigma": 2, "delta": 0.01},
    "slow_rate": {"n": 2500, "d": 700, "s": 6, "sigma": 1.5},
    "fast_rate": {"n": 8000, "d": 700, "s": 3, "kappa": 0.3},
    "parameter_error": {"lam": 0.19, "s": 4, "kappa": 0.2},
    "crossover": {"d": 300, "kappa": 0.4, "coefficient": 0.5},
    "soft_worst": {"n": 625, "t": 1.6, "sigma": 0.5},
    "soft_inflation": {"p": 20, "t": 1.3},
}
TOTALS = {
    "threshold": 23050.0,
    "dropped": 403.4,
    "null_risk": 419.8,
    "column_risk": 368.9,
    "partial": 8303.5,
    "inflation": 11863.5,
    "best_for": 1134.2,
    "modified": 2764.6,
    "bic": 68880,
    "same_rule": 5763,
    "quoted_bound": 8780.0,
    "estimated": 15112.5,
    "mean_error": 57942.7,
    "tail_bound": 48070.57,
    "lambda_star": 106739.51,
    "slow_rate": 594855.8,
    "fast_rate": 591060.5,
    "parameter_error": 674.09,
    "crossover": 54307.4,
    "soft_worst": 95212.6,
    "soft_inflation": 8181.7,
}


def test_seed_gives_the_released_numbers_in_the_released_order():
    released = [(exercise.question.name, exercise.given) for exercise in make_sheet("42")[:21]]
    assert released == list(SHEET_42.items())
    for name, expected in TOTALS.items():
        total = sum(sum(QUESTIONS[name].choose_parameters(seed).values()) for seed in CLASS_SEEDS)
        assert round(total, 4) == expected


def test_students_get_different_sheets():
    seeds = [f"{prefix}{1234500 + index}" for prefix in ("", "A", "B") for index in range(30)]
    sheets = {str([q.choose_parameters(seed) for q in QUESTIONS.values()]) for seed in seeds}
    assert len(sheets) == len(seeds)


def test_rounded_numbers_in_a_prompt_give_a_correct_answer():
    formulas = {
        "best_for": (("R₀", "M"), lambda null, worst: round((worst - 1) / null)),
        "soft_worst": (("n", "σ", "λ"), lambda n, sigma, lam: 1 + n * lam**2 / sigma**2),
    }
    for name, (symbols, compute_answer) in formulas.items():
        for exercise in list_exercises(name, CLASS_SEEDS):
            prompt = exercise.format_entry("prompt", TEXT).replace(",", "")
            values = [float(re.search(rf"\b{s} = ([\d.]*\d)", prompt)[1]) for s in symbols]
            assert (
                grade_value(*exercise.problem.parts, compute_answer(*values)).verdict == "correct"
            )


def test_languages_have_the_same_entries_and_placeholders():
    english, korean = (
        {
            key: set(re.findall(r"{\w+}", re.sub(r"\$.*?\$", "", entry)))
            for key, entry in load_entries(lang, "exercises").items()
        }
        for lang in LANGUAGES
    )
    assert english == korean


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_exercise_renders_and_accepts_its_key(lang):
    context, documents = PageContext("exercises", lang), []
    for exercise in (exercise for seed in CLASS_SEEDS[:6] for exercise in make_sheet(seed)):
        solution = render_solution(exercise, context)
        documents += [render_question(exercise, context), solution]
        for part in exercise.problem.parts:
            assert f"<strong>{part.key}</strong>" in solution
            assert part.grade_answer(part.key, context.text).verdict == "correct"
            documents += [
                rule.format_feedback(context.text).replace("**", "") for rule in part.rules
            ]
    visible = re.sub(r"<math.*?</math>|<[^>]*>", " ", " ".join(documents))
    assert not re.findall(r".{0,20}(?:[{}$—]|\*\*|unknown label).{0,20}", visible)
    if lang == "ko":
        visible += re.sub(r"<[^>]*>", " ", render_page(context))
        # An English term may follow its Korean name in brackets.
        assert not re.findall(r"[a-z]{3,} +[a-z]{4,}", re.sub(r"\([^()]*\)", "", visible))


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_link_opens_its_view_at_the_question_settings(question):
    for exercise in list_exercises(question.name, CLASS_SEEDS[:40]):
        link = parse_link(load_lesson(question.page), exercise.link)
        assert (link.view.name, link.rejected) == (question.view, ())
        opened = {key: link.settings.to_dict().get(key) for key in exercise.problem.settings}
        assert opened == pytest.approx(dict(exercise.problem.settings))


def build_linked_scene(exercise):
    return exhibit(exercise.question.page, exercise.question.view, **exercise.problem.settings)


@pytest.mark.parametrize(
    "field",
    [
        *("null_risk", "column_risk", "column_risk.dropped", "column_risk.kept", "partial"),
        *("inflation", "mean_error", "tail_bound", "lambda_star", "slow_rate", "fast_rate"),
        *("soft_inflation", "read_risk"),
    ],
)
def test_linked_readout_quotes_the_answer(field):
    for exercise in list_exercises(field.partition(".")[0], SEEDS):
        readout = build_linked_scene(exercise).readout
        quoted = map(float, re.findall(r"\d+\.?\d*", readout.replace(",", "")))
        expected = pytest.approx(get_answer(exercise.fields[field]), rel=5e-3)  # three digits
        assert any(value == expected for value in quoted), readout


@pytest.mark.parametrize("name", ["modified", "bic"])
def test_linked_figure_or_table_has_the_answer(name):
    for exercise in list_exercises(name, SEEDS):
        rows = (row for block in build_linked_scene(exercise).blocks for row in block.list_rows())
        values = [cell for row in rows for cell in row if isinstance(cell, float)]
        assert np.isclose(values, list_answers(exercise)[0], rtol=1e-9, atol=0).any()
