"""log u, which is concave."""

from __future__ import annotations

from typing import Any

from svmopt._algebra.atoms.function import Call, Conjugate, Function, reciprocal
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.expr import ONE, ZERO, Expr


class Log(Function):
    monotony, needs_sign = 1, True

    def curvature(self, order: Expr) -> int:
        return -1

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        return -LOG.of(-slopes.u, weight) - weight, ()

    def derivative(self, x: Expr, order: Expr) -> Expr:
        return reciprocal(x)

    def numbers(self, x: np.ndarray, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.log(x), 1 / x, -1 / x**2

    def value(self, *branches: np.ndarray) -> np.ndarray:
        u, scale, _ = branches
        return np.where((scale == 0) & (u >= 0), 0.0, super().value(*branches))

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        return -cvxpy.rel_entr(scale, u), []


LOG = Log()


def log(u: Expr) -> Expr:
    return ZERO if u == ONE else LOG.of(u)
