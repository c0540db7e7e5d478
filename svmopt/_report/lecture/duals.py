"""The Wolfe dual, the dual and the kernel dual."""

from collections.abc import Iterator
from dataclasses import replace

from svmopt._algebra import SAMPLE, ZERO, Constraint, Definition, Kind, Symbol, derivative, entry
from svmopt._duality import Dual, Obstacle
from svmopt._notation.writing import (
    ChainedBounds,
    Display,
    Node,
    as_text,
    headed,
    layout,
    named,
    problem_table,
)
from svmopt._report.lecture.conjugates import best_values, conjugates
from svmopt._report.lecture.lagrangian import signature
from svmopt._report.lecture.lecturer import Explanation, Lecturer
from svmopt._report.page import Block, Paragraph


def wolfe_dual(lecturer: Lecturer) -> Explanation:
    derivation, writer, say = lecturer.derivation, lecturer.writer, lecturer.say
    wolfe = derivation.wolfe_dual
    maximises = wolfe.written.sense == "max"
    reason = say(
        ("Maximise {L}" if maximises else "Minimise the negative of {L}")
        + " over the multipliers and the primal variables too, under stationarity and the signs."
    )
    objective = layout.signed([(not maximises, signature(lecturer))])
    written = problem_table(wolfe.written, writer, declared=False, objective=lambda _: objective)
    assumptions = lecturer.assumed(derivation.epigraph.assumptions)
    if isinstance(wolfe.concave, Obstacle):
        remarks = (lecturer.obstacle(wolfe.concave), *assumptions)
        return Explanation("Wolfe dual", reason, (written,), remarks, wolfe.written)
    why = say(
        "This has the same optimum as the primal, by strong duality. But {L} holds products of "
        "variables and multipliers, so it is not yet a convex problem. Subtracting each variable "
        "times its derivative, which is zero here, cancels those products and leaves one:"
    )
    if not derivation.lagrangian.pairings:
        why = say("Subtracting each variable times its derivative, which is zero here, leaves:")
    problem = wolfe.concave.statement
    equations_first = sorted(problem.constraints, key=lambda c: c.relation != "=")
    problem = replace(problem, constraints=tuple(equations_first))
    concave = problem_table(problem, writer, declared=False)
    return Explanation("Wolfe dual", reason, (written, why, concave), assumptions, problem)


def dual(lecturer: Lecturer) -> Explanation:
    derivation, say = lecturer.derivation, lecturer.say
    reduced, assumptions = derivation.dual, lecturer.assumed(derivation.assumptions)
    if isinstance(reduced, Obstacle):
        reason = say(
            "The Wolfe dual is as far as this problem goes; only its primal can be solved."
        )
        remarks = (lecturer.obstacle(reduced), *assumptions)
        return Explanation("Dual", reason, (), remarks, derivation.wolfe_dual.written)
    primal = derivation.epigraph.problem.variables
    kept = [variable for variable in reduced.statement.variables if variable in primal]
    reason = say(
        "The equations of the Wolfe dual remove variables; its optimum stays the primal's."
    )
    blocks = [*_substitutions(lecturer, reduced)]
    if kept:
        blocks.append(
            say(
                "Solving for {kept} would take the inverse of a matrix, so "
                + ("it stays." if len(kept) == 1 else "they stay."),
                kept=kept,
            )
        )
    blocks += [
        say("That leaves the dual:"),
        problem_table(reduced.statement, lecturer.writer, declared=False),
    ]
    return Explanation("Dual", reason, blocks, assumptions, reduced.statement)


def _substitutions(lecturer: Lecturer, reduced: Dual) -> Iterator[Block]:
    say = lecturer.say
    yield from conjugates(lecturer, reduced)
    for definition in reduced.solved:
        if definition.symbol in reduced.through_kernel:
            yield from _through_kernel(lecturer, definition)
    if solved := [d for d in reduced.solved if d.symbol not in reduced.through_kernel]:
        yield say("Substitute what stationarity gives:")
        yield lecturer.display(map(lecturer.at_home, solved))
    if reduced.introduced:
        yield say("Multipliers that come in pairs are simpler in these combinations:")
        yield lecturer.display(reduced.introduced)
    if reduced.eliminated:
        signs = "the sign of each" if reduced.eliminated[1:] else "its sign"
        yield say(
            f"Eliminate {{gone}}, keeping {signs} as a constraint on the rest:",
            gone=[definition.symbol for definition in reduced.eliminated],
        )
        lines = (line for d in reduced.eliminated for line in _eliminated(lecturer, d))
        yield Display(headed(layout.EMPTY, lines))
    yield from best_values(lecturer, reduced)
    gone = set(reduced.problem.variables) - set(reduced.statement.variables)
    if absorbed := [new.symbol for new in reduced.introduced if new.symbol in gone]:
        yield say(
            "{absorbed} then only lies above some absolute values and has a given sum, which is a "
            "bound on a 1-norm.",
            absorbed=absorbed,
        )


def _eliminated(lecturer: Lecturer, definition: Definition) -> list[Node]:
    pairings = lecturer.derivation.lagrangian.pairings
    pairing = next(pairing for pairing in pairings if pairing.multiplier == definition.symbol)
    sides, where = (definition.atom, definition.value), pairing.constraint.where
    if pairing.signed:
        return lecturer.writer.chain(ChainedBounds((*sides, ZERO), ("=", ">="), where))
    return lecturer.writer.chain(ChainedBounds(sides, ("=",), where))


def metric_of(lecturer: Lecturer, variable: Symbol) -> Symbol:
    """The matrix through which a variable enters the Lagrangian."""
    step = next(step for step in lecturer.derivation.stationarity if step.variable == variable)
    return next(s for s in step.gradient.symbols if s.kind in (Kind.KERNEL, Kind.SEMIDEFINITE))


def _through_kernel(lecturer: Lecturer, definition: Definition) -> Iterator[Block]:
    variable, say = definition.symbol, lecturer.say
    gradient = derivative(lecturer.derivation.lagrangian.value, variable, definition.indices)
    yield say("Stationarity in {v} is the linear system", v=variable)
    yield lecturer.display([Constraint(gradient, "=", ZERO)])
    yield say("Each of its terms vanishes if")
    yield lecturer.display([definition])
    yield say(
        "This is a solution, and the only one if {K} is invertible. Any other differs from it by a "
        "vector that {K} maps to zero, which changes neither {L} nor its derivatives, since they "
        "hold {v} only in products with {K}. So the Wolfe dual loses nothing by this choice.",
        K=metric_of(lecturer, variable),
        v=variable,
    )


def kernel_dual(lecturer: Lecturer) -> Explanation:
    derivation, say = lecturer.derivation, lecturer.say
    kernelised, assumptions = derivation.kernel_dual, lecturer.assumed(derivation.assumptions)
    if lecturer.is_general:
        return Explanation("Kernel dual", say("There is none, as this program has no features."))
    if isinstance(kernelised, Obstacle):
        reason = say("There is none, so this formulation takes only the linear kernel.")
        return Explanation("Kernel dual", reason, (), (lecturer.obstacle(kernelised),))
    problem = kernelised.statement
    kernels = problem.of_kind(Kind.KERNEL)
    if isinstance(derivation.dual, Dual) and len(derivation.formulation.letters.maps) > 1:
        reason = say("Each feature map occurs only in inner products, which its kernel gives.")
        return Explanation("Kernel dual", reason, (), assumptions, derivation.dual.statement)
    if isinstance(derivation.dual, Dual) and derivation.dual.statement == problem:
        reason = say("The dual holds no features, so it is the kernel dual as it stands.")
        blocks: tuple[Block, ...] = ()
    else:
        reason = say("The features occur only in inner products, so a kernel can take their place.")
        blocks = (problem_table(problem, lecturer.writer, declared=False),)
    if isinstance(derivation.dual, Dual) and (
        new := kernelised.solved[len(derivation.dual.solved) :]
    ):
        why = say("A multiplier in the feature space loses nothing by being a sum of the samples:")
        blocks = (why, lecturer.display(new), *blocks)
    meaning = [_kernel(lecturer, kernel) for kernel in kernels]
    return Explanation("Kernel dual", reason, (*blocks, *meaning), assumptions, problem)


def _kernel(lecturer: Lecturer, kernel: Symbol) -> Paragraph:
    alphabet = lecturer.writer.alphabet
    points = (named(alphabet.features, named(alphabet.index(SAMPLE, place))) for place in (0, 1))
    value = layout.call(lecturer.writer.inline(kernel), *points)
    written = lecturer.writer.inline(entry(kernel))
    choice = lecturer.say(
        "Any kernel will do whose matrix {K} is positive semidefinite; its entries need not be "
        "positive, and positive entries are not enough.",
        K=kernel,
    )
    if as_text(written) == as_text(value):
        return choice
    return lecturer.say("Here {entry}.", entry=layout.related([written, value], ["="])) + choice
