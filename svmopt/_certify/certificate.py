"""What the check of a point reports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from svmopt._algebra import Constraint
from svmopt._certify.enclosure.enclose import Enclosure
from svmopt._evaluate import Evaluator

Condition = Literal["stationarity", "primal_feasibility", "dual_feasibility", "complementarity"]


@dataclass(frozen=True)
class Residuals:
    """The worst relative residual of each kind of KKT condition."""

    stationarity: float
    primal_feasibility: float
    dual_feasibility: float
    complementarity: float


@dataclass(frozen=True)
class Check:
    """One family of KKT conditions. `rows` are the samples at fault, worst first, from 0."""

    condition: Condition
    statement: Constraint
    residual: float
    rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class Certificate:
    """Both objectives are in the sense of the problem as written. A NaN residual is inf.

    doubt: the part of the primal infeasibility that stands for what rounding may hide.
    enclose: finds the enclosure once, so that a point which is thrown away need not pay for it.
    evaluator: at the point. It spares a later caller the pass over the kernel.
    """

    tol: float
    primal_objective: float
    dual_objective: float
    relative_gap: float
    residuals: Residuals
    checks: tuple[Check, ...]
    doubt: float
    enclose: Callable[[], Enclosure] = field(compare=False, repr=False)
    evaluator: Evaluator | None = field(default=None, compare=False, repr=False)

    @property
    def worst(self) -> float:
        """The least tolerance at which the point is certified."""
        return max(self.relative_gap, *vars(self.residuals).values())

    @property
    def certified(self) -> bool:
        return self.worst <= self.tol

    @property
    def enclosure(self) -> Enclosure:
        return self.enclose()

    @property
    def proved(self) -> bool:
        return self.enclosure.proves(self.primal_objective, self.tol)

    @property
    def failures(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.residual > self.tol)
