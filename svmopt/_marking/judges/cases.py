"""What the KKT conditions give at one kind of sample, such as one with 0 < α_i < C."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from svmopt._algebra import ONE, SAMPLE, ZERO, Constraint, Expr, Kind, atom
from svmopt._duality import variables_in
from svmopt._marking.evidence.counterexample import StatedRelation, failure
from svmopt._marking.proof.facts import Facts
from svmopt._marking.proof.ideal import THIS
from svmopt._marking.proof.rewriting import room
from svmopt._marking.theory import Theory

_NEVER = StatedRelation(Constraint(ONE, "=", ZERO))


def at_this_sample(claim: StatedRelation) -> StatedRelation:
    names = {index: THIS for index in claim.constraint.indices if index.axis == SAMPLE}
    return replace(claim, constraint=claim.constraint.map(lambda expr: expr.renamed(names)))


@lru_cache(maxsize=64)
def in_case(theory: Theory, conditions: tuple[StatedRelation, ...]) -> Facts:
    """What KKT gives at one sample under these conditions: if α_i g_i = 0 and α_i > 0, g_i = 0."""
    conditions = tuple(one for one in conditions if variables_in(one.constraint.violation))
    facts = theory.feasibility.given(condition.constraint for condition in conditions)
    strict = tuple(room(condition.constraint) for condition in conditions if condition.strict)
    facts = replace(facts, positives=strict)
    pairs = [
        [side.renamed(dict.fromkeys(p.indices, THIS)) for side in (p.atom, -theory.violation(p))]
        for p in theory.pairings
        if p.signed and p.multiplier.axes in ((), (SAMPLE,))
    ]
    while zeros := [
        (pair, other)
        for pair in pairs
        for one, other in (pair, pair[::-1])
        if facts.is_nonnegative(one, strict=True)
    ]:
        facts = facts.given(Constraint(zero, "=", ZERO) for _, zero in zeros)
        pairs = [pair for pair in pairs if all(pair is not used for used, _ in zeros)]
    return facts


def excludes(
    theory: Theory, conditions: Sequence[StatedRelation], others: Sequence[StatedRelation]
) -> bool:
    """Whether it is proved that no sample meets both the conditions and the others."""
    facts = in_case(theory, tuple(map(at_this_sample, conditions)))
    return any(
        facts.is_nonnegative(-room(one.constraint) * sign, strict=not one.strict)
        for one in map(at_this_sample, others)
        for sign in ((1, -1) if one.constraint.relation == "=" else (1,))
    )


def of_class(theory: Theory, conditions: Sequence[StatedRelation]) -> Expr:
    """1 at a sample whose label meets a condition such as y_i = +1, and else 0."""
    for label in (atom(symbol, THIS) for symbol in theory.problem.of_kind(Kind.LABEL)):
        for condition, sign in ((c, sign) for c in conditions for sign in (1, -1)):
            if room(condition.constraint) in (label - sign, sign - label, label * sign):
                return (1 + label * sign) / 2
    return ONE


def can_hold(theory: Theory, conditions: Sequence[StatedRelation]) -> bool:
    """Whether some sample of a small solved example meets them all."""
    return failure(_NEVER, theory.optima(), conditions=conditions) is not None
