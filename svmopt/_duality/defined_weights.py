"""Substitute weights that an equality defines, so that a printed Wolfe dual takes a kernel."""

from dataclasses import replace
from functools import partial

from svmopt._algebra import ONE, Definition, Expr, Formulation, substitute
from svmopt._duality.kernel import expansion
from svmopt._duality.linear import solve_for


def without_defined_weights(formulation: Formulation) -> Formulation:
    """Without each w of a constraint w = Σ_i c_i x_i. One with a stated decision keeps its w."""
    problem = formulation.problem
    for constraint in problem.constraints if not formulation.stated_decision else ():
        if constraint.relation != "=" or constraint.where != ONE:
            continue
        for variable in (v for v in problem.variables if v.axes == constraint.axes):
            value = solve_for(constraint.standardised().violation, variable)
            if value and expansion(value):
                rest = replace(
                    problem,
                    variables=tuple(v for v in problem.variables if v != variable),
                    constraints=tuple(c for c in problem.constraints if c != constraint),
                )
                shorter = rest.map(partial(_substituted, value))
                return without_defined_weights(replace(formulation, problem=shorter))
    return formulation


def _substituted(definition: Definition, expr: Expr) -> Expr:
    return substitute(expr, definition)
