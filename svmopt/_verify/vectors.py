"""An answer to an exported problem: x, with the multipliers of zᵀ(Gx − h) + yᵀ(Ax − b)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmopt._algebra import Formulation
from svmopt._backends import Program, ReductionChain, Side, joined_solution, pose, standard_form
from svmopt._duality import Derivation, variables_in
from svmopt._errors import InputError, MismatchError, Place, option
from svmopt._evaluate import Point, evaluate_definitions
from svmopt._fitting import Setup, Subproblem
from svmopt._verify.answers import Claim, LazyFit, ProblemSettings
from svmopt._verify.numbers import numeric


@dataclass(frozen=True, eq=False)
class Vectors:
    fields: Any
    side: str
    place: Place
    origin: str = "given"
    caveat = ""

    def settings(self, formulation: Formulation, stated: ProblemSettings) -> ProblemSettings:
        if not isinstance(self.fields, Mapping) or self.fields.get("x") is None:
            raise MismatchError(
                f"With {option('side')}, the solution holds the vector x of the exported problem, "
                f"and perhaps z and y. For any other kind of solution, leave out {option('side')}.",
                self.place,
            )
        return stated

    def bound(self, setup: Setup, stated: ProblemSettings) -> tuple[Setup, list[str]]:
        setup.single()
        return setup, []

    def claim(self, setup: Setup, subproblem: Subproblem, optimum: LazyFit) -> Claim:
        chain = pose(setup.derivation, subproblem.binding, self.side)
        form = standard_form(chain.problem)
        sizes = {"x": len(form.q), "z": len(form.h), "y": len(form.b)}
        try:
            given = {
                n: numeric(n, v).ravel() for n in sizes if (v := self.fields.get(n)) is not None
            }
            x, z, y = (given.get(name, np.zeros(size)) for name, size in sizes.items())
            solution = joined_solution(chain.problem, x, z, y)
        except InputError as error:
            raise error.at(self.place) from None
        absent = [name for name, size in sizes.items() if size and name not in given]
        if absent and any(len(given.get(name, ())) for name in "zy"):
            raise MismatchError(
                f"{absent[0]} is missing. Give both z and y, or neither.", self.place
            )
        point = _without_prices(chain, x) if absent else chain.invert(solution)
        return Claim(point, _defect(setup.derivation, chain.problem, x))


def _without_prices(chain: ReductionChain[Program], x: np.ndarray) -> Point:
    """What x alone tells: the primal's variables or, on a dual side, its multipliers."""
    assert chain.before is not None
    values, instance = chain.problem.variables(x), chain.before.problem
    if (dual := Side(chain.problem.side).dual(instance)) is None:
        return chain.before.invert(Point(values))
    multipliers = {pairing.multiplier for pairing in instance.derivation.lagrangian.pairings}
    known = (
        d
        for d in dual.recovery
        if d.symbol in multipliers and set(variables_in(d.value)) <= set(dual.problem.variables)
    )
    return Point(evaluate_definitions(known, instance.binding, values))


def _defect(derivation: Derivation, program: Program, x: np.ndarray) -> float:
    """How far Ax = b fails, in the rows of those entries of x that the point does not hold: sums
    that were given a name, and the primal variables of a Wolfe dual."""
    unheld = np.zeros(len(x))
    primal = () if program.side == "primal" else derivation.epigraph.problem.variables
    for variable, block in program.columns.items():
        unheld[block.span] = variable in primal or variable in program.auxiliary
    rows = program.equal & (abs(program.matrix) @ unheld > 0)
    size = (abs(program.matrix) @ abs(x) + abs(program.constant))[rows].max(initial=0)
    return float(abs(program.violation(x))[rows].max() / size) if size else 0.0
