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
    Factor,
    Kind,
    Name,
    Symbol,
    Term,
    absolute,
    atoms,
    branches_of,
    entry,
    is_nonnegative,
    map_factors,
    maximum,
    product,
    quotient,
    restricted,
    size,
    standard_indices,
    substitute,
    total,
)
from svmopt._duality.compact.result import CompactDual, is_inside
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
    if any(c.violation.degree([variable]) > 1 for c in dual.problem.constraints):
        return None
    if len(dual.problem.variables) == 1 or variable in dual.kept:
        return None
    if is_inside(dual.problem, variable):
        return _at_zero(dual, variable)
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
    if any(c.relation == "=" for c in coupled) or not _are_nonnegative(dual, *slopes):
        return None
    cost = gradient(problem.objective * problem.sign, variable)
    curvature = diagonal_coefficient(cost, variable)
    if variable in cost.symbols and curvature is None:
        return None
    if curvature:  # It is ≥ 0, as the dual is convex, so the cost is least at the bound.
        cost = quotient(cost, curvature) or cost
    match limits.lower:
        case [least]:
            values, costs = [least], [substitute(cost, Definition.of(variable, least))]
            reason = "Raising {symbols} gains nothing, so it rests at its lower bound:"
        case [first, second] if not (smooth and (cost or coupled)):
            gap, varying = first - second, variables_in(first - second)
            scale = (
                diagonal_coefficient(gap, varying[0]) if len(gap.terms) == 1 and varying else None
            )
            if scale is None or scale.scalar is None or not (sign := dual.sign_of(scale.scalar)):
                return None
            (other,) = varying
            values = [(first + second + absolute(entry(other)) * scale * sign) / 2]
            values += [maximum(limits.lower)]
            costs = [
                substitute(
                    substitute(cost, Definition.of(variable, greater)),
                    Definition.of(other, _positive(other) * side),
                )
                for greater, side in ((first, sign), (second, -sign))
            ]
            reason = "Raising {symbols} gains nothing, so it rests at its greater lower bound:"
        case _:
            return None
    if not _are_nonnegative(dual, *costs):
        return None
    between = (
        dual.tidied(Constraint(low, "<=", high, home))
        for low in limits.lower
        for high in limits.upper
    )
    projected = dual.constrained([*between, *limits.others])
    results = (_plain_squares(projected.without(Definition.of(variable, v))) for v in values)
    result = min(filter(None, results), key=_length, default=None)
    return result and result.explained(reason, [variable], Definition.of(variable, values[-1]))


def _at_zero(dual: CompactDual, variable: Symbol) -> CompactDual | None:
    """A μ ≥ 0 that only adds to what stands in a norm or a power, as in |α_i + μ_i|³, is 0."""
    problem, limits = dual.problem, _limits(dual, variable)
    coupled = [c for c in limits.others if variable in c.violation.symbols]
    if limits[:3] != ([], [ZERO], []) or any(c.relation == "=" for c in coupled):
        return None
    for expr in (problem.objective * problem.sign, *(c.violation for c in coupled)):
        terms = (term.opened() for term in expr.terms if variable in Expr([term]).symbols)
        if not all(_grows(term, variable, dual) for term in terms):
            return None
    value = Definition.of(variable, ZERO)
    reason = "Raising {symbols} gains nothing, so it rests at its lower bound:"
    return dual.without(value).explained(reason, [variable], value)


def _grows(term: Term, variable: Symbol, dual: CompactDual) -> bool:
    """Whether it is an even atom of entries that are ≥ 0 and grow with the variable.

    In a convex problem such an atom can only be a cost, so the sign before it needs no check.
    """
    match [factor for factor in term.factors if product([factor]).has(Kind.VARIABLE)]:
        case [factor] if factor.symbol.function and factor.symbol.function.is_even:
            call = atoms.Call.of(factor)
            forms = [square.form for square in call.arguments if variable in square.form.symbols]
            is_plain = not any(square.metric for square in call.arguments)
            if not (forms and is_plain) or variable in call.scale.symbols:
                return False
            inner = (Expr([t]) for form in forms for t in form.terms)
            is_linear = all(len(f.parts) == 1 and f.degree(variables_in(f)) == 1 for f in forms)
            return is_linear and _are_nonnegative(dual, *inner)
    return False


def _plain_squares(dual: CompactDual) -> CompactDual | None:
    """With u² for |u|². None if a maximum is left in a product, as in u|u|."""

    def plain(factor: Factor) -> Expr:
        match branches_of(factor) if factor.symbol.kind is Kind.MAXIMUM else ():
            case [first, second] if first.value == -second.value and not first.over:
                return first.value**2 if factor.power == 2 else product([factor])
        return product([factor])

    objective = total(map_factors(term, plain) for term in dual.problem.objective.terms)
    maxima = [symbol for symbol in objective.symbols if symbol.kind is Kind.MAXIMUM]
    if holding(objective, *maxima).degree([*maxima, *dual.problem.variables]) > 1:
        return None
    return replace(dual, problem=replace(dual.problem, objective=objective))


def _positive(variable: Symbol) -> Expr:
    """What stands for an entry of the variable that is known to be ≥ 0."""
    return entry(variable._replace(kind=Kind.WEIGHT, name=f"+{variable.name}"))


def _length(dual: CompactDual) -> int:
    terms = (term for expr in dual.problem.expressions for term in expr.terms)
    return sum(len(term.coefficient.as_ordered_terms()) for term in terms)


def _slope(expr: Expr, variable: Symbol) -> Expr:
    """The gradient, at indices apart from those that the expression holds."""
    apart = {index: index._replace(name=f"{index.name}'") for index in expr.free}
    return gradient(expr.renamed(apart), variable)


def _are_nonnegative(dual: CompactDual, *exprs: Expr) -> bool:
    """Whether that is evident from the signs of the variables."""
    held = {variable for expr in exprs for variable in variables_in(expr)}
    signed = [Definition.of(v, _positive(v)) for v in held if ZERO in _limits(dual, v).lower]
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
