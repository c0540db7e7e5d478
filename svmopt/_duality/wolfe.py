"""Stage 4: maximise L over variables and multipliers, under stationarity and the signs."""

from svmopt._algebra import Problem, atoms
from svmopt._duality.saddle import Saddle, dual_of, without_gradients
from svmopt._duality.steps import Kkt, Lagrangian, Obstacle, Wolfe


def wolfe_dual(
    problem: Problem, lagrangian: Lagrangian, kkt: Kkt, saddle: Saddle | Obstacle
) -> Wolfe:
    written = Problem(
        "max" if problem.sense == "min" else "min",
        (*problem.variables, *(pairing.multiplier for pairing in lagrangian.pairings)),
        lagrangian.value * problem.sign,
        kkt.stationarity
        + kkt.dual_feasibility
        + kkt.primal_feasibility[len(lagrangian.pairings) :],
    )
    if isinstance(saddle, Obstacle):
        value = written.objective
        if not atoms.functions_in(value):
            value = without_gradients(value, problem.variables)
        return Wolfe(written, value, saddle)
    concave = dual_of(saddle, problem.sign)
    return Wolfe(written, concave.value, concave)
