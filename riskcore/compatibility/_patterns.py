"""The minimum over sign patterns. Most patterns are pruned by a dual bound without being solved."""

import numpy as np

from riskcore.compatibility._admm import Resolvent, iterate_on_faces, project_onto_faces
from riskcore.compatibility._cone import Cone
from riskcore.compatibility._nearest_point import FaceSolver
from riskcore.typing import FloatArray

BATCH_SIZE = 128
STAGE_COUNT, STEPS_PER_STAGE = 4, 10
RELATIVE_GAP = 1e-9  # a pattern whose bound is this close to the best value is pruned
RELATIVE_ZERO = 1e-15  # a value below this fraction of the support's least mean square is 0


def enumerate_patterns(s: int) -> FloatArray:
    """List the patterns that start with +1; Δ and −Δ have the same value."""
    return 1.0 - 2 * ((np.arange(2 ** (s - 1))[:, None] >> np.arange(s)[::-1]) & 1)


def find_candidate_patterns(cone: Cone) -> FloatArray:
    """Find local maxima of gᵀ(G + ρI)⁻¹g, which is large where g allows a small curvature."""
    block = Resolvent(cone, cone.shift)(np.eye(cone.s, cone.d))[:, : cone.s]
    np.fill_diagonal(block, 0)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (BATCH_SIZE, cone.s))
    for j in np.tile(np.arange(cone.s), 5):
        signs[:, j] = np.copysign(1, signs @ block[j])
    return np.unique(signs * signs[:, :1], axis=0)


class PatternSearch:
    """Finds the best direction, and a dual witness of each pattern's lower bound."""

    def __init__(self, cone: Cone, signs: FloatArray) -> None:
        self.cone, self.signs = cone, signs
        self.witnesses = np.zeros((len(signs), cone.d))
        self.bounds = np.zeros(len(signs))  # inf once a pattern is solved
        shortest = int(cone.gram.diagonal()[: cone.s].argmin())
        self.direction = np.eye(1, cone.d, shortest)[0]
        self.value = float(cone.gram[shortest, shortest])
        self.zero = RELATIVE_ZERO * self.value
        if self.value == 0:
            return
        self.solver = FaceSolver(cone.gram, cone.n, cone.s, cone.alpha)
        if len(signs) > 2:
            resolvent = Resolvent(cone, cone.shift)
            for first in range(0, len(signs), BATCH_SIZE):
                self.screen(resolvent, first)
        for pattern in np.argsort(self.bounds).tolist():
            if self.bounds[pattern] < self.cutoff:
                self.solve(pattern)

    @property
    def cutoff(self) -> float:
        return self.value * (1 - RELATIVE_GAP) if self.value > self.zero else 0.0

    def solve(self, pattern: int) -> None:
        direction = self.witnesses[pattern] = self.solver.solve(self.signs[pattern])
        self.bounds[pattern] = np.inf
        direction = self.cone.scale_into_cone(direction)
        if (value := float(self.cone.compute_curvatures(direction))) < self.value:
            self.value, self.direction = value, direction

    def screen(self, resolvent: Resolvent, first: int) -> None:
        """Raise the bounds of one batch, solving a pattern whenever that lowers the best value."""
        cone = self.cone
        patterns = np.arange(first, min(first + BATCH_SIZE, len(self.signs)))
        state = np.zeros((len(patterns), cone.d))
        for _ in range(STAGE_COUNT):
            undecided = self.bounds[patterns] < self.cutoff
            patterns, state = patterns[undecided], state[undecided]
            if len(patterns) == 0:
                return
            signs = self.signs[patterns]
            witnesses, slopes = iterate_on_faces(cone, resolvent, signs, state, STEPS_PER_STAGE)
            squares = (witnesses * slopes).sum(axis=1)
            margins = np.maximum(cone.compute_margins(signs, slopes), 0)
            self.bounds[patterns] = margins**2 / np.maximum(squares, self.zero)
            self.witnesses[patterns] = witnesses
            values = cone.compute_curvatures(project_onto_faces(cone, state, signs))
            if values.min() < self.cutoff:
                self.solve(patterns[values.argmin()])
