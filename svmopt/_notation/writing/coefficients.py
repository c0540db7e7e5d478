"""Coefficients as one writes them: C(1 − τ), 1/(νn), ½."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import sympy

from svmopt._algebra import SAMPLE, is_size, size
from svmopt._algebra.coefficients import factorised
from svmopt._notation.writing.layout import (
    EMPTY,
    NEGATIVE,
    POSITIVE,
    Fenced,
    Fraction,
    Node,
    Root,
    call,
    function,
    number,
    power,
    raised,
    row,
    signed,
    times,
)
from svmopt._notation.writing.names import OutputAlphabet


class Factored(NamedTuple):
    """rational · Π base^exponent, where a base that is a sum reads 1 − τ and not τ − 1."""

    rational: sympy.Expr
    powers: tuple[tuple[sympy.Expr, sympy.Expr], ...]


@lru_cache(maxsize=1024)
def factored(coefficient: sympy.Expr) -> Factored:
    if coefficient.has(sympy.Add):
        coefficient = factorised(coefficient)
    rational, powers = sympy.S.One, []
    for factor in sympy.Mul.make_args(coefficient):
        if factor.is_Number:
            rational *= factor
            continue
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Integer and _reads_backwards(base):
            base, rational = -base, rational * (-1) ** exponent
        powers.append((base, exponent))
    return Factored(rational, tuple(sorted(powers, key=lambda item: _rank(item[0]))))


def is_negative(coefficient: sympy.Expr) -> bool:
    """Whether the coefficient is written with a minus sign in front."""
    return bool(factored(coefficient).rational < 0)


def common_factor(coefficients: Iterable[sympy.Expr]) -> sympy.Expr:
    """The factor that all the coefficients have as written: C for 2C and −C(1 − τ)."""
    first, *others = map(factored, coefficients)
    alike = all(abs(other.rational) == abs(first.rational) for other in others)
    shared = (item for item in first.powers if all(item in other.powers for other in others))
    return sympy.Mul(abs(first.rational) if alike else 1, *(b**e for b, e in shared))


def magnitude(coefficient: sympy.Expr, alphabet: OutputAlphabet, *, alone: bool) -> Node:
    """The coefficient without its sign. Unless it stands `alone`, a 1 is left out."""
    rational, powers = factored(coefficient)
    top, bottom = abs(rational).as_numer_denom()
    above: list[Node] = [number(top)] if top != 1 else []
    below: list[Node] = [number(bottom)] if bottom != 1 else []
    for base, exponent in powers:
        side, exponent = (below, -exponent) if is_negative(exponent) else (above, exponent)
        side.append(_power(base, exponent, alphabet))
    if below:
        return Fraction(times(above) or number(1), times(below), guarded=not alone)
    return times(above) or (number(1) if alone else EMPTY)


def scalar(coefficient: sympy.Expr, alphabet: OutputAlphabet) -> Node:
    terms = sorted(summands(coefficient), key=is_negative)
    return signed((is_negative(term), magnitude(term, alphabet, alone=True)) for term in terms)


def limit(value: sympy.Expr, alphabet: OutputAlphabet) -> Node:
    """An end of a range, without spaces and with its number last: l+u, p−1."""
    terms = sympy.Add.make_args(value.xreplace({size(SAMPLE): alphabet.subsets.pool}))
    first, *others = sorted(terms, key=lambda t: (t.is_Number, is_negative(t), str(t)))
    signs = (NEGATIVE if is_negative(term) else POSITIVE for term in others)
    later = (magnitude(term, alphabet, alone=True) for term in others)
    written = row(scalar(first, alphabet), *map(row, signs, later))
    return written if others else written.items[0] if len(written.items) == 1 else written


def summands(coefficient: sympy.Expr) -> list[sympy.Expr]:
    """A bare sum as its terms, 1 − τ as [1, −τ]. A product such as C(1 − τ) stays whole."""
    rational, powers = factored(coefficient)
    if abs(rational) != 1 or len(powers) != 1 or powers[0][1] != 1:
        return [coefficient]
    terms = sorted(sympy.Add.make_args(powers[0][0]), key=lambda t: (not t.is_Number, str(t)))
    return [term * rational for term in terms]


def _reads_backwards(total: sympy.Expr) -> bool:
    constant = total.as_coeff_Add()[0]
    leading = constant or min(total.args, key=lambda term: str(term.as_coeff_Mul()[1]))
    return bool(leading.as_coeff_Mul()[0] < 0)


def _rank(base: sympy.Expr) -> tuple[bool, bool, str]:
    return not base.is_Symbol, base.is_Symbol and is_size(base), str(base)


def _power(base: sympy.Expr, exponent: sympy.Expr, alphabet: OutputAlphabet) -> Node:
    if base == size(SAMPLE) and alphabet.subsets.sources:
        node: Node = Fenced(scalar(alphabet.subsets.pool, alphabet))
    elif base.is_Symbol:
        node = alphabet.count(base) if is_size(base) else alphabet.name(base.name)
    elif base.is_Integer:
        node = number(base)
    elif base.is_Add or base.is_Mul or base.is_Number or base.is_Pow:
        node = Fenced(scalar(base, alphabet))
    else:
        ordered = sorted(base.args, key=lambda argument: (not argument.is_Number, str(argument)))
        arguments = (scalar(argument, alphabet) for argument in reversed(ordered))
        node = call(function(type(base).__name__.lower()), *arguments)
    if exponent == sympy.S.Half:
        return Root(scalar(base, alphabet))
    if exponent.is_Integer:
        return power(node, int(exponent))
    return raised(node, scalar(exponent, alphabet))
