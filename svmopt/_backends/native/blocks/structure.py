"""Recognise, from its symbols alone, a primal with few shared variables and a block a sample.

A block holds one sample's constraints and its own variables, such as its slack. It may see the
shared variables only through a few scores, such as wᵀx_i and b. Pairs may stand for samples.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from svmopt._algebra import (
    FEATURE,
    ONE,
    SAMPLE,
    ZERO,
    Expr,
    Factor,
    Index,
    Problem,
    Symbol,
    Term,
    as_squares,
    atoms,
    delta,
    derivative,
    product,
    standard_indices,
)
from svmopt._algebra.sets import is_sample_axis
from svmopt._duality import Obstacle, Pairing, holding

Kind = Literal["inequality", "equality", "square", "curve"]

_SMOOTH = (atoms.LOGISTIC, atoms.EXP, atoms.LOG, atoms.ENTROPY, atoms.POWER, atoms.MAGNITUDE_POWER)


class Column(NamedTuple):
    """A variable as a block sees it, with its axis at `place` summed against `design`.

    `design` is written in `block_index` and `inner_index`. With no `place` it is 1, and each entry
    of the variable is a score. An own variable has no design, and its `place` is the block's axis.
    """

    variable: Symbol
    place: int | None
    design: Expr | None

    @property
    def indices(self) -> tuple[Index, ...]:
        """Those of its other axes."""
        axes = enumerate(self.variable.axes)
        return tuple(Index(axis, f"%column{place}") for place, axis in axes if place != self.place)


@dataclass(frozen=True, eq=False)
class Rows:
    """Σ slopes·columns + constant, for all `indices` and where `weight` is not 0.

    An inequality says that it is ≤ 0, and an equality that it is 0. A square adds ½·weight times
    its square to the objective, and a curve adds weight times the function of its `call`. `term`
    is the same as one expression.
    """

    kind: Kind
    term: Expr
    indices: tuple[Index, ...]
    weight: Expr
    slopes: dict[Column, Expr]
    constant: Expr
    multiplier: Symbol | None
    call: atoms.Call | None = None

    @property
    def in_blocks(self) -> bool:
        return any(index == block_index(index.axis) for index in self.indices)


@dataclass(frozen=True, eq=False)
class Structure:
    """The objective to minimise is ½·sharedᵀ·hessian·shared + `linear` + the squares and curves.

    `hessian` is the quadratic part's gradient in each shared variable. `columns` are those of a
    block: its own variables, and then its scores.
    """

    axis: str
    shared: tuple[Symbol, ...]
    columns: tuple[Column, ...]
    hessian: tuple[Rows, ...]
    linear: Rows
    rows: tuple[Rows, ...]


def block_index(axis: str) -> Index:
    return Index(axis, "%block")


def inner_index(axis: str) -> Index:
    return Index(axis, "%inner")


@lru_cache(maxsize=64)
def block_structure(problem: Problem, pairings: tuple[Pairing, ...]) -> Structure | Obstacle:
    variables = problem.variables
    axes = [a for p in pairings for a in p.constraint.axes if is_sample_axis(a)]
    axis = next((a for a in axes if a != SAMPLE), SAMPLE)
    if twice := [v for v in variables if v.axes.count(axis) > 1]:
        return Obstacle("Its variable {term} joins two samples.", twice[0])
    own = tuple(v for v in variables if axis in v.axes)
    objective, rows = problem.objective * problem.sign, []
    for term in holding(objective, *atoms.functions_in(objective)).terms:
        if (family := _curve(term.opened(), axis, variables)) is None:
            return Obstacle("Its term {term} is no smooth function of one number.", Expr([term]))
        rows.append(family)
        objective -= Expr([term])
    if not _is_polynomial(objective, variables, 2) or not (
        found := as_squares(objective, variables)
    ):
        return Obstacle("Its objective {term} is not quadratic.", problem.objective)
    for square in (square for square in found[0] if holding(square.form, *own)):
        family = _rows(variables, axis, square.form, square.over, square.weight * 2, "square")
        if square.metric is not None or family is None:
            return Obstacle("Its term {term} joins the samples' own variables.", square.value)
        rows.append(family)
        objective -= square.value
    for pairing in pairings:
        c = pairing.constraint
        kind: Kind = "inequality" if pairing.signed else "equality"
        if not _is_polynomial(c.violation, variables, 1):
            return Obstacle("Its constraint {term} is not linear.", c)
        family = _rows(variables, axis, c.violation, c.indices, c.where, kind, pairing.multiplier)
        if family is None:
            return Obstacle("Its constraint {term} joins several samples.", c)
        rows.append(family)
    columns = [Column(v, v.axes.index(axis), None) for v in own]
    columns += [column for family in rows if family.in_blocks for column in family.slopes]
    shared = tuple(v for v in variables if v not in own)
    quadratic = objective.select(lambda term: term.degree(variables) == 2)
    places = ((v, standard_indices(v.axes)) for v in shared)
    parts = [*((derivative(quadratic, v, at), at) for v, at in places), (objective - quadratic, ())]
    *hessian, linear = filter(None, (_rows(variables, axis, *part) for part in parts))
    return Structure(
        axis, shared, tuple(dict.fromkeys(columns)), tuple(hessian), linear, tuple(rows)
    )


def _is_polynomial(expr: Expr, variables: tuple[Symbol, ...], degree: int) -> bool:
    inside = (symbol for part in expr.parts[1:] for symbol in part.symbols)
    return expr.degree(variables) <= degree and set(variables).isdisjoint(inside)


def _curve(term: Term, axis: str, variables: tuple[Symbol, ...]) -> Rows | None:
    varying = atoms.unknowns_of(Expr([term]))
    factor, *others = (factor for factor in term.factors if factor.symbol in varying)
    if others or factor.power != 1 or factor.symbol.function not in _SMOOTH:
        return None
    call = atoms.Call.of(factor)
    if call.scale != ONE or call.order.free or not _is_polynomial(call.u, variables, 1):
        return None
    indices = tuple(index for index in term.bound if index in factor.indices)
    weight = product((f for f in term.factors if f != factor), set(term.bound) - set(indices))
    rows = _rows(variables, axis, call.u, indices, weight * term.coefficient, "curve")
    return rows and replace(rows, call=call)


def _rows(
    variables: tuple[Symbol, ...],
    axis: str,
    term: Expr,
    indices: tuple[Index, ...],
    weight: Expr = ONE,
    kind: Kind = "equality",
    multiplier: Symbol | None = None,
) -> Rows | None:
    """None if they join blocks, and are no sums over all of them."""
    block = block_index(axis)
    names = {index: block for index in indices if index.axis == axis}
    if len(names) > 1:
        return None
    value, slopes = term.renamed(names), dict[Column, Expr]()
    if names:
        for part in holding(value, *variables).terms:
            if (found := _slope(part.opened(), block, variables)) is None:
                return None
            slopes[found[0]] = slopes.get(found[0], ZERO) + found[1]
    else:
        for v in (v for v in variables if v in value.symbols):
            column = Column(v, v.axes.index(axis), None) if axis in v.axes else Column(v, None, ONE)
            at = list(column.indices)
            at[column.place or 0 : column.place or 0] = [block] * (column.design is None)
            slopes[column] = derivative(value, v, tuple(at))
    indices = tuple(names.get(index, index) for index in indices)
    constant = value - holding(value, *variables)
    return Rows(kind, term, indices, weight.renamed(names), slopes, constant, multiplier)


def _slope(term: Term, block: Index, variables: tuple[Symbol, ...]) -> tuple[Column, Expr] | None:
    """The column that the term holds, and its coefficient at the column's indices."""
    (unknown,) = (factor for factor in term.factors if factor.symbol in variables)
    variable, others = unknown.symbol, [factor for factor in term.factors if factor != unknown]
    column, gone = Column(variable, None, ONE), set[Index]()
    if block.axis in variable.axes:
        if block not in unknown.indices:
            return None
        column = Column(variable, unknown.indices.index(block), None)
    else:
        for inner in sorted(unknown.indices, key=lambda index: index.axis != FEATURE):
            factors, summed = _linked(inner, others, set(term.bound) - set(unknown.indices))
            design = product(factors, summed)
            is_summed = inner in term.bound and unknown.indices.count(inner) == 1
            if is_summed and design.free <= {block, inner}:
                design = design.renamed({inner: inner_index(inner.axis)})
                column = Column(variable, unknown.indices.index(inner), design)
                others, gone = [f for f in others if f not in factors], {inner, *summed}
                break
    slope = product(others) * term.coefficient
    left = (index for place, index in enumerate(unknown.indices) if place != column.place)
    for index, new in zip(left, column.indices, strict=True):
        slope *= delta(index, new)
    return column, slope.summed(index for index in term.bound if index not in gone)


def _linked(
    start: Index, factors: list[Factor], bound: set[Index]
) -> tuple[list[Factor], set[Index]]:
    """The factors that hold `start` or are tied to those by sums, and the indices of the sums."""
    linked, summed = list[Factor](), set[Index]()
    for _ in factors:
        linked = [f for f in factors if not {start, *summed}.isdisjoint(f.indices)]
        summed = {index for factor in linked for index in factor.indices} & bound
    return linked, summed
