"""Tables: CSV, TSV, columns separated by semicolons, bars or spaces, and a workbook's rows."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmopt._data.cells import is_number, is_word, number, parsed_targets, spelling
from svmopt._data.delimiters import (
    DELIMITERS,
    SNIFFED_ROWS,
    TextRow,
    choose_delimiter,
    is_comment,
    split,
    usual_width,
)
from svmopt._data.header import find_heading
from svmopt._data.raw import FileOptions, RawData, Targets
from svmopt._errors import DataError, FormatError, Place, option

_BLOCK_CELLS = 20_000
_THOUSANDS = re.compile(r"\s*[-+−]?[1-9]\d{0,2},\d{3}\s*")


@dataclass(frozen=True, eq=False, kw_only=True)
class RawTable(RawData):
    """Each of `rows` has the same number of cells, with tabs between them.

    `delimiter` is the file's own, if it has one, and `margin` counts empty columns on the left.
    """

    rows: list[str]
    format: str = "table"
    delimiter: str | None = None
    margin: int = 0

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.rows[0].count("\t") + 1

    def numbers(self, columns: Sequence[int] | None = None) -> np.ndarray:
        columns = range(self.width) if columns is None else columns
        values = self._floats(columns)
        self._refuse_words(np.isinf(values), columns)
        self._require_one_decimal_mark(columns)
        return values

    def texts(self, column: int) -> list[str]:
        if column == self.width - 1:
            return [row[row.rfind("\t") + 1 :] for row in self.rows]
        return [row.split("\t", column + 1)[column] for row in self.rows]

    def worded(self, columns: Sequence[int]) -> set[int]:
        return set(np.compress(np.isinf(self._floats(columns)).any(axis=0), columns).tolist())

    def targets(self, column: int) -> Targets:
        cells = self.texts(column)
        targets = parsed_targets(cells, lambda row, message: self.error_at(row, column, message))
        if targets.values.dtype.kind != "U" and "," in "".join(cells):
            self._require_one_decimal_mark([column])
        return targets

    def error_at(self, row: int, column: int | None, message: str) -> DataError:
        number = None if column is None else self.margin + column + 1
        return DataError(message, Place(self.origin, self.lines[row], number))

    def _floats(self, columns: Sequence[int]) -> np.ndarray:
        """A word is infinite. Only a block that NumPy refuses is read again, cell by cell."""
        values, step = np.empty((self.height, len(columns))), 1 + _BLOCK_CELLS // self.width
        read = partial(np.loadtxt, delimiter="\t", comments=None, usecols=columns, ndmin=2)
        for start in range(0, self.height, step):
            rows = [row.replace(",", ".") for row in self.rows[start : start + step]]
            try:
                values[start : start + step] = read(rows)
            except ValueError:
                values[start : start + step] = read(rows, converters=_word_as_infinity)
        return values

    def _refuse_words(self, suspect: np.ndarray, columns: Sequence[int]) -> None:
        for row, position in np.argwhere(suspect) if suspect.any() else ():
            column = columns[position]
            if is_word(cell := self.rows[row].split("\t")[column].strip()):
                usable = np.compress(~suspect.any(axis=0), columns).tolist()
                advice = self._advice(row, column, cell, usable)
                message = f"{cell[:40]!r} in {self.title(column)} is not a number. {advice}"
                raise self.error_at(row, column, message)

    def _advice(self, row: int, column: int, word: str, usable: list[int]) -> str:
        if any(map(is_number, self.texts(column))) or word.lstrip("-+$€£")[:1].isdigit():
            advice = "Write a plain number, without units or thousands separators"
            advice += f", or leave the column out with {option('features')}."
            if row == 0 and not self.names:
                advice += f" If this line names the columns, add {option('header', True)}."
            return advice
        choice = option("features", _ranges(usable) if usable else None)
        return (
            f"If it holds the labels, add {option('target', column)}. Otherwise encode it with "
            f"{option('one_hot', True)}, or choose the numeric columns with {choice} (counted "
            "from 0)."
        )

    def _require_one_decimal_mark(self, columns: Sequence[int]) -> None:
        """A comma is a decimal mark only where it cannot be a thousands separator."""

        def holding(mark: str) -> Iterator[tuple[int, int, str]]:
            for row, text in enumerate(self.rows):
                if mark in text:
                    cells = text.split("\t")
                    yield from ((row, k, cells[k].strip()) for k in columns if mark in cells[k])

        if (first := next(holding(","), None)) is None:
            return
        row, column, cell = first
        if point := next((text for _, _, text in holding(".") if is_number(text)), None):
            problem = f"{cell!r} has a comma and {point!r} has a point, so one of them may "
            problem += "separate thousands."
        elif self.delimiter != ";" and all(_THOUSANDS.fullmatch(c) for _, _, c in holding(",")):
            problem = f"The comma in {cell!r} may mark decimals or separate thousands."
        else:
            return
        advice = "Save the numbers with a decimal point and no thousands separators."
        raise self.error_at(row, column, f"{problem} {advice}")


def _word_as_infinity(cell: str) -> float:
    return math.inf if (value := number(cell)) is None else value


def read_table(lines: list[str], origin: str, options: FileOptions) -> RawTable:
    delimiter = choose_delimiter(lines)
    table = table_of(split(lines, delimiter, origin), delimiter, origin, options)
    names = table.names or _commented_names(lines[: table.lines[0] - 1], delimiter, table)
    notes = f"separated by {DELIMITERS[delimiter]}", "header" if names else "no header"
    return replace(table, names=names, notes=(*notes, *table.notes))


def table_of(
    rows: list[TextRow], delimiter: str | None, origin: str, options: FileOptions
) -> RawTable:
    """The table among rows that may also hold titles, a header and empty columns at the edges."""
    if not rows:
        raise FormatError("The file holds no data.", Place(origin))
    margin = _margin(rows)
    for row in rows if margin else ():
        row.text = row.text.split("\t", margin)[-1]
    width = _width(rows)
    heading = find_heading(rows, width, delimiter, options.header, options.expected, origin)
    titles, rows = rows[: heading.titles], rows[heading.titles :]
    if heading.is_short:
        rows[0].text = f"\t{rows[0].text}"
    texts = [_fitted(row, width, delimiter, origin) for row in rows]
    names = texts.pop(0).split("\t") if heading.header else []
    if not texts:
        raise FormatError("The file holds no rows of numbers.", Place(origin))
    notes = [f"title skipped up to line {titles[-1].line}"] if titles else []
    if all(row.text.count("\t") >= width for row in rows[-len(texts) :]):
        notes.append("empty last column ignored")
    return RawTable(
        rows=texts,
        origin=origin,
        names=tuple(map(spelling, names)),
        lines=[row.line for row in rows[-len(texts) :]],
        notes=tuple(notes),
        warnings=heading.warnings,
        delimiter=delimiter,
        margin=margin,
    )


def _margin(rows: list[TextRow]) -> int:
    margin = 0
    while not any(row.text.split("\t", margin + 1)[margin].strip() for row in rows):
        margin += 1
    return margin


def _width(rows: list[TextRow]) -> int:
    """The usual width, less the empty columns that a spreadsheet leaves on the right."""
    width = usual_width([row.cells for row in rows[:SNIFFED_ROWS]])
    widest = 0
    for row in rows:
        if (widest := max(widest, row.text.rstrip().count("\t") + 1)) >= width:
            return width
    return widest


def _fitted(row: TextRow, width: int, delimiter: str | None, origin: str) -> str:
    """The row's text with exactly `width` cells. Those that it loses must be empty."""
    excess = row.text.count("\t") + 1 - width
    if not excess:
        return row.text
    text = row.text.rsplit("\t", max(excess, 0))[0]
    if excess > 0 and row.text[len(text) :].isspace():
        return text
    advice = "Complete or remove it."
    if excess > 0:
        advice = "Remove the extra cells, or put quotes around one that holds a separator."
    separated = f", separated by {DELIMITERS[delimiter]}" if delimiter else ""
    raise FormatError(
        f"The table has {width} columns{separated}, and this row has {width + excess}. {advice}",
        Place(origin, row.line),
    )


def _commented_names(above: list[str], delimiter: str, table: RawTable) -> tuple[str, ...]:
    """numpy.savetxt writes its header as a comment."""
    if not (above and is_comment(above[-1])) or '"' in above[-1]:
        return ()
    rows = split([above[-1].lstrip()[1:]], delimiter, table.origin)
    names = tuple(map(spelling, rows[0].cells)) if rows else ()
    return names if len(names) == table.width and all(map(is_word, names)) else ()


def _ranges(columns: list[int]) -> str:
    """[0, 1, 2, 5] as 0-2,5."""
    runs = np.split(np.array(columns), np.flatnonzero(np.diff(columns) != 1) + 1)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)
