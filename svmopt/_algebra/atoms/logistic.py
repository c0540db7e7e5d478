"""log(1 + eᵘ), whose conjugate is a binary entropy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from svmopt._algebra.atoms.entropy import entropy
from svmopt._algebra.atoms.exponential import exp
from svmopt._algebra.atoms.function import Call, Conjugate, Function, Spelling, reciprocal
from svmopt._algebra.atoms.logarithm import log
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.expr import Expr
from svmopt._algebra.maxima import Branch


class Logistic(Function):
    monotony, is_nonnegative = 1, True

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        return entropy(slopes.u, weight) + entropy(weight - slopes.u, weight), ()

    def derivative(self, x: Expr, order: Expr) -> Expr:
        return reciprocal(1 + exp(-x))

    def spelling(self, branches: Sequence[Branch]) -> Spelling:
        return super().spelling(branches) or [(log(1 + exp(branches[0].value)), 1)]

    def numbers(self, x: np.ndarray, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        tail = np.exp(-abs(x))
        slope = np.where(x > 0, 1, tail) / (1 + tail)
        return np.maximum(x, 0) + np.log1p(tail), slope, tail / (1 + tail) ** 2

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        value, first, second = (cvxpy.Variable(u.shape) for _ in range(3))
        cones = [cvxpy.ExpCone(u - value, scale, first), cvxpy.ExpCone(-value, scale, second)]
        return value, [*cones, first + second <= scale]


LOGISTIC = Logistic()
