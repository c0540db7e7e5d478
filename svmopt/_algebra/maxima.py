"""The first atom. Hinges, absolute values and the 1- and ∞-norms are all maxima.

A maximum is a symbol that carries its branches, written in indices of its own. Outside, it is
indexed like any array, so the normal form needs to know nothing about it.
"""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

from svmopt._algebra.expr import ONE, ZERO, Expr, atom, constant
from svmopt._algebra.monomial import Factor
from svmopt._algebra.symbols import Index, Kind, Symbol, fresh
from svmopt._errors import TooLargeError

if TYPE_CHECKING:
    from svmopt._algebra.atoms import Function

MAX_INDICES = 4
MAX_BRANCHES = 64


class Branch(NamedTuple):
    """Candidates for a maximum: `value`, at every `over` for which `where` is 1."""

    value: Expr
    over: tuple[Index, ...] = ()
    where: Expr = ONE

    def renamed(self, names: Mapping[Index, Index]) -> "Branch":
        over = tuple(names.get(index, index) for index in self.over)
        return Branch(self.value.renamed(names), over, self.where.renamed(names))


def maximum(candidates: Iterable[Expr | Branch]) -> Expr:
    given = [c if isinstance(c, Branch) else Branch(c) for c in candidates]
    branches = [flat for branch in given for flat in _flattened(branch)]
    return applied(None, branches)


def applied(function: "Function | None", given: Iterable[Branch]) -> Expr:
    """The atom that is this function of the branches, or without one their maximum."""
    branches = list(given)
    free = {i for b in branches for i in b.value.free | b.where.free if i not in b.over}
    if len(branches) > MAX_BRANCHES or any(len(free) + len(b.over) > MAX_INDICES for b in branches):
        raise TooLargeError(
            f"An atom may have up to {MAX_BRANCHES} arguments and {MAX_INDICES} indices."
        )
    orders = permutations(sorted(free))
    symbol, indices = min(_closed(function, branches, order) for order in orders)
    if function is None and len(symbol.branches) == 1 and not branches[0].over:
        return branches[0].value
    return atom(symbol, *indices)


def absolute(value: Expr) -> Expr:
    return maximum([value, -value])


def inside_absolute(factor: Factor) -> Expr | None:
    """u, if the factor is a power of |u|."""
    match () if factor.symbol.function else branches_of(factor):
        case [first, second] if first == Branch(first.value) and second == Branch(-first.value):
            is_negated = first.value.terms[0].coefficient.could_extract_minus_sign()
            return second.value if is_negated else first.value
    return None


def branches_of(factor: Factor) -> tuple[Branch, ...]:
    """The branches of a maximum at the factor's indices, which must be free or opened."""
    slots = dict(zip(_slots(factor.symbol.axes), factor.indices, strict=True))
    return tuple(
        branch.renamed(slots | {index: fresh(index.axis) for index in branch.over})
        for branch in factor.symbol.branches
    )


def is_nonnegative_maximum(symbol: Symbol) -> bool:
    """Whether it has the branch 0, or the branches u and −u."""
    if symbol.function:
        return symbol.function.is_nonnegative
    values = {branch.value for branch in symbol.branches if branch.where == ONE}
    return ZERO in values or any(-value in values for value in values)


def _flattened(branch: Branch) -> list[Branch]:
    """max(u, v + c·max(p, q)) = max(u, v + cp, v + cq) for c > 0."""
    nested = branch.value.select(lambda term: any(f.symbol.branches for f in term.factors))
    if len(nested.terms) != 1:
        return [branch]
    coefficient, factors, bound = nested.terms[0]
    if bound or len(factors) != 1 or factors[0].power != 1 or not coefficient.is_positive:
        return [branch]
    if factors[0].symbol.function:
        return [branch]
    rest = branch.value - nested
    return [
        Branch(value * constant(coefficient) + rest, branch.over + over, branch.where * where)
        for value, over, where in branches_of(factors[0])
    ]


def _slots(axes: Iterable[str]) -> list[Index]:
    return [Index(axis, f"@{place}") for place, axis in enumerate(axes)]


def _closed(
    function: "Function | None", branches: list[Branch], order: tuple[Index, ...]
) -> tuple[Symbol, tuple[Index, ...]]:
    """The symbol whose indices are `order`. Its name is a digest of its branches."""
    axes = tuple(index.axis for index in order)
    slots = dict(zip(order, _slots(axes), strict=True))
    closed = []
    for branch in branches:
        own = {index: Index(index.axis, f"~{place}") for place, index in enumerate(branch.over)}
        closed.append(branch.renamed(slots | own))
    if function is None:
        closed = sorted({repr(branch): branch for branch in closed}.values(), key=repr)
    digest = sha256(repr(list(map(repr, closed))).encode()).hexdigest()[:24]
    name = f"{type(function).__name__ if function else 'max'}:{digest}"
    return Symbol(name, axes, Kind.MAXIMUM, tuple(closed), function=function), order
