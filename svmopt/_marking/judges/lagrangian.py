"""The Lagrangian, which also says what each of the student's multipliers belongs to."""

from dataclasses import dataclass, replace

from svmopt._algebra import Constraint, Expr, Kind, substitute, total
from svmopt._duality import Pairing, holding
from svmopt._marking.evidence.counterexample import StatedRelation, failure
from svmopt._marking.evidence.points import random_points
from svmopt._marking.judges import slips
from svmopt._marking.judges.judgement import Judgement, Refutation
from svmopt._marking.judges.linking import Signs, by_lagrangian
from svmopt._marking.proof.facts import Facts
from svmopt._marking.proof.ideal import monomials
from svmopt._marking.proof.rewriting import has_moving_maximum
from svmopt._marking.theory import Theory

SIDES = ("your expression", "the Lagrangian")


@dataclass(frozen=True)
class LagrangianClaim:
    """If `partial`, it may leave the bounds on variables to the minimisation."""

    written: Expr
    signs: Signs
    partial: bool = True


def looks_like_lagrangian(theory: Theory, expr: Expr) -> bool:
    """Whether it adds multipliers times constraints to something like the objective."""
    if not theory.pairings:
        return bool(monomials(expr) & monomials(theory.objective)) and not expr.free
    terms = expr.select(lambda term: theory.has_multipliers(Expr([term])))
    both = terms.degree(theory.variables) and (expr - terms).degree(theory.variables)
    is_learning = bool(theory.problem.of_kind(Kind.FEATURES, Kind.KERNEL))
    return bool(both) and (terms.has(Kind.FEATURES, Kind.KERNEL) or not is_learning)


def judge_lagrangian(theory: Theory, claim: LagrangianClaim) -> Judgement:
    """The judgement has no theory if the multipliers could not be paired with constraints."""
    written, whole = claim.written, summed_up(claim.written)
    is_smooth = not has_moving_maximum(whole)
    links = by_lagrangian(theory, whole, claim.signs) if is_smooth else None
    if links is None or theory.foreign(whole):
        return Judgement(False, "Its terms could not be paired with the constraints.")
    theory = theory.linked(links)
    used = {symbol for link in links for symbol in link.value.symbols}
    kept = [p for p in theory.pairings if p.multiplier in used or not _may_omit(theory, p, claim)]
    own = replace(theory, links=tuple(links))
    expected = own.in_own_multipliers(theory.objective + total(pairing.term for pairing in kept))
    spare = {p.multiplier for p in theory.pairings} & theory.optional - used
    theory = replace(theory, dropped=theory.dropped | spare)
    introduced = theory.derivation.epigraph.introduced
    arguments = [new for new in introduced if not new.value.has(Kind.MAXIMUM)]  # of atoms
    if any(is_same(theory, written, one) for one in (expected, substitute(expected, *arguments))):
        note = "A bound has no multiplier, so L must be minimised within that bound."
        return Judgement(True, note if omitted_bounds(theory) else "", theory=theory)
    hinges = [new.symbol for new in introduced if new.value.has(Kind.MAXIMUM) and new.indices]
    if hinges and written == expected - holding(expected, *hinges):
        note = "This is the Lagrangian only where the multipliers are in their box."
        return Judgement(True, note, theory=theory)

    def refute() -> Refutation | None:
        points = random_points(Facts(signs=theory.signs), theory.problem, [written, expected])
        evidence = failure(StatedRelation(Constraint(written, "=", expected)), points, sides=SIDES)
        slip = slips.in_terms(written, expected, theory.show)
        lost = [pairing.constraint for pairing in kept if pairing.multiplier not in used]
        if lost and not slip.terms:
            slip = replace(slip, message=f"It has no term for {theory.show(lost[0])}.")
        return Refutation.of(slip, evidence)

    return Judgement(False, refute=refute, theory=theory)


def summed_up(expr: Expr) -> Expr:
    """Each term summed over its free indices."""
    terms = (Expr([term]) for term in expr.terms)
    return total(term.summed(term.free) for term in terms) if expr.free else expr


def is_same(theory: Theory, written: Expr, expected: Expr) -> bool:
    """The Lagrangian of a maximisation may be written either way round."""
    signs = (1, -1) if theory.problem.sense == "max" else (1,)
    return any(theory.identities.is_zero(written - expected * sign) for sign in signs)


def omitted_bounds(theory: Theory) -> list[Pairing]:
    return [p for p in theory.pairings if p in theory.unlinked and _is_bound(p)]


def _is_bound(pairing: Pairing) -> bool:
    return len(pairing.constraint.violation.terms) == 1 and pairing.signed


def _may_omit(theory: Theory, pairing: Pairing, claim: LagrangianClaim) -> bool:
    """L may omit a redundant bound, one left to the minimisation, and an epigraph's constraint."""
    if _is_bound(pairing):
        return claim.partial or pairing.multiplier in theory.optional
    derivation = theory.derivation
    held = set(pairing.constraint.violation.symbols) - set(derivation.formulation.problem.symbols)
    return any(
        new.symbol in held and (new.indices or new.value.has(Kind.MAXIMUM))
        for new in derivation.epigraph.introduced
    )
