"""What a formulation shares with another, and what it changes, loses and gains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from svmopt._algebra import SAMPLE, Kind, Matching, Problem, Term, total
from svmopt._duality import Derivation, holding, variables_in
from svmopt._duality.compact import CompactDual, Inverse, compact_dual
from svmopt._study.paper.letters import relettering
from svmopt._study.paper.pieces import (
    OBJECTIVE,
    VARIABLES,
    Piece,
    are_related,
    are_same,
    dual_problem,
    pieces_of,
)

Change = Literal["same", "changed", "lost", "gained"]


@dataclass(frozen=True)
class Link:
    """Pieces of the reference, and those that take their place in the other formulation."""

    change: Change
    before: tuple[Piece, ...]
    after: tuple[Piece, ...]

    @property
    def first(self) -> Piece:
        return (*self.before, *self.after)[0]


@dataclass(frozen=True)
class Contrast:
    """One formulation against the reference.

    Its `pieces` are in the reference's letters. Each keeps its `source`, and is printed in its own.
    """

    derivation: Derivation
    dual: Problem
    pieces: Sequence[Piece]
    counterparts: Matching = field(default_factory=dict)
    links: Sequence[Link] = ()


def compare_on_paper(derivations: Sequence[Derivation]) -> list[Contrast]:
    """Contrast each with the first, in their compact duals unless the plain ones differ less.

    A compact dual with an inverse has no terms to compare, so its plain one stands in.
    """
    found = [compact_dual(derivation) for derivation in derivations]
    compact = [
        one[0] if one and one[0].moves and not isinstance(one[1], Inverse) else None
        for one in found
    ]
    plain: list[CompactDual | None] = [None] * len(found)
    choices = [compact, plain] if any(compact) else [plain]
    return min((_contrasts(derivations, duals) for duals in choices), key=_differences)


def _differences(contrasts: Sequence[Contrast]) -> int:
    links = (link for contrast in contrasts for link in contrast.links if link.change != "same")
    return sum(len(link.before + link.after) for link in links)


def _contrasts(
    derivations: Sequence[Derivation], compact: Sequence[CompactDual | None]
) -> list[Contrast]:
    """If one is written with a kernel, so are all the duals."""
    with_kernel = any(d.formulation.problem.of_kind(Kind.KERNEL) for d in derivations)
    contrasts: list[Contrast] = []
    for derivation, simpler in zip(derivations, compact, strict=True):
        dual = dual_problem(derivation, simpler, with_kernel=with_kernel)
        own = pieces_of(derivation, dual, simpler.introduced if simpler else ())
        if not contrasts:
            contrasts.append(Contrast(derivation, dual, own))
            continue
        theirs = contrasts[0].pieces
        letters = relettering(derivation, own, derivations[0], theirs)
        own = [*map(letters.piece, own)]
        links: list[Link] = []
        for place in dict.fromkeys((piece.step, piece.role) for piece in (*theirs, *own)):
            before, after = (
                [p for p in each if (p.step, p.role) == place] for each in (theirs, own)
            )
            links += _links(before, after)
        contrasts.append(Contrast(derivation, dual, own, letters.counterparts, links))
    return contrasts


def _links(before: list[Piece], after: list[Piece]) -> Iterator[Link]:
    """Equal pieces pair off. The rest fall into groups of those that are related."""
    for old in before[:]:
        if new := next((piece for piece in after if are_same(old, piece)), None):
            before.remove(old)
            after.remove(new)
            yield Link("same", (old,), (new,))
    while before:
        olds, news = [before.pop(0)], list[Piece]()
        while found := [p for p in after if any(are_related(old, p) for old in olds)]:
            news += found
            after = [piece for piece in after if piece not in found]
            olds += [p for p in before if any(are_related(p, new) for new in found)]
            before = [piece for piece in before if piece not in olds]
        yield Link(_change(olds, news), tuple(olds), tuple(news))
    yield from (Link("gained", (), (new,)) for new in after)


def _change(before: Sequence[Piece], after: Sequence[Piece]) -> Change:
    """How a group changed. Objective terms that are only bracketed differently are the same."""
    if not after:
        return "lost"
    old, new = (total(piece.value for piece in pieces) for pieces in (before, after))
    return "same" if before[0].role == OBJECTIVE and old == new else "changed"


def noun(piece: Piece, among: Sequence[Piece]) -> str:
    """What a piece is called, by its form. `among` are the others of its formulation."""
    if piece.role == VARIABLES:
        return "variable"
    degree = piece.value.degree(variables_in(piece.value))
    if piece.role == OBJECTIVE:
        if piece.value.has(Kind.MAXIMUM):
            return "non-smooth term"
        if piece.step == "dual" and all(map(_is_diagonal, piece.value.terms)):
            return "diagonal term"
        return {0: "constant", 1: "linear term", 2: "quadratic term"}.get(degree, "term")
    if piece.is_equality:
        return "equality"
    if (bounded := _bounded(piece)) is None:
        return "constraint"
    if len(piece.value.terms) == 1:
        return "sign constraint"
    others = (_bounded(p) for p in among if (p.step, p.role) == (piece.step, piece.role))
    is_box = any(
        other and other.factors == bounded.factors and other.coefficient != bounded.coefficient
        for other in others
    )
    return "box constraint" if is_box else "bound"


def _is_diagonal(term: Term) -> bool:
    """c_i α_i², summed over the samples."""
    varying = [factor for factor in term.factors if factor.symbol.kind is Kind.VARIABLE]
    return len(varying) == 1 and varying[0].power == 2 and SAMPLE in varying[0].symbol.axes


def _bounded(piece: Piece) -> Term | None:
    """Its one term with a variable, if that is a multiple of one entry of the variable."""
    match holding(piece.value, *variables_in(piece.value)).terms:
        case [Term(_, [factor], ()) as term] if factor.power == 1 and not piece.is_equality:
            return term
    return None
