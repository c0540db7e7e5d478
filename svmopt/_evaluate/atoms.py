"""The value of an atom at its arguments, in floats or as a ball."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from svmopt._algebra import atoms
from svmopt._evaluate.balls import LEAST_RADIUS, UNIT_ROUNDOFF, Ball

# exp, log and powers are taken to err by 8 roundings each, and no atom chains more than three.
_ROUNDINGS = 32


def atom_value(function: atoms.Function, arguments: Sequence[np.ndarray]) -> np.ndarray:
    """Outside its domain, a convex function is huge and a concave one hugely negative."""
    with np.errstate(all="ignore"):
        values = function.value(*arguments)
    is_concave = function == atoms.LOG or (function == atoms.POWER and 0 < arguments[2].flat[0] < 1)
    return np.where(abs(values) < atoms.OUTSIDE, values, atoms.OUTSIDE * (-1 if is_concave else 1))


def atom_ball(function: atoms.Function, arguments: Sequence[Ball]) -> Ball:
    """A function that is convex, concave or monotone strays furthest from its value at the middle
    of a box at one of the corners."""
    first, *others = arguments
    with np.errstate(under="ignore"):
        if function.has_scale:  # u/s is rounded, which is as if u were.
            first = Ball(first.mid, first.error + 2 * UNIT_ROUNDOFF * abs(first.mid))
        ends = [(b.mid,) if b.radius is None else (b.low, b.high) for b in (first, *others)]
        if function == atoms.NORM:
            ends[0] = (np.maximum(Ball(abs(first.mid), first.radius).low, 0), first.magnitude)
        mids = [ball.mid for ball in arguments]
        middle = atom_value(function, mids)
        corners = np.array([atom_value(function, corner) for corner in product(*ends)])
        rounding = _ROUNDINGS * UNIT_ROUNDOFF * function.error(abs(corners).max(axis=0), *mids)
        return Ball(middle, 1.01 * (abs(corners - middle).max(axis=0) + rounding) + LEAST_RADIUS)
