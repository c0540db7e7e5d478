"""The symbolic part of evaluating an expression, which is done once for all data and points."""

from functools import lru_cache
from typing import Any, Literal

import sympy

from svmopt._algebra import QUERY, Expr, Factor, Kind, Square, Symbol
from svmopt._evaluate.arrangement import (
    Classwise,
    classwise,
    in_coefficients,
    squares_and_rest,
    through_kernel,
)
from svmopt._evaluate.contraction import Contraction, Indices

# How a factor gets its array: as it is stored, as Σ_a x_ia², by a power or a diagonal, or from
# the expressions inside it.
Reading = Literal["stored", "norm", "raised", "opaque"]


def prepared(
    expr: Expr, expanded: frozenset[str], features: Symbol | None, is_mapped: bool
) -> Expr:
    """With Σ_j c_j x_j for each expanded variable, and in terms of K if x stands for φ(x)."""
    if features:
        expr = in_coefficients(expr, expanded, features)
    return through_kernel(expr) if is_mapped else expr


class TermPlan:
    """`contraction` takes the coefficient, unless it `is_one`, and then an array for each factor.

    `last` holds, for each kind of arithmetic, the latest values of `scalars`, with the
    coefficients that they gave.
    """

    def __init__(self, term: Classwise, indices: Indices, is_exact: bool) -> None:
        self.coefficients, self.switches = term.coefficients, term.switches
        self.scalars = tuple(
            set[sympy.Symbol]().union(*(c.free_symbols for c in self.coefficients))
        )
        self.last: dict[object, tuple[list[Any], Any]] = {}
        # In fractions, the 1 makes a fraction of a count.
        self.is_one = self.coefficients == (1,) and bool(term.factors) and not is_exact
        self.is_number = not (term.factors or term.switches)
        self.switched = tuple(dict.fromkeys(index for f in term.switches for index in f.indices))
        self.factors = [(_reading(factor, term), factor) for factor in term.factors]
        layouts = [_layout(*each) for each in self.factors]
        inner = {factor.indices[1] for reading, factor in self.factors if reading == "norm"}
        bound = tuple(index for index in term.bound if index not in inner)
        self.contraction = Contraction(
            [self.switched] * (not self.is_one) + layouts, bound, indices
        )


@lru_cache(maxsize=4096)
def plan_of(
    expr: Expr, indices: Indices, is_exact: bool, *space: Any
) -> tuple[tuple[Square, ...], tuple[TermPlan, ...]]:
    """The squares and the other terms. Fractions cancel no digits, and need no squares."""
    expr = prepared(expr, *space)
    squares, rest = ((), expr) if is_exact else squares_and_rest(expr)
    return squares, terms_of(rest, indices, is_exact)


@lru_cache(maxsize=1024)
def terms_of(expr: Expr, indices: Indices, is_exact: bool) -> tuple[TermPlan, ...]:
    return tuple(TermPlan(term, indices, is_exact) for term in classwise(expr))


def _reading(factor: Factor, term: Classwise) -> Reading:
    if factor.symbol.branches:
        return "opaque"
    if factor.symbol.kind is Kind.FEATURES and factor.power == 2:
        column = factor.indices[1]
        if column in term.bound and sum(column in f.indices for f in term.factors) == 1:
            return "norm"
    is_repeated = len(set(factor.indices)) < len(factor.indices)
    return "raised" if factor.power != 1 or is_repeated else "stored"


def _layout(reading: Reading, factor: Factor) -> Indices:
    """The indices of the factor's array. A matrix on new samples has those as its rows."""
    indices = factor.indices[:1] if reading == "norm" else tuple(dict.fromkeys(factor.indices))
    return tuple(sorted(indices, key=lambda i: i != QUERY)) if factor.symbol.symmetric else indices
