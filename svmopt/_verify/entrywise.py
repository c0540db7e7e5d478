"""Unknowns that can be found entry by entry, as a slack or its multiplier can."""

from collections.abc import Iterator

import numpy as np

from svmopt._algebra import Constraint, Expr, Factor, Index, Symbol, standard_indices
from svmopt._duality import Derivation, gradient, holding, involving, variables_in
from svmopt._evaluate import Evaluator, Point


def balancing(derivation: Derivation, at: Evaluator) -> Iterator[tuple[Symbol, np.ndarray]]:
    """Each multiplier that is the one unknown of an equation such as C − α_i − μ_i = 0.

    It may come out negative, and the certificate then names the rows where α_i > C.
    """
    primal = derivation.epigraph.problem.variables
    for step in derivation.stationarity:
        unknowns = [v for v in variables_in(step.gradient) if v.name not in at.point.values]
        if len(unknowns) != 1 or involving(step.gradient, *primal):
            continue
        (unknown,) = unknowns
        if unknown.axes == step.variable.axes and _is_entrywise(step.gradient, unknown):
            slope, rest = _line(step.gradient, unknown, step.indices, at)
            yield unknown, np.divide(-rest, slope, out=np.zeros(rest.shape), where=slope != 0)


def stands_alone(derivation: Derivation, variable: Symbol, unknowns: list[Symbol]) -> bool:
    """Whether no entry of the variable meets another, or any other of the unknowns."""
    others = [unknown for unknown in unknowns if unknown != variable]
    exprs = [c.violation for c in _constraints(derivation, variable)]
    exprs.append(gradient(derivation.lagrangian.objective, variable))
    return all(_is_entrywise(expr, variable) and not involving(expr, *others) for expr in exprs)


@np.errstate(all="ignore")
def cheapest(
    derivation: Derivation, variable: Symbol, at: Evaluator, forgiven: float
) -> np.ndarray:
    """The best feasible value of a variable that stands alone; else the least infeasible.

    A constraint that 0 misses by less than `forgiven` times its terms counts as met there.
    """
    own = standard_indices(variable.axes)
    curvature, cost = _line(gradient(derivation.lagrangian.objective, variable), variable, own, at)
    low, high = np.full(cost.shape, -np.inf), np.full(cost.shape, np.inf)
    for constraint in _constraints(derivation, variable):
        indices = (*own, *(index for index in constraint.indices if index not in own))
        violation, shared = constraint.violation, tuple(range(len(own), len(indices)))
        slope, rest = _line(violation, variable, indices, at)
        if forgiven:
            size = at.magnitudes.value(violation - holding(violation, variable), indices)
            rest = np.where(abs(rest) <= forgiven * size, 0, rest)
        holds = (at.value(constraint.where, indices) != 0) & (slope != 0)
        is_equality = constraint.relation == "="
        below, above = holds & (is_equality | (slope < 0)), holds & (is_equality | (slope > 0))
        low = np.maximum(low, np.where(below, -rest / slope, -np.inf).max(axis=shared))
        high = np.minimum(high, np.where(above, -rest / slope, np.inf).min(axis=shared))
    middle = low / 2 + high / 2
    indifferent = np.where(np.isfinite(middle), middle, np.clip(0, low, high))
    best = np.clip(-cost / abs(curvature), low, high)
    return np.where(np.isfinite(best) & (low <= high), best, indifferent)


def _constraints(derivation: Derivation, variable: Symbol) -> list[Constraint]:
    constraints = (pairing.constraint for pairing in derivation.lagrangian.pairings)
    return [constraint for constraint in constraints if variable in constraint.violation.symbols]


def _is_entrywise(expr: Expr, symbol: Symbol) -> bool:
    entry = Factor(symbol, standard_indices(symbol.axes))
    terms = holding(expr, symbol).terms
    is_outside = all(symbol not in part.symbols for part in expr.parts[1:])
    return is_outside and all(entry in t.factors and t.degree([symbol]) == 1 for t in terms)


def _line(
    expr: Expr, symbol: Symbol, indices: tuple[Index, ...], at: Evaluator
) -> tuple[np.ndarray, np.ndarray]:
    """The arrays `slope` and `rest` for which the expression is slope · symbol + rest."""
    own, ones = holding(expr, symbol), np.ones(at.binding.shape(symbol.axes))
    at_ones = at.at(Point({**at.point.values, symbol.name: ones}, at.point.expanded))
    return at_ones.value(own, indices), at.value(expr - own, indices)
