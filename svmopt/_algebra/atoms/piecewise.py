"""A function of one quantity that is given case by case, such as Huber's loss.

It has no conjugate of its own: `_duality/pieces.py` checks it, and splits it into its pieces.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from svmopt._algebra.atoms.function import Function
from svmopt._algebra.atoms.numeric import np
from svmopt._algebra.expr import Expr
from svmopt._algebra.maxima import Branch, applied


class Pieces(NamedTuple):
    """`values[k]` holds where the quantity lies between `ends[k − 1]` and `ends[k]`."""

    quantity: Expr
    ends: tuple[Expr, ...]
    values: tuple[Expr, ...]

    @classmethod
    def of(cls, branches: Sequence[Branch]) -> Pieces:
        return cls(*_split([branch.value for branch in branches]))

    @property
    def value(self) -> Expr:
        return applied(PIECEWISE, map(Branch, (self.quantity, *self.ends, *self.values)))


class Piecewise(Function):
    def spelling(self, branches: Sequence[Branch]) -> None:
        return None

    def value(self, *branches: np.ndarray) -> np.ndarray:
        quantity, ends, values = _split(branches)
        return np.select([quantity <= end for end in ends], values[:-1], values[-1])


PIECEWISE = Piecewise()


def _split(parts: Sequence[Any]) -> tuple[Any, tuple[Any, ...], tuple[Any, ...]]:
    half = len(parts) // 2
    return parts[0], tuple(parts[1:half]), tuple(parts[half:])
