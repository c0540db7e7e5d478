"""A primal with a block for each sample, in numbers.

Arrays have the blocks along their last axis, so that one NumPy call serves them all.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmopt._data import Matrix


class Design(NamedTuple):
    """Score c of each block is matrix @ shared[places[c]]. Each row of `places` is a range."""

    matrix: Matrix
    places: np.ndarray


class Curve(NamedTuple):
    """Σ weights·F(rows[places]). `function` gives F, F′ and F″, perhaps only for positive rows."""

    places: np.ndarray
    weights: np.ndarray
    function: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
    needs_sign: bool = False


@dataclass(frozen=True, eq=False)
class Blocks:
    """Row r of block i is Σ_c slopes[r, c, i]·column c + constants[r, i].

    The columns are the block's own variables, each at a cost, and then its scores. A row that does
    not apply to a block is not `live`, and has no slopes.
    """

    designs: tuple[Design, ...]
    slopes: np.ndarray
    constants: np.ndarray
    live: np.ndarray
    costs: np.ndarray

    def __len__(self) -> int:
        return self.constants.shape[1]

    def columns(self, shared: np.ndarray, own: np.ndarray) -> np.ndarray:
        scores = ((matrix @ shared[places].T).T for matrix, places in self.designs)
        return np.concatenate([own, *scores])

    def rows(self, columns: np.ndarray) -> np.ndarray:
        """The rows, without their constants."""
        return np.einsum("rci,ci->ri", self.slopes, columns)

    def pulls(self, multipliers: np.ndarray) -> np.ndarray:
        """The gradient of Σ multipliers·rows in the columns."""
        return np.einsum("rci,ri->ci", self.slopes, multipliers)

    def on_shared(self, pulls: np.ndarray, size: int) -> np.ndarray:
        """A gradient in the columns, as one in the shared variables."""
        gradient, first = np.zeros(size), len(self.costs)
        for matrix, places in self.designs:
            gradient[places] += pulls[first : (first := first + len(places))] @ matrix
        return gradient


@dataclass(frozen=True, eq=False)
class BlockProgram:
    """min ½·sharedᵀ·hessian·shared + Σ costs·variables + offset + curves, subject to the rows.

    The variables are the shared ones, and then the blocks' own. The rows are the shared ones,
    matrix·shared + coupling·own + constants, and then those of the blocks. The inequalities are the
    last shared rows and the first of the blocks, so that they are one slice. Only the shared rows
    in `coupled` have a `coupling`. `kinds` says what each shared row is, and each row of a block.
    """

    hessian: np.ndarray
    costs: np.ndarray
    offset: float
    matrix: Matrix
    constants: np.ndarray
    coupled: np.ndarray
    coupling: np.ndarray
    kinds: np.ndarray
    blocks: Blocks
    curves: tuple[Curve, ...]

    @cached_property
    def curved(self) -> np.ndarray:
        """The places of all curves' rows."""
        return np.concatenate([np.empty(0, dtype=int), *(curve.places for curve in self.curves)])

    def along_curves(self, arguments: np.ndarray) -> np.ndarray:
        """Each term of the curves, its slope and its curvature. NaN outside their domain."""
        numbers, first = np.empty((3, len(arguments))), 0
        for places, weights, function, needs_sign in self.curves:
            own = slice(first, first := first + len(places))
            inside = np.where(arguments[own] > 0, arguments[own], np.nan)
            numbers[:, own] = function(inside if needs_sign else arguments[own])
            numbers[:, own] *= weights
        return numbers

    @cached_property
    def all_costs(self) -> np.ndarray:
        return np.append(self.costs, self.blocks.costs)

    @cached_property
    def all_constants(self) -> np.ndarray:
        return np.append(self.constants, self.blocks.constants)

    @property
    def inequalities(self) -> slice:
        shared, own = np.split(self.kinds == "inequality", [len(self.constants)])
        return slice(int((~shared).sum()), len(shared) + int(own.sum()) * len(self.blocks))

    def split(self, variables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shared variables, and the own ones."""
        size = len(self.costs)
        return variables[:size], variables[size:].reshape(self.blocks.costs.shape)

    def split_rows(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        count = len(self.constants)
        return rows[:count], rows[count:].reshape(self.blocks.constants.shape)

    def rows(self, variables: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """A·variables: the rows without their constants. `columns` saves a pass over the data."""
        shared, own = self.split(variables)
        top = self.matrix @ shared
        if len(self.coupled):
            top[self.coupled] += self.coupling @ own.ravel()
        columns = self.blocks.columns(shared, own) if columns is None else columns
        return np.append(top, self.blocks.rows(columns))

    def gradient(self, variables: np.ndarray) -> np.ndarray:
        """That of the objective without its curves."""
        gradient = self.all_costs.copy()
        gradient[: len(self.costs)] += self.hessian @ variables[: len(self.costs)]
        return gradient

    def pulls(self, multipliers: np.ndarray) -> np.ndarray:
        """Aᵀ·multipliers."""
        top, rest = self.split_rows(multipliers)
        pulls = self.blocks.pulls(rest)
        own = pulls[: len(self.blocks.costs)].ravel()
        if len(self.coupled):
            own += top[self.coupled] @ self.coupling
        return np.append(top @ self.matrix + self.blocks.on_shared(pulls, len(self.costs)), own)
