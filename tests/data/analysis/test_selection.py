"""The criteria against brute force, certified values and a peer; awkward columns by name."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, LassoCV
from sklearn.model_selection import PredefinedSplit

import riskcore
from risklab.data import DataError, analyse, limits, load_sample, read_table
from risklab.data.analysis.lasso import assign_folds
from tests.support.tables import get_notes

CREDIT = load_sample("credit").frame


def make_frame(rows=60, columns=6, seed=0, noise=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    beta = np.resize([1, 0, 0.4, 0, 0.25, 0.1], columns)
    frame = pd.DataFrame(X, columns=[f"x{j}" for j in range(columns)])
    return frame.assign(y=3 + X @ beta + noise * rng.normal(size=rows))


def get_selections(analysis):
    return {key: choice and choice.selected for key, choice in analysis.criteria.items()}


def catch_error(*arguments, **options):
    with pytest.raises(DataError) as caught:
        analyse(*arguments, **options)
    return caught.value


def fit_all_subsets(frame, largest=None):
    names = [name for name in frame if name != "y"]
    for size in range((largest or len(names)) + 1):
        for subset in itertools.combinations(names, size):
            X = np.column_stack([np.ones(len(frame)), frame[list(subset)]])
            beta = np.linalg.lstsq(X, frame["y"])[0]
            yield list(subset), beta, float(np.sum((frame["y"] - X @ beta) ** 2))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("sigma", [None, 0.7])
@pytest.mark.slow
def test_every_criterion_matches_brute_force(seed, sigma):
    frame = make_frame(rows=12 + 9 * seed, columns=7, seed=seed)
    n, p, fits = len(frame), 8, list(fit_all_subsets(frame))
    variance = sigma**2 if sigma else fits[-1][2] / (n - p)
    scores = {
        "ric": lambda sse, k: sse + k * variance * 2 * math.log(p),
        "cp": lambda sse, k: sse / variance + 2 * k - n,
        "bic_plugin": lambda sse, k: sse + k * variance * math.log(n),
        "aic": lambda sse, k: n * math.log(sse / n) + 2 * k,
        "bic": lambda sse, k: n * math.log(sse / n) + k * math.log(n),
        "adjusted_r2": lambda sse, k: -(1 - sse / (n - k) / (fits[0][2] / (n - 1))),
    }
    analysis = analyse(frame, "y", sigma=sigma, lasso=False)
    for key, score in scores.items():
        subset, beta, _ = min(fits, key=lambda fit: score(fit[2], len(fit[1])))
        choice = analysis.criteria[key]
        assert (choice.selected, choice.proven) == (subset, True)
        np.testing.assert_allclose([choice.intercept, *choice.coefficients.values()], beta)
    best = [min(sse for subset, _, sse in fits if len(subset) == k) for k in range(p)]
    np.testing.assert_allclose(analysis.sizes.sse, best)


@pytest.mark.slow
def test_credit_matches_the_textbook():
    # An Introduction to Statistical Learning, section 6.1: Cp keeps 6, BIC 4, adjusted R² 7.
    analysis = analyse(CREDIT, "Balance")
    chosen = get_selections(analysis)
    assert [len(chosen[key]) for key in ("cp", "bic", "adjusted_r2")] == [6, 4, 7]
    assert (analysis.p, analysis.left_out) == (12, {"ID": "row_number"})
    assert "Ethnicity=African American (+2)" in get_notes(analysis)["dummies"]
    assert get_selections(pickle.loads(pickle.dumps(analysis))) == chosen


def test_longley_matches_nist_to_ten_digits():
    certified = [
        -3482258.63459582,
        15.0618722713733,
        -0.358191792925910e-01,
        -2.02022980381683,
        -1.03322686717359,
        -0.511041056535807e-01,
        1829.15146461355,
    ]
    table = load_sample("longley")
    assert analyse(table, "TOTEMP").sigma == pytest.approx(304.854073561965, rel=1e-10)
    full = analyse(table, "TOTEMP", sigma=1e-3).criteria["cp"]
    np.testing.assert_allclose([full.intercept, *full.coefficients.values()], certified, rtol=1e-10)


def test_a_high_polynomial_is_reported_as_numerically_singular():
    x = np.linspace(-8.8, -3.1, 82)
    frame = pd.DataFrame({f"x{k}": x**k for k in range(1, 13)}).assign(y=np.sin(3 * x))
    assert "numerically singular" in get_notes(analyse(frame, "y"))["singular"]


@pytest.mark.parametrize("column", ["x0", "x2", "x3", "y"])
@pytest.mark.parametrize(("shift", "scale"), [(4e9, 1), (0, 1e-8), (0, 1e70), (0, 1e-70)])
@pytest.mark.slow
def test_units_change_no_selection(column, shift, scale):
    frame = make_frame()
    before, after = (
        analyse(frame, "y"),
        analyse(frame.assign(**{column: frame[column] * scale + shift}), "y"),
    )
    assert get_selections(after) == get_selections(before)
    assert after.notes == before.notes
    assert after.lasso.cross_validated == before.lasso.cross_validated


def test_risk_inflation_says_what_it_is():
    frame = make_frame(rows=17)
    estimated, known = (
        analyse(frame, "y").criteria,
        analyse(frame, "y", sigma=1, original_p=100).criteria,
    )
    assert estimated["cp"].risk_inflation == riskcore.risk_inflation(7, 2, df=10)
    assert known["ric"].risk_inflation == pytest.approx(5.1155897)
    assert known["ric"].penalty == pytest.approx(2 * math.log(100))
    bases = [choice.risk_inflation_basis for choice in (known["ric"], *estimated.values())]
    assert bases == ["sigma_known"] + ["sigma_estimated"] * 3 + ["approximate"] * 3
    assert catch_error(frame, "y", original_p=6).option == "original_p"


def test_rows_are_dropped_once_and_only_for_columns_in_use():
    frame = make_frame().assign(unused=np.nan, flag=["yes", "yes", None] * 20)
    frame.loc[[3, 4], "x1"] = frame.loc[[4, 9], "y"] = frame.loc[20:, "x5"] = np.nan
    analysis = analyse(frame, "y", drop=["x5"])
    assert (analysis.rows_used, analysis.rows_dropped) == (57, 3)
    assert analysis.left_out == {"unused": "empty", "flag": "constant"}
    clean = analyse(make_frame().drop(index=[3, 4, 9], columns="x5"), "y")
    np.testing.assert_allclose(analysis.sizes.sse, clean.sizes.sse)


def test_labels_are_set_aside_and_can_be_restored():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(60) ** 2, unit="D")
    labels = {
        "Sr. No.": np.arange(1, 61),
        "name": [f"person {k}" for k in range(60)],
        "CustomerId": np.arange(60) * 7 % 61 + 100,
        "day": days,
        "compact": days.strftime("%Y%m%d").astype(int),
        "start date": 45292 + np.arange(60) ** 2,
        "european": days.strftime("%d.%m.%Y"),
    }
    frame = make_frame().assign(**labels, year=np.arange(1950, 2010) ** 1.0)
    analysis = analyse(frame, "y")
    assert list(analysis.left_out) == list(labels)
    assert list(analysis.left_out.values()) == ["row_number", *["identifier"] * 2, *["date"] * 4]
    for date in ("day", "compact"):
        trend = frame.assign(y=frame["y"] + 2.0 * np.arange(60) ** 2)
        restored = analyse(trend, "y", keep=[date, "CustomerId"])
        assert "CustomerId" in restored.columns
        assert restored.criteria["ric"].coefficients[date] == pytest.approx(2, abs=0.01)


def test_categories_of_every_type():
    frame = make_frame(columns=1).assign(
        flag=[True, False] * 30,
        size=pd.Categorical(["small", "large", "large"] * 20, ["unseen", "small", "large"]),
        code=[1, 2, 3, 3, 2] * 12,
        count=pd.array([1, 5, None, 2] * 15, dtype="Int64"),
    )
    analysis = analyse(frame, "y", categorical=["code"])
    assert analysis.columns == ("x0", "flag=True", "size=large", "code=2", "code=3", "count")
    assert analysis.rows_dropped == 15


@pytest.mark.parametrize("word", ["unknown", "12 kg", "inf", "1e999", "0x1F", "3,5"])
@pytest.mark.slow
def test_a_stray_word_names_its_column_row_and_value(word):
    frame = make_frame().astype(object)
    frame.loc[40, "x2"] = word
    content = frame.to_csv(index=False).encode()
    message = str(catch_error(read_table(content, "a.csv"), "y"))
    assert all(part in message for part in ("“x2”", "row 42", word.replace("1e999", "inf")))
    assert analyse(read_table(content, "a.csv", missing=[word]), "y").rows_dropped == 1
    assert analyse(read_table(content, "a.csv"), "y", drop="x2").rows_dropped == 0


@pytest.mark.parametrize("odd", ["male", "Male.", "Ｍale"])
def test_two_spellings_of_a_category_are_neither_merged_nor_split_unasked(odd):
    frame = make_frame().assign(sex=["Male", "Female"] * 29 + [odd, "Male"])
    assert f"“{odd}” in row 58 and “Male”" in str(catch_error(frame, "y"))
    assert analyse(frame, "y", categorical=["sex"]).p == 9


def test_constant_and_collinear_columns_are_named_and_p_is_the_rank():
    frame = make_frame()
    redundant = frame.assign(
        same=[0.3, 0.1 + 0.2] * 30,
        total=frame.x0 - 2 * frame.x3,
        far=frame.x1 + 4e9,
        last=frame.x0**2,
    )
    analysis = analyse(redundant, "y")
    assert analysis.left_out == {"same": "constant", "total": "collinear", "far": "collinear"}
    assert analysis.p == 8
    clean = analyse(frame.assign(last=frame.x0**2), "y")
    assert get_selections(analysis) == get_selections(clean)
    np.testing.assert_allclose(analysis.sizes.sse, clean.sizes.sse)


@pytest.mark.parametrize("distinct_rows", [5, 30])
def test_sigma_comes_from_the_full_fit_whatever_the_rank(distinct_rows):
    X = make_frame(distinct_rows, columns=12).drop(columns="y")
    X.insert(2, "sum", X.x0 + X.x1)
    X = pd.concat([X, X], ignore_index=True)
    y = np.random.default_rng(1).normal(size=len(X))
    design = np.c_[np.ones(len(X)), X]
    slopes, _, rank, _ = np.linalg.lstsq(design, y, rcond=1e-10)
    expected = math.sqrt(np.sum((y - design @ slopes) ** 2) / (len(X) - rank))
    assert analyse(X.assign(y=y), "y", lasso=False).sigma == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("columns", [7, pytest.param(11, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_without_residual_degrees_of_freedom(columns):
    frame = make_frame(rows=8, columns=columns, noise=0.3)
    frame["y"] += 5 * frame[f"x{columns - 1}"]
    assert catch_error(frame, "y").option == "sigma"
    analysis = analyse(frame.assign(copy=frame.x0 * 3), "y", sigma=0.3)
    column_penalty = 0.3**2 * 2 * math.log(columns + 1)
    best = min(
        fit_all_subsets(frame, largest=7), key=lambda fit: fit[2] + column_penalty * len(fit[0])
    )
    assert analysis.criteria["ric"].selected == best[0]
    assert analysis.left_out == {"copy": "collinear"}
    assert [analysis.criteria[key] for key in ("aic", "bic", "adjusted_r2")] == [None] * 3


def test_an_exact_fit_takes_the_smallest_exact_model():
    frame = make_frame().assign(y=lambda f: 1 + 2 * f.x1 - f.x4)
    analysis = analyse(frame, "y")
    assert list(get_selections(analysis).values()) == [["x1", "x4"]] * 6
    assert "exact_fit" in get_notes(analysis)


def test_a_single_predictor():
    choice = analyse(pd.DataFrame({"x": [1, 2, 3, 4], "y": [3.1, 4.9, 6.9, 9.1]}), "y").criteria[
        "ric"
    ]
    assert (choice.intercept, choice.coefficients["x"]) == pytest.approx((1, 2))


@pytest.mark.parametrize(
    ("frame", "response", "cause"),
    [
        (CREDIT, "Student", "must be numeric"),
        (CREDIT.assign(Balance=1), "Balance", "same in every row"),
        (CREDIT, "Debt", "no column “Debt”"),
        (CREDIT.iloc[:0], "Balance", "no rows"),
        (CREDIT.iloc[:1], "Balance", "one row"),
        (CREDIT[["Balance"]], "Balance", "no column to select"),
        (CREDIT.assign(Balance=np.nan), "Balance", "no values"),
        (make_frame(rows=5, columns=limits.DESIGN_COLUMNS + 1), "y", "is 2,000"),
    ],
)
def test_errors_name_the_cause(frame, response, cause):
    assert cause in str(catch_error(frame, response))


def test_an_unfinished_search_is_marked_and_caps_no_size():
    analysis = analyse(make_frame(rows=400, columns=150), "y", time_budget=0.3, lasso=False)
    assert len(analysis.sizes.sse) == 151
    assert len(analysis.criteria["cp"].selected) > 50
    assert not analysis.criteria["cp"].proven
    assert "not proven" in get_notes(analysis)["unproven"]


@pytest.mark.parametrize("rows", [25, 300])
def test_lasso_matches_scikit_learn(rows):
    frame = make_frame(rows=rows) * [1, 10, 100, 1, 1, 0.01, 7]
    analysis = analyse(frame, "y")
    path, X, y = analysis.lasso, frame.drop(columns="y"), frame["y"]
    scaled = (X - X.mean()) / X.std(ddof=0)
    star = analysis.sigma * math.sqrt(2 * math.log(2 * 6 / 0.05) / rows)
    assert path.lambdas[path.star] == pytest.approx(star)
    peer = Lasso(star, tol=1e-12, max_iter=10**5).fit(scaled, y)
    np.testing.assert_allclose(path.scaled[path.star], peer.coef_, atol=1e-7)
    fitted = path.intercepts[path.star] + X @ path.coefficients[path.star]
    np.testing.assert_allclose(fitted, peer.predict(scaled), atol=1e-6)

    fold = assign_folds(rows)
    peer = LassoCV(alphas=path.lambdas, cv=PredefinedSplit(fold), tol=1e-12, max_iter=10**5)
    errors = peer.fit(scaled, y).mse_path_ @ np.bincount(fold) / rows
    np.testing.assert_allclose(path.cv_error, errors, rtol=1e-6)
    assert path.cross_validated == errors.argmin()


@pytest.mark.parametrize("column", ["x0", "y"])
@pytest.mark.parametrize(("scale", "cause"), [(1e-170, "too small"), (1e170, "too large")])
def test_extreme_units_are_refused(column, scale, cause):
    frame = make_frame()
    message = str(catch_error(frame.assign(**{column: frame[column] * scale}), "y"))
    assert f"“{column}”" in message
    assert cause in message
