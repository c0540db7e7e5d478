"""Remove a variable whose best value follows from the others."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from svmopt._algebra import (
    SAMPLE,
    ZERO,
    Branch,
    Constraint,
    Definition,
    Expr,
    Kind,
    Name,
    Symbol,
    absolute,
    entry,
    is_nonnegative,
    maximum,
    quotient,
    restricted,
    size,
    standard_indices,
    substitute,
)
from svmopt._duality.compact.result import CompactDual
from svmopt._duality.kernel import expansion
from svmopt._duality.linear import diagonal_coefficient, gradient, holding, solve_for, variables_in


class _Limits(NamedTuple):
    """What the constraints say of each entry of a variable, and the constraints that say more."""

    equal: list[Expr]
    lower: list[Expr]
    upper: list[Expr]
    others: list[Constraint]


def removed(dual: CompactDual, variable: Symbol, *, smooth: bool) -> CompactDual | None:
    """The dual without the variable. If `smooth`, no absolute value or norm may come of it."""
    expressions = dual.problem.expressions
    if any(variable in part.symbols for expr in expressions for part in expr.parts[1:]):
        return None
    if any(c.violation.degree([variable]) > 1 for c in dual.problem.constraints):
        return None
    if len(dual.problem.variables) == 1 or variable in dual.kept:
        return None
    limits = _limits(dual, variable)
    if limits.equal:
        value = Definition.of(variable, limits.equal[0])
        return dual.without(value).explained("An equality gives {symbols}:", [variable], value)
    return (
        _at_lower_bound(dual, variable, limits, smooth=smooth)
        or _at_stationary_point(dual, variable)
        or _at_common_value(dual, variable)
        or (None if smooth else _at_norm(dual, variable))
    )


def _limits(dual: CompactDual, variable: Symbol) -> _Limits:
    limits = _Limits([], [], [], [])
    for constraint in map(Constraint.standardised, dual.problem.constraints):
        violation = restricted(constraint.violation, constraint.where)
        is_entrywise = (constraint.axes, constraint.where) == (variable.axes, dual.home(variable))
        slope = diagonal_coefficient(violation, variable) if is_entrywise else None
        if slope is None or slope.scalar is None or not (sign := dual.sign_of(slope.scalar)):
            limits.others.append(constraint)
            continue
        side = limits.upper if sign > 0 else limits.lower
        side = limits.equal if constraint.relation == "=" else side
        side.append(entry(variable) - violation / slope)
    return limits


def _at_lower_bound(
    dual: CompactDual, variable: Symbol, limits: _Limits, *, smooth: bool
) -> CompactDual | None:
    """Where raising the variable helps nothing, it is the greater of its lower bounds."""
    problem, home = dual.problem, dual.home(variable)
    coupled = [c for c in limits.others if variable in c.violation.symbols]
    slopes = [_slope(c.violation, variable) for c in coupled]
    cost = gradient(problem.objective * problem.sign, variable)
    if curvature := diagonal_coefficient(cost, variable):  # It is ≥ 0, as the dual is convex.
        cost = quotient(cost, curvature) or cost
    if any(c.relation == "=" for c in coupled) or not _are_nonnegative(dual, cost, *slopes):
        return None
    is_free = not (cost or coupled)
    match limits.lower:
        case [least] if not (curvature and least):
            values = [least]
            reason = "Raising {symbols} gains nothing, so it rests at its lower bound:"
        case [first, second] if not curvature and (is_free or not smooth):
            gap = first - second
            if len(gap.terms) != 1 or not (sign := dual.sign_of(scale := gap.terms[0].coefficient)):
                return None
            values = [(first + second + absolute(gap / scale) * scale * sign) / 2]
            values += [maximum(limits.lower)]
            reason = "Raising {symbols} gains nothing, so it rests at its greater lower bound:"
        case _:
            return None
    between = (
        dual.tidied(Constraint(low, "<=", high, home))
        for low in limits.lower
        for high in limits.upper
    )
    projected = dual.constrained([*between, *limits.others])
    result = min((projected.without(Definition.of(variable, v)) for v in values), key=_length)
    return result.explained(reason, [variable], Definition.of(variable, values[-1]))


def _length(dual: CompactDual) -> int:
    terms = (term for expr in dual.problem.expressions for term in expr.terms)
    return sum(len(term.coefficient.as_ordered_terms()) for term in terms)


def _slope(expr: Expr, variable: Symbol) -> Expr:
    """The gradient, at indices apart from those that the expression holds."""
    apart = {index: index._replace(name=f"{index.name}'") for index in expr.free}
    return gradient(expr.renamed(apart), variable)


def _are_nonnegative(dual: CompactDual, *exprs: Expr) -> bool:
    """Whether that is evident from the signs of the variables."""
    signed = [
        Definition.of(v, entry(v._replace(kind=Kind.WEIGHT)))
        for v in dual.problem.variables
        if ZERO in _limits(dual, v).lower
    ]
    return all(is_nonnegative(substitute(expr, *signed)) for expr in exprs)


def _constraints_on(dual: CompactDual, variable: Symbol) -> Iterator[Constraint]:
    return (c for c in dual.problem.constraints if variable in c.violation.symbols)


def _at_stationary_point(dual: CompactDual, variable: Symbol) -> CompactDual | None:
    slope = gradient(dual.problem.objective, variable)
    curvature = diagonal_coefficient(slope, variable)
    if any(_constraints_on(dual, variable)) or curvature is None or curvature.scalar is None:
        return None
    if not dual.sign_of(curvature.scalar) or (value := solve_for(slope, variable)) is None:
        return None
    reason = "No constraint holds {symbols}, so the objective's derivative in it is zero:"
    if not any(term.bound for term in value.value.terms):
        return dual.without(value).explained(reason, [variable], value)
    # A sum that is multiplied out hides the square, so its coefficients get a name, as ᾱ_i.
    if (coefficients := expansion(value)) is None or len(variables_in(value.value)) != 1:
        return None
    name = Name.of(variables_in(value.value)[0].name)
    mean = Symbol(str(name._replace(mark="bar")), coefficients.symbol.axes)
    if name.mark or mean.axes != (SAMPLE,) or mean.name in {s.name for s in dual.problem.symbols}:
        return None
    (features,) = dual.problem.of_kind(Kind.FEATURES)
    new = Definition.of(mean, coefficients.value)
    value = replace(value, value=(new.atom * entry(features)).summed(new.indices))
    named = replace(dual.renamed(new, value), kept=dual.kept | {mean})
    stated = Constraint(new.atom, "=", new.value)
    named = named.constrained([*named.problem.constraints, stated])
    return named.explained(reason, [variable], value, new)


def _at_common_value(dual: CompactDual, variable: Symbol) -> CompactDual | None:
    """If u_k = v for all k, then v is the mean of u."""
    own = [*_constraints_on(dual, variable)]
    if variable.axes or [c.relation for c in own] != ["="] or own[0].where.symbols:
        return None
    if not own[0].indices or (value := solve_for(own[0].violation, variable)) is None:
        return None
    mean = value.value.summed(own[0].indices)
    for index in own[0].indices:
        mean /= size(index.axis)
    value = replace(value, value=mean)
    reason = "The terms that equal {symbols} all equal their mean:"
    return dual.without(value).explained(reason, [variable], value)


def _at_norm(dual: CompactDual, variable: Symbol) -> CompactDual | None:
    """A t that only costs, with −t ≤ u_k ≤ t, is ‖u‖∞."""
    problem, t = dual.problem, entry(variable)
    own = [c.standardised() for c in _constraints_on(dual, variable)]
    bounds = [c for c in own if c.violation != -t]
    cost = gradient(problem.objective * problem.sign, variable)
    if variable.axes or len(bounds) != 2 or cost.scalar is None or not is_nonnegative(cost):
        return None
    above, below = (c.violation + t for c in bounds)
    if any(c.relation == "=" for c in own) or above != -below or holding(above, variable):
        return None
    if bounds[0].where != bounds[1].where:
        return None
    over = standard_indices(bounds[0].axes)
    value = Definition.of(
        variable, maximum(Branch(u, over, bounds[0].where) for u in (above, below))
    )
    others = (c for c in problem.constraints if variable not in c.violation.symbols)
    reason = "{symbols} only lies above some absolute values, so it is the greatest of them:"
    return dual.constrained(others).without(value).explained(reason, [variable], value)
