"""Stage 8: from the multipliers to the weights, the scalars and the decision function."""

from svmopt._algebra import (
    FEATURE,
    ZERO,
    Constraint,
    Definition,
    Expr,
    Formulation,
    Kind,
    Symbol,
    atoms,
    entry,
    is_nonnegative,
    restricted,
    sets,
    substitute,
)
from svmopt._duality.decision import decision_of
from svmopt._duality.kernel import expansion, with_kernel
from svmopt._duality.lagrangian import is_margin
from svmopt._duality.linear import gradient, holding, solve_for, variables_in
from svmopt._duality.steps import (
    Decision,
    Dual,
    Epigraph,
    Lagrangian,
    Margin,
    Obstacle,
    Pairing,
    Recovery,
)


def recovery(
    formulation: Formulation,
    smooth: Epigraph,
    lagrangian: Lagrangian,
    dual: Dual | Obstacle,
    kernel: Symbol,
) -> Recovery:
    solved = dual.solved if isinstance(dual, Dual) else ()
    through_kernel = dual.through_kernel if isinstance(dual, Dual) else ()
    weights = tuple(d for d in solved if FEATURE in d.symbol.axes or d.symbol in through_kernel)
    spaces = {s.axes[-1] for s in smooth.problem.symbols if isinstance(s.rule, sets.Image)}
    if isinstance(dual, Dual) and not dual.is_quadratic:
        vectors = (v for v in formulation.problem.variables if {FEATURE, *spaces} & {*v.axes})
        weights = tuple(filter(None, (_by_stationarity(v, lagrangian) for v in vectors)))
        solved = tuple(
            d for d in solved if set(variables_in(d.value)) <= {*lagrangian.value.symbols}
        )
    scalars = tuple(
        variable
        for variable in smooth.problem.variables
        if not any(sets.is_sample_axis(a) or a in (FEATURE, *spaces) for a in variable.axes)
    )
    rule = decision_of(formulation, [smooth])
    decision = rule.score if isinstance(rule, Decision) else None
    return Recovery(
        weights=weights,
        expansions=tuple(filter(None, map(expansion, weights))),
        scalars=scalars,
        margins=tuple(
            _margin(pairing, lagrangian, solved, scalars)
            for pairing in lagrangian.pairings
            if is_margin(pairing.constraint)
        ),
        rule=rule,
        decision=decision,
        expanded_decision=decision and with_kernel(substitute(decision, *weights), kernel),
    )


def _by_stationarity(weights: Symbol, lagrangian: Lagrangian) -> Definition | None:
    """w = u/h from h·w − u = 0, where h may hold a multiplier or the length of w itself."""
    slope, own = gradient(lagrangian.value, weights), entry(weights).terms[0].factors[0]
    along = slope.select(lambda term: own in term.factors)
    factor = Expr(t._replace(factors=tuple(f for f in t.factors if f != own)) for t in along.terms)
    if not factor or any(index.axis == FEATURE for index in factor.free):
        return None
    return Definition.of(weights, (along - slope) * atoms.inverse_of(factor))


def _margin(
    pairing: Pairing,
    lagrangian: Lagrangian,
    solved: tuple[Definition, ...],
    scalars: tuple[Symbol, ...],
) -> Margin:
    constraint = pairing.constraint
    factors = (factor for term in constraint.violation.terms for factor in term.factors)
    own = (f.symbol for f in factors if pairing.indices[0] in f.indices)
    slacks = tuple(dict.fromkeys(symbol for symbol in own if symbol.kind is Kind.VARIABLE))
    caps = {slack: _cap(pairing, slack, lagrangian) for slack in slacks}
    cap = next((cap for cap in caps.values() if cap is not None), None)
    values = [definition for definition in solved if definition.symbol in slacks]
    values += [
        Definition.of(slack, ZERO)
        for slack in slacks
        if cap is not None and caps[slack] == cap and _unused_below_cap(pairing, slack, lagrangian)
    ]
    if len(values) != len(slacks):
        inside = (symbol for part in lagrangian.value.parts[1:] for symbol in part.symbols)
        is_curved = not pairing.signed and not set(slacks).isdisjoint(inside)
        return Margin(pairing, slacks, cap, None, None, is_curved)
    equality = Constraint(constraint.lhs, "=", constraint.rhs, constraint.where)
    tight = equality.map(lambda side: substitute(side, *values))
    unknown = [variable for variable in variables_in(tight.violation) if variable in scalars]
    formula = solve_for(tight.violation, unknown[0]) if len(unknown) == 1 else None
    return Margin(pairing, slacks, cap, tight, formula)


def _cap(pairing: Pairing, slack: Symbol, lagrangian: Lagrangian) -> Expr | None:
    """c, if stationarity in the slack says that λ and other signed multipliers add up to c."""
    slope = restricted(gradient(lagrangian.value, slack), pairing.constraint.where)
    signed = [other.multiplier for other in lagrangian.pairings if other.signed]
    spent = holding(slope, *signed)
    if not pairing.signed or holding(pairing.constraint.violation, slack) != -entry(slack):
        return None
    if (slope - spent).has(Kind.VARIABLE):
        return None
    return slope - spent if all(term.coefficient.is_negative for term in spent.terms) else None


def _unused_below_cap(pairing: Pairing, slack: Symbol, lagrangian: Lagrangian) -> bool:
    """Whether 0 < λ < cap forces the slack to 0.

    Another constraint on the slack is then tight too: ξ ≥ 0, or the other side of a tube.
    """
    own = pairing.constraint.violation
    others = [p.constraint.violation for p in lagrangian.pairings if p != pairing]
    others = [violation for violation in others if slack in violation.symbols]
    widths = [
        -(own + violation + entry(slack) * 2) for violation in others if violation != -entry(slack)
    ]
    if sorted(slack.axes) != sorted(pairing.multiplier.axes) or not others:
        return False
    if -entry(slack) not in others:
        return not any(widths)
    return all(is_nonnegative(width) and not width.has(Kind.VARIABLE) for width in widths)
