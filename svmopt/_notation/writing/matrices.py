"""An expression with two free indices as a sum of matrices: XᵀX + λ I."""

from dataclasses import replace

import sympy

from svmopt._algebra import Expr, Factor, Index, Symbol, Term
from svmopt._notation.writing import layout
from svmopt._notation.writing.coefficients import is_negative, magnitude
from svmopt._notation.writing.conditions import by_class
from svmopt._notation.writing.formulas import formula
from svmopt._notation.writing.layout import TRANSPOSE, Fenced, MathRow, raised, row, times
from svmopt._notation.writing.names import named
from svmopt._notation.writing.parts import Part
from svmopt._notation.writing.scope import IndexScope
from svmopt._notation.writing.vectors import NoVectorFormError
from svmopt._notation.writing.writer import Writer


def matrix_formula(expr: Expr, writer: Writer) -> MathRow:
    """The rows go with the lesser of its indices. Raises NoVectorFormError if it needs a Σ."""
    scope, terms = replace(writer, notation="matrix").scope, []
    for term in sorted(by_class(expr.terms), key=lambda term: is_negative(term.coefficient)):
        weight = magnitude(term.coefficient, writer.alphabet, alone=False)
        matrix = _matrix(term, min(expr.free), max(expr.free), scope)
        terms.append((is_negative(term.coefficient), times([weight, matrix])))
    return layout.signed(terms)


def _matrix(term: Term, rows: Index, columns: Index, scope: IndexScope) -> MathRow:
    reached = {rows}
    for _ in term.factors:
        reached |= {i for f in term.factors if reached & {*f.indices} for i in f.indices}
    if columns not in reached:
        left = [factor for factor in term.factors if reached & {*factor.indices}]
        right = [factor for factor in term.factors if factor not in left]
        first, second = _vector(left, rows, scope), _vector(right, columns, scope)
        return times([Fenced(first) if first.items[1:] else first, raised(second, TRANSPOSE)])
    # A matrix is written as what stands before a vector that it multiplies.
    vector = Factor(Symbol("v", (columns.axis,)), (columns,))
    *items, last = _vector([*term.factors, vector], rows, scope).items
    if last != named("v"):
        raise NoVectorFormError
    return row(*items[: -1 if items[-1] == layout.TIMES else None])


def _vector(factors: list[Factor], along: Index, scope: IndexScope) -> MathRow:
    bound = {index for factor in factors for index in factor.indices} - {along}
    written = row(formula((Part(sympy.S.One, tuple(factors), tuple(sorted(bound))),), scope, along))
    if any(isinstance(item, layout.Big) for item in written.items):
        raise NoVectorFormError
    return written
