"""Match the letters of two derivations, so that they can be compared piece by piece.

A letter may stand only for one with the same role: a slack for a slack, or a margin's multiplier
for a margin's multiplier. Within a role, the matching is the one that leaves the least to differ.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from svmopt._algebra import (
    FEATURE,
    SAMPLE,
    Counterpart,
    Expr,
    Kind,
    Letter,
    Matching,
    best_matchings,
    translated,
)
from svmopt._duality import Derivation, is_margin
from svmopt._study.paper.pieces import (
    VARIABLES,
    Piece,
    dual_problem,
    likeness,
    pieces_of,
    problem_pieces,
)

# There is at most one of each of these in a problem.
_KNOWN_BY_KIND = (Kind.FEATURES, Kind.LABEL, Kind.TARGET, Kind.CLASSES, Kind.KERNEL, Kind.WEIGHT)


class _Role(NamedTuple):
    """Letters with equal keys may stand for each other."""

    key: Hashable
    in_primal: bool
    may_flip: bool = False


@dataclass(frozen=True)
class Relettering:
    """Rewrites pieces in the reference's letters. A letter without a counterpart gets a ~."""

    letters: frozenset[Letter]
    counterparts: Matching
    _known: dict[Hashable, Expr] = field(default_factory=dict, repr=False)

    def piece(self, piece: Piece) -> Piece:
        value, where, anchor = map(self._expr, (piece.value, piece.where, piece.anchor))
        return replace(piece, value=value, where=where, anchor=anchor)

    def _expr(self, expr: Expr) -> Expr:
        used: list[Letter] = [*expr.symbols, *sorted(p.name for p in expr.parameters)]
        images = tuple((old, self._image(old)) for old in used if old in self.letters)
        if (expr, images) not in self._known:
            self._known[expr, images] = translated(expr, dict(images))
        return self._known[expr, images]

    def _image(self, letter: Letter) -> Counterpart:
        apart = f"~{name_of(letter)}"
        own = apart if isinstance(letter, str) else letter._replace(name=apart)
        return self.counterparts.get(letter, Counterpart(own))


def name_of(letter: Letter) -> str:
    return letter if isinstance(letter, str) else letter.name


def translation(own: Derivation, reference: Derivation, *, with_kernel: bool) -> Relettering:
    """The matching of two derivations with their plain duals."""
    pieces, theirs = (
        pieces_of(d, dual_problem(d, None, with_kernel=with_kernel), ()) for d in (own, reference)
    )
    return relettering(own, pieces, reference, theirs)


def relettering(
    own: Derivation, pieces: Sequence[Piece], reference: Derivation, theirs: Sequence[Piece]
) -> Relettering:
    """Match the primal's letters by the two primals, and then the multipliers by all the pieces."""
    roles, their_roles = _roles(own, pieces), _roles(reference, theirs)
    choices = {
        letter: [other for other, its in their_roles.items() if its.key == role.key]
        for letter, role in roles.items()
    }
    alike = {
        letter: Counterpart(other)
        for letter, others in choices.items()
        for other in others
        if name_of(other) == name_of(letter) or roles[letter].key in _KNOWN_BY_KIND
    }
    found = Relettering(frozenset(roles), alike)
    primals = (_primal(own, pieces), _primal(reference, theirs))
    for in_primal, compared in ((True, primals), (False, (pieces, theirs))):
        candidates = {
            letter: [Counterpart(other, sign) for sign in signs for other in choices[letter]]
            for letter, role in roles.items()
            if role.in_primal == in_primal and role.key not in _KNOWN_BY_KIND
            for signs in [(1, -1) if role.may_flip else (1,)]
        }
        score = partial(_similarity, found, *compared)
        found = replace(
            found, counterparts=best_matchings(found.counterparts, candidates, score)[0]
        )
    return found


def _primal(derivation: Derivation, pieces: Iterable[Piece]) -> list[Piece]:
    smooth = problem_pieces("epigraph", derivation.epigraph.problem)
    return [*(piece for piece in pieces if piece.step == "primal"), *smooth]


def _roles(derivation: Derivation, pieces: Sequence[Piece]) -> dict[Letter, _Role]:
    roles: dict[Letter, _Role] = {}
    for symbol in (s for piece in pieces for e in (piece.value, piece.where) for s in e.symbols):
        if symbol.kind is Kind.VARIABLE:
            key: Hashable = ("of the dual", symbol.axes)
            key = ("multiplier", True, symbol.axes) if symbol.axes == (SAMPLE,) else key
            roles[symbol] = _Role(key, in_primal=False, may_flip=True)
        elif symbol.kind in _KNOWN_BY_KIND:
            roles[symbol] = _Role(symbol.kind, in_primal=True)
    slacks = {slack for margin in derivation.recovery.margins for slack in margin.slacks}
    for problem in (derivation.formulation.problem, derivation.epigraph.problem):
        roles |= {name: _Role("parameter", in_primal=True) for name in problem.parameters}
        for symbol in problem.of_kind(Kind.DATA, Kind.SEMIDEFINITE):
            roles[symbol] = _Role((symbol.kind, symbol.axes), in_primal=True)
        for symbol in problem.variables:
            is_slack = symbol in slacks and SAMPLE in symbol.axes and FEATURE not in symbol.axes
            roles[symbol] = _Role((is_slack, symbol.axes), in_primal=True, may_flip=True)
    for pairing in derivation.lagrangian.pairings:
        key = ("multiplier", is_margin(pairing.constraint), pairing.multiplier.axes)
        roles[pairing.multiplier] = _Role(key, in_primal=False, may_flip=not pairing.signed)
    return roles


def _similarity(
    letters: Relettering, pieces: Sequence[Piece], theirs: Sequence[Piece], matching: Matching
) -> int:
    """The total likeness under this matching. Each piece counts once, the likest pairs first."""
    letters = replace(letters, counterparts=matching)
    own = (letters.piece(piece) for piece in pieces if piece.role != VARIABLES)
    pairs = [
        (likeness(p, q), p, q) for p in own for q in theirs if (p.step, p.role) == (q.step, q.role)
    ]
    points, taken = 0, set[Piece]()
    for score, *pair in sorted(pairs, key=lambda scored: -scored[0]):
        if taken.isdisjoint(pair):
            points += score
            taken.update(pair)
    return points
