"""The ν-property: share of margin errors ≤ ν ≤ share of support vectors.

It holds wherever the dual has a box 0 ≤ α_i ≤ c_i and a fixed sum Σ α_i = T, which stationarity
in a variable margin leaves. A margin error has α_i = c_i and only a support vector has α_i > 0, so

    Σ_errors c_i ≤ T ≤ Σ_support c_i.

Dividing by Σ c_i gives the shares, each row weighted by its cap, and ν = T / Σ c_i.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from svmopt._algebra import Expr, Kind, Symbol, atom, total
from svmopt._duality import Derivation, gradient, holding
from svmopt._errors import Code
from svmopt._study.margins import ROW, SampleMargins, errs_only_at_cap

_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class FixedSum:
    """Stationarity in `scalar` says Σ α = `value`, unless a bound on that scalar is active.

    `cost` is the objective's slope in the scalar, and `price` adds up its bounds' multipliers.
    """

    scalar: Symbol
    value: Expr
    cost: Expr
    price: Expr


@lru_cache(maxsize=64)
def fixed_sum(derivation: Derivation) -> FixedSum | None:
    """The equation Σ α = T that the ν-property needs, or None if the dual has none."""
    margins = derivation.recovery.margins
    if not margins or not all(errs_only_at_cap(m) and m.pairing.indices == (ROW,) for m in margins):
        return None
    pairings = [margin.pairing for margin in margins]
    alpha_sum = total(p.constraint.where * p.atom for p in pairings).summed([ROW])
    others = [p for p in derivation.lagrangian.pairings if p not in pairings]
    for scalar in (s for s in derivation.recovery.scalars if not s.axes):
        if any(p.constraint.violation != -atom(scalar) for p in others if p.term.degree([scalar])):
            continue
        coupling = gradient(total(p.term for p in pairings), scalar)
        cost = gradient(derivation.lagrangian.objective, scalar)
        first = alpha_sum.terms[0]
        factor = coupling.coefficients.get(first.monomial, 0) / first.coefficient
        if coupling and coupling == alpha_sum * factor and not cost.has(Kind.VARIABLE):
            bounds = (p for p in derivation.lagrangian.pairings if not p.indices)
            price = total(p.atom for p in bounds if holding(p.constraint.violation, scalar))
            return FixedSum(scalar, -cost / factor, cost, price)
    return None


def nu_bounds(part: SampleMargins, fixed: FixedSum) -> dict[str, Any] | None:
    """The two shares and ν. None unless the solution is certified and the argument applies.

    The errors are counted from the slacks, and the support vectors from the multipliers.
    """
    solution = part.solution
    if not solution.certified or solution._has(Code.TRIVIAL) or (caps := _caps(part)) is None:
        return None
    values, margins = part.evaluator.point.values, part.derivation.recovery.margins
    slacks = np.max([values[slack.name] for m in margins for slack in m.slacks], axis=0)
    margin = abs(float(values[fixed.scalar.name]))
    worst = max(solution.relative_gap or 0, *solution.residuals.values())
    noise = np.clip(1e3 * worst, _NEGLIGIBLE, 1e-3) * max(margin, slacks.max())
    if margin <= noise or _has_active_bound(part, fixed):
        return None
    support = [*solution.support["margin"], *solution.support["bound"]]
    errors = np.average(slacks > noise, weights=caps)
    supporting = np.average(np.isin(part.subproblem.rows, support), weights=caps)
    nu = part.evaluator.value(fixed.value) / caps.sum()
    # Where two of them are equal, rounding must not put them out of order.
    errors, nu, supporting = (round(float(share), 12) for share in (errors, nu, supporting))
    if not errors <= nu <= supporting:
        return None
    weighted = bool(np.ptp(caps) > _NEGLIGIBLE * caps.max())
    return {"margin_errors": errors, "nu": nu, "support_vectors": supporting, "weighted": weighted}


def _has_active_bound(part: SampleMargins, fixed: FixedSum) -> bool:
    """Whether ρ ≥ 0 has a multiplier, which leaves only Σ α ≥ T. Then ρ is 0, up to rounding."""
    return bool(part.evaluator.value(fixed.price) > 1e-6 * abs(part.evaluator.value(fixed.cost)))


def _caps(part: SampleMargins) -> np.ndarray | None:
    """Each row's cap, if its constraints agree on one, as the two sides of a tube must."""
    caps, value = [], part.evaluator.value
    for margin in part.derivation.recovery.margins:
        assert margin.cap is not None
        caps.append(value(margin.cap, (ROW,)) * value(margin.pairing.constraint.where, (ROW,)))
    largest = np.max(caps, axis=0)
    agree = all(np.all((cap == 0) | np.isclose(cap, largest, atol=0)) for cap in caps)
    return largest if agree and largest.any() else None
