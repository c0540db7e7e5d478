"""Stage 7: the conditions that hold exactly at the optimal primal-dual pairs."""

from svmopt._algebra import ZERO, Constraint
from svmopt._duality.steps import Kkt, Lagrangian, Stationarity


def kkt(
    lagrangian: Lagrangian, stationarity: tuple[Stationarity, ...], domain: tuple[Constraint, ...]
) -> Kkt:
    """`domain` has the constraints that atoms imply, which have no multiplier."""
    signed = [pairing for pairing in lagrangian.pairings if pairing.signed]
    return Kkt(
        stationarity=tuple(step.equation for step in stationarity if step.gradient),
        primal_feasibility=(*(pairing.constraint for pairing in lagrangian.pairings), *domain),
        dual_feasibility=tuple(Constraint(p.atom, ">=", ZERO, p.constraint.where) for p in signed),
        complementarity=tuple(
            Constraint(p.atom * -p.constraint.violation, "=", ZERO, p.constraint.where)
            for p in signed
        ),
    )
