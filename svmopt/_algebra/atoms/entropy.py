"""u log(u/s): the negative entropy, relative to s. It is 0 at u = 0."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from svmopt._algebra.atoms.exponential import EXP
from svmopt._algebra.atoms.function import Call, Conjugate, Function, Spelling, reciprocal
from svmopt._algebra.atoms.logarithm import log
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.expr import ONE, Expr
from svmopt._algebra.maxima import Branch


class Entropy(Function):
    needs_sign, falls_with_scale = True, True

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        return EXP.of(slopes.u - weight, weight), ()

    def derivative(self, x: Expr, order: Expr) -> Expr:
        return log(x) + 1

    def partials(self, branches: Sequence[Branch]) -> list[Expr]:
        call = self.call(branches)
        x = call.u * reciprocal(call.scale)
        return [self.derivative(x, ONE), -x]

    def spelling(self, branches: Sequence[Branch]) -> Spelling:
        call = self.call(branches)
        return [(call.u, 1), (log(call.u * reciprocal(call.scale)), 1)]

    def numbers(self, x: np.ndarray, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.where(x == 0, 0.0, x * np.log(x)), np.log(x) + 1, 1 / x

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        return cvxpy.rel_entr(u, scale), []


ENTROPY = Entropy()


def entropy(u: Expr, scale: Expr = ONE) -> Expr:
    return ENTROPY.of(u, scale)
