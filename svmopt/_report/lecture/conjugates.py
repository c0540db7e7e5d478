"""What a lecture says of atoms: their corners, and their conjugates."""

from collections.abc import Iterator

from svmopt._algebra import ZERO, atoms, entry
from svmopt._duality import Dual, conjugates_at_multipliers
from svmopt._notation.writing import Display, broken, headed, layout
from svmopt._notation.writing.layout import row, words
from svmopt._report.lecture.lecturer import Lecturer
from svmopt._report.page import Block

_WITH_CORNERS = (atoms.LENGTH, atoms.NORM, atoms.RATIO)


def subgradients(lecturer: Lecturer) -> Iterator[Block]:
    """The form that stationarity takes where a norm has no derivative."""
    value = lecturer.derivation.lagrangian.value
    pairs = zip(atoms.functions_in(value), conjugates_at_multipliers(value)[0], strict=True)
    for symbol, conjugate in pairs:
        if symbol.function in _WITH_CORNERS:
            yield lecturer.say(
                "Where its arguments are 0, {atom} has no derivative, and any subgradient may "
                "take that place. Stationarity in those arguments then says only that",
                atom=entry(symbol),
            )
            yield lecturer.display(conjugate.domain)


def conjugates(lecturer: Lecturer, dual: Dual) -> Iterator[Block]:
    writer, say = lecturer.writer, lecturer.say
    if not dual.conjugates:
        return
    yield say(
        "Each term that is not linear is least, against a linear one, at minus its conjugate. "
        "Each bound below is the best there is, and without its condition there is none."
    )
    for each in dual.conjugates:
        lines = broken(writer.inline(each.term - each.linear))
        first, *further = broken(writer.inline(ZERO - each.value))
        lines += [row(layout.RELATIONS[">="], first), *further]
        conditions = headed(words("if"), writer.statements(each.domain))
        yield Display([*headed(layout.EMPTY, lines), *conditions])


def best_values(lecturer: Lecturer, dual: Dual) -> Iterator[Block]:
    if dual.best:
        names = [definition.symbol for definition in dual.best]
        yield lecturer.say("Whatever the others are, the best value of {names} is", names=names)
        yield lecturer.display(dual.best)
