"""Risk inflation, and the error bounds of least squares and the lasso.

Formulas broadcast like NumPy functions. Simulations are in `riskcore.simulation`.
"""

from riskcore.compatibility import (
    MAX_CERTIFIED_SUPPORT,
    compatibility_constant,
    restricted_eigenvalue,
)
from riskcore.coordinate import (
    BiasVariance,
    compute_bias_variance,
    coordinate_bias,
    coordinate_risk,
    coordinate_variance,
    drop_probability,
    null_risk,
    worst_risk,
    worst_signal,
)
from riskcore.criteria import (
    CRITERIA,
    approximate_null_risk,
    approximate_risk_inflation,
    criterion_penalty,
    modified_penalty,
    ric_inflation_bound,
    where_bic_beats_ric,
)
from riskcore.general_design import general_risk_bound, quoted_risk_bound
from riskcore.inflation import (
    modified_risk_inflation,
    modified_risk_ratio,
    optimal_penalty,
    partial_risk_inflation,
    risk_inflation,
)
from riskcore.lasso import LassoPath, lasso_path
from riskcore.lasso_asymptotics import (
    LassoAsymptotics,
    compute_donoho_tanner_boundary,
    compute_lasso_asymptotics,
)
from riskcore.lasso_bounds import (
    fast_rate_bound,
    l1_error_bound,
    lasso_lambda,
    noise_tail_bound,
    parameter_error_bound,
    slow_rate_bound,
)
from riskcore.least_squares import (
    least_squares_density,
    least_squares_mean_bound,
    least_squares_parameter_risk,
    least_squares_quantile,
    least_squares_risk,
    least_squares_tail_bound,
    parameter_error_from_mse,
)
from riskcore.lower_bound import (
    BayesThresholds,
    SparsePrior,
    compute_bayes_risk,
    compute_bayes_thresholds,
    compute_inflation_lower_bound,
    compute_posterior_mean,
    compute_prior_inflation_bound,
    find_least_favourable_prior,
)
from riskcore.soft_threshold import (
    optimal_soft_threshold,
    soft_threshold_risk,
    soft_threshold_risk_inflation,
)
from riskcore.subsets import BestSubsets, Selection, best_subsets, select_subset
from riskcore.threshold_rules import (
    THRESHOLD_RULES,
    apply_threshold_rule,
    compute_threshold_risk,
    compute_threshold_risk_inflation,
    compute_worst_threshold_risk,
    find_optimal_threshold,
)

__all__ = [
    "CRITERIA",
    "MAX_CERTIFIED_SUPPORT",
    "THRESHOLD_RULES",
    "BayesThresholds",
    "BestSubsets",
    "BiasVariance",
    "LassoAsymptotics",
    "LassoPath",
    "Selection",
    "SparsePrior",
    "apply_threshold_rule",
    "approximate_null_risk",
    "approximate_risk_inflation",
    "best_subsets",
    "compatibility_constant",
    "compute_bayes_risk",
    "compute_bayes_thresholds",
    "compute_bias_variance",
    "compute_donoho_tanner_boundary",
    "compute_inflation_lower_bound",
    "compute_lasso_asymptotics",
    "compute_posterior_mean",
    "compute_prior_inflation_bound",
    "compute_threshold_risk",
    "compute_threshold_risk_inflation",
    "compute_worst_threshold_risk",
    "coordinate_bias",
    "coordinate_risk",
    "coordinate_variance",
    "criterion_penalty",
    "drop_probability",
    "fast_rate_bound",
    "find_least_favourable_prior",
    "find_optimal_threshold",
    "general_risk_bound",
    "l1_error_bound",
    "lasso_lambda",
    "lasso_path",
    "least_squares_density",
    "least_squares_mean_bound",
    "least_squares_parameter_risk",
    "least_squares_quantile",
    "least_squares_risk",
    "least_squares_tail_bound",
    "modified_penalty",
    "modified_risk_inflation",
    "modified_risk_ratio",
    "noise_tail_bound",
    "null_risk",
    "optimal_penalty",
    "optimal_soft_threshold",
    "parameter_error_bound",
    "parameter_error_from_mse",
    "partial_risk_inflation",
    "quoted_risk_bound",
    "restricted_eigenvalue",
    "ric_inflation_bound",
    "risk_inflation",
    "select_subset",
    "slow_rate_bound",
    "soft_threshold_risk",
    "soft_threshold_risk_inflation",
    "where_bic_beats_ric",
    "worst_risk",
    "worst_signal",
]
