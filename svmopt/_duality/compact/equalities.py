"""Use the dual's equalities in its objective: with Σ_k α_ik = C, Y_ik Σ_l α_il is C Y_ik."""

from dataclasses import replace
from functools import partial
from math import prod

from svmopt._algebra import (
    ONE,
    SAMPLE,
    Constraint,
    Definition,
    Expr,
    Kind,
    Square,
    Symbol,
    Term,
    as_squares,
    entry,
    fresh,
    product,
    quotient,
    size,
    standard_indices,
    total,
)
from svmopt._duality.compact.result import CompactDual
from svmopt._duality.linear import diagonal_coefficient, holding, variables_in, without_matrix


def with_equalities(dual: CompactDual) -> CompactDual | None:
    for equality in dual.problem.constraints:
        changed = _with_equality(dual, equality)
        if changed.problem != dual.problem and changed.problem.objective.has(Kind.VARIABLE):
            return changed.explained("This equality simplifies the rest:", (), equality)
    return None


def _with_equality(dual: CompactDual, equality: Constraint) -> CompactDual:
    constraints = []
    for constraint in dual.problem.constraints:
        simpler = constraint.map(lambda expr: _using(expr, equality))
        is_simpler = simpler != constraint and simpler.violation.has(Kind.VARIABLE)
        constraints.append(dual.tidied(simpler) if is_simpler else constraint)
    objective = _using(dual.problem.objective, equality)
    problem = replace(dual.problem, objective=objective, constraints=tuple(constraints))
    return replace(dual, problem=problem)


def totalled(dual: CompactDual, letter: str) -> CompactDual | None:
    """A variable that occurs only through the sum of its entries gives way to that sum."""
    problem, whole = dual.problem, Symbol(letter)
    for variable in (v for v in problem.variables if v.axes):
        new = Definition.of(whole, entry(variable).summed(standard_indices(variable.axes)))
        changed = problem.map(
            partial(_using, equality=Constraint(new.value, "=", ONE), by=new.atom)
        )
        if not any(variable in expr.symbols for expr in changed.expressions):
            share = Definition.of(variable, new.atom / prod(map(size, variable.axes)))
            result = replace(dual, problem=changed, kept=dual.kept - {variable}).renamed(new, share)
            return result.explained("Only the sum of {symbols} matters:", [variable], new)
    return None


def _using(expr: Expr, equality: Constraint, by: Expr = ONE) -> Expr:
    """The expression with the equality's constant, times `by`, wherever its one sum stands."""
    varying = holding(equality.violation, *variables_in(equality.violation))
    if equality.relation != "=" or equality.where != ONE or len(varying.terms) != 1:
        return expr
    (pattern,) = varying.terms
    if not pattern.bound or pattern.degree(variables_in(varying)) != 1:
        return expr
    value = (varying - equality.violation) * by / pattern.coefficient
    while (simpler := total(_replaced(t.opened(), pattern, value) for t in expr.terms)) != expr:
        expr = simpler
    return expr


def _replaced(term: Term, pattern: Term, value: Expr) -> Expr:
    own = next(factor for factor in pattern.factors if factor.symbol.kind is Kind.VARIABLE)
    needed = {index for factor in pattern.factors for index in factor.indices} | value.free
    for factor in term.factors if needed <= set(own.indices) else ():
        if (factor.symbol, factor.power) != (own.symbol, 1):
            continue
        names = dict(zip(own.indices, factor.indices, strict=True))
        _, wanted, summed = pattern.renamed(names)
        rest = [other for other in term.factors if other not in wanted]
        is_closed = set(summed) <= set(term.bound) - {i for other in rest for i in other.indices}
        is_whole = set(wanted) <= set(term.factors) and len({*factor.indices}) == len(own.indices)
        if is_whole and is_closed:
            bound = (index for index in term.bound if index not in summed)
            return (product(rest) * value.renamed(names) * term.coefficient).summed(bound)
    return Expr([term])


def recentred(dual: CompactDual, letter: str) -> CompactDual:
    """If the objective's one square is that of s − v, for data s, make that the variable."""
    problem = dual.problem
    found = as_squares(problem.objective * problem.sign, problem.variables, shifted=True)
    if found is None or len(found[0]) != 1 or len(variables_in(found[0][0].form)) != 1:
        return dual
    (variable,) = variables_in(found[0][0].form)
    inside = _coefficients(found[0][0], variable)
    slope = inside and diagonal_coefficient(inside, variable)
    centre = slope and inside and quotient(holding(inside, variable) - inside, slope)
    if not centre:
        return dual
    symbol = Symbol(letter, variable.axes)
    new = Definition.of(symbol, centre - entry(variable))
    changed = dual.renamed(new, Definition.of(variable, centre - entry(symbol)))
    for equality in changed.problem.constraints:
        changed = _with_equality(changed, equality)
    return changed.explained("The square then holds {symbols} only through", [variable], new)


def _coefficients(square: Square, variable: Symbol) -> Expr | None:
    """c, at the variable's standard indices, if the square is ‖Σ_i c_i x_i‖² or cᵀKc."""
    form: Expr | None = square.form
    if features := [index for index in square.form.free if index.axis not in variable.axes]:
        form = without_matrix(square.form, Kind.FEATURES, features[0], fresh(SAMPLE))
    if form is None or sorted(index.axis for index in form.free) != sorted(set(variable.axes)):
        return None
    standard = {index.axis: index for index in standard_indices(variable.axes)}
    return form.renamed({index: standard[index.axis] for index in form.free})
