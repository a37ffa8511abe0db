"""Properties that every public function and study must have."""

import dataclasses
import importlib
import inspect
import itertools
import pkgutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import riskcore
from riskcore import simulation

MODULES = [riskcore, simulation] + [
    importlib.import_module(module.name)
    for module in pkgutil.iter_modules(simulation.__path__, "riskcore.simulation.")
]
MEMBERS = {name: value for module in MODULES for name, value in vars(module).items()}
FUNCTIONS = {
    name: value
    for name, value in MEMBERS.items()
    if inspect.isfunction(value)
    and (name in riskcore.__all__ + simulation.__all__ or "Parameters\n" in (value.__doc__ or ""))
}
STUDIES = {
    name: value
    for name, value in MEMBERS.items()
    if inspect.isclass(value)
    and issubclass(value, simulation.Study)
    and not inspect.isabstract(value)
}

X = np.random.default_rng(0).standard_normal((8, 3))
Y = X @ [2, 0, -1] + np.random.default_rng(1).standard_normal(8)
# A valid value for each parameter name.
VALUES = {
    **dict.fromkeys(["w", "threshold", "penalty", "sigma", "l1_norm", "column_norm", "x"], 2.0),
    **dict.fromkeys(["lam", "kappa", "compatibility", "smallest_eigenvalue", "mse", "z"], 0.5),
    **dict.fromkeys(["delta", "epsilon", "level", "rho", "tilt", "turn", "y", "null"], 0.25),
    **dict.fromkeys(["j", "size", "s", "rank", "stars", "seed", "alpha", "worst"], 2),
    **dict.fromkeys(["p", "d", "q", "df", "points", "replicates"], 4),
    **dict.fromkeys(["lambdas", "penalties", "thresholds", "deltas", "dfs"], (1.0, 2.0)),
    **dict.fromkeys(["theta", "counts", "sizes", "values"], (3, 4, 5)),
    **dict.fromkeys(["draws", "loss"], ((1, 2), (3, 5))),
    **{"n": 8, "X": X, "support": (0, 1), "shape": (2, 3), "ps": (2, 3), "coefficient": 1.0},
    **{"name": "bic", "rule": "scad", "design": "ar1", "noise": "uniform", "signal": "worst_case"},
    **{"time_budget": 10.0, "node_budget": 1000, "rng": np.random.default_rng(0)},
}
STUDY_VALUES = {"w": (0.0, 2.0), "X": ((1.0,), (2.0,)), "y": (1.0, 2.0), "signal": "strong"}


def make_arguments(name):
    parameters = inspect.signature(MEMBERS[name]).parameters
    values = VALUES | (STUDY_VALUES if name in STUDIES else {"y": Y} if "X" in parameters else {})
    return {key: values[key] for key in parameters if key in values}


def call(name, **changes):
    result = MEMBERS[name](**make_arguments(name) | changes)
    return result.run() if name in STUDIES else result


def flatten(result):
    """Concatenate every number in a result."""
    if isinstance(result, riskcore.LassoPath):
        return result.sparse.toarray().ravel()
    if isinstance(result, simulation.Result):
        result = tuple(result.draws.values())
    elif dataclasses.is_dataclass(result):
        result = tuple(vars(result).values())
    if isinstance(result, tuple):
        return np.concatenate([flatten(part) for part in result])
    return np.ravel(np.asarray(result, dtype=float))


def mask_first_entry(value):
    array = np.ma.array(value, mask=False)
    array.mask.flat[0] = True
    return array


def replace_first_entry(value, entry):
    array = np.array(value, dtype=object)
    array.flat[0] = entry
    return array


CORRUPTIONS = {
    "masked": mask_first_entry,
    "masked rows": lambda value: list(mask_first_entry(value)) if np.ndim(value) else np.ma.masked,
    "timedelta": lambda value: np.full(np.shape(value), np.timedelta64(2, "ns")),
    "datetime": lambda value: np.full(np.shape(value), np.datetime64(2, "ns")),
    "NaT": lambda value: np.full(np.shape(value), np.timedelta64("NaT", "ns"))[()],
    "NumPy NaT among numbers": lambda value: replace_first_entry(
        value, np.timedelta64("NaT", "ns")
    ),
    "pandas NaT among numbers": lambda value: replace_first_entry(value, pd.NaT),
    "complex": lambda value: np.add(value, 1j),
    "huge integer": lambda value: replace_first_entry(value, -(10**400)).tolist(),
}
NAMES = [
    pytest.param(name, marks=[pytest.mark.slow] * ("X" in make_arguments(name) or name in STUDIES))
    for name in FUNCTIONS | STUDIES
]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_values_that_numpy_would_misread_are_rejected_by_name(name):
    assert np.isfinite(flatten(call(name))).any()
    for key, value in make_arguments(name).items():
        if isinstance(value, str | np.random.Generator):
            continue
        for label, corrupt in CORRUPTIONS.items():
            with pytest.raises(ValueError, match=f"^{key} must"):
                call(name, **{key: corrupt(value)})
                pytest.fail(f"{key} accepted: {label}")


@pytest.mark.parametrize("name", NAMES)
def test_numeric_type_does_not_change_the_result(name):
    arguments = make_arguments(name)
    changes = {key: float(value) for key, value in arguments.items() if type(value) is int}
    changes |= {key: np.ma.array(value) for key, value in arguments.items() if key in ("X", "w")}
    expected, actual = (
        flatten(
            call(name, **each, **{"rng": np.random.default_rng(0)} if "rng" in arguments else {})
        )
        for each in ({}, changes)
    )
    assert_array_equal(actual, expected)


def list_broadcast_parameters(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    return [
        key
        for key, value in make_arguments(name).items()
        if np.ndim(value) == 0 and "ArrayLike" in str(parameters[key].annotation)
    ]


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in FUNCTIONS
        if "X" not in make_arguments(name) and len(list_broadcast_parameters(name)) > 1
    ],
)
def test_broadcast_series_must_share_their_index(name):
    arguments = make_arguments(name)
    for pair in itertools.combinations(list_broadcast_parameters(name), 2):
        series = {key: pd.Series(arguments[key], index=["a", "b"]) for key in pair}
        arrays = {key: value.to_numpy() for key, value in series.items()}
        assert_array_equal(flatten(call(name, **series)), flatten(call(name, **arrays)))
        with pytest.raises(ValueError, match=f"{pair[1]} must have the same index as {pair[0]}"):
            call(name, **series | {pair[1]: series[pair[1]][::-1]})


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FUNCTIONS if "X" in make_arguments(name)])
def test_series_must_share_the_labels_of_a_data_frame(name):
    frame = pd.DataFrame(X, index=list("abcdefgh"), columns=list("uvw"))
    series = {"y": pd.Series(Y, frame.index), "theta": pd.Series(VALUES["theta"], frame.columns)}
    series = {key: value for key, value in series.items() if key in make_arguments(name)}
    assert_allclose(flatten(call(name, X=frame, **series)), flatten(call(name)), atol=1e-7)
    for key, value in series.items():
        with pytest.raises(ValueError, match=f"{key} must have the same index as X"):
            call(name, X=frame, **{key: value[::-1]})


@pytest.mark.parametrize("name", sorted(set(riskcore.__all__) & set(FUNCTIONS)))
def test_docstring_documents_every_parameter(name):
    docstring = inspect.getdoc(FUNCTIONS[name])
    assert "\nReturns\n" in docstring and "\n>>> " in docstring
    headings = [line.partition(" : ")[0] for line in docstring.splitlines() if " : " in line]
    documented = {key for heading in headings for key in heading.split(", ")}
    assert set(inspect.signature(FUNCTIONS[name]).parameters) <= documented
