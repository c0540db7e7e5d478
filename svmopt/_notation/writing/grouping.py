"""From the multiplied-out normal form back to the brackets that a person would write."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeAlias

import sympy

from svmopt._algebra import (
    SAMPLE,
    Expr,
    Factor,
    Index,
    Kind,
    Name,
    Square,
    Symbol,
    Term,
    as_squares,
    atom,
    fresh,
    is_switch,
    restricted,
    sets,
    support,
)
from svmopt._algebra.coefficients import canonical
from svmopt._notation.writing.coefficients import common_factor, factored, is_negative, summands
from svmopt._notation.writing.conditions import by_class, counted, is_link, tested
from svmopt._notation.writing.names import is_space
from svmopt._notation.writing.parts import Bracket, Part, Parts, enclosed, has_variable

# A factor up to the names of its summed indices, which are numbered: x_i and x_j are one pattern.
Pattern: TypeAlias = tuple[Symbol, tuple[Index | int, ...], int]


def grouped(expr: Expr) -> Parts:
    """The expression as bracketed parts. They keep their order, but a positive one is first."""
    parts = _grouped(expr)
    runs = [tuple(run) for _, run in groupby(parts, lambda part: is_negative(part.coefficient))]
    if len(runs) > 1 and is_negative(parts[0].coefficient):
        runs.insert(0, _taken_first(runs))
    parts = tuple(part for run in runs for part in run)
    halves = all(abs(factored(part.coefficient).rational) == sympy.S.Half for part in parts)
    if len(parts) > 1 and halves and _is_affine(expr):
        doubled = tuple(replace(part, coefficient=2 * part.coefficient) for part in parts)
        return (Part(sympy.S.Half, (Bracket(doubled),)),)
    return parts


def _taken_first(runs: list[Parts]) -> Parts:
    """Take out the first positive parts, but for the cross terms of a square under a kernel."""
    for place in range(1, len(runs), 2):
        if others := tuple(part for part in runs[place] if not _is_block(part)):
            runs[place] = tuple(filter(_is_block, runs[place]))
            return others
    return runs.pop(1)


def _is_block(part: Part) -> bool:
    factors = [factor for factor in part.factors if isinstance(factor, Factor)]
    has_metric = any(f.symbol.symmetric and len({*f.indices} & {*part.bound}) == 2 for f in factors)
    return has_metric and any(map(tested, factors))


def _is_affine(expr: Expr) -> bool:
    variables = [symbol for symbol in expr.symbols if symbol.kind is Kind.VARIABLE]
    return expr.degree(variables) == 1 and not expr.has(Kind.MAXIMUM)


def _grouped(expr: Expr) -> Parts:
    items = _with_squares(expr)
    while members := _sharing_a_factor(items) or _sharing_a_sum(items):
        places, part = members
        items = [
            part if n == places[0] else item for n, item in enumerate(items) if n not in places[1:]
        ]
    parts: list[Part] = []
    for item in items:
        if isinstance(item, Part):
            parts.append(item)
        else:
            item = counted(item)
            parts += [Part(*item.opened())] if item.factors else map(Part, summands(item[0]))
    return tuple(parts)


def _factored(expr: Expr) -> Part:
    """A sum as one part, with what its coefficients share and its first sign in front."""
    parts = _grouped(_twins_in_order(expr))
    if len(parts) == 1:
        return parts[0]
    scale = common_factor(part.coefficient for part in parts)
    scale *= -1 if is_negative(parts[0].coefficient) else 1
    inner = (replace(p, coefficient=canonical(p.coefficient / scale)) for p in parts)
    return Part(scale, (Bracket(tuple(inner)),))


def _twins_in_order(expr: Expr) -> Expr:
    """α before α*, so that their difference reads the same wherever it occurs."""

    def letters(term: Term) -> list[str]:
        return [Name.of(factor.symbol.name).base for factor in term.factors]

    order = [letters(term) for term in expr.terms]
    return Expr(
        sorted(expr.terms, key=lambda t: (order.index(letters(t)), [f[0].name for f in t.factors]))
    )


def _with_squares(expr: Expr) -> list[Term | Part]:
    """The terms, with each expanded square put together again in the place of its first term."""
    variables = [symbol for symbol in expr.symbols if symbol.kind is Kind.VARIABLE]
    sign, found = 1, None
    if expr.degree(variables) == 2:
        leading = next(term for term in expr.terms if term.degree(variables) == 2)
        for sign in (-1, 1) if is_negative(leading.coefficient) else (1, -1):
            if found := as_squares(expr * sign, variables, shifted=True):
                break
    if found is None:
        return list(by_class(expr.terms))
    squares, rest = found
    places = {term[1:]: place for place, term in enumerate(expr.terms)}
    placed: list[tuple[int, Term | Part]] = []
    for square in squares:
        place = min(places.get(term[1:], len(places)) for term in square.value.terms)
        placed += [(place, part) for part in _square(square, sign, expr)]
    for term in by_class((rest * sign).terms):
        plain = tuple(f for f in term.factors if is_switch(f) or not tested(f))
        placed.append(
            (places.get(Expr([term._replace(factors=plain)]).terms[0][1:], len(places)), term)
        )
    return [item for _, item in sorted(placed, key=lambda entry: entry[0])]


def _square(square: Square, sign: int, whole: Expr) -> Iterator[Part]:
    inside = replace(square, form=restricted(square.form, support(square.weight)))
    form, over = _as_written(inside, whole), square.over
    if square.metric is not None:
        bodies = _under_metric(form, square.metric)
    else:
        bodies = [_expansion(form, over) or _squared(_factored(form))]
    for weight in by_class((square.weight * sign).terms):
        for body in bodies:
            yield Part(*weight.opened()) * Part(sympy.S.One, (), over) * body


def _under_metric(form: Expr, metric: Factor) -> list[Part]:
    """Σ_pq form_p K_pq form_q, with a double sum for each two ranges that the form's terms have.

    The form is grouped as Σ_p form_p φ_p is, and K_pq then takes the place of φ_p φ_q.
    """
    p, q = metric.indices
    if not any(_range(p, term) for term in by_class(form.terms)):
        pair = _factored(form) * _factored(form.renamed({p: q}))
        return [pair * Part(sympy.S.One, (metric,), (p, q))]
    point = Symbol("#point", (p.axis,), Kind.DATA)
    expansion = _twins_in_order((form * atom(point, p)).summed([p]))
    rows, columns = (_grouped(expansion) for _ in "pq")
    return [
        Part(sympy.Integer(2 if n else 1)) * _paired(row, column, point, metric.symbol)
        for place, row in enumerate(rows)
        for n, column in enumerate(columns[place:])
    ]


def _paired(row: Part, column: Part, point: Symbol, metric: Symbol) -> Part:
    """(… (φ_i − φ_j)) (… φ_k) as … … (K_ik − K_jk)."""
    outer, inner = zip(*(_around(part, point) for part in (row, column)), strict=True)
    entries = tuple(
        first * second * Part(sympy.S.One, (Factor(metric, (p, q)),))
        for first, p in inner[0]
        for second, q in inner[1]
    )
    return outer[0] * outer[1] * enclosed(entries)


def _around(part: Part, point: Symbol) -> tuple[Part, list[tuple[Part, Index]]]:
    """The part without the factor that holds `point`, and that factor's terms with their points."""
    for factor in part.factors:
        if isinstance(factor, Factor):
            terms = [(Part(sympy.S.One), factor.indices[0])] if factor.symbol == point else []
        else:
            pieces = (_around(inner, point) for inner in factor.parts)
            terms = [(outer * one, index) for outer, its in pieces for one, index in its]
        if terms:
            return replace(part, factors=tuple(f for f in part.factors if f is not factor)), terms
    return part, []


def _range(index: Index, term: Term) -> frozenset[Symbol]:
    """The conditions on an index, and the links from pairs that lead to it."""
    own = (factor for factor in term.factors if factor.indices[-1:] == (index,))
    return frozenset(f.symbol for f in own if tested(f) or isinstance(f.symbol.rule, sets.PairEnd))


def _as_written(square: Square, whole: Expr) -> Expr:
    """The inside of a square in the author's order: ‖x_i − c‖² if x_iᵀx_i comes before cᵀc."""

    def symbols(term: Term) -> set[Symbol]:
        return {f.symbol for f in term.factors if not is_switch(f)} - set(square.weight.symbols)

    order = [symbols(term) for term in whole.terms]

    def place(term: Term) -> int:
        return order.index(symbols(term)) if symbols(term) in order else len(order)

    return Expr(sorted(square.form.terms, key=place))


def _squared(part: Part) -> Part:
    base: Factor | Bracket = Bracket((replace(part, coefficient=sympy.S.One),))
    if len(part.factors) == 1 and not part.bound:
        base = part.factors[0]
    if isinstance(base, Factor):
        return Part(part.coefficient**2, (base._replace(power=2 * base.power),))
    return Part(part.coefficient**2, (Bracket(base.parts, 2 * base.power),))


def _expansion(form: Expr, over: Sequence[Index]) -> Part | None:
    """‖Σ_i c_i x_i‖² as Σ_i Σ_j c_i c_j x_iᵀx_j, which shows where a kernel would go."""
    if any(tested(f) or is_link(f) for term in by_class(form.terms) for f in term.factors):
        return None
    for pattern, holders in _patterns(list(form.terms)).items():
        symbol, indices, _ = pattern
        is_data = symbol.kind in (Kind.FEATURES, Kind.DATA) and symbol.axes[:1] == (SAMPLE,)
        if not is_data or len(holders) < len(form.terms) or len(indices) != 2:
            continue
        if isinstance(indices[0], int) and indices[1] in over:
            halves = [_taken_out(pattern, [(form.terms[n], f) for n, f in holders]) for _ in "ij"]
            return halves[0] * halves[1]
    return None


def _taken_out(pattern: Pattern, holders: Sequence[tuple[Term, Factor]]) -> Part:
    """Terms with their common factor in front: Σ_i α_i x_i − Σ_j β_j x_j as Σ_i (α_i − β_i) x_i."""
    symbol, marks, power = pattern
    shared = {
        m: fresh(axis) for m, axis in zip(marks, symbol.axes, strict=True) if isinstance(m, int)
    }
    indices = tuple(shared[mark] if isinstance(mark, int) else mark for mark in marks)
    cofactors = []
    for term, factor in holders:
        names = dict(zip(factor.indices, indices, strict=True))
        rest = tuple(f.renamed(names) for f in term.factors if f != factor.renamed({}))
        cofactors.append(
            Term(term.coefficient, rest, tuple(i for i in term.bound if i not in names))
        )
    common = Part(sympy.S.One, (Factor(symbol, indices, power),), tuple(shared.values()))
    return _factored(Expr(cofactors)) * common


def _sharing_a_factor(items: Sequence[Term | Part]) -> tuple[list[int], Part] | None:
    """Factor out what most terms share, data before variables. Gives their places and the part."""
    choices = []
    for pattern, holders in _patterns(items).items():
        terms = {n: (item, f) for n, f in holders if isinstance(item := items[n], Term)}
        if len(terms) > 1 and _reads_better(list(terms.values())):
            choices.append((pattern, terms))
    if not choices:
        return None
    pattern, terms = min(choices, key=lambda c: (has_variable(Factor(c[0][0])), -len(c[1])))
    return list(terms), _taken_out(pattern, list(terms.values()))


def _sharing_a_sum(items: Sequence[Term | Part]) -> tuple[list[int], Part] | None:
    """C Σu_i + C Σv_i as C Σ(u_i + v_i)."""
    sums = [
        (place, item)
        for place, item in enumerate(items)
        if isinstance(item, Term) and item.bound and not any(map(tested, item.factors))
        if not any(is_link(f) and f.indices[1] in item.bound for f in item.factors)
        if len({index.axis for index in item.bound}) == len(item.bound)
        if any(index.axis == SAMPLE or sets.is_pair_axis(index.axis) for index in item.bound)
    ]
    for _, first in sums:
        alike = [(n, t) for n, t in sums if t.bound == first.bound and _weigh_alike(t, first)]
        if len(alike) > 1:
            names = {index: fresh(index.axis) for index in first.bound}
            bodies = (
                Term(t.coefficient, tuple(f.renamed(names) for f in t.factors)) for _, t in alike
            )
            whole = _factored(Expr(bodies)) * Part(sympy.S.One, (), tuple(names.values()))
            return [place for place, _ in alike], whole
    return None


def _patterns(items: Sequence[Term | Part]) -> dict[Pattern, list[tuple[int, Factor]]]:
    """For each factor, the places of the terms that hold it."""
    holders: dict[Pattern, dict[int, Factor]] = {}
    for place, item in enumerate(items):
        if isinstance(item, Part):
            continue
        for factor in item.factors:
            own = [index for index in factor.indices if index in item.bound]
            marks = [own.index(i) if i in own else i for i in factor.indices]
            if factor.symbol.symmetric:
                marks.sort(key=lambda mark: isinstance(mark, int))
                factor = factor._replace(
                    indices=tuple(own[m] if isinstance(m, int) else m for m in marks)
                )
            holders.setdefault((factor.symbol, tuple(marks), factor.power), {}).setdefault(
                place, factor
            )
    return {pattern: list(places.items()) for pattern, places in holders.items()}


def _reads_better(holders: Sequence[tuple[Term, Factor]]) -> bool:
    """Whether to factor out: not if that joins sums over different ranges, brackets a matrix, or
    parts x from the link that makes it the x_i of a pair."""
    term, factor = holders[0]
    if set(factor.indices).isdisjoint(term.bound) or is_link(factor):
        return True
    if tested(factor) and not factor.symbol.is_source:
        return True
    for other, own in holders:
        links = [f.indices for f in other.factors if is_link(f) and f.indices[1] in own.indices]
        if any(end in other.bound and start not in own.indices for start, end in links):
            return False
    ranges = {
        (
            frozenset(f.symbol for f in other.factors if tested(f)),
            tuple(_range(index, other) for index in own.indices if index in other.bound),
        )
        for other, own in holders
    }
    is_vector = any(is_space(index.axis) for index in Expr([term]).free)
    hides = any(is_space(index.axis) for index in set(factor.indices) & set(term.bound))
    return len(ranges) == 1 and not (is_vector and hides)


def _weigh_alike(first: Term, second: Term) -> bool:
    if first.coefficient in (second.coefficient, -second.coefficient):
        return True
    return bool(factored(common_factor([first.coefficient, second.coefficient])).powers)
