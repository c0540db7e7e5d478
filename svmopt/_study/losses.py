"""The loss that a primal implies: the least that one sample's slacks can cost, given its u.

For c-svm that is min {Cξ : ξ ≥ 1 − u, ξ ≥ 0} = C max(0, 1 − u). Variables that the samples
share, such as ρ or a tube's width, stay at the solution's values.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from svmopt._algebra import SAMPLE, Expr, Kind, Square, Symbol, Term, as_squares, derivative, total
from svmopt._duality import Pairing, conjugates_at_multipliers
from svmopt._study.margins import ROW, SampleMargins, holds_features

_MOST_CONSTRAINTS = 10


@dataclass(frozen=True, eq=False)
class Loss:
    """The least of Σ weights · (squares v)² + linear·v over z, under constraints·v ≤ 0.

    Here v = (z, u, 1), and z are the sample's slacks. `row` is the sample, in its subproblem.
    """

    row: int
    weights: np.ndarray
    squares: np.ndarray
    linear: np.ndarray
    constraints: np.ndarray

    @property
    def cost(self) -> float:
        """The largest coefficient, such as C: the factor that a textbook leaves out of a loss."""
        return float(np.abs([*self.weights, *self.linear]).max()) or 1.0

    def __call__(self, u: np.ndarray) -> np.ndarray:
        """The loss at each u, by trying every active set. It is infinite where no z is feasible."""
        given, slacks = np.vstack([u, np.ones(len(u))]), len(self.linear) - 2
        hessian = 2 * self.squares.T @ (self.squares * self.weights[:, None]) / self.cost
        pull = hessian[:slacks, slacks:] @ given + self.linear[:slacks, None] / self.cost
        least = np.full(len(u), np.inf)
        for count in range(slacks + 1):
            for chosen in combinations(range(len(self.constraints)), count):
                tight = self.constraints[list(chosen)]
                own, zeros = tight[:, :slacks], np.zeros((count, count))
                system = np.block([[hessian[:slacks, :slacks], own.T], [own, zeros]])
                solved = np.linalg.pinv(system) @ -np.vstack([pull, tight[:, slacks:] @ given])
                least = np.minimum(least, self._value(np.vstack([solved[:slacks], given])))
        return least

    def _value(self, v: np.ndarray) -> np.ndarray:
        rounding = 1e-12 * (np.abs(self.constraints) @ np.abs(v)).max(initial=0)
        feasible = (self.constraints @ v <= rounding).all(axis=0)
        return np.where(feasible, self.weights @ (self.squares @ v) ** 2 + self.linear @ v, np.inf)


class _NoLoss(Exception):
    """The samples' costs are tied together, or depend on more than u."""


def loss_of(part: SampleMargins, row: int) -> Loss | None:
    """None if the primal gives the sample no loss that is a function of one u."""
    try:
        return _LossBuilder(part, row).loss()
    except _NoLoss:
        return None


class _LossBuilder:
    def __init__(self, part: SampleMargins, row: int) -> None:
        self.part, self.row = part, row
        self.pairings, self.slacks = _tied_to_margins(part)
        point = part.evaluator.point
        zeros = {slack.name: np.zeros_like(point.values[slack.name]) for slack in self.slacks}
        self.evaluator = part.evaluator.at(replace(point, values={**point.values, **zeros}))

    def loss(self) -> Loss:
        derivation, width = self.part.derivation, len(self.slacks) + 2
        if set(self.slacks) & set(conjugates_at_multipliers(derivation.lagrangian.value)[1]):
            raise _NoLoss  # A loss such as the logistic is no quadratic program in its slacks.
        # A budget that the slacks share, such as Σξ ≤ B, costs each of them its multiplier.
        budgets = (p for p in derivation.lagrangian.pairings if p not in self.pairings)
        prices = total(p.term for p in budgets if p.term.degree(self.slacks))
        objective = derivation.lagrangian.objective + prices
        found = as_squares(objective, derivation.epigraph.problem.variables, shifted=True)
        if found is None or holds_features(found[1]) or len(self.pairings) > _MOST_CONSTRAINTS:
            raise _NoLoss
        squares = [
            self._square(square) for square in found[0] if self._depends_on_sample(square.form)
        ]
        if not (squares or self.pairings):
            raise _NoLoss
        linear = total(self._of_row(term) for term in found[1].terms if term.degree(self.slacks))
        constraints = [row for pairing in self.pairings for row in self._inequalities(pairing)]
        return Loss(
            self.row,
            np.array([weight for weight, _ in squares]),
            np.reshape([form for _, form in squares], (-1, width)),
            self._coefficients(linear),
            np.reshape(constraints, (-1, width)),
        )

    def _depends_on_sample(self, expr: Expr) -> bool:
        return bool(expr.degree(self.slacks)) or holds_features(expr)

    def _square(self, square: Square) -> tuple[float, np.ndarray]:
        if square.metric is not None or [index.axis for index in square.over] != [SAMPLE]:
            raise _NoLoss
        names = {square.over[0]: ROW}
        form = self._coefficients(square.form.renamed(names))
        return self._number(square.weight.renamed(names)), form

    def _of_row(self, term: Term) -> Expr:
        """One sample's share of a sum over the samples."""
        coefficient, factors, bound = term.opened()
        index = next(factor.indices[0] for factor in factors if factor.symbol in self.slacks)
        others = tuple(other for other in bound if other != index)
        return Expr([Term(coefficient, factors, others)]).renamed({index: ROW})

    def _inequalities(self, pairing: Pairing) -> list[np.ndarray]:
        violation = self._coefficients(pairing.constraint.violation)
        if not self._number(pairing.constraint.where):
            return []
        return [violation] if pairing.signed else [violation, -violation]

    def _coefficients(self, expr: Expr) -> np.ndarray:
        """The coefficients of the slacks, of u and of 1, in an expression linear in them."""
        factors = (factor for term in expr.terms for factor in term.factors)
        is_own = all(f.indices == (ROW,) for f in factors if f.symbol in self.slacks)
        split = self.part.split(expr)
        if split is None or not is_own or expr.free - {ROW} or expr.degree(self.slacks) > 1:
            raise _NoLoss
        # A slack that is a function of further features, as in SVM+, is not the sample's to choose.
        if split[1].select(lambda term: bool(term.bound)).has(Kind.DATA):
            raise _NoLoss
        slopes = (derivative(split[1], slack, (ROW,)) for slack in self.slacks)
        return np.array([self._number(each) for each in (*slopes, *split)])

    def _number(self, expr: Expr) -> float:
        if not self.part.can_evaluate(expr):
            raise _NoLoss
        return float(self.evaluator.value(expr, (ROW,))[self.row])


def _tied_to_margins(part: SampleMargins) -> tuple[Sequence[Pairing], Sequence[Symbol]]:
    """The margin constraints, every constraint on their slacks, and all the slacks in those."""
    derivation = part.derivation
    decision = derivation.recovery.decision
    if decision is None:
        raise _NoLoss
    per_sample = [v for v in derivation.epigraph.problem.variables if SAMPLE in v.axes]
    candidates = [variable for variable in per_sample if variable not in decision.symbols]
    pairings = [margin.pairing for margin in derivation.recovery.margins]
    while True:
        slacks = [v for v in candidates if any(p.term.degree([v]) for p in pairings)]
        others = (p for p in derivation.lagrangian.pairings if p not in pairings)
        tied = [p for p in others if ROW in p.indices and p.term.degree(slacks)]
        if not tied:
            return pairings, slacks
        pairings += tied
