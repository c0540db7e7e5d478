"""Look for a ray that proves a problem infeasible or unbounded, by solving a further program."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import sparse

from svmopt._backends.general.solvers import run_in_worker
from svmopt._backends.general.workspace import Workspace
from svmopt._backends.interface import Request
from svmopt._backends.polishing.correction import polish
from svmopt._backends.qp.program import PrimalDual, Program, Sparse
from svmopt._errors import TooLargeError
from svmopt._evaluate import Point, Ray

_TOLERANCE = 1e-10


def ray_search(request: Request) -> Iterator[Ray]:
    """Rays come from the primal's own rows, whichever side a solver failed on.

    Through `request.shared`, all back ends draw on one such iterator, so the search runs once.
    """
    if request.watch.expired:
        return
    with suppress(TooLargeError):
        workspace = request.shared(Workspace)
        chain, equilibration = workspace.posed("primal")
        scaled = chain.then(units := equilibration.guessed())
        program = scaled.problem
        start = np.zeros(len(program.cost))
        if np.where(program.equal, program.constant != 0, program.constant > 0).any():
            for x, z in _vertices(request, least_violation(program)):
                start, z = scaled.invert_last(PrimalDual(x[:-1], _contradiction(program, z)))
                if x[-1] > 0:
                    yield Ray("infeasible", Point(program.multipliers(z)))

        def point(x: np.ndarray) -> Point:
            return workspace.data.invert(Point(program.variables(x)))

        for x, _ in _vertices(request, _steepest_recession(program)):
            if program.cost @ x < 0:
                direction = point(x * units.columns).minus(point(np.zeros_like(x)))
                yield Ray("unbounded", direction, point(start))


def _vertices(request: Request, program: Program) -> Iterator[PrimalDual]:
    """The simplex method comes first, because its witness names the fewest samples."""
    for solver in ("clarabel",) if program.needs_cones else ("highs", "clarabel"):
        if request.watch.expired:
            return
        if solution := run_in_worker(request, program, solver, _TOLERANCE).solution:
            with request.watch.timing("solve"):
                polished = polish(program, solution, request.watch.deadline)
            yield polished


def least_violation(program: Program) -> Program:
    """Minimise t ≥ 0, a last column by which every row may be missed.

    If t > 0 at the optimum, the multipliers add the rows up to a contradiction. Otherwise the
    other columns are a feasible point. The equalities' rows come once more at the end, negated.
    """
    equal = program.equal
    rows = program.with_rows(-program.matrix[equal], -program.constant[equal])
    rows = rows.with_rows(sparse.csr_array((1, len(program.cost))), np.zeros(1))
    count, width = rows.matrix.shape

    def widened(matrix: Sparse) -> Sparse:
        return sparse.hstack([matrix, sparse.csr_array((matrix.shape[0], 1))], format="csr")

    curves = (curve for curve in rows.curves if curve.loading.nnz)
    return replace(
        rows,
        factor=sparse.csr_array((0, width + 1)),
        cost=np.append(np.zeros(width), 1.0),
        matrix=sparse.hstack([rows.matrix, sparse.csr_array(-np.ones((count, 1)))], format="csr"),
        equal=np.zeros(count, dtype=bool),
        forms=widened(rows.forms),
        curves=tuple(replace(c, matrix=widened(c.matrix), cost=0 * c.cost) for c in curves),
    )


def _contradiction(program: Program, z: np.ndarray) -> np.ndarray:
    """The program's multipliers, from those of `least_violation`."""
    own = z[: len(program.equal)].copy()
    own[program.equal] -= z[len(own) : -1]
    return own


def _steepest_recession(program: Program) -> Program:
    """Minimise costᵀd over the d in the unit box that raise no row, and move no square or atom."""
    width = len(program.cost)
    arguments = (curve.matrix for curve in program.curves)
    flat = sparse.vstack([program.factor, program.forms, *arguments], format="csr")
    box = sparse.vstack([sparse.eye_array(width), -sparse.eye_array(width)], format="csr")
    cone = replace(
        program,
        factor=sparse.csr_array((0, width)),
        constant=np.zeros_like(program.constant),
        loading=sparse.csr_array(program.loading.shape),
        curves=(),
    )
    return cone.with_rows(flat, np.zeros(flat.shape[0]), True).with_rows(box, -np.ones(2 * width))
