"""A compact dual with an inverse, written in matrices: eᵀα − ½ αᵀG(HᵀH)⁻¹Gᵀα with H = [A e]."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from svmopt._algebra import ONE, SAMPLE, Expr, Kind, WrittenSet, entry, standard_indices
from svmopt._duality.compact import CompactDual, Inverse
from svmopt._notation.writing import Display, Node, Writer, layout, named
from svmopt._notation.writing.layout import TRANSPOSE, Fenced, Glyph, raised, related, times
from svmopt._notation.writing.matrices import matrix_formula
from svmopt._notation.writing.vectors import NoVectorFormError
from svmopt._report.lecture.lecturer import Lecturer

_INVERSE = layout.row(layout.NEGATIVE, layout.number(1))
_LONGEST_INLINE = 2  # terms


class MatrixForm(NamedTuple):
    """`writer` writes the problem and `plain` its declarations. `matrix` is what is inverted."""

    writer: Writer
    plain: Writer
    definitions: Sequence[Node]
    matrix: Node


def inverse_form(lecturer: Lecturer, dual: CompactDual, inverse: Inverse) -> MatrixForm:
    writer, plain, definitions = lecturer.writer, lecturer.writer, list[Node]()
    if inverse.extended:
        writer, plain, definitions = _with_ones(lecturer, dual, inverse)
    definitions += writer.statements(inverse.targets)
    symbol, value = inverse.matrix.symbol, inverse.matrix.value
    letter = writer.alphabet.unused("MNP") if inverse.kernel else symbol.name
    matrix = writer.inline(letter)
    try:
        written = matrix_formula(value, writer)
    except NoVectorFormError:
        entries = replace(inverse.matrix, symbol=symbol._replace(name=letter))
        definitions += replace(writer, notation="index").statements([entries])
    else:
        if sum(item in (layout.PLUS, layout.MINUS) for item in written.items) < _LONGEST_INLINE:
            matrix = written
        else:
            definitions.append(related([matrix, written], ["="]))
    if inverse.kernel:
        product = times([writer.inline(inverse.kernel), raised(matrix, _INVERSE)])
        definitions.insert(0, related([writer.inline(symbol), product], ["="]))
    else:
        writer.alphabet.spelt[symbol] = raised(matrix, _INVERSE)
    return MatrixForm(writer, plain, definitions, matrix)


def solution(inverse: Inverse, form: MatrixForm) -> Display:
    """w = R⁻¹g, or (w; b) = −(HᵀH)⁻¹Gᵀα."""
    blocks = tuple(map(form.plain.inline, inverse.solved))
    left = layout.Stack(blocks) if blocks[1:] else blocks[0]
    return Display([(layout.EMPTY, related([left, form.writer.inline(inverse.solution)], ["="]))])


def _with_ones(
    lecturer: Lecturer, dual: CompactDual, inverse: Inverse
) -> tuple[Writer, Writer, list[Node]]:
    """Writers for the extended rows and for the plain ones, and the lines such as H = [A e]."""
    assert inverse.extended
    alphabet, letters = lecturer.writer.alphabet, lecturer.derivation.formulation.letters
    (rows,), (sample,) = inverse.problem.of_kind(Kind.FEATURES), standard_indices((SAMPLE,))
    whole = [one for one in letters.sets if one.where == ONE]
    short: dict[Expr, str] = {}
    long = {ONE: alphabet.shown(rows.name)}
    if any(home.has(Kind.LABEL) for home in dual.homes.values()):
        (label,) = dual.problem.of_kind(Kind.LABEL)
        for sign, wishes in ((1, "AP"), (-1, "BN")):
            where = (1 + entry(label) * sign) / 2
            own = alphabet.subsets.written.get(where, WrittenSet(where)).points
            short[where] = own if own[:1].isupper() else alphabet.unused(wishes)
        # G is for the class that has multipliers, and H for the one whose squares are inverted.
        homes = {dual.home(variable) for variable in inverse.problem.variables}
        names = (alphabet.unused("HEF"), long[ONE])
        long = dict(zip(sorted(short, key=homes.__contains__), names, strict=True))

    def writer_of(expressions: Sequence[Expr], matrices: Mapping[Expr, str]) -> Writer:
        classes = (WrittenSet(where, points=name) for where, name in matrices.items())
        own = replace(letters, sets=(*(classes if short else ()), *whole * (matrices is short)))
        return Writer.of(expressions, own, "matrix", alphabet.rename, homes=alphabet.subsets.homes)

    plain, lines = writer_of(dual.problem.expressions, short), list[Node]()
    for where, name in long.items():
        scope = plain.scope.inside(
            sample, plain.alphabet.subsets.written.get(where) if short else None
        )
        block, gap = scope.matrix(sample), layout.BESIDE
        if inverse.extended.kind is Kind.KERNEL:
            kernel, columns = plain.inline(inverse.extended), plain.scope.matrix(sample)
            block = layout.call(kernel, block, raised(columns, TRANSPOSE)) if short else kernel
        if not (isinstance(block, Glyph) and short):  # [A e] is read as a stack, and [X 𝟏] is not
            gap = layout.COMMA
        stack = Fenced(layout.row(block, gap, scope.ones(sample)), "[]")
        lines.append(related([named(name), stack], ["="]))
    return (
        writer_of(
            [
                *inverse.problem.expressions,
                inverse.matrix.value,
                *(d.value for d in inverse.targets),
            ],
            long,
        ),
        plain,
        lines,
    )
