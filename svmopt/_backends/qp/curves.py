"""Atoms in numbers: their values, tangents and curvature at a point."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from svmopt._algebra import atoms
from svmopt._backends.memory import require_memory

Sparse = Any


@dataclass(frozen=True)
class Curve:
    """Several values of one function, which `cost` adds to the objective and `loading` to the rows.

    `constant` has a row for each value: the entries of its argument, and last its scale. `matrix`
    has the part of each that is linear in x.
    """

    function: atoms.Function
    order: float
    matrix: Sparse
    constant: np.ndarray
    cost: np.ndarray
    loading: Sparse

    def arguments(self, x: np.ndarray) -> np.ndarray:
        return (self.matrix @ x).reshape(self.constant.shape) + self.constant

    def local(self, x: np.ndarray) -> atoms.Local:
        entries = self.arguments(x)
        with np.errstate(all="ignore"):
            return self.function.local(entries[:, :-1], entries[:, -1:], self.order)

    def tangents(self, local: atoms.Local) -> Sparse:
        """The gradient of each value. By Euler's theorem, the other slopes give the scale's."""
        slopes = np.column_stack([local.slope, np.zeros(len(local.value))])
        if self.function.has_scale:
            at_one = self.function.local(local.axis, np.ones((len(slopes), 1)), self.order)
            slopes[:, -1] = at_one.value - (local.slope * local.axis).sum(axis=1)
        return self._pooled(slopes) @ self.matrix

    def root(self, local: atoms.Local, weights: np.ndarray) -> Sparse:
        """R, such that RᵀR is the Hessian of the values times their weights."""
        count, width = self.constant.shape
        places = np.arange(count * width).reshape(count, width)
        line = self.matrix[places[:, -1]] if self.function.has_scale else self.tangents(local)
        require_memory(line.nnz * width, "The Hessian of a norm", "Use fewer samples.")
        repeated = line[np.repeat(np.arange(count), width - 1)]
        rows = self.matrix[places[:, :-1].ravel()] - repeated.multiply(local.axis.reshape(-1, 1))
        bends = np.clip(weights[:, None] * local.bend, 0, _STEEPEST)
        return sparse.csr_array(rows.multiply(np.sqrt(bends).reshape(-1, 1)))

    def peaks(self) -> np.ndarray:
        """The largest coefficient of each entry, in the shape of `constant`."""
        return abs(self.matrix).max(axis=1).toarray().reshape(self.constant.shape)

    def rows_of(self, chosen: np.ndarray) -> np.ndarray:
        return np.repeat(chosen, self.constant.shape[1])

    def only(self, kept: np.ndarray) -> Curve:
        return replace(
            self,
            matrix=self.matrix[self.rows_of(kept)],
            constant=self.constant[kept],
            cost=self.cost[kept],
            loading=self.loading[:, kept],
        )

    def in_units(self, columns: np.ndarray, rows: np.ndarray, objective: float) -> Curve:
        """A function that is homogeneous gets arguments whose largest coefficient is near 1."""
        curve = replace(self, matrix=sparse.csr_array(self.matrix.multiply(columns)))
        peaks = np.maximum(curve.peaks(), abs(self.constant) * self._is_used).max(axis=1)
        sizes = 2.0 ** np.round(np.log2(np.where(peaks > 0, peaks, 1)))
        sizes **= self.function != atoms.LOG_SUM_EXP
        return replace(
            curve,
            matrix=sparse.csr_array(curve.matrix.multiply(1 / self.rows_of(sizes)[:, None])),
            constant=self.constant / sizes[:, None],
            cost=self.cost * sizes * objective,
            loading=sparse.csr_array(self.loading.multiply(sizes).multiply(rows[:, None])),
        )

    @property
    def _is_used(self) -> np.ndarray:
        return np.append(np.ones(self.constant.shape[1] - 1), self.function.has_scale)

    def _pooled(self, weights: np.ndarray) -> Sparse:
        count, width = weights.shape
        places = np.arange(weights.size), np.arange(0, weights.size + 1, width)
        return sparse.csr_array((weights.ravel(), *places), shape=(count, weights.size))


_STEEPEST = 1e16  # |u|^1.5 has no second derivative at 0
