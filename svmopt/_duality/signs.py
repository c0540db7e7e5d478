"""What a problem's constraints plainly say about the sign of an expression."""

from collections.abc import Iterable
from dataclasses import replace

from svmopt._algebra import (
    ONE,
    ZERO,
    Constraint,
    Definition,
    Expr,
    Kind,
    Symbol,
    atoms,
    entry,
    is_nonnegative,
    substitute,
)
from svmopt._duality.linear import variables_in


def is_kept_nonnegative(expr: Expr, constraints: Iterable[Constraint], where: Expr = ONE) -> bool:
    """Whether one constraint says expr ≥ 0, or two as in d = f ≥ 0, or its variables' signs."""
    given = [constraint.standardised() for constraint in constraints]
    wanted = Constraint(expr, ">=", ZERO, where).standardised()
    equalities = (c for c in given if c.relation == "=" and c.where == ONE)
    zeros = (c.violation for c in equalities if c.indices == wanted.indices)
    same = (replace(wanted, lhs=wanted.lhs + zero * sign) for zero in zeros for sign in (1, -1))
    if any(_implies(c, each.lhs, each.where) for each in (wanted, *same) for c in given):
        return True
    signed = (v for v in variables_in(expr) if any(_implies(c, entry(v), ONE) for c in given))
    weights = (Definition.of(v, entry(Symbol(f"#{v.name}", v.axes, Kind.WEIGHT))) for v in signed)
    top = expr.select(lambda term: bool(term.degree(variables_in(expr))))
    return is_nonnegative(expr - top + substitute(top, *weights)) is True


def says_only(constraint: Constraint, expr: Expr) -> bool:
    """Whether the constraint is expr ≥ 0 everywhere, and no more."""
    wanted = Constraint(expr, ">=", ZERO).standardised().lhs
    factor = atoms.proportion(-constraint.standardised().violation, wanted)
    is_whole = constraint.relation != "=" and constraint.where == ONE
    return is_whole and factor is not None and is_nonnegative(factor) is True


def _implies(constraint: Constraint, expr: Expr, where: Expr) -> bool:
    wanted = Constraint(expr, ">=", ZERO, where).standardised()
    if constraint.relation == "=" or constraint.where not in (ONE, wanted.where):
        return False
    room = -constraint.violation
    factor = atoms.proportion(_varying(wanted.lhs), _varying(room))
    if factor is None or not is_nonnegative(factor):
        return False
    return is_nonnegative(wanted.lhs - factor * room) is True


def _varying(expr: Expr) -> Expr:
    return expr.select(lambda term: bool(term.degree(atoms.unknowns_of(expr))))
