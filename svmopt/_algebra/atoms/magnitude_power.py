"""|u|ᵃ for a > 1. Its conjugate has the exponent b with 1/a + 1/b = 1."""

from __future__ import annotations

from typing import Any

from svmopt._algebra.atoms.function import Call, Conjugate, Function
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.atoms.power import POWER
from svmopt._algebra.expr import ONE, Expr


class MagnitudePower(Function):
    is_even, is_nonnegative, falls_with_scale = True, True, True

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        a = slopes.order
        return (a - 1) * self.of(slopes.u / a, weight, a / (a - 1)), ()

    def derivative(self, x: Expr, order: Expr) -> Expr:
        return order * x * (ONE if order == ONE * 2 else self.of(x, ONE, order - 2))

    def numbers(self, x: np.ndarray, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        value, slope, bend = POWER.numbers(abs(x), order)
        return value, np.sign(x) * slope, bend

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        is_constant = isinstance(scale, np.ndarray) and (scale > 0).all()
        return POWER.for_cvxpy(cvxpy.abs(u) if is_constant else u, scale, order)


MAGNITUDE_POWER = MagnitudePower()
