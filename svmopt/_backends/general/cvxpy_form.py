"""A program as a cvxpy problem: for a solver, or for a person to go on with."""

from typing import Any

import numpy as np

from svmopt._backends.qp.program import Program, Sparse, hessian

Family = tuple[np.ndarray, Any]  # which rows a cvxpy constraint holds, and that constraint


def for_solver(program: Program, x: Any, quadratic: bool) -> tuple[Any, list[Family]]:
    """The problem in the vector x. `quadratic` allows a matrix P in the objective."""
    import cvxpy

    cones, norms = [], None
    if program.has_quadratic_rows:
        norms = cvxpy.Variable(program.pooling.shape[0])
        cones = [square <= norms[k] for k, square in enumerate(_squared_norms(program, x))]
    values, needed = _curved(program, x)
    kinds = (rows for rows in (program.equal, ~program.equal) if rows.any())
    families = [(rows, _constraint(program, rows, x, norms, values)) for rows in kinds]
    objective = cvxpy.Minimize(_objective(program, x, values, quadratic))
    # SCS takes no problem without a constraint.
    constraints = [family[1] for family in families] or [cvxpy.Variable() == 0]
    return cvxpy.Problem(objective, [*cones, *constraints, *needed]), families


def as_cvxpy(program: Program) -> Any:
    """A cvxpy.Problem with the problem's own variables, sense and order of constraints."""
    import cvxpy

    pieces = [
        cvxpy.vec(cvxpy.Variable(block.shape, name=symbol.name.lstrip("#")), "C")[block.entries]
        for symbol, block in program.columns.items()
        if len(block.entries)
    ]
    x = cvxpy.hstack(pieces)
    norms = cvxpy.hstack(_squared_norms(program, x)) if program.has_quadratic_rows else None
    blocks = (block for block in program.rows if len(block.entries))
    values, needed = _curved(program, x)
    constraints = [_constraint(program, block.span, x, norms, values) for block in blocks]
    value = _objective(program, x, values, False) + program.offset
    objective = cvxpy.Minimize(value) if program.sign > 0 else cvxpy.Maximize(-value)
    return cvxpy.Problem(objective, [*constraints, *needed])


def _curved(program: Program, x: Any) -> tuple[list[Any], list[Any]]:
    """The values of each curve, and the cones that they need."""
    import cvxpy

    values, cones = [], []
    for curve in program.curves:
        entries = cvxpy.reshape(curve.matrix @ x, curve.constant.shape, "C") + curve.constant
        scale = entries[:, -1:] if curve.peaks()[:, -1].any() else curve.constant[:, -1:]
        value, needed = curve.function.for_cvxpy(entries[:, :-1], scale, curve.order)
        values.append(cvxpy.vec(value, "C"))
        cones += needed
    return values, cones


def _objective(program: Program, x: Any, values: list[Any], quadratic: bool) -> Any:
    curved = (
        c.cost @ value for c, value in zip(program.curves, values, strict=True) if c.cost.any()
    )
    return sum(curved, _half_square(program.factor, x, quadratic) + program.cost @ x)


def _constraint(
    program: Program, rows: np.ndarray | slice, x: Any, norms: Any, values: list[Any]
) -> Any:
    """Always g = 0 or g ≤ 0, which fixes the sign of cvxpy's multiplier."""
    g = program.matrix[rows] @ x + program.constant[rows]
    if program.loading[rows].nnz:
        g = g + program.loading[rows] @ norms
    for curve, value in zip(program.curves, values, strict=True):
        if curve.loading[rows].nnz:
            g = g + curve.loading[rows] @ value
    return g == 0 if program.equal[rows].all() else g <= 0


def _squared_norms(program: Program, x: Any) -> list[Any]:
    import cvxpy

    runs = np.split(program.pooling.indices, program.pooling.indptr[1:-1])
    return [cvxpy.sum_squares(program.forms[run] @ x) for run in runs]


def _half_square(factor: Sparse, x: Any, quadratic: bool) -> Any:
    """½‖Fx‖². Rows go into a matrix P = FᵀF only where that is not much larger than they are."""
    import cvxpy

    lengths = np.diff(factor.indptr)
    long = factor[lengths > 1]
    small = np.count_nonzero(np.bincount(long.indices)) ** 2 <= 4 * long.nnz
    merged = ((lengths == 1) | small) & quadratic
    value = 0 if merged.all() else cvxpy.sum_squares(factor[~merged] @ x)
    if merged.any():
        value = value + cvxpy.quad_form(x, hessian(factor[merged]), assume_PSD=True)
    return value / 2
