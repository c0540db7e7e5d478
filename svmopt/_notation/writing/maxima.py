"""The shapes that a maximum is known by: absolute values, hinges and ∞-norms."""

from typing import NamedTuple

from svmopt._algebra import ZERO, Branch, Expr, Factor, Kind, branches_of
from svmopt._notation.writing.coefficients import is_negative


class Candidate(NamedTuple):
    """|inside| + offset, or only the offset if `inside` is zero, over the range of `branch`."""

    inside: Expr
    offset: Expr
    branch: Branch


def candidates(factor: Factor) -> list[Candidate]:
    """The branches of a maximum, constants first, with u + c and −u + c as |u| + c."""
    pending = sorted(branches_of(factor), key=lambda b: (bool(b.value), b.value.scalar is None))
    found = []
    while pending:
        branch = pending.pop(0)
        mirrors = ((other, _mirrored(branch, other)) for other in pending)
        other, pair = next((entry for entry in mirrors if entry[1]), (None, None))
        if other is not None:
            pending.remove(other)
        found.append(pair or Candidate(ZERO, branch.value, branch))
    return found


def absolute_value(factor: Factor) -> Expr | None:
    """u, if the factor is |u|."""
    match candidates(factor) if factor.symbol.branches and not factor.symbol.function else []:
        case [Candidate(inside, offset, branch)] if inside and not (offset or branch.over):
            return inside
    return None


def _mirrored(first: Branch, second: Branch) -> Candidate | None:
    if [index.axis for index in first.over] != [index.axis for index in second.over]:
        return None
    second = second.renamed(dict(zip(second.over, first.over, strict=True)))
    offset, inside = (first.value + second.value) / 2, (first.value - second.value) / 2
    if first.where != second.where or not inside or (offset and not inside.has(Kind.VARIABLE)):
        return None
    if not set(inside.symbols).isdisjoint(offset.symbols):
        return None
    return Candidate(-inside if is_negative(inside.terms[0].coefficient) else inside, offset, first)
