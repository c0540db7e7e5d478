"""A solved subproblem in terms of u, the functional margin or residual of each sample.

two classes      u_i  = y_i f(x_i)
several classes  u_ik = f_{y_i}(x_i) − f_k(x_i)
regression       u_i  = y_i − f(x_i)
no targets       u_i  = f(x_i)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmopt._algebra import (
    CLASS,
    QUERY,
    SAMPLE,
    Expr,
    Kind,
    Term,
    atom,
    product,
    sets,
    standard_indices,
    total,
)
from svmopt._duality import Derivation, Margin
from svmopt._evaluate import Evaluator
from svmopt._fitting import Setup, Subproblem
from svmopt._model import Solution, point_of

ROW, RIVAL = standard_indices((SAMPLE, CLASS))


@dataclass(frozen=True, eq=False)
class SampleMargins:
    """One subproblem and its solution. Every array is in the subproblem's own rows."""

    derivation: Derivation
    subproblem: Subproblem
    solution: Solution

    @cached_property
    def evaluator(self) -> Evaluator:
        point = point_of(self.derivation, self.subproblem, self.solution)
        return Evaluator(self.subproblem.binding, point)

    @cached_property
    def targets(self) -> np.ndarray | None:
        """Labels ±1, real values or one-hot classes."""
        kinds = (Kind.LABEL, Kind.TARGET, Kind.CLASSES)
        found = map(self.subproblem.binding.of_kind, kinds)
        return next((targets for targets in found if targets is not None), None)

    def measured(self, scores: np.ndarray) -> np.ndarray:
        """u, from the values of f."""
        task, targets = self.derivation.formulation.task, self.targets
        if targets is None:
            return scores
        targets = targets[: len(scores)]
        if task == "multiclass":
            return (targets * scores).sum(axis=1, keepdims=True) - scores
        return targets * scores if task == "binary" else targets - scores

    def split(self, expr: Expr) -> tuple[Expr, Expr] | None:
        """The slope and the rest of expr = slope · u + rest, if that leaves out the features."""
        if not holds_features(expr):
            return Expr(), expr
        if self._u is None or not holds_features(self._u):
            return None
        outer, inner = _outer_and_inner(next(t for t in self._u.terms if holds_features(Expr([t]))))
        if (inverse := outer.inverse()) is None:
            return None
        slope = (
            total(own for own, rest in map(_outer_and_inner, expr.terms) if rest == inner) * inverse
        )
        rest = expr - slope * self._u
        return None if holds_features(rest) or not self.can_evaluate(rest) else (slope, rest)

    def can_evaluate(self, expr: Expr) -> bool:
        """Whether all its variables have values. A w in a kernel's feature space has none."""
        variables = self.derivation.epigraph.problem.variables
        return all(s.name in self.evaluator.point.values for s in expr.symbols if s in variables)

    def edges(self, margin: Margin) -> np.ndarray | None:
        """The u at which the constraint is tight without a slack, and NaN where it is absent."""
        constraint, indices = margin.pairing.constraint, margin.pairing.indices
        parts = self.split(constraint.violation.select(lambda t: not t.degree(margin.slacks)))
        if parts is None or self._u is None or set(indices) != self._u.free:
            return None
        slope, rest = (self.evaluator.value(part, indices) for part in parts)
        present = (slope != 0) & (self.evaluator.value(constraint.where, indices) != 0)
        if RIVAL in indices:
            present &= self.targets == 0
        return np.divide(-rest, slope, out=np.full(rest.shape, np.nan), where=present)

    @cached_property
    def _u(self) -> Expr | None:
        decision, problem = self.derivation.recovery.decision, self.derivation.formulation.problem
        if decision is None:
            return None
        f = decision.renamed({QUERY: ROW})
        for classes in problem.of_kind(Kind.CLASSES):
            return (atom(classes, ROW, RIVAL) * f).summed([RIVAL]) - f
        for label in problem.of_kind(Kind.LABEL):
            return atom(label, ROW) * f
        for target in problem.of_kind(Kind.TARGET):
            return atom(target, ROW) - f
        return f


def sample_margins(setup: Setup, solution: Solution) -> Iterator[SampleMargins]:
    parts = solution.subproblems or [solution]
    for (own, subproblem), part in zip(setup.programs(), parts, strict=True):
        yield SampleMargins(own.derivation, subproblem, part)


def errs_only_at_cap(margin: Margin) -> bool:
    """Whether a positive slack implies that α is at its upper bound.

    It does not if a squared slack, which grows with α, stands beside the linear one.
    """
    if margin.cap is None or margin.tight is None:
        return False
    return margin.pairing.multiplier not in margin.tight.violation.symbols


def holds_features(expr: Expr) -> bool:
    is_mapped = any(isinstance(symbol.rule, sets.Image) for symbol in expr.symbols)
    return is_mapped or expr.has(Kind.FEATURES, Kind.KERNEL)


def _outer_and_inner(term: Term) -> tuple[Expr, Expr]:
    """A term as the data that stand outside its sum, times the rest."""
    coefficient, factors, bound = term.opened()
    inside = (Kind.VARIABLE, Kind.FEATURES, Kind.KERNEL)
    inner = [f for f in factors if f.symbol.kind in inside or set(f.indices) & set(bound)]
    return product(f for f in factors if f not in inner) * coefficient, product(inner, bound)
