"""Which variables can move within the optimal set while the weights stay."""

from functools import lru_cache

from svmopt._algebra import Expr, Kind, Problem, Symbol, atom
from svmopt._duality import Derivation


@lru_cache(maxsize=64)
def movable_variables(problem: Problem) -> tuple[Symbol, ...]:
    """The variables that are in no atom, and meet neither the features nor another variable."""
    fixed = {
        factor.symbol
        for expr in problem.expressions
        for term in expr.terms
        if term.degree(problem.variables) > 1 or Expr([term]).has(Kind.FEATURES, Kind.KERNEL)
        for factor in term.factors
    }
    fixed.update(s for expr in problem.expressions for part in expr.parts[1:] for s in part.symbols)
    return tuple(variable for variable in problem.variables if variable not in fixed)


@lru_cache(maxsize=64)
def signed_scalars(derivation: Derivation) -> tuple[Symbol, ...]:
    """The movable scalars that the derivation assumes not to be negative, as it does R²."""
    assumed = [assumption.value for assumption in derivation.assumptions]
    movable = movable_variables(derivation.epigraph.problem)
    return tuple(v for v in movable if not v.axes and atom(v) in assumed)
