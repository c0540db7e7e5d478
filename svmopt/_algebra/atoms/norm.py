"""‖u‖_p for p > 1. Its conjugate is 0 on the ball of the q-norm, where 1/p + 1/q = 1."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from svmopt._algebra.atoms.function import Call, Conjugate, Function, Local
from svmopt._algebra.atoms.magnitude_power import MAGNITUDE_POWER
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.atoms.power import power
from svmopt._algebra.expr import ZERO, Expr
from svmopt._algebra.maxima import Branch, applied
from svmopt._algebra.problem import Constraint
from svmopt._algebra.squares import Square


class Norm(Function):
    """Its branches are the entries, with their range, and p."""

    is_even, is_nonnegative, has_scale = True, True, False

    def call(self, branches: Sequence[Branch]) -> Call:
        (u, over, where), order = branches
        return Call(self, (Square(where, u, over),), order=order.value)

    def branches(self, call: Call) -> list[Branch]:
        (entries,) = call.arguments
        return [Branch(entries.form, entries.over, entries.weight), Branch(call.order)]

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        dual = replace(slopes, order=slopes.order / (slopes.order - 1))
        return ZERO, (Constraint(dual.value, "<=", weight),)

    def partials(self, branches: Sequence[Branch]) -> list[Expr]:
        call = self.call(branches)
        slope = MAGNITUDE_POWER.derivative(call.u, call.order) / call.order
        return [slope * power(call.value, 1 - call.order)]

    def spelling(self, branches: Sequence[Branch]) -> None:
        return None

    def value(self, *branches: np.ndarray) -> np.ndarray:
        sizes, order = abs(branches[0]), float(branches[1].flat[0])
        top = sizes.max(axis=-1, keepdims=True)
        shares = (sizes / np.where(top > 0, top, 1)) ** order
        return top[..., 0] * shares.sum(axis=-1) ** (1 / order)

    def error(self, value: np.ndarray, *branches: np.ndarray) -> np.ndarray:
        return value * branches[0].shape[-1]

    def local(self, u: np.ndarray, scale: np.ndarray, order: float) -> Local:
        value = NORM.value(u, np.array(order))
        _, slope, bend = MAGNITUDE_POWER.numbers(axis := u / value[:, None], order)
        return Local(value, slope / order, bend / order / value[:, None], axis)

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        return cvxpy.hstack([cvxpy.pnorm(u[row], order) for row in range(u.shape[0])]), []


NORM = Norm()


def norm(entries: Branch, order: Expr) -> Expr:
    return applied(NORM, [entries, Branch(order)])
