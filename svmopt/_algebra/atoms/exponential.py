"""eᵘ."""

from __future__ import annotations

from typing import Any

from svmopt._algebra.atoms.function import Call, Conjugate, Function
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.expr import ONE, Expr


class Exp(Function):
    monotony, is_nonnegative = 1, True

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        from svmopt._algebra.atoms.entropy import entropy

        return entropy(slopes.u, weight) - slopes.u, ()

    def derivative(self, x: Expr, order: Expr) -> Expr:
        return exp(x)

    def numbers(self, x: np.ndarray, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return (np.exp(x),) * 3

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        value = cvxpy.Variable(u.shape)
        return value, [cvxpy.ExpCone(u, scale, value)]


EXP = Exp()


def exp(u: Expr) -> Expr:
    return EXP.of(u) if u else ONE
