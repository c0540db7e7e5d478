"""A dual with conjugates as a textbook states it, with no symbol that it can do without.

A slope that an equality gives is substituted. A multiplier that only bounds a norm, or only
divides a square, is set to its best value.
"""

from collections.abc import Mapping
from dataclasses import replace

from svmopt._algebra import (
    ONE,
    ZERO,
    Constraint,
    Definition,
    Expr,
    Factor,
    Kind,
    Problem,
    Symbol,
    atoms,
    branches_of,
    entry,
    is_nonnegative,
    restricted,
    standard_indices,
    substitute,
    support,
)
from svmopt._algebra.atoms.recognition import sums_of
from svmopt._duality.linear import (
    arranged,
    diagonal_coefficient,
    gradient,
    holding,
    solve_for,
    without_matrix,
)
from svmopt._duality.signs import is_kept_nonnegative, says_only


def closed(
    problem: Problem, removable: Mapping[Symbol, Expr]
) -> tuple[Problem, tuple[Definition, ...], tuple[Definition, ...]]:
    """The problem, what equalities gave, and the best values.

    `removable` has the symbols that may go, each with the condition under which it is used.
    """
    given: list[Definition] = []
    for symbol, where in removable.items():
        for constraint in problem.constraints:
            if (found := _solved(constraint, symbol, where)) is not None:
                rest = tuple(other for other in problem.constraints if other is not constraint)
                problem = _with(replace(problem, constraints=rest), found)
                given = [*(replace(d, value=substitute(d.value, found)) for d in given), found]
                break
    problem, best = _tidied(problem), []
    for symbol in (symbol for symbol in removable if symbol in problem.variables):
        if maximised := _maximised(problem, symbol, removable[symbol]):
            problem = maximised[0]
            best.append(maximised[1])
    return problem, tuple(given), tuple(best)


def _solved(constraint: Constraint, symbol: Symbol, where: Expr) -> Definition | None:
    """A slope that stands only beside a matrix M loses nothing if M(p − u) = 0 is read as p = u."""
    if constraint.relation != "=" or (constraint.axes, constraint.where) != (symbol.axes, where):
        return None
    equations: list[Expr | None] = [constraint.violation]
    for kind in (Kind.KERNEL, Kind.SEMIDEFINITE):
        equations += [without_matrix(constraint.violation, kind, i, i) for i in constraint.indices]
    for equation in filter(None, equations):
        pivot = diagonal_coefficient(equation, symbol)
        if pivot is not None and pivot.scalar is not None and pivot.scalar.is_number:
            return solve_for(equation, symbol)
    return None


def _with(problem: Problem, definition: Definition) -> Problem:
    variables = tuple(variable for variable in problem.variables if variable != definition.symbol)
    return replace(problem.map(lambda expr: substitute(expr, definition)), variables=variables)


def _tidied(problem: Problem) -> Problem:
    """Linear constraints are arranged anew, and left out if the others plainly imply them."""
    constraints = []
    for constraint in problem.constraints:
        if (
            atoms.functions_in(constraint.violation)
            or constraint.violation.degree(problem.variables) > 1
        ):
            constraints.append(constraint)
        elif constraint.violation:
            made = arranged(-constraint.violation, "=" if constraint.relation == "=" else ">=")[0]
            constraints.append(replace(made, where=made.where * constraint.where))
    for constraint in reversed(constraints[:]):
        others = [other for other in constraints if other is not constraint]
        room = -constraint.violation
        if constraint.relation != "=" and is_kept_nonnegative(room, others, constraint.where):
            constraints = others
    return replace(problem, constraints=tuple(constraints))


def _maximised(problem: Problem, symbol: Symbol, where: Expr) -> tuple[Problem, Definition] | None:
    own, gain = entry(symbol), problem.objective * -problem.sign
    holders = [c for c in problem.constraints if symbol in c.violation.symbols]
    rest = replace(problem, constraints=tuple(c for c in problem.constraints if c not in holders))
    bounds = [c for c in holders if not says_only(replace(c, where=ONE), own)]
    inner = [s for s in atoms.functions_in(gain) if symbol in entry(s).symbols]
    cost = restricted(-gradient(holding(gain, symbol), symbol), where)
    if len(bounds) == 1 and not inner:
        norm = bounds[0].violation + own
        rises = is_kept_nonnegative(cost, [Constraint(own, ">=", ZERO)])
        is_norm = is_nonnegative(norm) and symbol not in norm.symbols and bounds[0].relation != "="
        if rises and is_norm and (bounds[0].axes, bounds[0].where) == (symbol.axes, where):
            best = Definition.of(symbol, norm)
            return _with(rest, best), best
    if bounds or len(inner) != 1 or cost.has(Kind.VARIABLE) or not (cost and is_nonnegative(cost)):
        return None
    match list(sums_of(term := holding(gain, inner[0]), inner[0])):
        case [(Factor(Symbol(function=atoms.RATIO), indices, 1) as factor, over, weight)]:
            names = dict(zip(indices, standard_indices(inner[0].axes), strict=True))
            quadratic, scale = (b.value.renamed(names) for b in branches_of(factor))
        case _:
            return None
    weight = -weight.renamed(names)
    if scale != own or inner[0].axes != symbol.axes or set(over) != set(indices):
        return None
    # kγ + Q/γ is least at γ = √(Q/k), where it is 2√(kQ).
    weight, length = restricted(weight, support(weight)), atoms.length(quadratic)
    least = 2 * where * _root(cost * weight) * length
    gain = gain - term - holding(gain, symbol) - least.summed(standard_indices(symbol.axes))
    best = Definition.of(symbol, _root(weight * atoms.power(cost, -ONE)) * length)
    return _with(replace(rest, objective=gain * -problem.sign), best), best


def _root(expr: Expr) -> Expr:
    return atoms.power(expr, ONE / 2)
