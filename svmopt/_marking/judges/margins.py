"""The samples that lie exactly on a margin, from which a bias can be solved."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product as combinations

from svmopt._algebra import (
    ONE,
    SAMPLE,
    ZERO,
    Constraint,
    Definition,
    Expr,
    Index,
    Kind,
    atom,
    branches_of,
    product,
    restricted,
    substitute,
)
from svmopt._duality import Pairing, holding, is_margin, variables_in
from svmopt._marking.evidence.counterexample import StatedRelation
from svmopt._marking.judges.cases import at_this_sample, in_case
from svmopt._marking.proof.ideal import THIS
from svmopt._marking.proof.rewriting import is_maximum, ratio
from svmopt._marking.theory import Theory


@dataclass(frozen=True)
class MarginSample:
    """A sample on one margin: its multiplier is `positive`, and is below its `caps`."""

    theory: Theory
    pairing: Pairing
    positive: StatedRelation
    caps: tuple[StatedRelation, ...]

    @property
    def conditions(self) -> tuple[StatedRelation, ...]:
        return (self.positive, *self.caps)

    @property
    def slack(self) -> Expr:
        """What is 0 at a sample that lies on this margin: its constraint without the slacks."""
        violation = self.theory.violation(self.pairing)
        capped = (pairing.constraint.violation.symbols for pairing in _bounds(self.theory))
        violation -= holding(violation, *(symbol for some in capped for symbol in some))
        return violation.renamed(dict.fromkeys(self.pairing.indices, THIS))

    def proves(self, zero: Expr) -> bool:
        """A formula without a label may be meant for the samples of one class."""
        facts = in_case(self.theory, self.conditions)
        zero = substitute(zero, *self._extremes(zero)) if not self.caps else zero
        if facts.is_zero(zero):
            return True
        labels = [atom(label, THIS) for label in self.theory.problem.of_kind(Kind.LABEL)]
        own = {factor for term in zero.terms for factor in term.factors}
        unused = (label for label in labels if label.terms[0].factors[0] not in own)
        return any(facts.is_zero(zero * (1 + label * sign)) for label in unused for sign in (1, -1))

    def _extremes(self, expr: Expr) -> Iterator[Definition]:
        """max_{i: y_i = −1} wᵀx_i is reached on the margin, where both classes have a sample."""
        for symbol in (s for s in expr.symbols if is_maximum(s) and not s.axes):
            factor = product([next(f for t in expr.terms for f in t.factors if f.symbol == symbol)])
            (value, over, where), *others = branches_of(factor.terms[0].factors[0])
            if others or len(over) != 1 or where == ONE:
                continue
            names = {over[0]: THIS}, dict.fromkeys(self.pairing.indices, THIS)
            where, value = where.renamed(names[0]), value.renamed(names[0])
            room = restricted(-self.pairing.constraint.violation.renamed(names[1]), where)
            # The constraint says that value ≤ value + room, and the right side has no index.
            bound = self.theory.stationarity.reduced(restricted(value, where) + room)
            if not bound.free:
                yield Definition(symbol, (), bound)


def _bounds(theory: Theory) -> list[Pairing]:
    """The bounds on slacks, such as ξ_i ≥ 0."""
    needed = (p for p in theory.pairings if p.multiplier not in theory.optional)
    return [
        p
        for p in needed
        if p.multiplier.axes == (SAMPLE,) and len(p.constraint.violation.terms) == 1
    ]


def margins(theory: Theory) -> Iterator[MarginSample]:
    per_sample, bounds = (
        [p for p in theory.pairings if p.multiplier.axes == (SAMPLE,)],
        _bounds(theory),
    )
    for pairing in (p for p in per_sample if is_margin(p.constraint)):
        slacks = set(variables_in(pairing.constraint.violation))
        own = (bound for bound in bounds if set(bound.constraint.violation.symbols) <= slacks)
        caps = tuple(_positive(theory, bound) for bound in own)
        yield MarginSample(theory, pairing, _positive(theory, pairing), caps)


def holds_on_two_margins(theory: Theory, zero: Expr) -> bool:
    """Whether it is a sum of two tight constraints, one at each of its free indices."""
    rests = [theory.stationarity.reduced(zero)]
    for index in sorted(zero.free):
        tight = [theory.stationarity.reduced(one) for one in _tight_at(theory, index)]
        rests = [rest for left in rests for one in tight for rest in _less(left, one, index)]
    return any(map(theory.stationarity.is_zero, rests))


def _tight_at(theory: Theory, index: Index) -> Iterator[Expr]:
    """Each margin's equation at this sample, which may be of either class."""
    labels = theory.problem.of_kind(Kind.LABEL)
    for margin in theory.derivation.recovery.margins:
        if margin.tight and len(margin.tight.indices) == 1:
            (own,) = margin.tight.indices
            equation = margin.tight.violation.renamed({own: index})
            yield equation
            for label, sign in combinations(labels, (1, -1)):
                labelled = holding(equation, label)
                yield equation - labelled + labelled * atom(label, index) * sign


def _less(expr: Expr, equation: Expr, index: Index) -> Iterator[Expr]:
    """The expression less the multiple of the equation that frees it of the index."""
    own, theirs = (e.select(lambda term: index in Expr([term]).free) for e in (expr, equation))
    if (scale := ratio(own, theirs)) is not None:
        yield expr - equation * scale


def _positive(theory: Theory, pairing: Pairing) -> StatedRelation:
    value = theory.in_own_multipliers(theory.wolfe.reduced(pairing.atom))
    return at_this_sample(StatedRelation(Constraint(value, ">=", ZERO), strict=True))
