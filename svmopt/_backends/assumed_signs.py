"""Move an optimum to where its assumed signs hold, if that costs nothing.

The smooth problem of SVDD leaves out R² ≥ 0. At C = 1/n, lowering R² and raising every slack as
much changes nothing, so a solver may return any negative R², though R² = 0 is as good.
"""

from dataclasses import replace

import numpy as np

from svmopt._algebra import ZERO, Constraint, Kind, Problem, Symbol, atom
from svmopt._backends.interface import Instance
from svmopt._backends.movable import movable_variables, signed_scalars
from svmopt._backends.qp.assembly import assemble
from svmopt._backends.qp.program import Program
from svmopt._data import Kernel
from svmopt._duality import holding
from svmopt._evaluate import Evaluator, Point

_ROUNDING = 1e-12


def with_assumed_signs(instance: Instance, point: Point) -> Point:
    """The point with only its offsets and slacks moved, or as it is if it need not or cannot be."""
    movable = movable_variables(instance.derivation.epigraph.problem)
    deficits = {v: -float(point.values[v.name]) for v in signed_scalars(instance.derivation)}
    if not 0 < (unit := max(deficits.values(), default=0)) < np.inf:
        return point
    from scipy.optimize import linprog

    steps = _steps(instance, point, movable)
    bounds = np.tile([-np.inf, np.inf], (len(steps.cost), 1))
    for scalar, deficit in deficits.items():
        bounds[steps.columns[scalar].span, 0] = deficit / unit
    equal, room = steps.equal, np.maximum(-steps.constant, 0) / unit
    if not np.isfinite(room).all():
        return point
    rows = steps.matrix[~equal], room[~equal], steps.matrix[equal], np.zeros(equal.sum())
    step = linprog(steps.cost, *rows, bounds).x
    if step is None or steps.cost @ step > _ROUNDING * (abs(steps.cost) @ abs(step)):
        return point
    return point.updated({n: point.values[n] + unit * s for n, s in steps.variables(step).items()})


def _steps(instance: Instance, point: Point, movable: tuple[Symbol, ...]) -> Program:
    """The linear program in the changes of these variables from the point."""
    problem, binding = instance.derivation.epigraph.problem, instance.binding
    at, arrays = Evaluator(binding, point), dict(binding.arrays)
    rows: list[Constraint] = []
    for c in (c for c in problem.constraints if holding(c.violation, *movable)):
        now = Symbol(f"#now{len(rows)}", tuple(index.axis for index in c.indices), Kind.DATA)
        arrays[now.name] = np.array(at.value(c.violation, c.indices))
        after = atom(now, *c.indices) + holding(c.violation, *movable)
        rows.append(Constraint(after, "=" if c.relation == "=" else "<=", ZERO, c.where))
    changes = Problem(problem.sense, movable, holding(problem.objective, *movable), tuple(rows))
    symbols = tuple(dict.fromkeys((*binding.symbols, *changes.symbols)))
    return assemble(changes, replace(binding, symbols=symbols, arrays=arrays, kernel=Kernel()))
