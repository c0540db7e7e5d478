"""The Hessian of a linear kernel, H = ZZᵀ, where Z holds a signed sample for each variable."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from svmopt._backends.native.blocks.newton import weighted_product
from svmopt._backends.native.hessian import Newton, NewtonResiduals
from svmopt._backends.native.program import BoxProgram, Iterate
from svmopt._data import Matrix, dense, squared_norms

_BLOCK_ENTRIES = 1 << 15
# From this share of non-zeros on, BLAS beats sparse products.
_DENSE_ENOUGH = 0.07
# Eliminating a variable whose curvature is below this share of H's diagonal would cancel digits.
_WEAK_PIVOT = 1e-7


class LowRankHessian:
    """The objective's first term is ½‖offset + Zᵀa‖², where `offset` comes from held variables."""

    def __init__(self, program: BoxProgram, features: Matrix, offset: np.ndarray) -> None:
        self.program = program
        self.n_weights = features.shape[1]
        self._offset = offset
        self._design = _design(program, features)
        signed = self._design[:, : self.n_weights]
        self.diagonal = squared_norms(signed)
        self._spread = np.sqrt(squared_norms(signed.T) / len(program))

    def residuals(self, iterate: Iterate) -> tuple[NewtonResiduals, float]:
        program, values, weights = self.program, iterate.values, iterate.weights
        costs = self._design @ np.concatenate([weights, iterate.prices])
        costs += program.diagonal * values + program.linear
        image, sums = np.split(values @ self._design, [self.n_weights])
        residuals = NewtonResiduals(costs, sums - program.rhs, image + self._offset - weights)
        return residuals, float(weights @ weights) / 2 + program.separable(values)

    def magnitude(self, iterate: Iterate) -> np.ndarray:
        lengths = np.sqrt(self.diagonal)
        share = lengths / (np.linalg.norm(self._spread) or 1.0)
        # The second term counts only where the weights are zero but for rounding.
        vanishing = 1e-9 * lengths * (lengths @ np.abs(iterate.values))
        return share * (self._spread @ np.abs(iterate.weights)) + vanishing

    def newton(self, curvature: np.ndarray, damping: np.ndarray) -> Newton:
        """Eliminate all variables but the weak pivots, which leaves about d unknowns."""
        width = self._design.shape[1]
        weak = np.flatnonzero(curvature < _WEAK_PIVOT * self.diagonal)
        if len(weak) > (most := width + 200):
            weak = weak[np.argpartition(curvature[weak], most)[:most]]
        weak = np.union1d(weak, self.program.slacks[np.isfinite(curvature[self.program.slacks])])
        inverse = 1 / curvature
        inverse[weak] = 0.0
        normal = weighted_product(self._design, inverse, self._design)
        normal.flat[:: width + 1] *= 1 + 1e-15
        normal.flat[:: width + 1] += np.concatenate([np.ones(self.n_weights), damping])
        border = dense(self._design[weak])
        system = np.block([[normal, -border.T], [-border, -np.diag(curvature[weak])]])
        factor, pivots, singular = lapack.dgetrf(system.T, overwrite_a=True)
        if singular:
            raise np.linalg.LinAlgError("The Newton system is singular.")

        def step(residuals: NewtonResiduals) -> Iterate:
            top = np.concatenate([residuals.drift, residuals.excess])
            top -= (inverse * residuals.costs) @ self._design
            solution, _ = lapack.dgetrs(factor, pivots, np.append(top, residuals.costs[weak]))
            values = -inverse * (residuals.costs + self._design @ solution[:width])
            values[weak] = solution[width:]
            return Iterate(values, solution[self.n_weights : width], solution[: self.n_weights])

        return step


def _design(program: BoxProgram, features: Matrix) -> Matrix:
    """[Z, rowsᵀ]."""
    width = features.shape[1]
    if sparse.issparse(features) and features.nnz < _DENSE_ENOUGH * features.shape[0] * width:
        signed = sparse.diags_array(program.signs) @ features[program.samples]
        return sparse.hstack([signed, sparse.csr_array(program.rows.T)], format="csr")
    design = np.empty((len(program), width + len(program.rhs)))
    design[:, width:] = program.rows.T
    for rows in _blocks(design):
        chosen = dense(features[program.samples[rows]])
        np.multiply(chosen, program.signs[rows, None], out=design[rows, :width])
    return design


def _blocks(matrix: np.ndarray) -> list[slice]:
    """Slices of rows that fit the cache, unless so few would not keep BLAS busy."""
    height, width = matrix.shape
    step = max(_BLOCK_ENTRIES // width, 4 * width)
    return [slice(start, start + step) for start in range(0, height, step)]
