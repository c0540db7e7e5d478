"""Stage 5: the dual, with every variable removed that can be."""

from collections.abc import Iterable
from dataclasses import replace

from svmopt._algebra import (
    ONE,
    Constraint,
    Definition,
    Expr,
    Problem,
    absolute,
    substitute,
    total,
)
from svmopt._duality.closing import closed
from svmopt._duality.conjugates import conjugates_at_new_slopes
from svmopt._duality.elimination import eliminate
from svmopt._duality.linear import gradient, holding
from svmopt._duality.minimisation import minimise
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.saddle import Saddle, dual_of, with_signs
from svmopt._duality.steps import Assumption, Conjugate, Dual, Lagrangian


def dual(
    saddle: Saddle, lagrangian: Lagrangian, sign: int, unused: UnusedLetters
) -> tuple[Dual, tuple[Assumption, ...]]:
    minimised = minimise(saddle)
    reduced, introduced = eliminate(minimised.saddle, lagrangian.pairings, unused)
    result = dual_of(reduced, sign)
    multipliers = [pairing.multiplier for pairing in lagrangian.pairings]
    statement = result.problem
    for definition in introduced:
        statement = _with_one_norm(statement, definition)
    return replace(
        result,
        statement=statement,
        value=substitute(result.value, *introduced),
        solved=tuple(minimised.saddle.values[variable] for variable in minimised.solved),
        through_kernel=minimised.through_kernel,
        introduced=introduced,
        eliminated=tuple(reduced.values[m] for m in multipliers if m not in reduced.maximised),
    ), minimised.assumptions


def conjugate_dual(
    lagrangian: Lagrangian, problem: Problem, unused: UnusedLetters
) -> tuple[Dual, tuple[Assumption, ...]]:
    """The dual of a problem with atoms or quadratic constraints."""
    rest, conjugates, slopes = conjugates_at_new_slopes(lagrangian, problem.variables, unused)
    linearised = replace(lagrangian, value=rest + total(each.linear for each in conjugates))
    saddle = with_signs(linearised, problem.variables)
    saddle = replace(saddle, maximised=(*saddle.maximised, *slopes), conjugates=conjugates)
    result, assumptions = dual(saddle, lagrangian, problem.sign, unused)
    held = (p for p in lagrangian.pairings if p.multiplier in saddle.conjugated)
    weights = {p.multiplier: p.constraint.where for p in held}
    statement, given, best = closed(result.statement, slopes | weights)

    def stated(expr: Expr) -> Expr:
        return substitute(expr, *given)

    def restated(definitions: Iterable[Definition]) -> tuple[Definition, ...]:
        return tuple(
            replace(definition, value=stated(definition.value)) for definition in definitions
        )

    return replace(
        result,
        statement=statement,
        value=substitute(statement.objective, *result.introduced),
        solved=restated(result.solved),
        eliminated=(*restated(result.eliminated), *(d for d in given if d.symbol in weights)),
        conjugates=tuple(
            Conjugate(
                c.term, stated(c.linear), stated(c.value), tuple(d.map(stated) for d in c.domain)
            )
            for c in conjugates
        ),
        best=best,
        is_quadratic=False,
    ), assumptions


def _with_one_norm(problem: Problem, definition: Definition) -> Problem:
    """Write m ≥ u, m ≥ −u and Σ m = c as ‖u‖₁ ≤ c, if that is all that holds m."""
    m, entry = definition.symbol, definition.atom
    its_own = [c for c in problem.constraints if m in c.violation.symbols]
    relations = [constraint.relation == "=" for constraint in its_own]
    if relations != [False, False, True] or m in problem.objective.symbols:
        return problem
    above, below, budget = its_own
    slope = gradient(budget.violation, m).scalar
    if not slope or budget.indices or any(constraint.where != ONE for constraint in its_own):
        return problem
    if above.violation + below.violation != entry * -2 or holding(above.violation, m) != -entry:
        return problem
    norm = absolute(above.violation + entry).summed(definition.indices)
    ceiling = (holding(budget.violation, m) - budget.violation) / slope
    others = tuple(c for c in problem.constraints if c not in its_own)
    return Problem(
        problem.sense,
        tuple(variable for variable in problem.variables if variable != m),
        problem.objective,
        (*others, Constraint(norm, "<=", ceiling)),
    )
