"""A Hessian that is held as a matrix."""

import numpy as np
from scipy.linalg import blas, lapack

from svmopt._backends.native.hessian import Newton, NewtonResiduals
from svmopt._backends.native.program import BoxProgram, Iterate, row_scales


class DenseHessian:
    """Its factor has the precision `kind`. Residuals do not, so refinement can make up for it."""

    n_weights = 0

    def __init__(self, program: BoxProgram, matrix: np.ndarray, kind: type = float) -> None:
        self.program, self._kind = program, kind
        self.matrix = matrix
        self.diagonal = np.maximum(matrix.diagonal(), 0.0)

    def residuals(self, iterate: Iterate) -> tuple[NewtonResiduals, float]:
        program, values = self.program, iterate.values
        product = self.matrix @ values
        costs = product + program.diagonal * values + program.linear + iterate.prices @ program.rows
        objective = float(values @ product) / 2 + program.separable(values)
        return NewtonResiduals(costs, program.rows @ values - program.rhs, np.empty(0)), objective

    def magnitude(self, iterate: Iterate) -> np.ndarray:
        lengths = np.sqrt(self.diagonal)
        return lengths * np.linalg.norm(lengths * iterate.values)

    def newton(self, curvature: np.ndarray, damping: np.ndarray) -> Newton:
        free = np.flatnonzero(np.isfinite(curvature))
        rows = self.program.rows[:, free]
        # Adding rowsᵀ·penalty·rows changes no solution, and makes the matrix definite wherever
        # the whole system is regular.
        penalty = self.diagonal.mean() / row_scales(rows) ** 2
        factor = self._cholesky(free, curvature[free], rows * np.sqrt(penalty)[:, None])
        responses = _solve(factor, rows.T)
        schur = rows @ responses
        schur += np.diag(damping + 1e-15 * schur.diagonal())

        def step(residuals: NewtonResiduals) -> Iterate:
            penalised = residuals.costs[free] + (penalty * residuals.excess) @ rows
            unpriced = -_solve(factor, penalised)
            prices = np.linalg.solve(schur, rows @ unpriced + residuals.excess)
            values = np.zeros(len(curvature))
            values[free] = unpriced - responses @ prices
            return Iterate(values, prices)

        return step

    def _cholesky(self, free: np.ndarray, curvature: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Rounding leaves a singular Gram matrix indefinite, so its diagonal may need a lift."""
        if not len(free):
            return np.empty((0, 0))
        whole = len(free) == len(self.matrix)
        size = self.diagonal[free] + (rows**2).sum(axis=0)
        for lift in (1e-15, 1e-13, 1e-11, 1e-8, 1e-5):
            matrix = (
                self.matrix.astype(self._kind)
                if whole
                else _principal(self.matrix, free, self._kind)
            )
            matrix.flat[:: len(free) + 1] += curvature + lift * size
            # The transpose is the same matrix in LAPACK's order, so nothing is copied.
            lower = matrix.T
            syrk, potrf = (
                blas.get_blas_funcs("syrk", [lower]),
                lapack.get_lapack_funcs("potrf", [lower]),
            )
            if len(rows):
                lower = syrk(1.0, rows.T, beta=1.0, c=lower, lower=True, overwrite_c=True)
            factor, failed = potrf(lower, lower=True, overwrite_a=True, clean=False)
            if not failed:
                return factor
            if self._kind is not float:
                break
            del matrix, lower, factor
        raise np.linalg.LinAlgError("The Hessian is not positive semidefinite.")


def _principal(matrix: np.ndarray, chosen: np.ndarray, kind: type) -> np.ndarray:
    """matrix[np.ix_(chosen, chosen)], in a fraction of the time."""
    part: np.ndarray = np.empty((len(chosen),) * 2, kind)
    for rows in (slice(first, first + 32) for first in range(0, len(chosen), 32)):
        part[rows] = matrix[chosen[rows]].take(chosen, axis=1)
    return part


def _solve(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    if not right.size:
        return right
    if right.ndim == 2:
        return np.column_stack([_solve(factor, column) for column in right.T])
    trsv = blas.get_blas_funcs("trsv", [factor])
    return trsv(factor, trsv(factor, right, lower=True), lower=True, trans=True).astype(float)
