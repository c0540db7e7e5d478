"""Polynomials in the entries of variables, which the evaluator handles as it does fractions."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import NoReturn

import numpy as np

from svmopt._algebra import Symbol

# One number of an array: ξ_3 is (xi, (2,)).
Entry = tuple[Symbol, tuple[int, ...]]
# The non-zero coefficient of each product of entries. The constant is that of ().
Coefficients = dict[tuple[Entry, ...], Fraction]


@dataclass(frozen=True)
class Polynomial:
    """Never a constant: a sum or product in which the unknowns cancel is a `Fraction`."""

    coefficients: Coefficients

    def __add__(self, other: Polynomial | Fraction) -> Polynomial | Fraction:
        if isinstance(other, np.ndarray):
            return NotImplemented
        return _collected([*self.coefficients.items(), *coefficients_of(other).items()])

    def __mul__(self, other: Polynomial | Fraction) -> Polynomial | Fraction:
        if isinstance(other, np.ndarray):
            return NotImplemented
        ours, theirs = self.coefficients.items(), coefficients_of(other).items()
        return _collected([(tuple(sorted(p + q)), a * b) for p, a in ours for q, b in theirs])

    def __pow__(self, power: int) -> Polynomial | Fraction:
        return prod([self] * (power - 1), start=self)

    def __le__(self, other: object) -> NoReturn:
        raise ArithmeticError("A maximum of unknowns is no polynomial.")

    __radd__, __rmul__, __ge__ = __add__, __mul__, __le__


def coefficients_of(value: Polynomial | Fraction) -> Coefficients:
    if isinstance(value, Polynomial):
        return value.coefficients
    return {(): Fraction(value)} if value else {}


def number(value: Polynomial | Fraction) -> Fraction:
    """Raises `ArithmeticError` if the value depends on an unknown."""
    if isinstance(value, Polynomial):
        raise ArithmeticError(value)
    return value


def _collected(terms: list[tuple[tuple[Entry, ...], Fraction]]) -> Polynomial | Fraction:
    sums: Coefficients = {}
    for entries, value in terms:
        sums[entries] = sums[entries] + value if entries in sums else value
    kept = {entries: value for entries, value in sums.items() if value}
    return Polynomial(kept) if any(kept) else kept.get((), Fraction(0))
