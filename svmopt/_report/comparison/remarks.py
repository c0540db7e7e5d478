"""How each formulation differs from the first, in sentences and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from svmopt._algebra import Constraint, Symbol
from svmopt._duality.compact import Inverse
from svmopt._notation.writing import as_text, layout
from svmopt._report.comparison.column import Column
from svmopt._report.lecture.inverses import inverse_form
from svmopt._report.page import Inline, Paragraph, listed
from svmopt._study.paper.differences import Link, noun
from svmopt._study.paper.letters import Counterpart, Letter, name_of
from svmopt._study.paper.pieces import VARIABLES, Piece

_ORDER = ("lost", "gained", "changed")


def remarks(columns: Sequence[Column], step: str) -> Iterator[Paragraph]:
    first, *others = columns
    for column in columns if step == "dual" else ():
        yield from _on_form(column)
    for column in others:
        if step == "primal" and (letters := [*_letters(column, first)]):
            yield Paragraph.of(f"{column.name} writes ", *listed(letters).pieces, ".")
        if step != "kkt" and column.problem(step).sense != first.problem(step).sense:
            yield Paragraph.of(f"{column.name} has the other sense, so its terms count negated.")
        links = [link for link in _differing(column) if link.first.step == step]
        if not links:
            yield Paragraph.of(f"{column.name} is the same as {first.name} here.")
        elif step != "kkt":
            links.sort(key=lambda link: _ORDER.index(link.change))
            clauses = [piece for link in links for piece in ("; ", *_clause(link, column, first))]
            yield Paragraph.of(f"{column.name} ", *clauses[1:], ".")


def _on_form(column: Column) -> Iterator[Paragraph]:
    """Which dual stands in the table, if it is not the one in the Lagrangian's multipliers."""
    if column.compact is None:
        yield Paragraph.of(f"{column.name} has no reduced dual, so this is its Wolfe dual.")
        return
    dual, matrix = column.compact
    if dual.moves and dual.problem.variables == column.contrast.dual.variables:
        new = listed([Paragraph.of(column.writer.inline(one)) for one in dual.introduced])
        ending = (", with ", *new.pieces) if dual.introduced else ()
        yield Paragraph.of(f"For {column.name} this is the compact dual", *ending, ".")
    if isinstance(matrix, Inverse):
        form = inverse_form(column.lecturer, dual, matrix)
        named = listed([*map(Paragraph.of, form.definitions)])
        yield Paragraph.of(
            f"The compact dual of {column.name} has the objective ",
            form.writer.inline(matrix.problem.objective),
            *((", where ", *named.pieces) if form.definitions else ()),
            ".",
        )


def differences(column: Column, first: Column) -> dict[str, Any]:
    return {
        "letters": {
            name_of(own): "-" * (sign < 0) + name_of(other)
            for own, (other, sign) in _renamed(column)
        },
        "differences": [
            {
                "step": link.first.step,
                "part": link.first.role,
                "change": link.change,
                "kind": _noun(link, column, first),
                "before": [*map(as_text, first.lines(link.before))],
                "after": [*map(as_text, column.lines(link.after))],
            }
            for link in _differing(column)
        ],
    }


def _differing(column: Column) -> Iterator[Link]:
    return (link for link in column.contrast.links if link.change != "same")


def _renamed(column: Column) -> Iterator[tuple[Letter, Counterpart]]:
    for own, other in column.contrast.counterparts.items():
        if name_of(own) != name_of(other.letter) or other.sign < 0:
            yield own, other


def _letters(column: Column, first: Column) -> Iterator[Paragraph]:
    for own, (other, sign) in _renamed(column):
        meaning = layout.signed([(sign < 0, first.writer.inline(other))])
        yield Paragraph.of(column.writer.inline(own), " for ", meaning)


def _noun(link: Link, column: Column, first: Column) -> str:
    return noun(link.first, (first if link.before else column).contrast.pieces)


def _clause(link: Link, column: Column, first: Column) -> Sequence[Inline]:
    old, new = _inline(link.before, first), _inline(link.after, column)
    if link.change == "changed" and link.first.role == VARIABLES:
        return ("gives ", *new, " another shape")
    if link.change == "changed" and old == new:
        return ("keeps ", *new, ", with a letter in another role")
    if link.change == "changed":
        return ("has ", *new, " in place of ", *old)
    if _is_parameter(link.first, column if old else first):
        now, before = ("parameter", "variable") if old else ("variable", "parameter")
        return (f"has the {now} ", *old, *new, f" in place of a {before}")
    return (f"{'loses' if old else 'gains'} the {_noun(link, column, first)} ", *old, *new)


def _is_parameter(piece: Piece, column: Column) -> bool:
    """Whether this is a variable whose letter is a parameter in that column."""
    source = piece.source
    return isinstance(source, Symbol) and source.name in column.problem("primal").parameters


def _inline(pieces: Sequence[Piece], column: Column) -> Sequence[Inline]:
    """The pieces as a list for a sentence, in which a constraint goes without its ∀."""
    formulas = (
        column.writer.inline(p.source) if isinstance(p.source, Constraint) else column.lines([p])[0]
        for p in pieces
    )
    return listed([*map(Paragraph.of, formulas)]).pieces
