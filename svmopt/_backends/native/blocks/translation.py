"""Translate a primal and its data into a `BlockProgram`, and a solution of that back again."""

from dataclasses import replace
from functools import partial
from math import prod

import numpy as np
from scipy import sparse

from svmopt._algebra import ONE, ZERO, Expr, Kind
from svmopt._backends.native.blocks.program import BlockProgram, Blocks, Curve, Design
from svmopt._backends.native.blocks.structure import (
    Column,
    Rows,
    Structure,
    block_index,
    inner_index,
)
from svmopt._backends.native.spans import end_of, spans
from svmopt._data import Matrix, dense
from svmopt._evaluate import Evaluator, Values

# From this share of non-zeros on, BLAS beats sparse products.
_DENSE_ENOUGH = 0.07

Chosen = slice | np.ndarray


class Translation:
    """`frame` is the program without its blocks, which `blocks` makes for any chosen samples.

    Until then their coefficients stay as evaluated, and one that all samples share takes no room.
    """

    def __init__(self, structure: Structure, at: Evaluator) -> None:
        """`at` holds the values of any variables that the structure takes as given."""
        binding = at.binding
        self._structure, self._binding = structure, binding
        self._value, self._block = at.value, block_index(structure.axis)
        self.count = binding.lengths[structure.axis]
        self._own = [column for column in structure.columns if column.design is None]
        self._shared = spans({v: binding.shape(v.axes) for v in structure.shared})
        self._columns = spans({c: self._shape(c) for c in structure.columns})
        in_order = sorted(structure.rows, key=lambda rows: rows.kind != "inequality")
        self._top = [rows for rows in reversed(in_order) if not rows.in_blocks]
        families = [rows for rows in in_order if rows.in_blocks]
        self._families = spans({rows: self._shape(rows) for rows in families})
        self._designs = [self._design(c) for c in structure.columns if c.design is not None]
        self._numbers = [self._family(rows) for rows in families]
        self._costs = self._own_slopes(structure.linear)
        self._applies: list[np.ndarray] = []
        self.frame = self._frame()

    def blocks(self, chosen: Chosen) -> Blocks:
        designs = tuple(Design(_taken(matrix, chosen), places) for matrix, places in self._designs)
        count = len(range(self.count)[chosen]) if isinstance(chosen, slice) else len(chosen)
        height, width = end_of(self._families), end_of(self._columns)
        slopes, constants = np.zeros((height, width, count)), np.empty((height, count))
        live = np.empty((height, count), dtype=bool)
        for (rows, span), numbers in zip(self._families.items(), self._numbers, strict=True):
            roots, constant = (_flat(part[..., chosen], count) for part in numbers[:2])
            for column, values in numbers[2].items():
                part = values[..., chosen].reshape(len(roots), -1, count)
                np.multiply(part, roots[:, None], out=slopes[span, self._columns[column]])
            constant = constant * roots
            fails = constant > 0 if rows.kind == "inequality" else constant != 0
            live[span] = slopes[span].any(axis=1) | fails
            constants[span] = np.where(live[span], constant, -float(rows.kind == "inequality"))
        costs = [np.empty((0, count)), *(_flat(cost[..., chosen], count) for cost in self._costs)]
        return Blocks(designs, slopes, constants, live, np.concatenate(costs))

    def block_costs(self) -> np.ndarray:
        """The sum of the magnitudes of each block's costs."""
        parts = (np.abs(_flat(cost, self.count)).sum(axis=0) for cost in self._costs)
        return sum(parts, np.zeros(self.count))

    def program(self, chosen: Chosen) -> BlockProgram:
        return replace(self.frame, blocks=self.blocks(chosen))

    def values(
        self, shared: np.ndarray, own: np.ndarray, top: np.ndarray, multipliers: np.ndarray
    ) -> Values:
        """By name, given the variables and the multipliers of the shared rows and the blocks'."""
        shape = self._binding.shape
        values = {v.name: shared[span].reshape(shape(v.axes)) for v, span in self._shared.items()}
        for column in self._own:
            array = own[self._columns[column]].reshape(*self._shape(column), self.count)
            values[column.variable.name] = np.moveaxis(array, -1, column.place or 0)
        for rows, span in self._families.items():
            if rows.multiplier:
                array = multipliers[span].reshape(*self._shape(rows), self.count)
                place = rows.indices.index(self._block)
                values[rows.multiplier.name] = np.moveaxis(array, -1, place)
        first = 0
        for rows, applies in zip(self._top, self._applies, strict=True):
            array = np.zeros(len(applies))
            array[applies] = top[first : (first := first + int(applies.sum()))]
            if rows.multiplier:
                values[rows.multiplier.name] = array.reshape(self._shape(rows))
        return values

    def _frame(self) -> BlockProgram:
        structure, size = self._structure, end_of(self._shared)
        matrices, constants, coupling, curves = [np.empty((0, size))], [], [], []
        kinds, coupled = list[str](), list[int]()
        for rows in self._top:
            weights = self._value(rows.weight, rows.indices).ravel()
            roots = _roots(rows, weights)
            matrix = self._jacobian(rows) * roots[:, None]
            constant = self._value(rows.constant, rows.indices).ravel() * roots
            fails = constant > 0 if rows.kind == "inequality" else constant != 0
            applies = matrix.any(axis=1) | fails
            if any(column in rows.slopes for column in self._own):
                own = np.hstack([part.reshape(len(roots), -1) for part in self._own_slopes(rows)])
                own *= roots[:, None]
                applies |= own.any(axis=1)
                coupled += range(len(kinds), len(kinds) + np.count_nonzero(applies))
                coupling += list(own[applies])
            self._applies.append(applies)
            curves += self._curve(rows, weights[applies], len(kinds))
            matrices.append(matrix[applies])
            constants += list(constant[applies])
            kinds += [rows.kind] * np.count_nonzero(applies)
        for rows, span in self._families.items():
            kinds += [rows.kind] * (span.stop - span.start)
            first = len(constants) + span.start * self.count
            curves += self._curve(rows, self._by_block(rows.weight, rows), first)
        matrix = np.vstack(matrices)
        is_thin = np.count_nonzero(matrix) < _DENSE_ENOUGH * matrix.size - 3000
        blocks = self.blocks(slice(1))
        return BlockProgram(
            np.vstack([matrices[0], *map(self._jacobian, structure.hessian)]),
            self._jacobian(structure.linear)[0],
            float(self._value(structure.linear.constant)),
            sparse.csr_array(matrix) if is_thin else matrix,
            np.array(constants),
            np.array(coupled, dtype=int),
            np.reshape(coupling, (len(coupled), len(blocks.costs) * self.count)),
            np.array(kinds, dtype=str),
            blocks,
            tuple(curves),
        )

    def _curve(self, rows: Rows, weights: np.ndarray, first: int) -> list[Curve]:
        if rows.kind in ("inequality", "equality"):
            return []
        used = np.flatnonzero(weights)
        if rows.call is None:
            return [Curve(first + used, np.ones(len(used)), lambda x: (x * x / 2, x, 1 + 0 * x))]
        function, order = rows.call.function, float(self._value(rows.call.order))
        numbers = partial(function.numbers, order=order)
        return [Curve(first + used, weights.ravel()[used], numbers, function.needs_sign)]

    def _family(self, rows: Rows) -> tuple[np.ndarray, np.ndarray, dict[Column, np.ndarray]]:
        """The factors on the rows, the constants, and the slopes."""
        roots = _roots(rows, self._by_block(rows.weight, rows))
        slopes = {c: self._by_block(slope, rows, c) for c, slope in rows.slopes.items()}
        return roots, self._by_block(rows.constant, rows), slopes

    def _design(self, column: Column) -> Design:
        variable, place, design = column
        span = self._shared[variable]
        places = np.arange(span.start, span.stop).reshape(self._binding.shape(variable.axes))
        if place is None or design is None:
            return Design(self._value(ONE, (self._block,))[:, None], places.reshape(-1, 1))
        places = np.moveaxis(places, place, -1).reshape(-1, places.shape[place])
        indices = (self._block, inner_index(variable.axes[place]))
        match design.terms:
            case [(1, [(symbol, found, 1)], ())] if found == indices:
                if symbol.kind is Kind.FEATURES:
                    return Design(self._binding.features, places)
        return Design(self._value(design, indices), places)

    def _jacobian(self, rows: Rows) -> np.ndarray:
        """The slopes of shared rows in the shared variables."""
        matrix = np.zeros((prod(self._shape(rows)), end_of(self._shared)))
        for column, slope in rows.slopes.items():
            if column.design is not None:
                values = self._value(slope, (*rows.indices, *column.indices))
                matrix[:, self._shared[column.variable]] = values.reshape(len(matrix), -1)
        return matrix

    def _own_slopes(self, rows: Rows) -> list[np.ndarray]:
        return [self._by_block(rows.slopes.get(c, ZERO), rows, c) for c in self._own]

    def _by_block(self, expr: Expr, *holders: Rows | Column) -> np.ndarray:
        indices = (i for holder in holders for i in holder.indices if i != self._block)
        return self._value(expr, (*indices, self._block))

    def _shape(self, holder: Rows | Column) -> tuple[int, ...]:
        """That of its entries in one block."""
        return self._binding.shape(tuple(i.axis for i in holder.indices if i != self._block))


def _roots(rows: Rows, weights: np.ndarray) -> np.ndarray:
    """A square takes its weight into its rows. Any other weight only says where they apply."""
    if rows.kind == "square":
        return np.sqrt(weights)
    return weights != 0 if rows.kind == "curve" else weights


def _flat(array: np.ndarray, count: int) -> np.ndarray:
    return array.reshape(-1, count)


def _taken(matrix: Matrix, chosen: Chosen) -> Matrix:
    part = matrix[chosen]
    if sparse.issparse(part) and part.nnz < _DENSE_ENOUGH * prod(part.shape):
        return part
    return np.ascontiguousarray(dense(part))
