"""uᵃ for u ≥ 0: concave for 0 < a < 1, and otherwise convex. Roots and 1/u are such powers."""

from __future__ import annotations

from typing import Any

from svmopt._algebra.atoms.function import Call, Conjugate, Function, reciprocal
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.expr import ONE, Expr, constant

_MAX_EXPONENT = 100


class Power(Function):
    needs_sign, is_nonnegative = True, True

    def curvature(self, order: Expr) -> int | None:
        a = order.scalar
        if a is not None and (a.is_negative or (a - 1).factor().is_positive):
            return 1
        return -1 if a is not None and a.is_positive and (1 - a).factor().is_positive else None

    def direction(self, order: Expr) -> int:
        return -1 if order.scalar is not None and order.scalar.is_negative else 1

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        """For a < 1. A higher power is taken as one of |u|."""
        a = slopes.order
        return (a - 1) * sign * self.of(slopes.u * sign / a, weight, a / (a - 1)), ()

    def derivative(self, x: Expr, order: Expr) -> Expr:
        return order * power(x, order - 1)

    def numbers(self, x: np.ndarray, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return x**order, order * x ** (order - 1), order * (order - 1) * x ** (order - 2)

    def value(self, *branches: np.ndarray) -> np.ndarray:
        u, scale, order = branches
        return np.where((scale == 0) & (u >= 0) & (order < 1), 0.0, super().value(*branches))

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        if isinstance(scale, np.ndarray) and (scale > 0).all():  # second-order cones will do
            return cvxpy.multiply(scale, cvxpy.power(u / scale, order)), []
        value = cvxpy.Variable(u.shape)
        if order < 0:
            return value, [cvxpy.PowCone3D(value, u, scale, 1 / (1 - order))]
        if order < 1:
            return value, [cvxpy.PowCone3D(u, scale, value, order)]
        return value, [cvxpy.PowCone3D(value, scale, u, 1 / order)]


POWER = Power()


def power(u: Expr, order: Expr) -> Expr:
    value, a = u.scalar, order.scalar
    if u == ONE or a in (0, 1):
        return u if a == 1 else ONE
    if a == -1 and u.inverse():
        return reciprocal(u)
    if value is not None and a is not None and a.is_Rational and value.is_positive:
        is_short = max(abs(a.p), a.q) <= (_MAX_EXPONENT if len(value.args) < 2 else 2)
        if is_short:
            return constant(value**a)
    return POWER.of(u, ONE, order)
