"""A problem with the declarations that make it valid input."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from svmopt._algebra import Problem
from svmopt._notation.writing import layout
from svmopt._notation.writing.declarations import declarations, stated_ends
from svmopt._notation.writing.layout import Display, Node, joined
from svmopt._notation.writing.text import broken, filled
from svmopt._notation.writing.writer import Writer

# About the room that a label such as "subject to" takes.
_MARGIN = layout.words(" " * 12)


def problem_table(
    problem: Problem,
    writer: Writer,
    *,
    declared: bool = True,
    objective: Callable[[Writer], Node] | None = None,
    where: Iterable[Node] = (),
) -> Display:
    """min …, subject to …, and `where` with any declarations. `objective` overrides its layout."""
    writer = replace(writer, ends=set())
    variables = joined(layout.TIGHT_COMMA, map(writer.inline, problem.variables))
    goal = layout.Big(layout.function(problem.sense), variables)
    value = objective(writer) if objective else writer.inline(problem.objective)
    constraints = writer.statements(problem.constraints)
    given = [*where, *(declarations(problem, writer) if declared else ()), *stated_ends(writer)]
    return Display(
        (
            *headed(goal, broken(value, _MARGIN)),
            *headed(layout.words("subject to"), constraints),
            *headed(layout.words("where"), filled(given, layout.WIDE_COMMA, _MARGIN)),
        )
    )


def headed(lead: Node, bodies: Iterable[Node]) -> list[tuple[Node, Node]]:
    """Lines of a display, with `lead` as the label of the first."""
    return [(layout.EMPTY if place else lead, body) for place, body in enumerate(bodies)]
