"""√Q for a sum of squares Q: the 2-norm, a group's norm, or √(uᵀMu).

Q stays an ordinary expression, so a kernel can take the place of inner products under the root.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from svmopt._algebra.atoms.function import (
    Call,
    Conjugate,
    Function,
    Local,
    mask_and_weight,
    reciprocal,
    unknowns_of,
)
from svmopt._algebra.atoms.norm import NORM
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.atoms.power import power
from svmopt._algebra.cases import is_nonnegative
from svmopt._algebra.expr import ONE, ZERO, Expr, total
from svmopt._algebra.maxima import Branch, absolute, applied
from svmopt._algebra.problem import Constraint
from svmopt._algebra.squares import Square, as_squares


class Length(Function):
    is_even, is_nonnegative, has_scale = True, True, False

    def call(self, branches: Sequence[Branch]) -> Call:
        return Call(self, squares_of(branches[0].value) or ())

    def branches(self, call: Call) -> list[Branch]:
        return [Branch(total(square.value for square in call.arguments))]

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        return ZERO, (Constraint(length(dual_form(slopes)), "<=", weight),)

    def partials(self, branches: Sequence[Branch]) -> list[Expr]:
        return [reciprocal(applied(self, branches)) / 2]

    def spelling(self, branches: Sequence[Branch]) -> None:
        return None

    def value(self, *branches: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(branches[0], 0))  # only rounding can make Q negative

    def local(self, u: np.ndarray, scale: np.ndarray, order: float) -> Local:
        return NORM.local(u, scale, 2.0)

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        return cvxpy.norm(u, 2, axis=1), []


LENGTH = Length()


def length(quadratic: Expr) -> Expr:
    """The root of an expression that is known to be a sum of squares."""
    match squares_of(quadratic):
        case [Square(weight, form, (), None)] if weight.scalar is not None:
            return power(weight, ONE / 2) * absolute(form)
    return applied(LENGTH, [Branch(quadratic)])


def squares_of(quadratic: Expr) -> tuple[Square, ...] | None:
    """Squares that add up to all of it. A constant that is left over is the weight of a 1²."""
    unknowns = unknowns_of(quadratic)
    squares, rest = as_squares(quadratic, unknowns, shifted=True) or ((), ZERO)
    if not squares or rest.degree(unknowns) or is_nonnegative(rest) is False:
        return None
    return (*squares, Square(rest, ONE, ())) if rest else squares


def dual_form(slopes: Call) -> Expr:
    """Σ p²/weight, which is to the slopes p what Σ weight · u² is to the arguments."""
    parts = ((square, *mask_and_weight(square)) for square in slopes.arguments)
    return total(replace(s, weight=mask * reciprocal(weight)).value for s, mask, weight in parts)
