"""Check that a function given by cases is continuous and convex, and split it into its pieces.

Its argument is shared out among the pieces, each of which takes at most its own range. Convexity
makes the nearest pieces the cheapest, so the least total is the function itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy

from svmopt._algebra import (
    ZERO,
    Constraint,
    Definition,
    Expr,
    Factor,
    Kind,
    Relation,
    Symbol,
    atoms,
    branches_of,
    entry,
    inside_absolute,
    is_nonnegative,
    map_factors,
    map_inside,
    maximum,
    parameter,
    product,
    restricted,
    standard_indices,
    substitute,
    to_sympy,
    total,
)
from svmopt._duality.composition import call_of, sign_of_use, used_entries
from svmopt._duality.convexity import Refusals, assumed
from svmopt._duality.linear import gradient, holding, variables_in
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.steps import Assumption, Epigraph
from svmopt._errors import NotConvexError, UnsupportedError

_T = Symbol("#t")
_TOO_DEEP = "The case {term} holds a maximum that is not of two lines. Give it further cases."
_CONVEX = "the cases make a convex function"


@dataclass(frozen=True)
class _Piece:
    """`value` is in the variable _T, and `written` in the problem's own."""

    value: Expr
    written: Expr
    low: Expr | None
    high: Expr | None

    def at(self, point: Expr) -> Expr:
        return substitute(self.value, Definition(_T, (), point))

    @property
    def slope(self) -> "_Piece":
        return replace(self, value=gradient(self.value, _T))

    @property
    def is_linear(self) -> bool:
        return not self.slope.value.has(Kind.VARIABLE)


def without_cases(
    smooth: Epigraph, symbol: Symbol, unused: UnusedLetters, refusals: Refusals
) -> Epigraph:
    sign, assumptions = sign_of_use(smooth.problem, symbol, None, refusals)
    quantity, pieces = _pieces(symbol, sign, refusals)
    assumptions += _convexity(pieces, refusals)
    if all(piece.is_linear for piece in pieces):
        value = maximum(piece.at(quantity) for piece in pieces)
    else:
        smooth, value = _shared_out(smooth, symbol, quantity, pieces, unused)
    new = Definition.of(symbol, value * sign)
    problem = smooth.problem.map(lambda expr: substitute(expr, new))
    return replace(smooth, problem=problem, assumptions=(*smooth.assumptions, *assumptions))


def _pieces(symbol: Symbol, sign: int, refusals: Refusals) -> tuple[Expr, list[_Piece]]:
    """A function of |t| is unfolded into one of t."""
    quantity, ends, values = atoms.Pieces.of(
        branches_of(Factor(symbol, standard_indices(symbol.axes)))
    )
    factors = quantity.terms[0].factors
    if quantity == product(factors[:1]) and (inside := inside_absolute(factors[0])):
        quantity, ends = inside, (*(-end for end in reversed(ends)), ZERO, *ends)
        size = factors[0]
        left, right = (
            [substitute(value, Definition(size.symbol, size.indices, side)) for value in values]
            for side in (-inside, inside)
        )
        values = (*reversed(left), *right)
    if (
        atoms.unknowns_of(quantity) != variables_in(quantity)
        or quantity.degree(variables_in(quantity)) > 1
    ):
        message = "Cases must be told apart by a linear term or its absolute value, and not {term}."
        raise refusals.about(UnsupportedError, message, quantity)
    pieces: list[_Piece] = []
    for written, low, high in zip(values, (None, *ends), (*ends, None), strict=True):
        if (value := _in_terms_of(written, quantity)) is None:
            message = "The case {term} is no function of {other} and the parameters alone."
            raise refusals.about(UnsupportedError, message, written, quantity)
        for piece in _without_maxima(_Piece(value * sign, written, low, high), refusals):
            if pieces and pieces[-1].value == piece.value:
                piece = replace(piece, low=pieces.pop().low)
            pieces.append(piece)
    return quantity, pieces


def _in_terms_of(expr: Expr, quantity: Expr) -> Expr | None:
    """The expression with _T for the quantity, if that leaves no other variable and no index."""
    variables = variables_in(quantity)

    def converted(expr: Expr) -> Expr:
        inner = holding(expr, *(s for s in atoms.unknowns_of(expr) if s.branches))
        made = total(map_factors(t, lambda f: map_inside(f, converted)) for t in inner.terms)
        rest = expr - inner
        for degree in (2, 1):
            top, own = (_of_degree(degree, e, variables) for e in (rest, quantity**degree))
            factor = atoms.proportion(top, own) or ZERO
            made, rest = made + factor * entry(_T) ** degree, rest - factor * quantity**degree
        return made + rest

    value = converted(expr)
    return None if value.free or set(variables_in(value)) - {_T} else value


def _of_degree(degree: int, expr: Expr, variables: tuple[Symbol, ...]) -> Expr:
    return expr.select(lambda term: term.degree(variables) == degree)


def _without_maxima(piece: _Piece, refusals: Refusals) -> Iterator[_Piece]:
    """A piece that holds |t| or max(0, 1 − t) is cut where the two branches cross."""
    maxima = (s for s in piece.value.symbols if s.branches and not s.function)
    if (symbol := next((s for s in maxima if _T in entry(s).symbols), None)) is None:
        yield piece
        return
    first, *others = (branch.value for branch in symbol.branches)
    lead = replace(piece, value=first - others[0])
    slope = lead.slope.value.scalar if len(others) == 1 and len(entry(symbol).parts) == 5 else None
    if slope is None or not (slope.is_positive or slope.is_negative):
        raise refusals.about(UnsupportedError, _TOO_DEEP, piece.written)
    crossing, low, high = -lead.at(ZERO) / slope, piece.low, piece.high
    left, right = (
        substitute(piece.value, Definition(symbol, (), branch))
        for branch in ((others[0], first) if slope.is_positive else (first, others[0]))
    )
    if low is not None and is_nonnegative(low - crossing):
        parts = [replace(piece, value=right)]
    elif high is not None and is_nonnegative(crossing - high):
        parts = [replace(piece, value=left)]
    else:
        parts = [
            replace(piece, value=left, high=crossing),
            replace(piece, value=right, low=crossing),
        ]
    for part in parts:
        yield from _without_maxima(part, refusals)


def _convexity(pieces: list[_Piece], refusals: Refusals) -> Iterator[Assumption]:
    for piece, after in zip(pieces, [*pieces[1:], None], strict=True):
        bend = piece.slope.slope.value
        if not bend.has(Kind.VARIABLE) and is_nonnegative(bend) is False:
            raise refusals.about(NotConvexError, "The case {term} is not convex.", piece.written)
        if piece.low is not None and piece.high is not None:
            yield from assumed(piece.high - piece.low, "the cases are in order")
        for inner in (replace(piece, value=expr) for expr in _signed(piece)):
            for end, outward in ((piece.low, -1), (piece.high, 1)):
                least = inner.slope.value * outward if end is None else inner.at(end)
                if is_nonnegative(least) is False:
                    message = "The case {term} is not defined, or not convex, on all of its range."
                    raise refusals.about(NotConvexError, message, piece.written)
                yield from assumed(least, _CONVEX)
        if after is None or (end := piece.high) is None:
            return
        if not _is_zero(after.at(end) - piece.at(end)):
            message = "The cases jump after {term}, at {other}, so they make no convex function."
            raise refusals.about(NotConvexError, message, piece.written, end)
        if not _is_zero(kink := after.slope.at(end) - piece.slope.at(end)):
            if is_nonnegative(kink) is False:
                message = "The slope falls after the case {term}, at {other}, which is not convex."
                raise refusals.about(NotConvexError, message, piece.written, end)
            yield from assumed(kink, _CONVEX)


def _signed(piece: _Piece) -> list[Expr]:
    """The arguments of its atoms that must not be negative."""
    return [e for s in atoms.functions_in(piece.value) for e in atoms.domain_of(call_of(s))]


def _is_zero(expr: Expr) -> bool:
    if expr.scalar is not None:
        return not expr
    value = to_sympy(expr)
    value = value.xreplace({symbol: parameter(symbol.name) for symbol in value.free_symbols})
    return bool(sympy.simplify(sympy.powdenest(value, force=True)) == 0)


def _shared_out(
    smooth: Epigraph, symbol: Symbol, quantity: Expr, pieces: list[_Piece], unused: UnusedLetters
) -> tuple[Epigraph, Expr]:
    """The problem with a variable for each piece, and the function's value in those.

    The first curved piece takes the quantity itself, and each other how far that reaches into it.
    """
    where, variables = used_entries(smooth.problem, symbol), []
    place = next(place for place, piece in enumerate(pieces) if not piece.is_linear)
    anchor, relation = pieces[place], _relation(pieces)

    def new(*letters: str) -> Expr:
        variables.append(Symbol(unused.take(*letters), symbol.axes))
        return entry(variables[-1])

    centre, bend = new("e", "r", "u") * (-1 if relation == ">=" else 1), anchor.slope.slope.value
    if bend.scalar:
        centre -= anchor.slope.at(ZERO) / bend
    shares, value = centre, anchor.at(centre)
    limits = [substitute(expr, Definition(_T, (), centre)) for expr in _signed(anchor)]
    for step, others, end in (
        (-1, pieces[:place], anchor.low),
        (1, pieces[place + 1 :], anchor.high),
    ):
        # Past a tangent that goes on for ever, the curved piece is dearer anyway.
        is_tangent = end is not None and len(others) == 1 and others[0].is_linear
        if end is not None and not (
            is_tangent and _is_zero(others[0].slope.at(end) - anchor.slope.at(end))
        ):
            limits.append((end - centre) * step)
        for piece in others:
            near, far = (piece.low, piece.high)[::step]
            assert near is not None
            if far is None and not piece.slope.value:
                continue
            reach = new("xi", "zeta", "s", "t")
            point = near + reach * step
            shares, value = shares + reach * step, value + piece.at(point) - piece.at(near)
            limits += [reach, *([] if far is None else [(far - point) * step])]
            limits += [substitute(expr, Definition(_T, (), point)) for expr in _signed(piece)]
    sides = (restricted(quantity, where), shares)[:: -1 if relation == "=" else 1]
    added = [Constraint(sides[0], relation, sides[1], where)]
    added += [Constraint(limit, ">=", ZERO, where) for limit in dict.fromkeys(limits)]
    problem = replace(
        smooth.problem,
        variables=(*smooth.problem.variables, *variables),
        constraints=(*added, *smooth.problem.constraints),
    )
    return replace(smooth, problem=problem, pieces=(*smooth.pieces, *variables)), value


def _relation(pieces: list[_Piece]) -> Relation:
    """A last piece that is flat takes any excess for nothing, and so needs no variable."""
    is_left_flat, is_right_flat = (not pieces[end].slope.value for end in (0, -1))
    return ">=" if is_right_flat else "<=" if is_left_flat else "="
