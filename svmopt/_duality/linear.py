"""Solving and arranging equations that are linear in one symbol."""

from collections.abc import Collection

import sympy

from svmopt._algebra import (
    Constraint,
    Definition,
    Expr,
    Factor,
    Index,
    Kind,
    Relation,
    Symbol,
    Term,
    derivative,
    product,
    quotient,
    restricted,
    standard_indices,
    support,
)


def gradient(expr: Expr, symbol: Symbol) -> Expr:
    return derivative(expr, symbol, standard_indices(symbol.axes))


def holding(expr: Expr, *symbols: Symbol) -> Expr:
    """The terms that hold any of the symbols."""
    return expr.select(lambda term: any(factor.symbol in symbols for factor in term.factors))


def involving(expr: Expr, *symbols: Symbol) -> Expr:
    """The same, counting those that stand inside an atom."""
    return expr.select(lambda term: not set(symbols).isdisjoint(Expr([term]).symbols))


def variables_in(expr: Expr) -> tuple[Symbol, ...]:
    return tuple(symbol for symbol in expr.symbols if symbol.kind is Kind.VARIABLE)


def diagonal_coefficient(expr: Expr, symbol: Symbol) -> Expr | None:
    """c, if expr = c · symbol[its standard indices] + terms without it, and c is only data."""
    entry = Factor(symbol, standard_indices(symbol.axes))
    terms = holding(expr, symbol).terms
    if not terms or any(entry not in term.factors for term in terms):
        return None
    coefficient = Expr(
        term._replace(factors=tuple(factor for factor in term.factors if factor != entry))
        for term in terms
    )
    return None if coefficient.has(Kind.VARIABLE) else coefficient


def solve_for(expr: Expr, symbol: Symbol) -> Definition | None:
    """The solution of expr = 0, where one entry of the symbol stands in each equation."""
    coefficient = diagonal_coefficient(expr, symbol)
    if coefficient is None:
        return None
    value = quotient(holding(expr, symbol) - expr, coefficient)
    return None if value is None else Definition.of(symbol, value)


def without_kernel(expr: Expr, index: Index) -> Expr | None:
    """u, if expr = Σ_j K_ij u_j at i = index."""
    return without_matrix(expr, Kind.KERNEL, index, index)


def without_matrix(expr: Expr, kind: Kind, index: Index, new: Index) -> Expr | None:
    """u at the index `new`, if expr = Σ_j M_ij u_j at i = index, where M or Mᵀ is of this kind."""
    terms = []
    for coefficient, factors, bound in expr.terms:
        outer = [factor for factor in factors if index in factor.indices]
        if len(outer) != 1 or outer[0].symbol.kind is not kind or outer[0].power != 1:
            return None
        inner = next((other for other in outer[0].indices if other in bound), None)
        if inner is None:
            return None
        rest = tuple(factor.renamed({inner: new}) for factor in factors if factor != outer[0])
        terms.append(Term(coefficient, rest, tuple(other for other in bound if other != inner)))
    return Expr(terms)


def arranged(
    expr: Expr, relation: Relation, leading: Collection[Symbol] = ()
) -> tuple[Constraint, sympy.Expr]:
    """`expr relation 0` as one would write it, and the c for which its violation is −c · expr.

    The relation is = or ≥. The left side has the leading symbols if any occur, else all
    variables. Only numbers are divided out, since a parameter may be zero.
    """
    where = support(expr)
    expr = restricted(expr, where)
    left = holding(expr, *leading) or holding(expr, *variables_in(expr))
    if not left:
        return Constraint(expr, relation, Expr(), where), sympy.S.One
    first = left.terms[0].coefficient.as_coeff_Mul()[0]
    # 2u = v becomes u = v/2, but 2λu = v is best left alone.
    sharing = expr if left.parameters else left
    common = all(abs(term.coefficient.as_coeff_Mul()[0]) == abs(first) for term in sharing.terms)
    scale = 1 / first if common and not _sums_over_one_class(left) else sympy.sign(first)
    if relation == "=" or scale > 0:
        return Constraint(left * scale, relation, (left - expr) * scale, where), scale
    return Constraint(left * scale, "<=", (left - expr) * scale, where), -scale


def _sums_over_one_class(expr: Expr) -> bool:
    """Such a sum is held as Σu/2 + Σyu/2, and those halves are no common factor."""
    unlabelled = {
        plain.monomial
        for _, factors, bound in expr.terms
        for plain in product((f for f in factors if f.symbol.kind is not Kind.LABEL), bound).terms
    }
    return len(unlabelled) < len(expr.terms)
