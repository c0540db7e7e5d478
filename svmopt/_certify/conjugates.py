"""The constraints that atoms put on the multipliers, such as ‖Σ α_i y_i x_i‖ ≤ c."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from svmopt._algebra import Constraint, Expr
from svmopt._certify.constants import NEGLIGIBLE, ROUNDING
from svmopt._certify.rounding import beyond, largest, relative
from svmopt._duality import conjugates_at_multipliers
from svmopt._evaluate import Evaluator


def conjugate_violations(
    lagrangian: Expr, at: Evaluator
) -> Iterator[tuple[Constraint, np.ndarray]]:
    """Each with its rows' violations, over the largest term of any row.

    With a kernel a norm is the root of a rounded square, and keeps only half of its digits.
    """
    rounding = NEGLIGIBLE if at.binding.space.is_explicit else np.sqrt(ROUNDING)
    for constraint, violation in _constraints(lagrangian):
        holds = at.value(constraint.where, constraint.indices) != 0
        terms = [np.where(holds, term, 0) for term in at.terms(violation, constraint.indices)]
        excess = np.sum(terms, axis=0)
        excess = excess if constraint.relation == "=" else np.maximum(excess, 0)
        allowance = rounding * at.magnitudes.value(violation, constraint.indices)
        yield constraint, relative(beyond(excess, allowance), largest(*terms))


@lru_cache(maxsize=128)
def _constraints(lagrangian: Expr) -> list[tuple[Constraint, Expr]]:
    conjugates, _ = conjugates_at_multipliers(lagrangian)
    return [(c, c.violation) for conjugate in conjugates for c in conjugate.domain if c.violation]
