"""Atoms as a textbook prints them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import sympy

from svmopt._algebra import ONE, Branch, Expr, Factor, Index, atoms, branches_of
from svmopt._algebra.atoms.length import squares_of
from svmopt._notation.writing import layout
from svmopt._notation.writing.coefficients import scalar
from svmopt._notation.writing.grouping import grouped
from svmopt._notation.writing.layout import Fenced, Node, Script, call, function, raised
from svmopt._notation.writing.parts import Bracket, Part, Parts, enclosed
from svmopt._notation.writing.scope import IndexScope
from svmopt._notation.writing.vectors import NoVectorFormError, norm

Formula = Callable[[Parts, IndexScope, Index | None], Node]


def spelt_out(part: Part) -> Part:
    """The part with u·log u for an entropy, a divisor for a negative power, and so on."""
    spelt = replace(part, factors=())
    for factor in part.factors:
        spelling = _spelling(factor) if isinstance(factor, Factor) else None
        if spelling is None:
            spelt *= Part(sympy.S.One, (factor,))
        for base, power in spelling or ():
            spelt *= _raised(spelt_out(enclosed(grouped(base))), power * factor.power)
    return spelt


def _spelling(factor: Factor) -> list[tuple[Expr, int]] | None:
    if (own := factor.symbol.function) is None:
        return None
    if own == atoms.POWER and (it := atoms.Call.of(factor)).scale == ONE:
        if (order := it.order.scalar) is not None and order.is_Integer:
            return [(it.u, int(order))]
        if order is not None and order.is_negative:
            return [(atoms.POWER.of(it.u, ONE, -it.order), -1)]
    return own.spelling(branches_of(factor))


def _raised(part: Part, power: int) -> Part:
    if power == 1:
        return part
    if part.bound:
        part = Part(part.coefficient, (Bracket((replace(part, coefficient=sympy.S.One),)),))
    factors = (
        f._replace(power=f.power * power)
        if isinstance(f, Factor)
        else replace(f, power=f.power * power)
        for f in part.factors
    )
    return Part(part.coefficient**power, tuple(factors))


def atom_node(factor: Factor, scope: IndexScope, formula: Formula) -> Node:
    """An atom that has a notation of its own, without the factor's power."""
    own, branches = factor.symbol.function, branches_of(factor)

    def written(expr: Expr) -> Node:
        return formula(grouped(expr), scope, None)

    def as_vector(entries: Branch) -> Node | None:
        value, over, where = entries
        for _ in scope.ways_to_hide(over) if len(over) == 1 and where == ONE else ():
            with suppress(NoVectorFormError):
                return norm(formula(grouped(value), scope, over[0]))
        return None

    def exponent(order: Expr) -> Node:
        """p/(p − 1), which as a coefficient would be −p/(1 − p)."""
        top, bottom = sympy.fraction(sympy.factor(order.scalar))
        if not bottom.is_Add:
            return written(order)
        return layout.Fraction(scalar(top, scope.alphabet), scalar(bottom, scope.alphabet))

    first, last = branches[0].value, branches[-1].value
    if own == atoms.PIECEWISE:
        quantity, ends, values = atoms.Pieces.of(branches)
        ranges = []
        for low, high in zip([None, *ends], [*ends, None], strict=True):
            sides = [written(side) for side in (low, quantity, high) if side is not None]
            relations = ["<"] * (low is not None) + ["<="] * (high is not None)
            ranges.append(layout.related(sides, relations))
        return layout.Cases(tuple(zip(map(written, values), ranges, strict=True)))
    if own == atoms.LENGTH:
        match squares_of(first):
            case [square] if square.metric is None:
                vector = as_vector(Branch(square.form, square.over, square.weight))
                if vector:
                    return vector
                if len(square.weight.terms) == 1 and square.form.terms[0].bound:
                    entries = Part(sympy.S.One, (Bracket(grouped(square.form), 2),), square.over)
                    whole = Part(*square.weight.terms[0].opened()) * entries
                    return layout.Root(formula((whole,), scope, None))
        return layout.Root(written(first))
    if own == atoms.NORM:
        if vector := as_vector(branches[0]):
            return Script(vector, exponent(last))
        value, over, where = branches[0]
        powers = (where * atoms.MAGNITUDE_POWER.of(value, ONE, last)).summed(over)
        return raised(written(powers), exponent(ONE / last))
    if own == atoms.MAGNITUDE_POWER:
        return raised(Fenced(written(first), "||"), exponent(last))
    if own == atoms.POWER and last == ONE / 2:
        return layout.Root(written(first))
    if own == atoms.POWER:  # Without brackets, u^a would be a name.
        return raised(Fenced(written(first)) if last.parameters else written(first), exponent(last))
    return call(function("exp" if own == atoms.EXP else "log"), written(first))
