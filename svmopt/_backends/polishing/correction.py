"""Polish a solution: guess the active rows, solve their linear system, and correct the guess.

Inactive multipliers come out exactly 0, and a value that a bound or a cost fixes exactly that.
"""

import math
import time
from dataclasses import replace

import numpy as np
from scipy import sparse

from svmopt._backends.polishing.active_set import ABSOLUTE_ROUNDING, RELATIVE_ROUNDING, solve_active
from svmopt._backends.polishing.corners import with_corners_fixed
from svmopt._backends.polishing.proximal import proximal_round
from svmopt._backends.qp.program import PrimalDual, Program, Sparse, diagonal
from svmopt._backends.reductions.chain import ReductionChain
from svmopt._backends.reductions.units import Equilibration

_CORRECTIONS = 6
_PENALTIES = 10.0 ** np.arange(2, 14)
_LINEARISATIONS = 8
_SHARES = 0.5 ** np.arange(12)
_NOISE = 1e-13


def polish_in_units(
    equilibration: Equilibration,
    start: PrimalDual,
    deadline: float = math.inf,
    brief: bool = False,
) -> PrimalDual:
    """Polish a solution of `equilibration.program`, in units in which it is of size 1."""
    units = equilibration.around(start.x)
    scaled = ReductionChain(equilibration.program).then(units)
    return scaled.invert(polish(scaled.problem, units.scaled(start), deadline, brief))


def polish(
    program: Program, start: PrimalDual, deadline: float = math.inf, brief: bool = False
) -> PrimalDual:
    """Polish `start`, whose entries should be of size 1. `brief` gives up soon on a poor guess."""
    penalties = _PENALTIES[:2] if brief else _PENALTIES
    solution = PrimalDual(start.x, np.where(program.equal, start.z, np.maximum(start.z, 0)))
    with np.errstate(all="ignore"):
        if not program.needs_cones:
            return _polish_linear_rows(program, solution, penalties, deadline)
        fixed = with_corners_fixed(program, solution.x)
        z = np.append(solution.z, np.zeros(len(fixed.constant) - len(solution.z)))
        x, z = _newton(fixed, PrimalDual(solution.x, z), penalties, deadline)
    return PrimalDual(x, z[: len(solution.z)])


def _newton(
    program: Program, solution: PrimalDual, penalties: np.ndarray, deadline: float
) -> PrimalDual:
    """Solve quadratic models in turn. A step that leaves an atom's domain is shortened."""

    def is_smooth(x: np.ndarray) -> bool:
        return all(np.isfinite(part).all() for c in program.curves for part in c.local(x)[:2])

    for _ in range(_LINEARISATIONS if is_smooth(solution.x) else 0):
        x, z = _polish_linear_rows(_linearised(program, solution), solution, penalties, deadline)
        step = x - solution.x
        share = next((share for share in _SHARES if is_smooth(solution.x + share * step)), 0.0)
        solution = PrimalDual(x if share == 1 else solution.x + share * step, z)
        # The error of a linearisation is the square of this step.
        if np.abs(step).max() < 1e-9 or not share:
            break
    return solution


def _linearised(program: Program, at: PrimalDual) -> Program:
    """The SQP model: tangents for curved rows, with all curvature moved into the objective."""
    values = program.forms @ at.x
    tangents = program.loading @ (program.pooling @ diagonal(2 * values) @ program.forms)
    weights = 2 * program.pooling.T @ (program.loading.T @ at.z)
    roots = [diagonal(np.sqrt(np.maximum(weights, 0))) @ program.forms]
    cost, constant = (
        program.cost,
        program.constant - program.loading @ (program.pooling @ values**2),
    )
    for curve in program.curves:
        slopes = curve.tangents(local := curve.local(at.x))
        roots.append(curve.root(local, curve.cost + curve.loading.T @ at.z))
        cost, tangents = cost + slopes.T @ curve.cost, tangents + curve.loading @ slopes
        constant = constant + curve.loading @ (local.value - slopes @ at.x)
    curvature = sparse.vstack(roots, format="csr")
    return replace(
        program,
        factor=sparse.vstack([program.factor, curvature], format="csr"),
        cost=cost - curvature.T @ (curvature @ at.x),
        matrix=program.matrix + tangents,
        constant=constant,
        loading=sparse.csr_array(program.loading.shape),
        curves=(),
    )


def _polish_linear_rows(
    program: Program, solution: PrimalDual, penalties: np.ndarray, deadline: float
) -> PrimalDual:
    active = program.equal | (solution.z > -program.violation(solution.x))
    for sigma in penalties:
        if time.monotonic() > deadline:
            break
        if exact := _corrected(program, active, solution):
            return _tidied(program, exact)
        solution = proximal_round(program, solution, sigma, deadline)
        active = program.equal | (solution.z > 0)
    return solution


def _corrected(program: Program, active: np.ndarray, near: PrimalDual) -> PrimalDual | None:
    """Add violated rows and drop negative multipliers, for as long as they get fewer."""
    faults = math.inf
    for _ in range(_CORRECTIONS):
        if (trial := solve_active(program, active, near)) is None:
            return None
        violated = ~active & (program.violation(trial.x) > _row_rounding(program, trial.x))
        negative = ~program.equal & (trial.z < 0) & ~_is_noise(trial.z)
        wrong = violated | negative
        if not wrong.any():
            return trial
        if wrong.sum() >= faults:
            return None
        active, faults = active ^ wrong, wrong.sum()
    return None


def _row_rounding(program: Program, x: np.ndarray) -> np.ndarray:
    bounds = np.diff(program.matrix.indptr) == 1
    terms = abs(program.matrix) @ np.abs(x) + np.abs(program.constant)
    return RELATIVE_ROUNDING * terms + np.where(bounds, _NOISE, ABSOLUTE_ROUNDING)


def _is_noise(z: np.ndarray) -> np.ndarray:
    """The multipliers that are as good as 0 beside the largest."""
    return np.abs(z) <= _NOISE * min(1, np.abs(z).max(initial=0))


def _tidied(program: Program, solution: PrimalDual) -> PrimalDual:
    """Clear rounding error from degenerate rows, which are tight and have a multiplier of 0."""
    x = np.where(np.abs(solution.x) < 10 * ABSOLUTE_ROUNDING, 0.0, solution.x)
    z = np.where(_is_noise(solution.z), 0.0, solution.z)
    x = _snapped(x, program.matrix, program.constant)
    linear = np.bincount(program.factor.indices, minlength=len(x)) == 0
    costs = sparse.csr_array(program.matrix[z != 0].T)[linear]
    z[z != 0] = _snapped(z[z != 0], costs, program.cost[linear])
    return PrimalDual(x, z)


def _snapped(values: np.ndarray, matrix: Sparse, constant: np.ndarray) -> np.ndarray:
    """Meet exactly each equation with one unknown that is met but for rounding."""
    alone = np.flatnonzero(np.diff(matrix.indptr) == 1)
    places = matrix.indices[matrix.indptr[alone]]
    exact = 0.0 - constant[alone] / matrix.data[matrix.indptr[alone]]
    close = np.abs(values[places] - exact) <= _NOISE * np.where(exact, np.abs(exact), 1)
    values = values.copy()
    values[places[close]] = exact[close]
    return values
