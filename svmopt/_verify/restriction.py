"""Solve a problem for its unknown variables, with the known ones held where they are."""

from dataclasses import replace

import numpy as np

from svmopt._algebra import (
    ZERO,
    Constraint,
    Definition,
    Expr,
    Index,
    Kind,
    Problem,
    Symbol,
    atom,
    standard_indices,
    substitute,
)
from svmopt._backends import assemble, minimiser
from svmopt._duality import involving
from svmopt._evaluate import Binding, Evaluator, Point, Values


def best_rest(
    problem: Problem, binding: Binding, known: Point, time_limit: float | None
) -> Values | None:
    """The optimal unknowns, or the least infeasible. None if there are none, or no solver tells."""
    restricted = _restricted(problem, binding, known)
    if restricted is None:
        return None
    program = assemble(*restricted)
    x = minimiser(program, time_limit) if len(program.cost) else np.zeros(0)
    return None if x is None else program.variables(x)


def _restricted(problem: Problem, binding: Binding, known: Point) -> tuple[Problem, Binding] | None:
    """Known variables become data. Their terms are evaluated, so w may be in a kernel's space."""
    unknowns = tuple(v for v in problem.variables if v.name not in known.values)
    constraints = [c for c in problem.constraints if involving(c.violation, *unknowns)]
    at = Evaluator(binding, known)
    arrays: dict[Symbol, np.ndarray] = {}

    def datum(values: np.ndarray, indices: tuple[Index, ...]) -> Expr:
        symbol = Symbol(f"#known{len(arrays)}", tuple(index.axis for index in indices), Kind.DATA)
        arrays[symbol] = np.array(values)
        return atom(symbol, *indices)

    def open_part(expr: Expr) -> Expr:
        terms = involving(expr, *unknowns)
        met = (s for s in terms.symbols if s.kind is Kind.VARIABLE and s not in unknowns)
        pairs = ((symbol, standard_indices(symbol.axes)) for symbol in met)
        return substitute(
            terms, *(Definition(s, i, datum(known.values[s.name], i)) for s, i in pairs)
        )

    def row(c: Constraint) -> Constraint:
        settled = at.value(c.violation - involving(c.violation, *unknowns), c.indices)
        violation = open_part(c.violation) + datum(settled, c.indices)
        return Constraint(violation, "=" if c.relation == "=" else "<=", ZERO, c.where)

    exprs = (problem.objective, *(constraint.violation for constraint in constraints))
    if any(s.name in known.expanded for e in exprs for s in involving(e, *unknowns).symbols):
        return None
    rest = Problem(
        problem.sense, unknowns, open_part(problem.objective), tuple(map(row, constraints))
    )
    named = {symbol.name: values for symbol, values in arrays.items()}
    return rest, replace(
        binding, symbols=(*binding.symbols, *arrays), arrays={**binding.arrays, **named}
    )
