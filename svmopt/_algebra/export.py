"""Expressions as SymPy objects: `Sum` and `Indexed`, with indices that count from 1."""

import re
from collections.abc import Iterable, Mapping

import sympy

from svmopt._algebra import atoms, sets
from svmopt._algebra.expr import ONE, Expr, Term
from svmopt._algebra.maxima import Branch, branches_of
from svmopt._algebra.monomial import Factor
from svmopt._algebra.problem import Constraint
from svmopt._algebra.symbols import CLASS, FEATURE, SAMPLE, Index, Kind, fresh, standard_indices

_SIZES = {SAMPLE: "n", FEATURE: "d", CLASS: "n_classes", "positives": "n_+", "negatives": "n_-"}
_INDICES = {SAMPLE: "i", FEATURE: "a", CLASS: "k"}
_RELATIONS = {"<=": sympy.Le, ">=": sympy.Ge, "=": sympy.Eq}
_TESTS = {"=": sympy.Eq, "!=": sympy.Ne, ">": sympy.Gt, ">=": sympy.Ge}

Names = Mapping[Index, sympy.Symbol]


def to_sympy(item: Expr | Constraint) -> sympy.Basic:
    """Indices are i, i2, … over samples, a, … over features and k, … over classes."""
    if isinstance(item, Expr):
        return _expression(item, _named(sorted(item.free), {}))
    names = _named(item.indices, {})
    lhs, rhs = _expression(item.lhs, names), _expression(item.rhs, names)
    relation = _RELATIONS[item.relation](lhs, rhs, evaluate=False)
    if item.where == ONE:
        return relation
    return sympy.Implies(sympy.Eq(_expression(item.where, names), 1), relation)


def _named(indices: Iterable[Index], outer: Names) -> Names:
    names = dict(outer)
    for index in indices:
        number = sum(other.axis == index.axis for other in names) + 1
        letter = _INDICES.get(index.axis, f"a_{_set_name(index.axis)}")
        names[index] = sympy.Symbol(f"{letter}{number if number > 1 else ''}")
    return names


def _size(axis: str) -> sympy.Symbol:
    return sympy.Symbol(_SIZES.get(axis, f"n_{_set_name(axis)}"))


def _ranges(indices: Iterable[Index], names: Names) -> list[sympy.Tuple]:
    return [sympy.Tuple(names[index], 1, _size(index.axis)) for index in indices]


def _expression(expr: Expr, names: Names) -> sympy.Expr:
    return sympy.Add(*(_term(term.opened(), names) for term in expr.terms))


def _term(term: Term, outer: Names) -> sympy.Expr:
    names = _named(term.bound, outer)
    plain = {
        symbol: _size(symbol.name[1:]) if symbol.name[0] == "#" else sympy.Symbol(symbol.name)
        for symbol in term.coefficient.free_symbols
    }
    body = sympy.Mul(*(_factor(factor, names) ** factor.power for factor in term.factors))
    summed = sympy.Sum(body, *_ranges(term.bound, names)) if term.bound else body
    return term.coefficient.xreplace(plain) * summed


def _factor(factor: Factor, names: Names) -> sympy.Expr:
    indices = [names[index] for index in factor.indices]
    if factor.symbol.rule and (value := _by_rule(factor, names)) is not None:
        return value
    if factor.symbol.kind is Kind.DELTA:
        return sympy.KroneckerDelta(*indices)
    if factor.symbol.function:
        return _atom(factor, names)
    if factor.symbol.kind is Kind.MAXIMUM:
        return sympy.Max(*(_branch(branch, names) for branch in branches_of(factor)))
    base = sympy.Symbol(factor.symbol.name)
    return sympy.IndexedBase(base)[tuple(indices)] if indices else base


def _atom(factor: Factor, names: Names) -> sympy.Expr:
    function, branches = factor.symbol.function, branches_of(factor)
    assert function is not None
    if spelling := function.spelling(branches):
        return sympy.Mul(*(_expression(base, names) ** power for base, power in spelling))
    if function == atoms.NORM:
        (u, over, where), order = branches[0], branches[1].value
        powers = (where * atoms.MAGNITUDE_POWER.of(u, ONE, order)).summed(over)
        return _expression(powers, names) ** (1 / _expression(order, names))
    first, *others = (_expression(branch.value, names) for branch in branches)
    if function == atoms.PIECEWISE:
        ends, values = others[: len(others) // 2], others[len(others) // 2 :]
        return sympy.Piecewise(*zip(values, [*(first <= end for end in ends), True], strict=True))
    named = {atoms.EXP: sympy.exp, atoms.LOG: sympy.log, atoms.LENGTH: sympy.sqrt}
    if function in named:
        return named[function](first)
    return (abs(first) if function.is_even else first) ** others[-1]


def _by_rule(factor: Factor, names: Names) -> sympy.Expr | None:
    """A set or a link, by its definition where it has one, and else as data with a plain name."""
    symbol, indices = factor.symbol, [names[index] for index in factor.indices]
    match symbol.rule:
        case sets.Tested(test):
            own = dict(zip(standard_indices(symbol.axes), factor.indices, strict=True))
            holds = _TESTS[test.relation](_expression(test.value.renamed(own), names), 0)
            return sympy.Piecewise((1, holds), (0, True))
        case sets.Listed() | sets.Rows():
            return sympy.IndexedBase(f"in_{_set_name(symbol.name)}")[indices[0]]
        case sets.PairEnd(pairs, place):
            return sympy.KroneckerDelta(
                sympy.IndexedBase(pairs.name)[indices[0], place + 1], indices[1]
            )
        case sets.Grouping(letter):
            return sympy.KroneckerDelta(sympy.IndexedBase(letter)[indices[0]], indices[1])
        case sets.Shift(step):
            return sympy.KroneckerDelta(indices[0] + step, indices[1])
        case sets.Position():
            return indices[0]
        case sets.Count(of):
            member = fresh(of.axes[0])
            inner = _named([member], names)
            inside = _factor(Factor(of, (member, *factor.indices)), inner)
            return sympy.Sum(inside, *_ranges([member], inner))
        case sets.Written(entries):
            table = [[_expression(entry, names) for entry in row] for row in entries]
            matrix = sympy.ImmutableMatrix(table)
            if len(indices) == 1:
                return matrix.reshape(len(matrix), 1)[indices[0] - 1, 0]
            return matrix[indices[0] - 1, indices[1] - 1]
    return None


def _set_name(name: str) -> str:
    """S, x* or labelled, from the name of a MEMBER symbol, and P or t from that of an axis."""
    return re.split(r"[#: ]+", name.rstrip(":"))[-1]


def _branch(branch: Branch, outer: Names) -> sympy.Expr:
    """SymPy has no maximum over an index, so that is the undefined function `MaxOver`."""
    names = _named(branch.over, outer)
    value = _expression(branch.value, names)
    if branch.where != ONE:
        holds = sympy.Eq(_expression(branch.where, names), 1)
        value = sympy.Piecewise((value, holds), (-sympy.oo, True))
    return sympy.Function("MaxOver")(value, *_ranges(branch.over, names)) if branch.over else value
