"""Prove a smooth problem convex, or name the term that stands in the way."""

from collections.abc import Iterator

from svmopt._algebra import (
    ONE,
    ZERO,
    Constraint,
    Expr,
    Formulation,
    Letters,
    Problem,
    Symbol,
    as_squares,
    is_nonnegative,
    restricted,
    support,
)
from svmopt._duality.steps import Assumption
from svmopt._errors import InputError, NotConvexError, Place, UnsupportedError
from svmopt._notation.writing import show


class Refusals:
    """Builds the errors about one formulation, in its author's letters."""

    def __init__(self, formulation: Formulation) -> None:
        self._letters: Letters = formulation.letters
        self._place = Place(formulation.file)

    def about(
        self, error: type[InputError], message: str, term: Expr, other: Expr = ZERO
    ) -> InputError:
        message = message.replace("{other}", show(other, self._letters))
        return error(message.replace("{term}", show(term, self._letters)), self._place)


def check_convexity(problem: Problem, refusals: Refusals) -> tuple[Assumption, ...]:
    """The assumptions under which the problem is convex."""
    assumptions = list(_convex(problem.objective, problem.sign, problem, "the objective", refusals))
    for constraint in problem.constraints:
        difference = restricted(constraint.lhs - constraint.rhs, constraint.where)
        if constraint.relation != "=":
            sign = 1 if constraint.relation == "<=" else -1
            assumptions += _convex(difference, sign, problem, "a constraint", refusals)
        elif curved := _of_degree_above(1, difference, problem.variables):
            raise refusals.about(
                NotConvexError,
                "An equality that holds {term} is not convex: equalities must be linear. "
                "If the optimum allows it, write ≤ instead.",
                curved,
            )
    return tuple(assumptions)


def assumed(value: Expr, reason: str, *, strict: bool = False) -> Iterator[Assumption]:
    """That value ≥ 0, or > 0 where it is not identically zero, unless that is evident."""
    if is_nonnegative(value):
        return
    where = support(value)
    value = restricted(value, where)
    if len(value.terms) == 1:
        coefficient = value.terms[0].coefficient.factor()
        positive = [c for c in coefficient.as_ordered_factors() if c.is_positive]
        for factor in positive:
            value /= factor
    condition = Constraint(value, ">=", ZERO, where if value.free else ONE).standardised()
    yield Assumption(condition.lhs, strict, condition.where, reason)


def _convex(
    expr: Expr, sign: int, problem: Problem, place: str, refusals: Refusals
) -> Iterator[Assumption]:
    variables = problem.variables
    if higher := _of_degree_above(2, expr, variables):
        message = f"The term {{term}} in {place} is not supported: its degree is above two."
        raise refusals.about(UnsupportedError, message, higher)
    decomposed = as_squares(expr * sign, variables)
    if decomposed is None:
        raise refusals.about(
            NotConvexError,
            f"The term {{term}} in {place} makes the problem not convex, or not provably so. "
            "The quadratic part must be a sum of squares that is minimised or bounded above; "
            "a matrix M in uᵀMu must be declared as M ⪰ 0.",
            _culprit(expr * sign, variables) * sign,
        )
    for square in decomposed[0]:
        yield from assumed(square.weight, "the problem is convex")


def _of_degree_above(degree: int, expr: Expr, variables: tuple[Symbol, ...]) -> Expr:
    return expr.select(lambda term: term.degree(variables) > degree)


def _culprit(expr: Expr, variables: tuple[Symbol, ...]) -> Expr:
    """One term without which the rest is convex, or else all that are not squares by themselves."""
    terms = [Expr([term]) for term in _of_degree_above(1, expr, variables).terms]
    suspects = [term for term in terms if as_squares(term, variables) is None]
    for term in suspects[:20]:
        if as_squares(expr - term, variables) is not None:
            return term
    return sum(suspects or terms, Expr())
