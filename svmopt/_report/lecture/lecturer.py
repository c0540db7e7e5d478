"""What every step of a lecture uses: the derivation, and a writer with one set of letters."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from svmopt._algebra import (
    ONE,
    ZERO,
    Constraint,
    Definition,
    Expr,
    Kind,
    Name,
    Problem,
    Symbol,
    entry,
    support,
)
from svmopt._algebra.decision import pieces
from svmopt._duality import Assumption, Decision, Derivation, Dual, Obstacle
from svmopt._notation.writing import (
    ChainedBounds,
    Display,
    Item,
    Node,
    Notation,
    Writer,
    chained,
    headed,
    is_general,
    layout,
    named,
    stated_ends,
    used_part,
)
from svmopt._report.page import Block, Paragraph, Section, listed

Mention: TypeAlias = "Item | Node | Paragraph | list[Symbol]"


@dataclass(frozen=True)
class Explanation:
    """One step of a lecture: why it is taken, its working, and the mathematics that results.

    The `remarks`, such as assumptions, stay with a problem when it is printed on its own.
    """

    title: str
    reason: Paragraph
    blocks: Sequence[Block] = ()
    remarks: Sequence[Paragraph] = ()
    result: Problem | Expr | tuple[Constraint, ...] | None = None
    as_input: Display | None = None  # the result with its declarations, if it names matrices

    @property
    def section(self) -> Section:
        return Section(self.title, [self.reason, *self.blocks], self.remarks)


@dataclass(frozen=True)
class Lecturer:
    derivation: Derivation
    writer: Writer
    letter: Node  # of the Lagrangian
    decision: str  # the name of the decision function
    is_part: bool = False  # of a model with several problems

    @classmethod
    def of(
        cls,
        derivation: Derivation,
        notation: Notation,
        rename: Mapping[str, str],
        further: Mapping[Symbol, Expr] | None = None,
    ) -> "Lecturer":
        """`further` has symbols from beyond the derivation, each with the subset it is used on."""
        further = further or {}
        introduced = derivation.epigraph.introduced
        writer = Writer.of(
            [*expressions_of(derivation), *map(entry, further)],
            derivation.formulation.letters,
            notation,
            rename,
            homes=_homes(derivation) | {s: home for s, home in further.items() if home != ONE},
            squares=[
                d.symbol.name for d in introduced if Name.of(d.symbol.name).mark.endswith("2")
            ],
        )
        unused = writer.alphabet.unused
        return cls(derivation, writer, named(unused(["L", "Lambda", "J"])), unused("fgF"))

    @property
    def is_general(self) -> bool:
        """Whether it is a plain linear or quadratic program, which learns nothing from samples."""
        return is_general(self.derivation.formulation.problem.symbols)

    def noting_ends(self) -> "Lecturer":
        """A lecturer whose `ends` are those of what it writes from now on."""
        return replace(self, writer=replace(self.writer, ends=set()))

    def ends(self) -> tuple[Paragraph, ...]:
        if not (ends := [Paragraph.of(end) for end in stated_ends(self.writer)]):
            return ()
        return (self.say("Entries outside their range count as zero: {ends}.", ends=listed(ends)),)

    def say(self, template: str, **items: Mention) -> Paragraph:
        """The template, with formulas in place of `{name}`. A list reads "u, v and w"."""
        given = {"L": self.letter, **items}
        pieces: list[str | Node] = []
        for place, piece in enumerate(re.split(r"\{(\w+)\}", template)):
            pieces += self._pieces(given[piece]) if place % 2 else [piece]
        return Paragraph(tuple(pieces))

    def _pieces(self, item: Mention) -> Sequence[str | Node]:
        if isinstance(item, Paragraph):
            return item.pieces
        if isinstance(item, list):
            return listed([Paragraph.of(self.writer.inline(one)) for one in item]).pieces
        return [item if isinstance(item, Node) else self.writer.inline(item)]

    def display(self, items: Iterable[Constraint | Definition]) -> Display:
        return Display(headed(layout.EMPTY, self.writer.statements(items)))

    def at_home(self, definition: Definition) -> Constraint:
        """The definition, on the subset where its variable is used."""
        home = self.writer.alphabet.subsets.homes.get(definition.symbol, ONE)
        return Constraint(definition.atom, "=", definition.value, home)

    def obstacle(self, obstacle: Obstacle) -> Paragraph:
        """Why a step is impossible. If the term at fault is half of a box, the box is quoted."""
        dual, term = self.derivation.dual, obstacle.term
        if isinstance(dual, Dual) and isinstance(term, Constraint):
            for pair in (chained([term, other]) for other in dual.statement.constraints):
                if len(pair) == 1:
                    return self.say(obstacle.reason, term=self.writer.inline_chain(pair[0]))
        return self.say(obstacle.reason, term=term)

    def assumed(self, assumptions: Iterable[Assumption]) -> tuple[Paragraph, ...]:
        return tuple(
            self.say(
                "Assumption: {claim}. This is needed so that {reason}.",
                claim=self.writer.inline_chain(
                    ChainedBounds((a.value, ZERO), (">" if a.strict else ">=",), a.where)
                ),
                reason=Paragraph.of(a.reason),
            )
            for a in assumptions
        )


def _homes(derivation: Derivation) -> dict[Symbol, Expr]:
    """The subset that each variable and multiplier is used on, where that is not its whole axis."""
    homes = {step.variable: used_where(step.gradient) for step in derivation.stationarity}
    homes |= {p.multiplier: p.constraint.where for p in derivation.lagrangian.pairings}
    if isinstance(derivation.dual, Dual):
        for definition in derivation.dual.introduced:
            parts = (symbol for symbol in definition.value.symbols if symbol.kind is Kind.VARIABLE)
            homes[definition.symbol] = homes[next(parts)]
    return {symbol: where for symbol, where in homes.items() if where != ONE}


def used_where(expr: Expr) -> Expr:
    """The condition outside which an expression is zero."""
    return support(expr) * used_part([expr]) or ONE


def expressions_of(derivation: Derivation) -> list[Expr]:
    """Enough of a derivation to hold every symbol and parameter that is shown."""
    problems: list[Problem] = [derivation.formulation.problem, derivation.wolfe_dual.written]
    problems += [
        d.statement for d in (derivation.dual, derivation.kernel_dual) if isinstance(d, Dual)
    ]
    found = [expr for problem in problems for expr in problem.expressions]
    found += [entry(variable) for problem in problems for variable in problem.variables]
    if isinstance(derivation.dual, Dual):
        found += [definition.atom for definition in derivation.dual.introduced]
        found += [conjugate.linear for conjugate in derivation.dual.conjugates]
    if isinstance(rule := derivation.recovery.rule, Decision) and not rule.score:
        found += [piece.value for piece in pieces(rule.form)]
    return [*found, derivation.recovery.expanded_decision or ZERO]
