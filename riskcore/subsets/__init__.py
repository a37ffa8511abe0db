"""Exact subset selection by branch and bound. docs/subsets.md has the method and its limits."""

from riskcore.subsets._api import BestSubsets, Selection, best_subsets, select_subset

__all__ = ["BestSubsets", "Selection", "best_subsets", "select_subset"]
