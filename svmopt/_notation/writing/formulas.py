"""Grouped expressions as layout, in index or in matrix notation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from svmopt._algebra import SAMPLE, Expr, Factor, Index, Kind, fresh, standard_indices
from svmopt._notation.writing import layout
from svmopt._notation.writing.atoms import atom_node, spelt_out
from svmopt._notation.writing.coefficients import is_negative, magnitude
from svmopt._notation.writing.conditions import (
    ConditionKind,
    comparison,
    holding,
    is_link,
    switch_of,
    tested,
)
from svmopt._notation.writing.grouping import grouped
from svmopt._notation.writing.layout import (
    Fenced,
    Fraction,
    MathRow,
    Node,
    Script,
    call,
    function,
    number,
    power,
    related,
    row,
    signed,
    times,
)
from svmopt._notation.writing.maxima import Candidate, absolute_value, candidates
from svmopt._notation.writing.parts import Bracket, Part, Parts, has_variable
from svmopt._notation.writing.ranges import in_blocks, is_condition, position_statement, ranged
from svmopt._notation.writing.scope import IndexScope
from svmopt._notation.writing.text import as_text
from svmopt._notation.writing.vectors import Array, NoVectorFormError, TensorNetwork, norm

_BRACKETED = 3
_RANKS = {Kind.VARIABLE: 1, Kind.LABEL: 2, Kind.CLASSES: 2, Kind.MAXIMUM: _BRACKETED}


def formula(parts: Parts, scope: IndexScope, along: Index | None = None) -> Node:
    """A sum of parts: a scalar, or the vector whose entries run `along` a hidden index."""
    return signed(term for part in parts for term in _terms(spelt_out(part), scope, along))


def _terms(part: Part, scope: IndexScope, along: Index | None) -> list[tuple[bool, Node]]:
    """The part with its sign. A bracket whose only factor moves into its indices is opened."""
    negative = is_negative(part.coefficient)
    brackets = [factor for factor in part.factors if not is_condition(factor, scope)]
    match brackets:
        case [Bracket(inner, 1)] if len(part.factors) > 1 and part.coefficient in (1, -1):
            within, ranges, rest = ranged(part.bound, part.factors, scope, statement, summed=True)
            if rest == brackets and not ranges:
                terms = (term for one in inner for term in _terms(spelt_out(one), within, along))
                return [(negative != subtracted, node) for subtracted, node in terms]
    return [(negative, _part(part, scope, along))]


def _part(part: Part, scope: IndexScope, along: Index | None) -> Node:
    """One part, with as many of its summed indices hidden in vectors as the notation allows."""
    part = replace(part, factors=tuple(sorted(part.factors, key=_rank)))
    if scope.alphabet.subsets.has_unlabelled and along is None:
        with suppress(NoVectorFormError):
            return _matrix_chain(part, scope)
    for hidden in scope.ways_to_hide(part.bound):
        with suppress(NoVectorFormError):
            return _product(part, scope, along, hidden)
    return _product(part, scope, along, ())


def _matrix_chain(part: Part, scope: IndexScope) -> Node:
    """Sums over labelled and unlabelled samples together, as αᵀK L K α or (K L K α)_i."""
    free = Bracket((part,)).indices
    depth = _depth(part)
    if depth < 2 or len(free) > 1 or any(index.axis != SAMPLE for index in free):
        raise NoVectorFormError
    places = {index: place for index, place in scope.places.items() if index not in free}
    whole = replace(scope, elementwise=True, places=places)
    if not free:
        return _product(part, whole, None, part.bound)
    vector = _product(replace(part, coefficient=sympy.S.One), whole, free[0], part.bound)
    weight = magnitude(part.coefficient, scope.alphabet, alone=False)
    return times([weight, Script(Fenced(vector), scope.letter(free[0]))])


def _depth(part: Part) -> int:
    """How many sums over the samples lie inside one another."""
    inner = (_depth(p) for f in part.factors if isinstance(f, Bracket) for p in f.parts)
    return sum(index.axis == SAMPLE for index in part.bound) + max(inner, default=0)


def _rank(factor: Factor | Bracket) -> int:
    """A sort key that puts factors in the order s_i α_i y_i (…) K_ij."""
    if isinstance(factor, Bracket):
        return _BRACKETED
    symbol = factor.symbol
    if tested(factor) or is_link(factor):
        return 5
    if symbol.function and not any(b.value.has(Kind.VARIABLE) for b in symbol.branches):
        return 0
    return _RANKS.get(symbol.kind, 4 if len(symbol.axes) > 1 else 0)


def _product(part: Part, scope: IndexScope, along: Index | None, hidden: Sequence[Index]) -> Node:
    used = dict.fromkeys(index for factor in part.factors for index in factor.indices)
    shown = [i for i in dict.fromkeys([*used, *part.bound]) if i in part.bound and i not in hidden]
    scope, factors = in_blocks(hidden, part.factors, scope)
    if not set(hidden) <= {index for factor in factors for index in factor.indices}:
        raise NoVectorFormError
    scope, ranges, factors = ranged(shown, factors, scope, statement, summed=True)
    sums: list[Node] = [one.under(layout.SUM) for one in ranges]
    factors.sort(key=lambda factor: (_rank(factor), scope.order(factor.indices)))
    singles = [factor for factor in factors if not scope.hidden(factor.indices)]
    arrays = [factor for factor in factors if scope.hidden(factor.indices)]
    outside = [f for f in singles if sums and f.power > 0 and set(shown).isdisjoint(f.indices)]
    before = _powers(outside, scope)
    after = _powers([f for f in singles if f.power > 0 and f not in outside], scope)
    divisors = _powers([factor for factor in singles if factor.power < 0], scope)
    scalars, vector = _contracted(arrays, scope, along)
    if sums and not scalars and all(set(shown).isdisjoint(f.indices) for f in arrays):
        before, vector = before + vector, []
    after += scalars
    weight = magnitude(part.coefficient, scope.alphabet, alone=not (factors or sums or vector))
    is_short = factors and not (sums or arrays or vector) and _BRACKETED not in map(_rank, factors)
    if is_short and isinstance(weight, Fraction) and not as_text(weight.denominator).isdecimal():
        # α_i/C reads better than (1/C) α_i.
        top = [] if weight.numerator == number(1) else [weight.numerator]
        return Fraction(times([*top, *after]) or number(1), times([weight.denominator, *divisors]))
    if divisors and weight and not (after or sums or isinstance(weight, Fraction)):
        weight, after = layout.EMPTY, [weight]
    if divisors:
        after = [Fraction(times(after) or number(1), times(divisors), guarded=bool(vector))]
    summand = [*after, *vector] or ([number(1)] if sums else [])
    match times([weight, *before, *sums, *summand]).items:
        case (Fenced(MathRow(items), "()"),) if layout.HADAMARD in items:
            return MathRow(items)
        case items:
            return MathRow(items)


def _powers(factors: Sequence[Factor | Bracket], scope: IndexScope) -> list[Node]:
    return [power(_single(factor, scope), abs(factor.power)) for factor in factors]


def _contracted(
    factors: Sequence[Factor | Bracket], scope: IndexScope, along: Index | None
) -> tuple[list[Node], list[Node]]:
    """Factors with hidden indices, as norms and inner products, and as the vector if any."""
    norms: list[Node] = []
    arrays: list[Array] = []
    for factor in factors:
        hidden = scope.hidden(factor.indices)
        sums_alone = hidden[0] != along and sum(hidden[0] in f.indices for f in factors) == 1
        if sums_alone and (length := _one_norm(factor, hidden, scope)):
            norms.append(length)
        else:
            arrays += _arrays(factor, hidden, scope)
    network = TensorNetwork(arrays, scope.elementwise, scope.ones, scope.alphabet.is_general)
    vector = [network.vector(along)] if along else []
    scalars = network.scalars()
    if len(scalars) + len(vector) > 1:
        scalars = [Fenced(node) if isinstance(node, MathRow) else node for node in scalars]
    return norms + scalars, vector


def _single(factor: Factor | Bracket, scope: IndexScope) -> Node:
    """A factor whose indices all have letters, without its power."""
    if isinstance(factor, Bracket):
        return Fenced(formula(factor.parts, scope))
    if is_condition(factor, scope):
        return Fenced(statement(factor, scope), "[]")
    if factor.symbol.function:
        return atom_node(factor, scope, formula)
    if factor.symbol.kind is Kind.MAXIMUM:
        options = [_candidate(candidate, scope) for candidate in candidates(factor)]
        return options[0] if len(options) == 1 else call(function("max"), *options)
    return scope.entry(factor.symbol, factor.indices)


def statement(factor: Factor, scope: IndexScope) -> Node:
    """A condition or a link as what it says: y_i = +1, j ≥ 2, i ∈ S or t_i = t."""
    symbol, indices, _ = factor
    if bound := position_statement(factor, scope):
        return bound
    if sides := comparison(symbol):
        names = dict(zip(standard_indices(symbol.axes), indices, strict=True))
        return compared(sides, names, scope)
    if (found := tested(factor)) is None:
        return related([scope.reached(factor).node, scope.letter(indices[1])], ["="])
    kind, name = found
    if kind in (ConditionKind.POSITIVE, ConditionKind.NEGATIVE):
        sign = layout.POSITIVE if kind is ConditionKind.POSITIVE else layout.NEGATIVE
        return row(scope.target(name, indices[0]), layout.EQUALS, sign, number(1))
    if kind is ConditionKind.DISTINCT:
        ordered = sorted(indices, key=lambda index: scope.order([index]), reverse=True)
        return related([scope.letter(index) for index in ordered], ["!="])
    if kind in (ConditionKind.OWN, ConditionKind.OTHER):
        return related([scope.letter(indices[1]), scope.target(name.lower(), indices[0])], [kind])
    member = switch_of(factor)[0]._replace(indices=(fresh(indices[0].axis),))
    _, (members,), _ = ranged(member.indices, [member], scope, statement)
    sign = layout.IN if kind is ConditionKind.INSIDE else layout.NOT_IN
    return row(scope.letter(indices[0]), sign, members.name or Fenced(members.listed, "{}"))


def compared(
    sides: tuple[Expr, str, Expr], names: Mapping[Index, Index], scope: IndexScope
) -> Node:
    left, relation, right = sides
    written = [formula(grouped(side.renamed(names)), scope) for side in (left, right)]
    factors = [item for item in row(written[0]).items if item != layout.TIMES]
    conditions = [one.body for one in factors if isinstance(one, Fenced) and one.brackets == "[]"]
    if relation == ">" and not right and len(conditions) == len(factors):  # [s_i = 1] > 0
        return layout.joined(layout.COMMA, conditions)
    return related(written, [relation])


def _arrays(factor: Factor | Bracket, hidden: tuple[Index, ...], scope: IndexScope) -> list[Array]:
    if factor.power not in (1, 2) or (len(hidden) > 1 and factor.power > 1):
        raise NoVectorFormError
    if isinstance(factor, Bracket):
        if len(hidden) > 1:
            raise NoVectorFormError
        array = Array(Fenced(formula(factor.parts, scope, hidden[0])), hidden, has_variable(factor))
    else:
        turned = factor._replace(indices=factor.indices[::-1])
        flipped = scope.array(turned) if factor.symbol.symmetric and hidden[1:] else None
        array = Array(scope.array(factor), hidden, has_variable(factor), flipped)
    return [array] * factor.power


def _one_norm(
    factor: Factor | Bracket, hidden: tuple[Index, ...], scope: IndexScope
) -> Node | None:
    if isinstance(factor, Bracket) or factor.power != 1 or len(hidden) != 1:
        return None
    inside = absolute_value(factor)
    return Script(norm(formula(grouped(inside), scope, hidden[0])), number(1)) if inside else None


def _candidate(candidate: Candidate, scope: IndexScope) -> Node:
    inside, offset, branch = candidate
    if inside and len(branch.over) == 1 and branch.over[0] not in offset.free | branch.where.free:
        for _ in scope.ways_to_hide(branch.over):
            with suppress(NoVectorFormError):
                vector = formula(grouped(inside), scope, branch.over[0])
                return _shifted(Script(norm(vector), layout.INFINITY), offset, scope)
    if not branch.over:
        return _value(candidate, scope)
    options = []
    for _, conditions, _ in holding(branch.where):
        inner, ranges, _ = ranged(branch.over, conditions, scope, statement)
        value = _value(candidate, inner)
        signs = (one.under(function("max")) for one in ranges)
        options.append(times([*signs, value if isinstance(value, Fenced) else Fenced(value)]))
    return options[0] if len(options) == 1 else call(function("max"), *options)


def _value(candidate: Candidate, scope: IndexScope) -> Node:
    inside, offset, _ = candidate
    if inside:
        return _shifted(Fenced(formula(grouped(inside), scope), "||"), offset, scope)
    return formula(grouped(offset), scope)


def _shifted(first: Node, offset: Expr, scope: IndexScope) -> Node:
    rest = (
        (is_negative(p.coefficient), _part(p, scope, None)) for p in map(spelt_out, grouped(offset))
    )
    return signed([(False, first), *rest])
