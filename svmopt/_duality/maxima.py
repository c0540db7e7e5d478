"""Replace each maximum by a variable that bounds it from above.

That is exact when the objective and every violation grow with the maximum: the variable is then
pushed down onto it.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

from svmopt._algebra import (
    ONE,
    ZERO,
    Branch,
    Constraint,
    Definition,
    Expr,
    Factor,
    Kind,
    Problem,
    Symbol,
    Term,
    atoms,
    branches_of,
    derivative,
    entry,
    fresh,
    inside_absolute,
    is_nonnegative,
    is_nonnegative_maximum,
    map_factors,
    map_inside,
    product,
    restricted,
    sets,
    standard_indices,
    support,
    total,
)
from svmopt._algebra.sources import sources_by_slot
from svmopt._duality.convexity import Refusals, assumed
from svmopt._duality.lagrangian import holds_samples
from svmopt._duality.linear import gradient, holding, variables_in
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.steps import Assumption, Epigraph
from svmopt._errors import NotConvexError, TooLargeError

MAX_CONSTRAINTS = 100

_NOT_CONVEX = (
    "The term {term} makes the problem not convex. A maximum, an absolute value or a norm must be "
    "minimised or bounded above, with a positive coefficient."
)


def remove_maxima(smooth: Epigraph, unused: UnusedLetters, refusals: Refusals) -> Epigraph:
    problem, introduced, assumptions = smooth.problem, [*smooth.introduced], [*smooth.assumptions]
    while True:
        problem = problem.map(_without_squared_absolutes).map(_in_own_groups)
        constraints = tuple(part for c in problem.constraints for part in _split(c))
        if len(constraints) > MAX_CONSTRAINTS:
            raise TooLargeError(
                f"The problem has more than {MAX_CONSTRAINTS} families of constraints."
            )
        if constraints != problem.constraints:
            problem = replace(problem, constraints=constraints)
            continue
        outermost = [symbol for expr in problem.expressions for symbol in _maxima(expr)]
        if not outermost:
            return replace(
                smooth, problem=problem, introduced=(*introduced,), assumptions=(*assumptions,)
            )
        symbol = outermost[0]
        assumptions += _monotonicity(problem, symbol, refusals)
        is_loss = _holds_samples(symbol, problem) and any(map(sets.is_sample_axis, symbol.axes))
        letter = unused.take(*(("xi", "zeta") if is_loss else ()), "t", "s", "u", "r")
        variable = Symbol(letter, symbol.axes)
        introduced.append(Definition.of(variable, entry(symbol)))
        problem = _bounded(problem, symbol, variable)


def _in_own_groups(expr: Expr) -> Expr:
    """Σ_t Σ_{i in group t} max(f_it) as Σ_i max(f_{i,t_i}), which needs one variable a sample."""

    def changed(factor: Factor, term: Term) -> Expr:
        links = (f for f in term.factors if isinstance(f.symbol.rule, sets.Grouping))
        link = next((f for f in links if {*f.indices} <= {*factor.indices}), None)
        if link is None or factor.symbol.kind is not Kind.MAXIMUM or factor.symbol.function:
            return product([factor])
        own = {link.indices[1]: fresh(link.indices[1].axis)}
        member = product([link.renamed(own)])
        return map_inside(factor, lambda inner: (member * inner.renamed(own)).summed(own.values()))

    if not any(isinstance(symbol.rule, sets.Grouping) for symbol in expr.symbols):
        return expr
    return total(
        (prod((changed(f, term) for f in term.factors), start=ONE) * term.coefficient).summed(
            term.bound
        )
        for term in map(Term.opened, expr.terms)
    )


def _maxima(expr: Expr) -> list[Symbol]:
    """The outermost maxima that hold a variable. Any other is just data.

    A norm that is squared is bounded in the same way, as a maximum of itself alone.
    """
    found = [symbol for symbol in atoms.unknowns_of(expr) if symbol.branches]
    products = expr.select(lambda term: term.degree(found) > 1)
    return [
        s for s in found if not s.function or (is_nonnegative_maximum(s) and holding(products, s))
    ]


def _candidates(factor: Factor) -> tuple[Branch, ...]:
    return (Branch(product([factor])),) if factor.symbol.function else branches_of(factor)


def _holds_samples(symbol: Symbol, problem: Problem) -> bool:
    """Whether it holds the data's own samples, and not just further points."""
    sources = sources_by_slot(problem).get((symbol, 0), ())
    is_further = bool(sources) and all(map(sets.is_further, sources))
    return not is_further and any(holds_samples(branch.value) for branch in symbol.branches)


def _without_squared_absolutes(expr: Expr) -> Expr:
    """|u|² = u², and (√Q)² = Q."""

    def smooth(factor: Factor) -> Expr:
        if factor.power == 2 and inside_absolute(factor):
            return branches_of(factor)[0].value ** 2
        if factor.power == 2 and factor.symbol.function == atoms.LENGTH:
            return branches_of(factor)[0].value
        return product([factor])

    return total(map_factors(term, smooth) for term in expr.terms) if _maxima(expr) else expr


def _split(constraint: Constraint) -> list[Constraint]:
    """c·max(u, v) ≤ r needs no new variable: it is cu ≤ r and cv ≤ r."""
    violation = constraint.violation
    terms = holding(violation, *_maxima(violation)).terms
    if constraint.relation == "=" or len(terms) != 1:
        return [constraint]
    coefficient, factors, bound = terms[0]
    if bound or len(factors) != 1 or factors[0].power != 1 or not coefficient.is_positive:
        return [constraint]
    ceiling = Expr(terms) - violation
    return [
        Constraint(value * coefficient, "<=", ceiling, where * constraint.where)
        if value
        else Constraint(ceiling, ">=", ZERO, where * constraint.where)
        for value, _, where in _in_reading_order(branches_of(factors[0]))
    ]


def _in_reading_order(branches: tuple[Branch, ...]) -> list[Branch]:
    """u before −u, and 0 last."""
    return sorted(
        branches,
        key=lambda b: (not b.value, any(t.coefficient.is_negative for t in b.value.terms[:1])),
    )


def _monotonicity(problem: Problem, symbol: Symbol, refusals: Refusals) -> Iterator[Assumption]:
    for constraint in problem.constraints:
        if constraint.relation == "=" and (term := holding(constraint.violation, symbol)):
            raise refusals.about(NotConvexError, _NOT_CONVEX, term)
    minimised = [(problem.objective * problem.sign, problem.sign)]
    minimised += [
        (c.where * c.violation, 1 if c.relation == "<=" else -1) for c in problem.constraints
    ]
    for expr, sign in minimised:
        terms = holding(expr, symbol)
        for slope in _slopes(terms, symbol):
            if slope.has(Kind.VARIABLE) or is_nonnegative(slope) is False:
                raise refusals.about(NotConvexError, _NOT_CONVEX, terms * sign)
            yield from assumed(slope, "the problem is convex")


def _slopes(expr: Expr, symbol: Symbol) -> Iterator[Expr]:
    """The coefficients in ∂expr/∂symbol of 1 and of each maximum that is never negative."""
    slope = gradient(expr, symbol)
    nonnegative = [other for other in atoms.unknowns_of(slope) if is_nonnegative_maximum(other)]
    yield slope - holding(slope, *nonnegative)
    for other in nonnegative:
        yield derivative(slope, other, tuple(map(fresh, other.axes)))


def _bounded(problem: Problem, symbol: Symbol, variable: Symbol) -> Problem:
    def renamed(expr: Expr) -> Expr:
        return Expr(
            Term(c, tuple(f._replace(symbol=variable) if f.symbol == symbol else f for f in fs), b)
            for c, fs, b in expr.terms
        )

    comes_first, problem = _holds_samples(symbol, problem), problem.map(renamed)
    indices = standard_indices(symbol.axes)
    slope = gradient(problem.objective, variable)
    objective_only = not any(variable in variables_in(c.violation) for c in problem.constraints)
    # No slope in a maximum is negative, so none cancels another in this sum.
    violations = ((c.where * c.violation).summed(c.indices) for c in problem.constraints)
    used = support(slope * problem.sign + gradient(total(violations), variable))
    # The least t² with t ≥ u is max(0, u)² already, so a squared hinge needs no t ≥ 0.
    own_entry = Factor(variable, indices)
    squared = objective_only and all(own_entry in term.factors for term in slope.terms)
    bounds = tuple(
        _at_least(entry(variable), restricted(value, used), where * used)
        for value, _, where in _in_reading_order(_candidates(Factor(symbol, indices)))
        if value or not squared or where != ONE
    )
    return Problem(
        problem.sense,
        (*problem.variables, variable),
        problem.objective,
        bounds + problem.constraints if comes_first else problem.constraints + bounds,
    )


def _at_least(bound: Expr, value: Expr, where: Expr) -> Constraint:
    """bound ≥ value, and for a hinge in its usual arrangement, y f ≥ 1 − ξ."""
    margin = -holding(value, *variables_in(value)).select(lambda term: Expr([term]).has(Kind.LABEL))
    if margin and margin.terms[0].coefficient.is_positive:
        return Constraint(margin, ">=", value + margin - bound, where)
    return Constraint(bound, ">=", value, where)
