"""Undo what the normal form multiplied out, where its terms would cancel in floating point."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product as combinations
from math import prod

import sympy

from svmopt._algebra import (
    FEATURE,
    ONE,
    SAMPLE,
    Definition,
    Expr,
    Factor,
    Index,
    Kind,
    Square,
    Symbol,
    Term,
    as_squares,
    atom,
    derivative,
    fresh,
    is_switch,
    standard_indices,
    substitute,
    total,
)
from svmopt._duality import Pairing, variables_in, with_kernel

KERNEL = Symbol("#kernel", (SAMPLE, SAMPLE), Kind.KERNEL)
_MAX_SWITCHES = 4


@dataclass(frozen=True)
class Classwise:
    """Σ_bound coefficient · Π factors, with a coefficient for each case of the switches.

    The normal form holds C₊ and C₋ as (C₊ + C₋)/2 + y (C₊ − C₋)/2, which loses the smaller.
    Cases count in binary, the first switch highest, with 1 for y_i = +1 or Y_ik = 1.
    """

    coefficients: tuple[sympy.Expr, ...]
    switches: tuple[Factor, ...]
    factors: tuple[Factor, ...]
    bound: tuple[Index, ...]


@lru_cache(maxsize=1024)
def classwise(expr: Expr) -> tuple[Classwise, ...]:
    """The terms, with those that differ only in the class of one sample made one."""
    alike = defaultdict(list)
    for term in expr.terms:
        alike[tuple(f for f in term.factors if not is_switch(f)), term.bound].append(term)
    return tuple(joined for terms in alike.values() for joined in _joined(terms))


def _joined(terms: list[Term]) -> list[Classwise]:
    common = tuple(f for f in terms[0].factors if all(f in term.factors for term in terms))
    switches = tuple(sorted({f for term in terms for f in term.factors if f not in common}))
    if len({switch.indices[:1] for switch in switches}) > 1 or len(switches) > _MAX_SWITCHES:
        return [joined for term in terms for joined in _joined([term])]
    values = [(-1, 1) if switch.symbol.kind is Kind.LABEL else (0, 1) for switch in switches]
    cases = (dict(zip(switches, case, strict=True)) for case in combinations(*values))
    coefficients = tuple(
        sympy.Add(*(t.coefficient * prod(case.get(f, 1) for f in t.factors) for t in terms))
        for case in cases
    )
    return [Classwise(coefficients, switches, common, terms[0].bound)]


@lru_cache(maxsize=1024)
def squares_and_rest(expr: Expr) -> tuple[tuple[Square, ...], Expr]:
    """‖x_i − c‖² and (α − α*)ᵀK(α − α*) as the squares that they are, convex or concave."""
    variables = variables_in(expr)
    if expr.degree(variables) == 2:
        for sign in (1, -1):
            found, rest = as_squares(expr * sign, variables, shifted=True) or ((), expr)
            squares = tuple(replace(square, weight=square.weight * sign) for square in found)
            if squares and total(square.value for square in squares) + rest * sign == expr:
                return squares, rest * sign
    return (), expr


@lru_cache(maxsize=1024)
def in_coefficients(expr: Expr, expanded: frozenset[str], features: Symbol) -> Expr:
    """The expression with Σ_j c_j x_j for each expanded variable. The c keep its name."""
    weights = (v for v in variables_in(expr) if v.name in expanded and FEATURE in v.axes)
    return substitute(expr, *(_expanded(variable, features) for variable in weights))


@lru_cache(maxsize=1024)
def through_kernel(expr: Expr) -> Expr:
    return with_kernel(expr, KERNEL) if expr.has(Kind.FEATURES) else expr


@lru_cache(maxsize=1024)
def partial_derivative(expr: Expr, symbol: Symbol) -> tuple[Expr, tuple[Index, ...]]:
    """∂expr/∂symbol, and the new indices at which the symbol is taken."""
    indices = tuple(map(fresh, symbol.axes))
    return derivative(expr, symbol, indices), indices


@lru_cache(maxsize=256)
def against_samples(pairing: Pairing, features: Symbol) -> Pairing:
    """An equality between vectors of a kernel's space, by its inner products with the φ(x_i).

    The multiplier Σ_i c_i φ(x_i) then has the coefficients c, and its term of L stays the same.
    """
    if pairing.multiplier.axes != (FEATURE,):
        return pairing
    sample = atom(features, *standard_indices((SAMPLE, FEATURE)))
    constraint = pairing.constraint.map(lambda side: (side * sample).summed(pairing.indices))
    return Pairing(pairing.multiplier._replace(axes=(SAMPLE,)), replace(constraint, where=ONE))


def _expanded(variable: Symbol, features: Symbol) -> Definition:
    indices, row = standard_indices(variable.axes), fresh(SAMPLE)
    places = [row if index.axis == FEATURE else index for index in indices]
    coefficients = Symbol(variable.name, tuple(index.axis for index in places))
    sample = atom(features, row, indices[variable.axes.index(FEATURE)])
    return Definition(variable, indices, (atom(coefficients, *places) * sample).summed([row]))


@lru_cache(maxsize=1024)
def coefficients_of_samples(expr: Expr, feature: Index, row: Index) -> Expr | None:
    """c at `row`, if the expression is Σ_j c_j x_j at this feature."""
    terms = []
    for coefficient, factors, bound in expr.terms:
        carriers = [factor for factor in factors if feature in factor.indices]
        if [(f.symbol.kind, f.power) for f in carriers] != [(Kind.FEATURES, 1)]:
            return None
        (carrier,) = carriers
        # Σ_j δ_j,row renames a bound j, and is the unit vector for a free one.
        unit = Factor(Symbol("delta", (SAMPLE, SAMPLE), Kind.DELTA), (carrier.indices[0], row))
        terms.append(Term(coefficient, (*(f for f in factors if f != carrier), unit), bound))
    return Expr(terms)
