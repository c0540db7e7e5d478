"""Change the units of columns, rows and objective, so that a solver sees numbers near 1.

Each feature gets units of its own, but the samples of a block share theirs. Every unit is a power
of two, so nothing is rounded on the way there or back.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from svmopt._algebra import CLASS, SAMPLE
from svmopt._backends.qp.program import Block, PrimalDual, Program, Sparse, diagonal
from svmopt._backends.reductions.chain import Invert

# How much constants and costs count in the fit, beside the matrix.
_MARGIN_WEIGHT = 0.05


@dataclass(frozen=True)
class Units:
    """x = columns·x′, g′ = rows·g and f′ = objective·f."""

    columns: np.ndarray
    rows: np.ndarray
    objective: float

    def apply(self, program: Program) -> tuple[Program, Invert]:
        columns, rows = diagonal(self.columns), diagonal(self.rows)
        loading = rows @ program.loading
        norms = _power_of_two(
            np.sqrt(_largest(loading.tocoo().col, loading.data, loading.shape[1]))
        )
        scaled = replace(
            program,
            factor=program.factor @ columns * np.sqrt(self.objective),
            cost=program.cost * self.columns * self.objective,
            offset=program.offset * self.objective,
            matrix=rows @ program.matrix @ columns,
            constant=program.constant * self.rows,
            forms=diagonal(program.pooling.T @ norms) @ program.forms @ columns,
            loading=loading @ diagonal(norms**-2),
            curves=tuple(
                c.in_units(self.columns, self.rows, self.objective) for c in program.curves
            ),
        )
        return scaled, self.invert

    def scaled(self, solution: PrimalDual) -> PrimalDual:
        return PrimalDual(solution.x / self.columns, solution.z * self.objective / self.rows)

    def invert(self, solution: PrimalDual) -> PrimalDual:
        return PrimalDual(solution.x * self.columns, solution.z * self.rows / self.objective)


class Equilibration:
    """Units that bring the matrix near 1. They leave open the size of x and of the objective."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._column_groups = _groups(program.columns.values(), len(program.cost))
        self._row_groups = _groups(program.rows, len(program.constant))
        self._peaks = _peaks(program.matrix, self._row_groups, self._column_groups)
        constants = _largest(self._row_groups, program.constant, self._peaks.shape[0])
        costs = _largest(self._column_groups, program.cost, self._peaks.shape[1])
        rows, columns = _log_fit(self._peaks, constants, costs)
        self._rows, self._columns = rows[self._row_groups], columns[self._column_groups]

    def guessed(self, boost: float = 1.0) -> Units:
        """Units from the data alone. `boost` says how much larger the optimum may be."""
        program, columns = self.program, self._columns
        size = np.abs(program.constant * self._rows).max(initial=0)
        cost = np.abs(program.cost * columns).max(initial=0)
        curvatures = _column_squares(program.factor) * columns**2
        curvatures = curvatures[curvatures > 0] if curvatures.any() else np.ones(1)
        if not size:
            size = cost / curvatures.min() * boost if cost else 1.0
            return self._units(size, size * cost or 1.0)
        return self._units(
            size, boost * (size * cost or size**2 * np.exp(np.log(curvatures).mean()))
        )

    def around(self, x: np.ndarray) -> Units:
        """Units in which this approximate solution is of size 1."""
        program = self.program
        size = np.abs(x / self._columns).max(initial=0)
        value = np.sum((program.factor @ x) ** 2) + np.abs(program.cost) @ np.abs(x)
        value += sum(np.nansum(abs(c.cost * c.local(x).value)) for c in program.curves)
        if not (1e-100 < size < 1e100 and 1e-200 < value < 1e200):
            return self.guessed()
        return self._units(size, value / np.sqrt(max(1, len(self._rows))))

    def _units(self, size: float, value: float) -> Units:
        program, groups = self.program, self._column_groups
        objective = float(_power_of_two(np.sqrt(np.array(1 / value))) ** 2)
        # A variable with a large cost or curvature stays small, whatever the rows would allow.
        alone = program.factor[np.diff(program.factor.indptr) == 1]
        in_rows = program.pooling.T @ _column_peaks(diagonal(self._rows / size) @ program.loading)
        curvatures = objective * _column_squares(alone) + program.forms.power(2).T @ in_rows
        unit_costs = np.maximum(np.sqrt(curvatures), objective * np.abs(program.cost))
        natural = _largest(groups, size * self._columns, self._peaks.shape[1])
        group_costs = _largest(groups, unit_costs, len(natural))
        columns = _power_of_two(natural / np.maximum(1, natural * group_costs))
        rows = 1 / _power_of_two(_column_peaks((self._peaks @ diagonal(columns)).T))
        return Units(columns[groups], rows[self._row_groups], objective)


def _groups(blocks: Iterable[Block], length: int) -> np.ndarray:
    """A number for each entry, which those share that differ only in sample or class."""
    groups, used = np.zeros(length, dtype=int), 1
    for block in blocks:
        group, count = np.zeros(len(block.entries), dtype=int), 1
        for axis, size, positions in zip(block.axes, block.shape, block.positions, strict=True):
            if axis not in (SAMPLE, CLASS):
                group, count = group * size + positions, count * size
        groups[block.span], used = used + group, used + count
    return np.unique(groups, return_inverse=True)[1]


def _peaks(matrix: Sparse, rows: np.ndarray, columns: np.ndarray) -> Sparse:
    """The largest magnitude in each group of rows and group of columns."""
    entries = matrix.tocoo()
    shape = (rows.max(initial=0) + 1, columns.max(initial=0) + 1)
    cells, which = np.unique(
        rows[entries.row] * shape[1] + columns[entries.col], return_inverse=True
    )
    return sparse.csr_array(
        (_largest(which, entries.data, len(cells)), divmod(cells, shape[1])), shape
    )


def _log_fit(peaks: Sparse, constants: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, ...]:
    """Curtis and Reid's scaling: the least squares of the logarithms of the scaled entries."""
    height, width = peaks.shape
    blocks = [[peaks, sparse.csr_array(constants[:, None])], [sparse.csr_array(costs[None]), None]]
    entries = sparse.block_array(blocks, format="coo")
    weights = np.where((entries.row == height) | (entries.col == width), _MARGIN_WEIGHT, 1.0)
    unknowns = np.concatenate([entries.row, height + 1 + entries.col])
    places = (np.tile(np.arange(entries.nnz), 2), unknowns)
    system = sparse.csr_array((np.tile(weights, 2), places), (entries.nnz, height + width + 2))
    logs = sparse.linalg.lsqr(
        system, -weights * np.log(entries.data), atol=1e-9, btol=1e-9, iter_lim=500
    )[0]
    return np.exp(logs[:height]), np.exp(logs[height + 1 : -1])


def _largest(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    largest = np.zeros(count)
    np.maximum.at(largest, groups, np.abs(values))
    return largest


def _column_peaks(matrix: Sparse) -> np.ndarray:
    entries = matrix.tocoo()
    return _largest(entries.col, entries.data, matrix.shape[1])


def _column_squares(matrix: Sparse) -> np.ndarray:
    return np.bincount(matrix.indices, matrix.data**2, minlength=matrix.shape[1])


def _power_of_two(values: np.ndarray) -> np.ndarray:
    """The nearest, and 1 for 0."""
    return 2.0 ** np.round(np.log2(np.where(values > 0, values, 1.0)))
