"""The Newton system (hessian + AᵀDA)·step = −gradient − Aᵀv, for a diagonal D.

Each block's own variables are eliminated, which leaves a matrix of the order of the shared ones.
"""

from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from svmopt._backends.native.blocks.program import BlockProgram, Blocks
from svmopt._data import Matrix, dense

_CACHED_ENTRIES = 1 << 16
# Shares of the diagonal that are added to it, in turn, until rounding leaves it definite.
_LIFTS = (1e-15, 1e-13, 1e-11, 1e-8, 1e-5)


class Newton:
    """`weights` is D. `damping` is added to the diagonal, and has an entry for each variable."""

    def __init__(self, program: BlockProgram, weights: np.ndarray, damping: np.ndarray) -> None:
        self._program, blocks = program, program.blocks
        top, rest = program.split_rows(weights)
        on_shared, on_own = program.split(damping)
        self._pivots, self._shares, slopes = _eliminated(blocks, rest, on_own)
        matrix = program.hessian + _normal_matrix(blocks, slopes, rest, len(program.costs))
        uncoupled = top.copy()
        uncoupled[program.coupled] = 0.0
        matrix += weighted_product(program.matrix, uncoupled, program.matrix)
        self._factor = _cholesky(matrix, on_shared)
        # A row that sums over the blocks would fill the matrix, so it borders the system instead.
        self._border = np.hstack([dense(program.matrix[program.coupled]), program.coupling])
        self._border *= np.sqrt(top[program.coupled])[:, None]
        self._responses = [self._solve(row)[0] for row in self._border]
        if self._responses:
            schur = self._border @ np.transpose(self._responses)
            self._schur = _cholesky(schur, np.ones(len(schur)))

    def step(self, gradient: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The step, and A times it."""
        program = self._program
        right = -gradient - program.pulls(v)
        step, columns = self._solve(right)
        if self._responses:
            step -= lapack.dpotrs(self._schur, self._border @ step)[0] @ self._responses
            return step, program.rows(step)
        return step, program.rows(step, columns)

    def _solve(self, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The solution without the border, and its columns."""
        blocks, (shared, own) = self._program.blocks, self._program.split(right)
        pulls = np.zeros(blocks.slopes.shape[1:])
        pulls[: len(own)] = own
        for j, shares in enumerate(self._shares):
            pulls[j + 1 :] -= shares * pulls[j]
        if len(shared):
            shared = lapack.dpotrs(self._factor, shared + blocks.on_shared(pulls, len(shared)))[0]
        columns = blocks.columns(shared, pulls[: len(own)] / self._pivots)
        for j in reversed(range(len(own))):
            columns[j] -= np.einsum("ci,ci->i", self._shares[j], columns[j + 1 :])
        return np.append(shared, columns[: len(own)]), columns


def _eliminated(
    blocks: Blocks, weights: np.ndarray, damping: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray], np.ndarray]:
    """Gram–Schmidt in every block, in the inner product D.

    Returns each own column's squared length, its share in the later columns, and what is left of
    the scores' slopes. Subtracting from AᵀDA instead would cancel every digit near the optimum.
    """
    slopes, pivots, shares = blocks.slopes.copy(), damping.copy(), []
    for j in range(len(pivots)):
        used = np.flatnonzero(slopes[:, j].any(axis=1))
        rows = slice(None) if len(used) == len(slopes) else used
        weighted = weights[rows] * slopes[rows, j]
        pivots[j] += np.einsum("ri,ri->i", weighted, slopes[rows, j])
        shares.append(np.einsum("ri,rci->ci", weighted / pivots[j], slopes[rows, j + 1 :]))
        for r in used:
            slopes[r, j + 1 :] -= slopes[r, j] * shares[j]
    return pivots, shares, slopes[:, len(pivots) :]


def _normal_matrix(
    blocks: Blocks, slopes: np.ndarray, weights: np.ndarray, size: int
) -> np.ndarray:
    """The blocks' part of AᵀDA in the shared variables, given the slopes of their scores."""
    matrix, weighted = np.zeros((size, size)), slopes * weights[:, None]
    scores = [(design, _as_slice(row)) for design, places in blocks.designs for row in places]
    for (c, (left, rows)), (e, (right, columns)) in combinations_with_replacement(
        enumerate(scores), 2
    ):
        part = weighted_product(left, np.einsum("ri,ri->i", weighted[:, c], slopes[:, e]), right)
        matrix[rows, columns] += part
        if c != e:
            matrix[columns, rows] += part.T
    return matrix


def weighted_product(left: Matrix, weights: np.ndarray, right: Matrix) -> np.ndarray:
    """leftᵀ·diag(weights)·right."""
    if left.shape[1] < right.shape[1]:
        return weighted_product(right, weights, left).T
    if sparse.issparse(right):
        return dense(left.T @ (sparse.diags_array(weights) @ right))
    if right.shape[1] == 1 or sparse.issparse(left):
        return left.T @ (right * weights[:, None])
    if 2 * np.count_nonzero(weights) < len(weights):
        used = np.flatnonzero(weights)
        kept = left[used]
        left, weights, right = kept, weights[used], kept if right is left else right[used]
    # A matrix times its own transpose takes half the work.
    sign = np.sign(weights.sum())
    is_square = left is right and (sign * weights).min(initial=0.0) >= 0 and sign != 0
    factors = np.sqrt(sign * weights) if is_square else weights
    product = np.zeros((left.shape[1], right.shape[1]))
    step = max(_CACHED_ENTRIES // max(1, left.shape[1]), 4 * left.shape[1])
    for rows in (slice(first, first + step) for first in range(0, len(weights), step)):
        scaled = right[rows] * factors[rows, None]
        product += (scaled if is_square else left[rows]).T @ scaled
    return sign * product if is_square else product


def _as_slice(places: np.ndarray) -> slice:
    return slice(places[0], places[-1] + 1, places[1] - places[0] if len(places) > 1 else 1)


def _cholesky(matrix: np.ndarray, damping: np.ndarray) -> np.ndarray:
    diagonal = matrix.diagonal().copy()
    for lift in _LIFTS:
        np.fill_diagonal(matrix, diagonal * (1 + lift) + damping)
        factor, failed = lapack.dpotrf(matrix.T, clean=False)
        if not failed:
            return factor
    raise np.linalg.LinAlgError("The Newton system is not definite.")
