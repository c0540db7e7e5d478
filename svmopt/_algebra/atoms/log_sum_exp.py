"""log Σ eᵘ, a smooth maximum. Its conjugate is the entropy on a simplex."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from svmopt._algebra.atoms.entropy import entropy
from svmopt._algebra.atoms.exponential import exp
from svmopt._algebra.atoms.function import Call, Conjugate, Function, Local, Spelling, reciprocal
from svmopt._algebra.atoms.logarithm import log
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.expr import Expr, total
from svmopt._algebra.maxima import Branch
from svmopt._algebra.problem import Constraint
from svmopt._algebra.squares import Square


class LogSumExp(Function):
    """Its branches are those that a maximum would have."""

    monotony, has_scale, fill = 1, False, -float("inf")

    def call(self, branches: Sequence[Branch]) -> Call:
        return Call(self, tuple(Square(b.where, b.value, b.over) for b in branches))

    def branches(self, call: Call) -> list[Branch]:
        return [Branch(each.form, each.over, each.weight) for each in call.arguments]

    def conjugate(self, slopes: Call, weight: Expr, sign: int) -> Conjugate:
        shares = self.branches(slopes)
        value = total((where * entropy(p, weight)).summed(over) for p, over, where in shares)
        spent = total((where * p).summed(over) for p, over, where in shares)
        return value, (Constraint(spent, "=", weight),)

    def partials(self, branches: Sequence[Branch]) -> list[Expr]:
        return [exp(branch.value) * reciprocal(_sum(branches)) for branch in branches]

    def spelling(self, branches: Sequence[Branch]) -> Spelling:
        return [(log(_sum(branches)), 1)]

    def value(self, *branches: np.ndarray) -> np.ndarray:
        top = branches[0].max(axis=-1)
        return top + np.log(np.exp(branches[0] - top[..., None]).sum(axis=-1))

    def error(self, value: np.ndarray, *branches: np.ndarray) -> np.ndarray:
        return abs(value) + branches[0].shape[-1]

    def local(self, u: np.ndarray, scale: np.ndarray, order: float) -> Local:
        shares = np.exp(u - (value := self.value(u))[:, None])
        return Local(value, shares, shares, np.ones(u.shape))

    def for_cvxpy(self, u: Any, scale: Any, order: float) -> tuple[Any, list[Any]]:
        import cvxpy

        return cvxpy.log_sum_exp(u, axis=1), []


LOG_SUM_EXP = LogSumExp()


def _sum(branches: Sequence[Branch]) -> Expr:
    return total((where * exp(value)).summed(over) for value, over, where in branches)
