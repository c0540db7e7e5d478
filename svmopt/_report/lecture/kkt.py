"""The KKT conditions, and what they say of each sample."""

from collections.abc import Iterator, Sequence

from svmopt._algebra import ZERO, Constraint, Expr, Kind, atoms, entry, sets
from svmopt._duality import Margin
from svmopt._notation.writing import ChainedBounds, Display, Node, headed, layout
from svmopt._notation.writing.layout import row, words
from svmopt._report.lecture.conjugates import subgradients
from svmopt._report.lecture.lecturer import Explanation, Lecturer
from svmopt._report.page import Block


def kkt(lecturer: Lecturer) -> Explanation:
    lecturer = lecturer.noting_ends()
    derivation, writer, say = lecturer.derivation, lecturer.writer, lecturer.say
    system = derivation.kkt
    signed = [pairing for pairing in derivation.lagrangian.pairings if pairing.signed]
    products = [line for p in signed for line in writer.complementary(p.atom, p.constraint)]
    lines = (
        *headed(words("stationarity"), writer.statements(system.stationarity)),
        *headed(words("primal feasibility"), writer.statements(system.primal_feasibility)),
        *headed(words("dual feasibility"), writer.statements(system.dual_feasibility)),
        *headed(words("complementarity"), products),
    )
    reason = say("Variables and multipliers are both optimal exactly when all of these hold.")
    variables = derivation.epigraph.problem.variables
    if atoms.functions_in(derivation.lagrangian.value):
        reason += say(
            "That needs some feasible point inside the domain of each function, at which each "
            "constraint that is not linear is strict."
        )
    elif any(c.violation.degree(variables) > 1 for c in system.primal_feasibility):
        reason += say("That needs some point to meet each quadratic constraint strictly.")
    blocks: list[Block] = (
        [Display(lines), *lecturer.ends(), *subgradients(lecturer)] if lines else []
    )
    margins = [margin for margin in derivation.recovery.margins if margin.pairing.signed]
    if rules := [rule for margin in margins for rule in _implications(lecturer, margin)]:
        blocks += [
            say(f"Complementarity sorts the {members(margins)}:"),
            Display(rules),
            say(
                "None of these can be reversed: where a constraint is tight, its multiplier "
                "may still be at either end of its range."
            ),
        ]
    conditions = (*system.stationarity, *system.primal_feasibility, *system.dual_feasibility)
    return Explanation("KKT conditions", reason, blocks, result=conditions + system.complementarity)


def members(margins: Sequence[Margin]) -> str:
    """What these constraints are stated for."""
    axes = (axis for margin in margins for axis in margin.pairing.multiplier.axes)
    return "pairs" if any(map(sets.is_pair_axis, axes)) else "samples"


def _implications(lecturer: Lecturer, margin: Margin) -> Iterator[tuple[Node, Node]]:
    """Consequences of complementarity, such as y_i f(x_i) > 1 ⇒ α_i = 0."""
    constraint, multiplier = margin.pairing.constraint, margin.pairing.atom
    strictly = "<" if constraint.relation == "<=" else ">"
    rules = [
        (
            ChainedBounds((constraint.lhs, constraint.rhs), (strictly,)),
            ChainedBounds((multiplier, ZERO), ("=",)),
        )
    ]
    if margin.tight is not None and margin.cap is not None:
        between = ChainedBounds((ZERO, multiplier, margin.cap), ("<", "<"))
        rules.append((between, ChainedBounds(tight_sides(margin.tight), ("=",))))
    if (slack := _own_slack(lecturer, margin)) is not None and margin.cap is not None:
        rules.append(
            (ChainedBounds((slack, ZERO), (">",)), ChainedBounds((multiplier, margin.cap), ("=",)))
        )
    for premise, conclusion in rules:
        sides = premise.sides + conclusion.sides
        for line in lecturer.writer.lines(sides, constraint.where, as_vectors=False):
            cut = len(premise.sides)
            left = layout.related(line.sides[:cut], premise.relations)
            right = row(layout.THEN, layout.related(line.sides[cut:], conclusion.relations))
            yield left, line.quantified(right) if line.is_conditional else right


def tight_sides(tight: Constraint) -> tuple[Expr, Expr]:
    """The sides of a tight constraint, rearranged if one is zero: y f = 1, not 0 = 1 − y f."""
    if tight.lhs and tight.rhs:
        terms = (*tight.lhs.terms, *tight.rhs.terms)
        sign = -1 if all(term.coefficient.is_negative for term in terms) else 1
        return tight.lhs * sign, tight.rhs * sign
    rest = tight.lhs - tight.rhs
    moving = rest.select(lambda term: Expr([term]).has(Kind.VARIABLE))
    return moving, moving - rest


def _own_slack(lecturer: Lecturer, margin: Margin) -> Expr | None:
    """The margin constraint's slack ξ_i, if the only other constraint on it is ξ_i ≥ 0."""
    if len(margin.slacks) != 1 or margin.slacks[0].axes != margin.pairing.multiplier.axes:
        return None
    slack = entry(margin.slacks[0])
    others = [p.constraint for p in lecturer.derivation.lagrangian.pairings if p != margin.pairing]
    holding = [c.violation for c in others if margin.slacks[0] in c.violation.symbols]
    return slack if holding == [-slack] else None
