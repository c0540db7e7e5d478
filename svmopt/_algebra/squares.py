"""Write a quadratic form as a sum of squares, which proves it convex.

This is Cholesky's method on symbols: take a term that is a square u², gather the terms that
are u times something, complete the square, and go on with what is left.
"""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations, islice
from math import isqrt

from svmopt._algebra.cases import is_nonnegative, is_switch, quotient
from svmopt._algebra.expr import MAX_TERMS, ZERO, Expr, Term, atom, product, total
from svmopt._algebra.monomial import Factor
from svmopt._algebra.symbols import CLASS, Index, Kind, Symbol

MAX_ATTEMPTS = 200
_FILL = 4


@dataclass(frozen=True)
class Square:
    """Σ_over weight · form².

    With a metric M_pq, a kernel or a matrix ⪰ 0, the form has the free index p as well, and
    form² means Σ_pq form_p M_pq form_q. The weight holds no variable, and is either evidently
    non-negative or of a sign that depends on parameters or data.
    """

    weight: Expr
    form: Expr
    over: tuple[Index, ...]
    metric: Factor | None = None

    @cached_property
    def value(self) -> Expr:
        if self.metric is None:
            return (self.weight * self.form**2).summed(self.over)
        p, q = self.metric.indices
        pair = self.form * atom(self.metric.symbol, p, q) * self.form.renamed({p: q})
        return (self.weight * pair).summed((*self.over, p, q))


@dataclass(frozen=True)
class _Pivot:
    """Half of a square term: Σ_over Π scale · (Σ_private Π form) [· metric] · …"""

    form: tuple[Factor, ...]
    private: tuple[Index, ...]
    over: tuple[Index, ...]
    scale: tuple[Factor, ...]
    metric: Factor | None


def as_squares(
    expr: Expr, variables: Collection[Symbol], *, shifted: bool = False
) -> tuple[tuple[Square, ...], Expr] | None:
    """Squares and a rest of degree ≤ 1 that add up to `expr`, or None if none are found.

    Forms are linear in the variables. If `shifted`, they take in data too where that leaves a
    shorter rest, as in (wᵀx_i − y_i)².
    """
    return _as_squares(expr, expr.terms, tuple(variables), shifted)


@lru_cache(maxsize=256)
def _as_squares(
    expr: Expr, _order: tuple[Term, ...], variables: tuple[Symbol, ...], shifted: bool
) -> tuple[tuple[Square, ...], Expr] | None:
    """Equal expressions may differ in the order of their terms, which the squares keep."""
    if expr.degree(variables) > 2:
        return None
    quadratic = expr.select(lambda term: term.degree(variables) == 2)
    attempts = islice(_decompositions(quadratic, variables, len(quadratic.terms) + 2), MAX_ATTEMPTS)
    found = next((attempt for attempt in attempts if attempt is not None), None)
    if found is None:
        return None
    squares, rest = [], expr - quadratic
    for pivot, square in found:
        if shifted:
            square, rest = _shifted(pivot, square, rest, variables)
        squares.append(square)
    return tuple(squares), rest


def first_squares(quadratic: Expr, variables: Collection[Symbol]) -> Iterator[Square]:
    """Each square that one of its terms can be completed to, whatever that would leave."""
    for term in quadratic.terms:
        for pivot in _pivots(term.opened(), variables):
            pools = (quadratic, Expr([term])) if quadratic.has(Kind.KERNEL) else (quadratic,)
            yield from filter(None, dict.fromkeys(_completed(pivot, pool) for pool in pools))


def _decompositions(
    quadratic: Expr, variables: Collection[Symbol], depth: int
) -> Iterator[list[tuple[_Pivot, Square]] | None]:
    """A depth-first search, which yields None at each dead end so that it can be cut short."""
    if not quadratic:
        yield []
        return
    steps = []
    pivots = {t: list(_pivots(t.opened(), variables)) for t in (quadratic.terms if depth else ())}
    crosses = quadratic.select(lambda term: not pivots.get(term))
    for term, its_pivots in pivots.items():
        for pivot in its_pivots:
            # uᵀKu may be a cross term of (u + Ku)², or a square of its own beside ‖Ku‖².
            pools = (quadratic, crosses + Expr([term]))
            for square in dict.fromkeys(_completed(pivot, pool) for pool in pools):
                if square is not None and _fits(square, quadratic, depth):
                    steps.append((pivot, square, quadratic - square.value))
    # Sound steps leave few new terms. Without this bound, a search that must fail takes long.
    steps = [step for step in steps if len(step[2].terms) <= depth + _FILL]
    steps.sort(key=lambda step: (is_nonnegative(step[1].weight) is None, len(step[2].terms)))
    for pivot, square, rest in steps:
        for found in _decompositions(rest, variables, depth - 1):
            yield None if found is None else [(pivot, square), *found]
    yield None


def _fits(square: Square, quadratic: Expr, terms: int) -> bool:
    """A square with deeper sums or more terms than the whole would leave a negative one behind."""
    short = len(square.form.terms) <= min(terms, isqrt(MAX_TERMS))
    return short and 2 * _depth(square.form) <= _depth(quadratic)


def _depth(expr: Expr) -> int:
    """The most sums in one term. Those over classes may cancel, and are not counted."""
    return max(sum(index.axis != CLASS for index in term.bound) for term in expr.terms)


def _pivots(term: Term, variables: Collection[Symbol]) -> Iterator[_Pivot]:
    """Every way to see the term as a square."""
    metrics = [
        factor
        for factor in term.factors
        if factor.symbol.kind in (Kind.KERNEL, Kind.SEMIDEFINITE)
        and factor.power == 1
        and len(set(factor.indices) & set(term.bound)) == 2
    ]
    for metric in (*metrics, None):
        factors = [factor for factor in term.factors if factor != metric]
        ends = metric.indices if metric else ()
        others = [index for index in term.bound if index not in ends]
        for number in range(len(others) + 1):
            for over in combinations(others, number):
                inner = set(term.bound) - set(over)
                if pivot := _halved(factors, over, inner, metric, variables):
                    yield pivot


def _halved(
    factors: list[Factor],
    over: tuple[Index, ...],
    inner: set[Index],
    metric: Factor | None,
    variables: Collection[Symbol],
) -> _Pivot | None:
    outer = [factor for factor in factors if inner.isdisjoint(factor.indices)]
    even = [factor for factor in outer if factor.power > 0 and factor.power % 2 == 0]
    scale = [factor for factor in outer if factor not in even]
    if any(factor.symbol in variables for factor in scale):
        return None
    linked = [factor for factor in factors if factor not in outer]
    seeds = (i for f in linked if f.symbol in variables for i in f.indices if i in inner)
    start = metric.indices[0] if metric else next(seeds, None)
    own = _connected(start, linked, inner) if start else set()
    left = [factor for factor in linked if not own.isdisjoint(factor.indices)]
    right = [factor for factor in linked if factor not in left]
    p, q = metric.indices if metric else (None, None)
    if q in own:
        return None
    mirror = product(right, inner - own - {q})
    if product(left, own - {p}) != (mirror.renamed({q: p}) if p and q else mirror):
        return None
    form = (*left, *(factor._replace(power=factor.power // 2) for factor in even))
    fixed = tuple(factor for factor in scale if not is_switch(factor))
    return _Pivot(form, tuple(sorted(own - {p})), over, fixed, metric)


def _connected(start: Index, factors: list[Factor], inner: set[Index]) -> set[Index]:
    reached = {start}
    for _ in factors:
        reached |= {i for f in factors if not reached.isdisjoint(f.indices) for i in f.indices}
        reached &= inner
    return reached


def _completed(pivot: _Pivot, quadratic: Expr) -> Square | None:
    """From weight·u² + u·cross, the square weight·(u + cross/(2 weight))²."""
    form = product(pivot.form, pivot.private)
    weight, cross = ZERO, ZERO
    for term in _cofactor(pivot, quadratic).terms:
        inner = {*term.bound, *(pivot.metric.indices if pivot.metric else ())}
        switches = [f for f in term.factors if is_switch(f) and inner.isdisjoint(f.indices)]
        part = product(switches) * term.coefficient
        if part * form == Expr([term]):
            weight += part
        else:
            cross += Expr([term])
    shift = quotient(cross, weight * 2)
    if not weight or shift is None or not form + shift or is_nonnegative(weight) is False:
        return None
    return Square(weight * product(pivot.scale), form + shift, pivot.over, pivot.metric)


def _shifted(
    pivot: _Pivot, square: Square, rest: Expr, variables: Collection[Symbol]
) -> tuple[Square, Expr]:
    cross = _cofactor(pivot, rest.select(lambda term: term.degree(variables) == 1))
    # The scale is left out, and not divided by, as the mask of a group has no inverse.
    terms = square.weight.terms
    weight = Expr(t._replace(factors=tuple(filter(is_switch, t.factors))) for t in terms)
    for part in (cross, *(Expr([term]) for term in cross.terms)):
        if shift := quotient(part, weight * 2):
            wider = replace(square, form=square.form + shift)
            left = rest + square.value - wider.value
            if left.coefficients.keys() < rest.coefficients.keys():
                return wider, left
    return square, rest


def _cofactor(pivot: _Pivot, expr: Expr) -> Expr:
    """c, such that the terms of `expr` that hold the pivot's half add up to that half times c."""
    cofactors = []
    for term in expr.terms:
        if found := list(_embeddings(pivot, term.opened())):
            # Of several, the one that leaves least on the square's own indices.
            best = min(found, key=lambda t: sum(set(f.indices) <= set(pivot.over) for f in t[1]))
            cofactors.append(Expr([best]))
    if pivot.metric is None:
        return total(cofactors)
    p, q = pivot.metric.indices
    return total(cofactors).renamed({q: p})


def _embeddings(pivot: _Pivot, term: Term) -> Iterator[Term]:
    metric = (pivot.metric,) if pivot.metric else ()
    ends = pivot.metric.indices if pivot.metric else ()
    wanted = (*pivot.form, *pivot.scale, *metric)
    if not {f.symbol for f in wanted} <= {f.symbol for f in term.factors}:
        return
    indices, hidden = (*pivot.over, *pivot.private, *ends), {*pivot.private, *ends[:1]}
    alike = ([old for old in term.bound if old.axis == new.axis] for new in indices)
    for chosen in itertools.product(*alike):
        if len(names := dict(zip(chosen, indices, strict=True))) < len(indices):
            continue
        rest = _without([factor.renamed(names) for factor in term.factors], wanted)
        if rest is not None and all(hidden.isdisjoint(factor.indices) for factor in rest):
            yield Term(term.coefficient, rest, tuple(i for i in term.bound if i not in names))


def _without(factors: list[Factor], wanted: tuple[Factor, ...]) -> tuple[Factor, ...] | None:
    powers = {(factor.symbol, factor.indices): factor.power for factor in factors}
    for symbol, indices, power in wanted:
        held = powers.get((symbol, indices), 0)
        if held * power < power * power:
            return None
        powers[symbol, indices] = held - power
    return tuple(Factor(*key, power) for key, power in powers.items() if power)
