"""A `cases` whose conditions compare one quantity with numbers, as a function of that quantity."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from svmopt._algebra import ZERO, Expr, Kind, atoms, inside_absolute
from svmopt._errors import UnsupportedError
from svmopt._notation.tex.source import ReadingError

Comparison = tuple[Sequence[Expr], Sequence[str]]  # sides, and the relations between them

# Only to put the cases in order. That their ends are in order is checked with the real values.
_TYPICAL = sympy.Rational(1, 7)


@dataclass
class _Case:
    value: Expr
    low: Expr | None = None
    high: Expr | None = None


def piecewise(values: Sequence[Expr], tests: Sequence[Comparison], at: int) -> Expr:
    """A last value without a test holds wherever no other does."""
    quantity = next(side for sides, _ in tests for side in sides if side.has(Kind.VARIABLE))
    cases = [_case(*pair, quantity, at) for pair in zip(values, tests, strict=False)]
    factors = quantity.terms[0].factors
    if len(quantity.terms) == len(factors) == 1 and inside_absolute(factors[0]):
        cases = [_Case(c.value, None if c.low == ZERO else c.low, c.high) for c in cases]
    cases.sort(key=lambda case: -sympy.oo if case.low is None else _typical(case.low))
    filled: list[_Case] = []
    for before, after in zip([None, *cases], [*cases, None], strict=True):
        low, high = before.high if before else None, after.low if after else None
        if before and after and (low is None or high is None or _typical(low) > _typical(high)):
            raise _refusal("Two of these cases overlap. Give each a range of its own.", at)
        if low != high:
            if len(values) == len(tests):
                raise _refusal("These cases leave a gap. Add the missing range.", at)
            filled.append(_Case(values[-1], low, high))
        filled += [after] if after else []
    ends = tuple(case.high for case in filled if case.high is not None)
    return atoms.Pieces(quantity, ends, tuple(case.value for case in filled)).value


def _case(value: Expr, test: Comparison, quantity: Expr, at: int) -> _Case:
    case, (sides, relations) = _Case(value), test
    varying = quantity.select(lambda term: bool(term.factors))
    for left, relation, right in zip(sides, relations, sides[1:], strict=False):
        excess = left - right if "<" in relation else right - left
        slope = atoms.proportion(excess.select(lambda term: bool(term.factors)), varying)
        if relation[0] not in "<>" or not slope or not (slope.scalar and slope.scalar.is_number):
            message = "Each case must compare the same quantity with a number, by < or ≤."
            raise _refusal(message, at)
        end = quantity - excess / slope
        case.low, case.high = (case.low, end) if slope.scalar > 0 else (end, case.high)
    return case


def _typical(end: Expr) -> sympy.Expr:
    assert end.scalar is not None
    return end.scalar.xreplace(dict.fromkeys(end.parameters, _TYPICAL))


def _refusal(message: str, at: int) -> ReadingError:
    return ReadingError(message, at, UnsupportedError)
