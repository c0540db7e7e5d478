"""Programs whose kernel matrix is at hand: SMO finds the bounds that hold, and one solve the rest.

That solve depends only on which bounds hold, and accepts only a unique optimum. So the answer is
the same to the last bit whether SMO or another method found them, and from whatever start.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from svmopt._backends.native.duplicates import deduplicated
from svmopt._backends.native.feasible import feasible_start
from svmopt._backends.native.finish import ROUNDING, snapped
from svmopt._backends.native.groups import central_prices, extremes, groups_of, in_groups
from svmopt._backends.native.monitor import Monitor
from svmopt._backends.native.program import BoxProgram, Iterate, cost_unit
from svmopt._data import FeatureSpace

# SMO's relative violations. The rough one finds the objective's size. A solve follows each other.
_ROUGH_GOAL, _GOALS = 3e-2, (1e-4, 1e-6, 1e-9)
# A pass has a step for each variable, and at least this many.
_SHORTEST_PASS = 500
# A pivot below this share of the largest is taken for a singular matrix.
_LEAST_PIVOT = 1e-11
# Beyond this relative rounding of a cost, Xᵀu would give poor weights.
_MOST_LINEAR_NOISE = 1e-10
# A value or a cost must be this many roundings from its bound or from 0, or it may be on it.
_CLEARANCE = 100


@dataclass(frozen=True, eq=False)
class WholeKernel:
    """K + shift on the samples of `space`, where K is `matrix` at these `rows` and columns."""

    space: FeatureSpace
    matrix: np.ndarray
    rows: np.ndarray
    shift: float

    @cached_property
    def diagonal(self) -> np.ndarray:
        return self.matrix.diagonal()[self.rows] + self.shift

    def block(self, samples: np.ndarray) -> np.ndarray:
        rows = self.rows[samples]
        block = self.matrix.take(rows, axis=0).take(rows, axis=1)
        return np.add(block, self.shift, out=block) if self.shift else block

    def multiplier(self, samples: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """From coefficients of these samples, which may repeat, to the scores of all."""
        rows, count = self.rows[samples], len(self.matrix)
        few = self.matrix.take(rows, axis=0) if 4 * len(rows) < count else None

        def scores(u: np.ndarray) -> np.ndarray:
            products = np.bincount(rows, u, count) @ self.matrix if few is None else u @ few
            return products[self.rows] + self.shift * u.sum()

        return scores


def by_smo(
    program: BoxProgram, kernel: WholeKernel, near: np.ndarray, passes: int, monitor: Monitor
) -> Iterate | None:
    """The unique optimum, if SMO finds it with so many passes for each goal."""

    def solve(grouped: BoxProgram, start: np.ndarray) -> Iterate | None:
        groups, tried = groups_of(grouped), None
        if (values := feasible_start(grouped, groups, start)) is None:
            return None
        for guess in _guesses(grouped, groups, kernel, values, passes, monitor):
            guess = snapped(grouped, guess, _CLEARANCE)
            held = np.where(grouped.free(guess), np.inf, guess)
            if tried is not None and (held == tried).all():
                break
            if exact := _solved(grouped, kernel, guess):
                return exact
            tried = held
        return None

    return _in_plain_form(program, kernel, near, solve)


def settled(program: BoxProgram, kernel: WholeKernel, solution: Iterate) -> Iterate:
    """What `by_smo` would give, from another method's exact solution; or else that solution."""

    def solve(grouped: BoxProgram, values: np.ndarray) -> Iterate | None:
        return _solved(grouped, kernel, values)

    return _in_plain_form(program, kernel, solution.values, solve) or solution


def _in_plain_form(
    program: BoxProgram,
    kernel: WholeKernel,
    values: np.ndarray,
    solve: Callable[[BoxProgram, np.ndarray], Iterate | None],
) -> Iterate | None:
    """Solve in groups, and without duplicates."""
    if not (grouped := in_groups(program, values)):
        return None
    program, values, ungroup = grouped
    if merged := deduplicated(program, values, kernel.space.features):
        program, values, split = merged
    solution = solve(program, values)
    return solution and ungroup(split(solution) if merged else solution)


def _guesses(
    program: BoxProgram,
    groups: np.ndarray,
    kernel: WholeKernel,
    start: np.ndarray,
    passes: int,
    monitor: Monitor,
) -> Iterator[np.ndarray]:
    """SMO's values at each goal, or where it gives up short of one."""
    from svmopt._backends.native.compiled import optimise_pairs

    u = program.coefficients(start, len(kernel.rows))
    used = np.flatnonzero(u)
    gradient = program.gradient(start, kernel.multiplier(used)(u[used]))
    order = np.argsort(groups, kind="stable")
    part, values, gradient = program.take(order), start[order], gradient[order]
    starts = np.searchsorted(groups[order], np.arange(len(program.rhs) + 1))
    rows, hessian = kernel.rows[part.samples], np.empty((len(part), len(part)))
    np.fill_diagonal(hessian, kernel.diagonal[part.samples] * part.signs**2)
    source = (kernel.matrix, rows, part.signs, float(kernel.shift), np.zeros(len(part), bool))
    state = (hessian, part.diagonal, gradient, values, part.lower, part.upper, starts)

    def reaches(goal: float) -> bool:
        monitor.count(goal)
        for _ in range(passes):
            violation = goal * _unit(part, values, gradient)
            if optimise_pairs(*state, violation, max(len(part), _SHORTEST_PASS), source):
                return True
            monitor.check()
        return False

    goes_on = reaches(_ROUGH_GOAL)
    for goal in _GOALS:
        if goes_on:
            goes_on, guess = reaches(goal), np.empty(len(values))
            guess[order] = values
            yield guess


def _unit(program: BoxProgram, values: np.ndarray, gradient: np.ndarray) -> float:
    return cost_unit(program, values, values @ (gradient + program.linear) / 2 + program.constant)


def _solved(program: BoxProgram, kernel: WholeKernel, guess: np.ndarray) -> Iterate | None:
    """The optimum, if it is unique and has the same values on their bounds as the guess."""
    is_free = program.free(guess)
    free, values = np.flatnonzero(is_free), np.where(is_free, 0.0, guess)
    used = np.concatenate([free, np.flatnonzero(values)])
    scores_of, part = kernel.multiplier(program.samples[used]), program.take(free)
    is_priced = np.count_nonzero(part.rows, axis=1) > 0
    if (newton := _newton(part, kernel, is_priced)) is None:
        return None
    prices, signs = np.zeros(len(program.rhs)), program.signs[used]
    for is_last in (False, False, True):  # The solve, a refinement, and the result.
        scores = scores_of(signs * values[used])
        gradient = program.gradient(values, scores)
        costs, excess = gradient + prices @ program.rows, program.rows @ values - program.rhs
        if not is_last and len(free):
            step, change = newton(costs[free], excess[is_priced])
            values[free] += step
            prices[is_priced] += change
    if not is_priced.all():
        central = central_prices(*extremes(program, groups_of(program), values, gradient))
        prices = np.where(is_priced, prices, central)
        costs = gradient + prices @ program.rows

    sizes, squares = abs(values), program.signs**2 * abs(kernel.diagonal[program.samples])
    noise = ROUNDING * (np.sqrt(squares.max() * (squares @ sizes**2)) + abs(program.linear).max())
    room = np.minimum(values[free] - part.lower, part.upper - values[free])
    limits = np.where(is_free, noise, -_CLEARANCE * noise)
    if not (
        (program.violations(values, costs) <= limits).all()
        and (room > _CLEARANCE * ROUNDING * sizes.max()).all()
        and (abs(excess) <= ROUNDING * (abs(program.rows) @ sizes + abs(program.rhs))).all()
    ):
        return None
    if kernel.space.is_explicit and noise > _MOST_LINEAR_NOISE * _unit(program, values, gradient):
        return None
    return Iterate(values, prices, converged=True, exact=True, scores=scores)


def _newton(
    part: BoxProgram, kernel: WholeKernel, is_priced: np.ndarray
) -> Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]] | None:
    """From the costs and excesses to the steps that remove them. None if those are not unique."""
    if not len(part):
        return lambda costs, excess: (costs, excess)
    rows, hessian = part.rows[is_priced], kernel.block(part.samples)
    if (part.signs != 1).any():
        hessian *= part.signs
        hessian *= part.signs[:, None]
    hessian.flat[:: len(part) + 1] += part.diagonal
    # Adding this multiple of rowsᵀ·rows changes no solution, and makes a regular system definite.
    penalty = hessian.diagonal().max() or 1.0
    lower = blas.dsyrk(penalty, rows.T, beta=1.0, c=hessian.T, lower=True, overwrite_c=True)
    factor, failed = lapack.dpotrf(lower, lower=True, overwrite_a=True, clean=False)
    if failed or not factor.diagonal().min() ** 2 > _LEAST_PIVOT * penalty:
        return None
    responses = lapack.dpotrs(factor, rows.T, lower=True)[0]
    *_, inverse, singular = lapack.dgesv(rows @ responses, np.eye(len(rows)))

    def step(costs: np.ndarray, excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        unpriced = -lapack.dpotrs(factor, costs + (penalty * excess) @ rows, lower=True)[0]
        prices = inverse @ (rows @ unpriced + excess)
        return unpriced - responses @ prices, prices

    return None if singular else step
