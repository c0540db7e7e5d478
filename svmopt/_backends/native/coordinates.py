"""Dual coordinate descent, for the linear kernel on wide sparse features.

It keeps Xᵀu up to date, so a step costs as much as its sample has non-zeros. The equalities enter
as an augmented Lagrangian.
"""

import numpy as np
from scipy import sparse

from svmopt._backends.native.compiled import sweep_coordinates
from svmopt._backends.native.monitor import Monitor
from svmopt._backends.native.program import BoxProgram, Iterate, cost_unit, row_scales
from svmopt._data import squared_norms

# The penalty on an equality adds this share to a typical variable's curvature, at the least.
_PENALTY = 0.03
_MOST_PENALTY_GROWTH = 1000.0
_SWEEPS, _RUN = 8, 16
# Each step goes this many times as far as the minimum along its variable.
_OVERSHOOT = 1.3
# The method gives up after _PATIENCE rounds that do not halve the error. It waits longer where the
# alternative is costly: one more round for each _ENTRIES_A_ROUND in free² / (non-zeros a sample).
_PATIENCE, _ENTRIES_A_ROUND = 10, 40_000


def by_coordinates(
    program: BoxProgram,
    features: sparse.csr_array,
    near: np.ndarray,
    accuracy: float,
    monitor: Monitor,
) -> Iterate:
    """Iterate until the relative KKT violation is `accuracy`, or progress becomes too slow."""
    descent = _CoordinateDescent(program, features, np.clip(near, program.lower, program.upper))
    values, idle, record = descent.values, 0, np.inf
    while True:
        weights = program.coefficients(values, features.shape[0]) @ features
        scores = features @ weights
        costs = program.gradient(values, scores) + descent.prices @ program.rows
        violations = program.violations(values, costs)
        unit = cost_unit(program, values, weights @ weights / 2 + program.separable(values))
        sums = np.abs(program.rows) @ np.abs(values) + np.abs(program.rhs) + 1e-300
        error = np.max([violations.max() / unit, *np.abs(descent.excess() / sums)])
        monitor.count(error)
        idle, record = (0, error) if error < record / 2 else (idle + 1, record)
        free = np.count_nonzero(program.free(values))
        patience = _PATIENCE + free**2 / _ENTRIES_A_ROUND / (1 + features.nnz / len(scores))
        if (converged := bool(error <= accuracy)) or idle > patience or not np.isfinite(error):
            return Iterate(values, descent.prices, weights, converged, converged, scores)
        violations[program.slacks] = np.inf
        descent.sweep(np.flatnonzero(violations > -error * unit), weights)


class _CoordinateDescent:
    def __init__(self, program: BoxProgram, features: sparse.csr_array, values: np.ndarray) -> None:
        self.values, self.prices = values, np.zeros(len(program.rhs))
        self._program, self._rng = program, np.random.default_rng(0)
        norms = squared_norms(features)[program.samples]
        self._curvatures = program.signs**2 * norms + program.diagonal
        self._least = _PENALTY * (self._curvatures.mean() or 1.0) / row_scales(program.rows) ** 2
        self._penalties = self._least
        self._arrays = (
            *(features.indptr.astype(np.int64), features.indices.astype(np.uint32), features.data),
            *(program.samples, program.signs, program.diagonal, program.linear),
            *(program.lower, program.upper, np.ascontiguousarray(program.rows.T)),
        )

    def excess(self) -> np.ndarray:
        return self._program.rows @ self.values - self._program.rhs

    def _shuffled(self, active: np.ndarray) -> np.ndarray:
        """In short runs of neighbours, whose rows the processor fetches ahead."""
        runs = self._rng.permutation(-(-len(active) // _RUN))
        places = (_RUN * runs[:, None] + np.arange(_RUN)).ravel()
        return active[places[places < len(active)]]

    def sweep(self, active: np.ndarray, weights: np.ndarray) -> None:
        """A few passes over the active variables, each followed by a step in the prices."""
        penalties, before = self._penalties, self.excess()
        curvatures = np.maximum(self._curvatures + penalties @ self._program.rows**2, 1e-100)
        curvatures /= _OVERSHOOT
        excess = before
        for _ in range(_SWEEPS):
            state = (self.values, weights, self.prices + penalties * excess, penalties)
            sweep_coordinates(self._shuffled(active), *self._arrays, curvatures, *state)
            excess = self.excess()
            self.prices += penalties * excess
        # With few variables free, the prices move too slowly, and need a larger penalty.
        is_stalled = np.abs(excess - before) < 0.5 * np.abs(before)
        penalties = np.where(is_stalled, 8 * penalties, penalties / 4)
        self._penalties = np.clip(penalties, self._least, _MOST_PENALTY_GROWTH * self._least)
