"""The Lagrangian, and the conditions that its derivatives give."""

from collections.abc import Iterator

from svmopt._algebra import SAMPLE, ZERO, Constraint, Kind, atom, entry
from svmopt._duality import Pairing, Stationarity
from svmopt._notation.writing import (
    ChainedBounds,
    Display,
    Node,
    Writer,
    broken,
    fits,
    headed,
    layout,
)
from svmopt._notation.writing.layout import EQUALS, row, words
from svmopt._report.lecture.conjugates import subgradients
from svmopt._report.lecture.lecturer import Explanation, Lecturer, used_where
from svmopt._report.page import Block, Paragraph


def lagrangian(lecturer: Lecturer) -> Explanation:
    relaxed, say = lecturer.derivation.lagrangian, lecturer.say
    reason = say("Each constraint moves into the objective, weighted by a multiplier of its own.")
    if not relaxed.pairings:
        reason = say("With no constraints, the Lagrangian is the objective itself.")
    if lecturer.derivation.epigraph.problem.sense == "max":
        reason += say("The objective is negated first, to make the problem a minimisation.")
    first, *further = broken(written_out(lecturer, lecturer.writer), beside=signature(lecturer))
    blocks: list[Block] = [Display(headed(signature(lecturer), [row(EQUALS, first), *further]))]
    if relaxed.pairings:
        lines = [line for pairing in relaxed.pairings for line in _pairing(lecturer, pairing)]
        blocks += [say("The multipliers and their constraints:"), Display(lines)]
    return Explanation("Lagrangian", reason, blocks, result=relaxed.value)


def signature(lecturer: Lecturer) -> Node:
    """The Lagrangian's name with its arguments, as L(w, b, α)."""
    variables = lecturer.derivation.wolfe_dual.written.variables
    return layout.call(lecturer.letter, *map(lecturer.writer.inline, variables))


def written_out(lecturer: Lecturer, writer: Writer) -> Node:
    relaxed = lecturer.derivation.lagrangian
    pairs = [(pairing.atom, pairing.constraint) for pairing in relaxed.pairings]
    return writer.penalised(relaxed.objective, pairs)


def _pairing(lecturer: Lecturer, pairing: Pairing) -> Iterator[tuple[Node, Node]]:
    constraint, writer = pairing.constraint, lecturer.writer
    sides = [pairing.atom, constraint.lhs, constraint.rhs]
    for line in writer.lines(sides, constraint.where, as_vectors=writer.notation == "matrix"):
        multiplier, lhs, rhs = line.sides
        sign = row(layout.RELATIONS[">="], layout.number(0)) if pairing.signed else words(" free")
        statement = row(words("for"), layout.GAP, lhs, layout.RELATIONS[constraint.relation], rhs)
        yield row(multiplier, sign), line.quantified(statement)


def stationarity(lecturer: Lecturer) -> Explanation:
    lecturer = lecturer.noting_ends()
    steps, say = lecturer.derivation.stationarity, lecturer.say
    lines = [line for step in steps for line in _derivative(lecturer, step)]
    return Explanation(
        "Stationarity",
        say("{L} is convex in the primal variables, so it is least where its derivatives vanish."),
        [Display(lines), *lecturer.ends(), *subgradients(lecturer), *_linear_variables(lecturer)],
        result=tuple(Constraint(step.gradient, "=", ZERO) for step in steps),
    )


def _derivative(lecturer: Lecturer, step: Stationarity) -> Iterator[tuple[Node, Node]]:
    """∂L/∂v = gradient = 0 ⇒ the rearranged equation, which is left out if it is the same."""
    writer = lecturer.writer
    where = used_where(step.gradient)
    lines = writer.lines([atom(step.variable, *step.indices), step.gradient], where)
    repeats = not step.equation.rhs and writer.inline(step.equation) == writer.inline_chain(
        ChainedBounds((step.gradient, ZERO), ("=",))
    )
    equations = [] if repeats else writer.statements([step.equation])
    for place, line in enumerate(lines):
        variable, gradient = line.sides
        lead = layout.Fraction(row(layout.PARTIAL, lecturer.letter), row(layout.PARTIAL, variable))
        body = (
            row(EQUALS, gradient, EQUALS, layout.number(0))
            if step.gradient
            else row(EQUALS, gradient)
        )
        if len(equations) != len(lines):
            yield lead, line.quantified(body)
        elif fits(row(lead, whole := row(body, layout.GAP, layout.THEN, equations[place]))):
            yield lead, whole
        else:
            yield from headed(lead, [body, row(layout.THEN, equations[place])])


def _linear_variables(lecturer: Lecturer) -> Iterator[Paragraph]:
    derivation = lecturer.derivation
    variables = derivation.epigraph.problem.variables
    linear = [
        s.variable
        for s in derivation.stationarity
        if s.gradient and set(s.gradient.symbols).isdisjoint(variables)
    ]
    if linear:
        yield lecturer.say(
            "{L} is linear in {linear}. Such a variable cannot be solved for: its equation is a "
            "condition on the multipliers, without which {L} has no least value.",
            linear=linear,
        )
    labels = derivation.epigraph.problem.of_kind(Kind.LABEL)
    multipliers = [margin.pairing.multiplier for margin in derivation.recovery.margins]
    is_plain = [(m.axes, m in lecturer.writer.alphabet.subsets.homes) for m in multipliers] == [
        ((SAMPLE,), False)
    ]
    if labels and is_plain and all(v.axes for v in linear):
        balance = entry(multipliers[0]) * entry(labels[0])
        yield lecturer.say(
            "The familiar condition {balance} is absent: it comes only from an unpenalised bias.",
            balance=Constraint(balance.summed(balance.free), "=", ZERO),
        )
