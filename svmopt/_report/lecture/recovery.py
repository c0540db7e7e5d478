"""The last step: from the multipliers back to a model."""

from collections.abc import Iterator

from svmopt._algebra import (
    ONE,
    SAMPLE,
    ZERO,
    Constraint,
    Kind,
    Symbol,
    atom,
    atoms,
    derivative,
    entry,
    parameter,
)
from svmopt._duality import Dual, Margin
from svmopt._notation.writing import ChainedBounds, Display, Node, headed, layout
from svmopt._notation.writing.layout import row
from svmopt._report.lecture.decision import decision
from svmopt._report.lecture.duals import metric_of
from svmopt._report.lecture.kkt import members, tight_sides
from svmopt._report.lecture.lecturer import Explanation, Lecturer
from svmopt._report.page import Block, Paragraph


def recovery(lecturer: Lecturer) -> Explanation:
    derivation, say = lecturer.derivation, lecturer.say
    if lecturer.is_general:
        return _of_a_program(lecturer)
    found = derivation.recovery
    blocks = [*_weights(lecturer), *_scalars(lecturer), *_rescaling(lecturer)]
    blocks += () if lecturer.is_part else decision(derivation, [lecturer])
    formulas = [*found.weights, *(margin.solved for margin in found.margins if margin.solved)]
    result = [Constraint(definition.atom, "=", definition.value) for definition in formulas]
    return Explanation(
        "Recovery",
        say("The KKT conditions lead from a solution of the dual back to the model."),
        blocks,
        result=tuple(result),
    )


def _of_a_program(lecturer: Lecturer) -> Explanation:
    """A general program has only its variables to recover."""
    derivation, say = lecturer.derivation, lecturer.say
    reason = say("The KKT conditions lead from a solution of the dual back to the primal's.")
    if not isinstance(dual := derivation.dual, Dual):
        alone = say("With no dual to solve, the variables come from the primal itself.")
        return Explanation("Recovery", reason, (alone,), result=())
    blocks: list[Block] = []
    if dual.solved:
        blocks += [say("Stationarity gives"), lecturer.display(dual.solved)]
    known = [definition.symbol for definition in dual.solved]
    if others := [v for v in derivation.formulation.problem.variables if v not in known]:
        blocks.append(
            say(
                "There is no formula for {others}. Any feasible values will do that meet "
                "stationarity and make a constraint tight wherever its multiplier is positive.",
                others=others,
            )
        )
    result = tuple(Constraint(d.atom, "=", d.value) for d in dual.solved)
    return Explanation("Recovery", reason, blocks, result=result)


def _weights(lecturer: Lecturer) -> Iterator[Block]:
    derivation, say = lecturer.derivation, lecturer.say
    weights, dual = derivation.recovery.weights, derivation.dual
    if weights:
        yield say("Stationarity gives")
        yield lecturer.display(weights)
    if not isinstance(dual, Dual):
        yield say("With no dual to solve, the variables come from the primal itself.")
        return
    if any(d.symbol in d.value.symbols for d in weights):
        yield say(
            "That fixes their direction. Their length follows from the tight constraints, and a "
            "solver of the dual returns it through its own multipliers."
        )
    for variable in dual.through_kernel:
        yield say(
            "These are optimal. Any optimal {v} is stationary with the same multipliers, so it "
            "differs from them by a vector that {K} maps to zero; they then meet the same "
            "constraints, with the same objective. A singular {K} allows such other solutions.",
            v=variable,
            K=metric_of(lecturer, variable),
        )
    known = {d.symbol for d in (*dual.solved, *weights, *derivation.epigraph.introduced)}
    known |= {slack for margin in derivation.recovery.margins for slack in margin.slacks}
    known |= {s for s in derivation.recovery.scalars if _is_in_margins(lecturer, s)}
    if (score := derivation.recovery.decision) is not None:  # The slacks of further points.
        slacks = (v for v in derivation.formulation.problem.variables if v.axes == (SAMPLE,))
        known |= set(slacks) - set(score.symbols)
    if others := [v for v in derivation.formulation.problem.variables if v.axes and v not in known]:
        stays = " short of an inverse" if set(others) <= set(dual.statement.variables) else ""
        yield say(
            f"There is no formula for {{others}}{stays}. As the dual of the dual is the primal, a "
            "solver returns the values as multipliers of the dual's own constraints.",
            others=others,
        )


def _is_in_margins(lecturer: Lecturer, variable: Symbol) -> bool:
    margins = lecturer.derivation.recovery.margins
    return any(variable in margin.pairing.constraint.violation.symbols for margin in margins)


def _scalars(lecturer: Lecturer) -> Iterator[Block]:
    found, say = lecturer.derivation.recovery, lecturer.say
    if not isinstance(dual := lecturer.derivation.dual, Dual):
        return
    solved = [definition for definition in dual.solved if definition.symbol in found.scalars]
    unknown = [s for s in found.scalars if s not in [definition.symbol for definition in solved]]
    if solved:
        yield say("Stationarity also gives")
        yield lecturer.display(solved)
    telling = [
        m for m in found.margins if m.tight and set(unknown) & set(m.tight.violation.symbols)
    ]
    unknown = [scalar for scalar in unknown if _is_in_margins(lecturer, scalar)]
    if not unknown:
        return
    if not telling:
        yield say(
            "Stationarity gives the argument of each function, and the tight constraints then "
            "determine {unknown}."
            if atoms.functions_in(lecturer.derivation.lagrangian.value)
            else "The constraints that complementarity makes tight determine {unknown}.",
            unknown=unknown,
        )
        return
    yield say(
        f"The {members(telling)} whose constraints are tight give {{unknown}}:", unknown=unknown
    )
    yield Display(headed(layout.EMPTY, (n for m in telling for n in _tight(lecturer, m))))
    if any(margin.cap is not None for margin in telling):
        yield say(
            "Not every support vector will do: the multiplier must be strictly inside its "
            "range. With too few such samples, a whole interval of values may be optimal."
        )


def _tight(lecturer: Lecturer, margin: Margin) -> Iterator[Node]:
    assert margin.tight is not None
    pairing, solved = margin.pairing, margin.solved
    equation = (solved.atom, solved.value) if solved else tight_sides(margin.tight)
    inside = ChainedBounds((pairing.atom, ZERO), (">",))
    if margin.cap is not None:
        inside = ChainedBounds((ZERO, pairing.atom, margin.cap), ("<", "<"))
    for line in lecturer.writer.lines(
        equation + inside.sides, pairing.constraint.where, as_vectors=False
    ):
        statement = layout.related(line.sides[:2], ["="])
        if pairing.signed:
            test = layout.related(line.sides[2:], inside.relations)
            statement = row(statement, layout.GAP, layout.words("if "), test)
        yield line.quantified(statement) if line.is_conditional or not pairing.signed else statement


def _rescaling(lecturer: Lecturer) -> Iterator[Paragraph]:
    """Where the margin is a variable ρ, dividing by it leaves ½‖w‖² + (cap/ρ) Σξ at margin 1."""
    problem, found = lecturer.derivation.epigraph.problem, lecturer.derivation.recovery
    if len(found.margins) != 1 or len(found.weights) != 1 or not problem.of_kind(Kind.LABEL):
        return
    margin, weights = found.margins[0], entry(found.weights[0].symbol)
    violation = margin.pairing.constraint.violation
    levels = [s for s in found.scalars if not s.axes and derivative(violation, s, ()) == ONE]
    cap = margin.cap and margin.cap.scalar
    terms = (term for constraint in problem.constraints for term in constraint.violation.terms)
    if len(levels) != 1 or not cap or any(term.degree(problem.variables) != 1 for term in terms):
        return
    rest = problem.objective.select(lambda term: term.degree([*levels, *margin.slacks]) != 1)
    if rest * problem.sign == (weights**2).summed(weights.free) / 2:
        yield lecturer.say(
            "If {positive}, the solution divided by {level} solves the problem with the margin "
            "fixed at 1 and a cost of {cost} for each unit of slack, known only after solving.",
            positive=lecturer.writer.inline_chain(ChainedBounds((atom(levels[0]), ZERO), (">",))),
            level=levels[0],
            cost=cap / parameter(levels[0].name),
        )
