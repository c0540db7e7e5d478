"""Q/s: a sum of squares over a positive linear term. It is 0 where both are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from svmopt._algebra.atoms.function import Call, Conjugate, Function, Spelling, reciprocal
from svmopt._algebra.atoms.length import LENGTH, dual_form
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.atoms.power import power
from svmopt._algebra.expr import ONE, Expr
from svmopt._algebra.maxima import Branch, applied
from svmopt._algebra.symbols import Kind


class Ratio(Function):
    is_even, is_nonnegative, falls_with_scale = True, True, True

    def call(self, branches: Sequence[Branch]) -> Call:
        return replace(LENGTH.call(branches), function=self, scale=branches[1].value)

    def branches(self, call: Call) -> list[Branch]:
        return [*LENGTH.branches(call), Branch(call.scale)]

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        return ratio(dual_form(slopes), weight) / 4, ()

    def partials(self, branches: Sequence[Branch]) -> list[Expr]:
        quadratic, scale = (branch.value for branch in branches)
        return [reciprocal(scale), -quadratic * power(scale, ONE * -2)]

    def spelling(self, branches: Sequence[Branch]) -> Spelling:
        return [(branches[0].value, 1), (branches[1].value, -1)]

    def numbers(self, x: np.ndarray, order: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return x**2, 2 * x, np.full(x.shape, 2.0)

    def value(self, *branches: np.ndarray) -> np.ndarray:
        quadratic, scale = np.maximum(branches[0], 0), branches[1]
        return np.where(scale < 0, np.nan, np.where(quadratic == 0, 0.0, quadratic / scale))

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        value = cvxpy.Variable(scale.shape)
        return value, [cvxpy.SOC((scale + value)[:, 0], cvxpy.hstack([2 * u, scale - value]), 1)]


RATIO = Ratio()


def ratio(quadratic: Expr, scale: Expr) -> Expr:
    if not scale.has(Kind.VARIABLE):
        return quadratic * reciprocal(scale)
    number = abs(quadratic.terms[0].coefficient.as_coeff_Mul()[0])
    return applied(RATIO, [Branch(quadratic / number), Branch(scale)]) * number
