"""Mehrotra's predictor-corrector method on a block program, and an exact finish."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from svmopt._backends.native.blocks.newton import Newton
from svmopt._backends.native.blocks.program import BlockProgram
from svmopt._backends.native.blocks.sizes import natural_sizes
from svmopt._backends.native.monitor import Monitor

_MAX_ITERATIONS = 200
_PATIENCE = 5
# Growth that shows a ray: of the error, and of the multipliers over their natural size.
_DIVERGENCE, _INFEASIBLE = 1e22, 1e12
# The relative error from which the rows that hold can be told from those that do not.
_FINISH_FROM = 1e-8
# The weight of a row that must hold, over its natural one.
_STIFF = 1e8
_CORRECTIONS, _REFINEMENTS = 6, 12
_ROUNDING = 2e-14


@dataclass(frozen=True, eq=False)
class Solution:
    """`error` bounds the gap. `tight` guesses the inequalities that hold with equality."""

    variables: np.ndarray
    multipliers: np.ndarray
    error: float
    objective: float
    tight: np.ndarray
    converged: bool = False

    @property
    def relative_error(self) -> float:
        return self.error / max(abs(self.objective), np.finfo(float).tiny)


def approximate(program: BlockProgram, accuracy: float, monitor: Monitor) -> Solution:
    """A point whose relative gap is at most `accuracy`, if the method converges."""
    for visit in _Method(program, monitor).path():
        if visit.relative_error <= accuracy:
            return replace(visit, converged=True)
    return visit


def solve_and_finish(program: BlockProgram, monitor: Monitor) -> Solution:
    """The optimum, with exact zeros; failing that, the best point met."""
    method = _Method(program, monitor)
    visits = method.path()
    first = best = last = next(visits)
    threshold = _FINISH_FROM
    for last in visits:
        best = last if last.error <= best.error else best
        if last.relative_error <= threshold:
            if exact := method.finish(last):
                return exact
            threshold = last.relative_error / 30
    if not _is_close(best, first):
        return last
    return method.finish(best) or replace(best, converged=True)


def _is_close(visit: Solution, first: Solution) -> bool:
    """Whether the error is small: relative to the objective or, should that be 0, to the first."""
    return visit.relative_error < 1e-5 or visit.error < 1e-12 * first.error


class _Method:
    def __init__(self, program: BlockProgram, monitor: Monitor) -> None:
        self._program, self._monitor = program, monitor
        self._signed, self._curved = program.inequalities, program.curved
        self._length, self._price, self._stiffness = natural_sizes(program)
        # A corrector pays where it costs far less than a factorisation.
        self._correctors = min(3, 1 + len(program.costs) // 100)

    def path(self) -> Iterator[Solution]:
        """The iterates, until they stall at rounding error, diverge or break down."""
        program, signed, curved = self._program, self._signed, self._curved
        x, values, arguments = self._start()
        slack = np.maximum(np.abs(values[signed]), self._length[signed])
        multipliers, weights = np.zeros(len(values)), _STIFF * self._price / self._length
        multipliers[signed] = self._price[signed] * self._length[signed] / slack
        tight, first, least, stalled = np.zeros(len(slack), dtype=bool), None, np.inf, 0
        for _ in range(_MAX_ITERATIONS):
            terms, multipliers[curved], bends = program.along_curves(arguments)
            gradient, prices = program.gradient(x), multipliers[signed]
            excess = values.copy()
            excess[signed] += slack
            excess[curved] -= arguments
            residual = gradient + program.pulls(multipliers)
            error = float(slack @ prices + np.abs(excess) @ np.abs(multipliers))
            error += float(np.abs(residual) @ (np.abs(x) + np.abs(residual) / self._stiffness))
            objective = x @ (gradient + program.all_costs) / 2 + program.offset + terms.sum()
            visit = Solution(x, multipliers, error, float(objective), tight)
            if first and not error < _DIVERGENCE * first.error:
                return
            first = first or visit
            self._monitor.count(visit.relative_error)
            yield visit
            stalled = stalled + 1 if error > 0.9 * least and _is_close(visit, first) else 0
            least = min(least, error)
            if stalled >= _PATIENCE or visit.relative_error < 1e-14 or error < 1e-30 * first.error:
                return
            if np.abs(multipliers / self._price).sum() > _INFEASIBLE * len(multipliers):
                return
            weights[signed], weights[curved] = prices / slack, self._bounded(bends)
            try:
                newton = self._newton(weights)
            except np.linalg.LinAlgError:
                return
            point = _Interior(multipliers, slack, signed, weights, excess)
            step, tight = point.step(partial(newton.step, gradient), self._correctors)
            length = min(1.0, 0.995 * step.reach)
            turn = excess[curved] + step.values[curved]
            length = self._safe(arguments, turn, length, step, weights)
            arguments = arguments + length * turn
            x, values = x + length * step.variables, values + length * step.values
            multipliers, slack = (
                multipliers + length * step.multipliers,
                slack + length * step.slack,
            )

    def _start(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The variables that fit all rows by least squares, those rows, and the curves' arguments.

        Like a slack, an argument is an unknown of its own, and so can start in its domain.
        """
        program, curved = self._program, self._curved
        floors = [np.full(len(c.places), 1.0 if c.needs_sign else -np.inf) for c in program.curves]
        floor, values = np.concatenate([[], *floors]), program.all_constants
        weights, arguments = self._price / self._length, np.maximum(floor, 0.0)
        _, slopes, bends = program.along_curves(arguments)
        weights[curved] = self._bounded(bends)
        aim = weights * values
        aim[curved] += slopes - weights[curved] * arguments
        x = np.zeros(len(program.all_costs))
        with suppress(np.linalg.LinAlgError):
            x, change = self._newton(weights).step(x, aim)
            values = values + change
        return x, values, np.maximum(floor, values[curved])

    def _bounded(self, bends: np.ndarray) -> np.ndarray:
        """A power's curvature may be 0 or infinite at 0."""
        natural = (self._price / self._length)[self._curved]
        return np.clip(np.nan_to_num(bends), natural / _STIFF**2, natural * _STIFF**2)

    def _safe(
        self,
        arguments: np.ndarray,
        turn: np.ndarray,
        length: float,
        step: "_Step",
        weights: np.ndarray,
    ) -> float:
        """The length, halved until the curves rise little more than Newton's model of them says."""
        program, signed = self._program, self._signed
        if "curve" not in program.kinds:
            return length
        terms, slopes, _ = program.along_curves(arguments)
        shared = program.split(step.variables)[0]
        others = shared @ program.hessian @ shared + weights[signed] @ step.values[signed] ** 2
        allowed = slopes @ turn + 0.75 * weights[self._curved] @ turn**2 + 0.25 * others
        noise = _ROUNDING * np.abs(terms).sum()
        for _ in range(60):
            rise = np.sum(program.along_curves(arguments + length * turn)[0] - terms)
            if rise <= length * allowed + noise:
                break
            length /= 2
        return length

    def finish(self, visit: Solution) -> Solution | None:
        """The optimum to rounding error, if the visit's guess at the tight rows is nearly right."""
        program, signed, curved = self._program, self._signed, self._curved
        x, multipliers = visit.variables, visit.multipliers
        held = np.ones(len(multipliers), dtype=bool)
        held[signed] = visit.tight
        shares = np.abs(multipliers / self._price)[held]
        share = float(np.clip(shares.mean(), 1e-12, 1e12)) if len(shares) else 1.0
        stiff = _STIFF * share * self._price / self._length
        values = program.rows(x) + program.all_constants
        stiff[curved] = self._bounded(program.along_curves(values[curved])[2])
        changes = len(held)
        for _ in range(_CORRECTIONS):
            self._monitor.check()
            try:
                newton = Newton(program, stiff * held, 1e-9 * share * self._stiffness)
            except np.linalg.LinAlgError:
                return None
            multipliers, size = multipliers * held, np.inf
            for _ in range(_REFINEMENTS):
                aim = multipliers + held * stiff * values
                aim[curved] = program.along_curves(values[curved])[1]
                step, change = newton.step(program.gradient(x), aim)
                x, multipliers = x + step, aim + held * stiff * change
                values = program.rows(x) + program.all_constants
                # Where the optimum is not unique, rounding keeps the other rows adrift.
                moves = np.abs(change / self._length) * np.where(held, 1.0, 1e-5)
                before, size = size, float(moves.max(initial=0.0))
                if size > before / 2 or size < 1e-17:
                    break
            noise = _ROUNDING * self._length * np.abs(values / self._length).max(initial=1.0)
            wrong = np.where(held, multipliers < -1e-12 * share * self._price, values > noise)
            before, changes = changes, int(wrong[signed].sum())
            if not changes and size < 1e-10:
                return self._cleaned(visit, x, multipliers, share)
            if not 0 < changes <= 2 * before + 2:
                return None
            held[signed] ^= wrong[signed]
        return None

    def _cleaned(
        self, visit: Solution, x: np.ndarray, multipliers: np.ndarray, share: float
    ) -> Solution:
        """With zeros where only rounding keeps a value from zero."""
        sizes = np.abs(x) * np.sqrt(self._stiffness)
        sizes[: len(self._program.costs)] /= np.sqrt(max(1, len(self._program.blocks)))
        x = np.where(sizes > _ROUNDING * sizes.max(), x, 0.0)
        prices = multipliers[self._signed]
        prices[prices < _ROUNDING * share * self._price[self._signed]] = 0.0
        return replace(visit, variables=x, multipliers=multipliers, converged=True)

    def _newton(self, weights: np.ndarray) -> Newton:
        return Newton(self._program, weights, 1e-20 * self._stiffness)


class _Step(NamedTuple):
    """`reach` is how many times it can be taken before a slack or its multiplier is 0, up to 2."""

    variables: np.ndarray
    values: np.ndarray
    multipliers: np.ndarray
    slack: np.ndarray
    reach: float


class _Interior(NamedTuple):
    """The rows at an iterate. `excess` is what each lacks of holding, given its slack."""

    multipliers: np.ndarray
    slack: np.ndarray
    signed: slice
    weights: np.ndarray
    excess: np.ndarray

    def step(
        self, solve: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]], correctors: int
    ) -> tuple[_Step, np.ndarray]:
        """The step, and the rows whose slack is falling faster than their multiplier."""
        multipliers, slack, signed, weights, excess = self
        prices, base = multipliers[signed], multipliers + weights * excess

        def towards(products: np.ndarray | float) -> _Step:
            """Aims at these products of slack and multiplier."""
            aim = base.copy()
            aim[signed] += products / slack - prices
            step, change = solve(aim)
            rise, room = aim + weights * change - multipliers, -excess[signed] - change[signed]
            fall = min((room / slack).min(initial=-0.5), (rise[signed] / prices).min(initial=-0.5))
            return _Step(step, change, rise, room, -1 / float(fall))

        def products(step: _Step, length: float) -> np.ndarray:
            return (slack + length * step.slack) * (prices + length * step.multipliers[signed])

        affine = towards(0.0)
        tight = affine.slack * prices < affine.multipliers[signed] * slack
        if not len(slack):
            return affine, tight
        mean = slack @ prices / len(slack)
        centre = mean * (products(affine, min(1.0, affine.reach)).mean() / mean) ** 3
        step = towards(aim := centre - affine.slack * affine.multipliers[signed])
        # Gondzio's correctors lift the few products that would stop a longer step.
        for _ in range(correctors):
            if step.reach > 0.9:
                break
            trial = products(step, min(1.0, 1.5 * step.reach + 0.2))
            aim = aim + np.maximum(np.clip(trial, centre / 10, 10 * centre) - trial, -10 * centre)
            if (further := towards(aim)).reach < 1.01 * step.reach:
                break
            step = further
        return step, tight
