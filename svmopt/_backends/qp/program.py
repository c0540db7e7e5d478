"""A convex program in numbers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from svmopt._algebra import Symbol
from svmopt._backends.qp.curves import Curve
from svmopt._evaluate import Values

Sparse: TypeAlias = Any  # a float64 scipy.sparse.csr_array


class PrimalDual(NamedTuple):
    """Values of the columns, and multipliers z of the rows in f(x) + zᵀg(x)."""

    x: np.ndarray
    z: np.ndarray


@dataclass(frozen=True)
class Block:
    """An array's place in a vector, which holds its flat positions `entries` from `start` on."""

    axes: tuple[str, ...]
    shape: tuple[int, ...]
    entries: np.ndarray
    start: int

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + len(self.entries))

    @property
    def positions(self) -> tuple[np.ndarray, ...]:
        """For each axis, the position of each entry."""
        return np.unravel_index(self.entries, self.shape) if self.shape else ()

    def take(self, vector: np.ndarray) -> np.ndarray:
        """The whole array, with zeros for the entries that the vector does not hold."""
        array = np.zeros(prod(self.shape))
        array[self.entries] = vector[self.span]
        return array.reshape(self.shape)

    def put(self, vector: np.ndarray, array: np.ndarray) -> None:
        vector[self.span] = np.ravel(array)[self.entries]


@dataclass(frozen=True)
class Program:
    """Minimise ½‖factor·x‖² + costᵀx + offset, where each row of g(x) is ≤ 0, or = 0 if `equal`.

    g(x) = matrix·x + constant + loading·pooling·(forms·x)². Each row of `pooling` adds up squares
    of the linear `forms` to a squared norm, and `loading` weighs those norms in each row of g. So
    rows that share a norm, as all of SVDD's do, share one cone. `curves` add atoms to both.

    `columns` is keyed by variable, and `rows` is in the order of the problem's constraints. Each
    of `auxiliary` is a variable that stands for a long sum, and the last rows define them.
    `row_names` are those of the constraints' multipliers. The problem's own objective is `sign`
    times this one.
    """

    factor: Sparse
    cost: np.ndarray
    offset: float
    matrix: Sparse
    constant: np.ndarray
    equal: np.ndarray
    forms: Sparse
    pooling: Sparse
    loading: Sparse
    columns: Mapping[Symbol, Block] = field(default_factory=dict)
    rows: tuple[Block, ...] = ()
    auxiliary: tuple[Symbol, ...] = ()
    row_names: tuple[str, ...] = ()
    sign: int = 1
    side: str = "primal"
    curves: tuple[Curve, ...] = ()

    def variables(self, x: np.ndarray) -> Values:
        own = (variable for variable in self.columns if variable not in self.auxiliary)
        return {variable.name: self.columns[variable].take(x) for variable in own}

    def multipliers(self, z: np.ndarray) -> Values:
        return {name: rows.take(z) for name, rows in zip(self.row_names, self.rows, strict=False)}

    def solution(self, values: Mapping[str, np.ndarray]) -> PrimalDual:
        """The inverse of `variables` and `multipliers`."""
        x, z = np.zeros(len(self.cost)), np.zeros(len(self.constant))
        for variable in self.columns.keys() - self.auxiliary:
            self.columns[variable].put(x, values[variable.name])
        for name, block in zip(self.row_names, self.rows, strict=False):
            block.put(z, values[name])
        # The row of an auxiliary variable u reads (a sum) − u = 0.
        if count := sum(len(self.columns[u].entries) for u in self.auxiliary):
            x[-count:] = self.violation(x)[-count:]
            z[-count:] = (self.gradient(x) + self.matrix.T @ z)[-count:]
        return PrimalDual(x, z)

    @property
    def has_quadratic_rows(self) -> bool:
        return bool(self.loading.nnz)

    @property
    def needs_cones(self) -> bool:
        return self.has_quadratic_rows or bool(self.curves)

    def gradient(self, x: np.ndarray) -> np.ndarray:
        """Of the objective, without its curves."""
        return self.factor.T @ (self.factor @ x) + self.cost

    def violation(self, x: np.ndarray) -> np.ndarray:
        """g(x)."""
        squares = self.loading @ (self.pooling @ (self.forms @ x) ** 2)
        curved = sum(c.loading @ c.local(x).value for c in self.curves if c.loading.nnz)
        return self.matrix @ x + self.constant + squares + curved

    def with_rows(self, matrix: Sparse, constant: np.ndarray, equal: bool = False) -> Program:
        def extended(loading: Sparse) -> Sparse:
            nothing = sparse.csr_array((len(constant), loading.shape[1]))
            return sparse.vstack([loading, nothing], format="csr")

        return replace(
            self,
            matrix=sparse.vstack([self.matrix, matrix], format="csr"),
            constant=np.append(self.constant, constant),
            equal=np.append(self.equal, np.full(len(constant), equal)),
            loading=extended(self.loading),
            curves=tuple(replace(curve, loading=extended(curve.loading)) for curve in self.curves),
        )


def hessian(factor: Sparse) -> Sparse:
    """FᵀF, exactly symmetric."""
    matrix = matmul(factor.T, factor)
    return (matrix + matrix.T) / 2


def diagonal(values: np.ndarray) -> Sparse:
    places = np.arange(len(values) + 1)
    return sparse.csr_array((values, places[:-1], places), shape=(len(values),) * 2, dtype=float)


def matmul(left: Sparse, right: Sparse) -> Sparse:
    """left·right, by BLAS where both are nearly full: a sparse product is far slower there."""
    if all(10 * matrix.nnz > prod(matrix.shape) for matrix in (left, right)):
        return sparse.csr_array(left.toarray() @ right.toarray())
    return sparse.csr_array(left @ right)
