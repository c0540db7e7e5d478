"""What stands above a table's data: title lines and a header."""

from collections.abc import Collection
from dataclasses import dataclass

from svmopt._data.cells import is_number, is_word, number
from svmopt._data.delimiters import SNIFFED_ROWS, TextRow
from svmopt._errors import FormatError, Place, option

_SAMPLE_CELLS = 20_000


@dataclass(frozen=True)
class Heading:
    """How many rows are titles, whether the next is a header, and any warning about that guess.

    A header that `is_short` has no cell above the rows' names, as R's write.table leaves it.
    """

    titles: int
    header: bool
    warnings: tuple[str, ...] = ()
    is_short: bool = False


def find_heading(
    rows: list[TextRow],
    width: int,
    delimiter: str | None,
    header: bool | None,
    expected: Collection[str],
    origin: str,
) -> Heading:
    """`header` overrules the guess. `expected` are names that a header would hold."""
    sample = [row.cells for row in rows[: min(SNIFFED_ROWS, 12 + _SAMPLE_CELLS // width)]]
    numeric = _numeric_columns(sample, width)
    if (named := _rows_of_names(sample, width, numeric)) and not numeric and header is None:
        return _worded_heading(sample, named[0], expected, rows[named[0]].line)
    if named:
        # Between spaces, a title's words can match the columns by chance, so the later row wins.
        ranked = reversed(named) if delimiter == " " and numeric else named
        fullest = max(ranked, key=lambda position: len(_filled(sample[position])))
        return Heading(fullest, header is not False)
    titles = 0
    while titles < len(sample) - 1 and _is_title(sample[titles], width):
        titles += 1
    if titles and header is not False:
        if _names_rows(rows[titles - 1], rows[titles:], width):
            return Heading(titles - 1, True, is_short=True)
        _refuse_misfit_header(rows[titles - 1], width, origin)
    if header is not None:
        return Heading(titles, header)
    first = [cell.strip() for cell in sample[titles]]
    recurs = any(set(expected) <= set(cells) for cells in sample[titles + 1 :])
    if expected and set(expected) <= set(first) and not recurs:
        return Heading(titles, True)
    return _numbered_heading(sample[titles:], numeric, titles, rows[titles].line)


def _numeric_columns(sample: list[list[str]], width: int) -> list[int]:
    """The columns in which numbers are the rule, among the rows that hold any number."""
    rows = [cells for cells in sample if len(cells) >= width and any(map(is_number, cells))]
    return [
        column
        for column, cells in enumerate(zip(*rows, strict=False))
        if sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))
    ]


def _rows_of_names(sample: list[list[str]], width: int, numeric: list[int]) -> list[int]:
    """The rows of words that stand over numbers, with nothing but titles above them."""
    found = []
    for position, cells in enumerate(sample):
        filled = _filled(cells)
        fits = len(cells) >= width and not _filled(cells[width:])
        full = len(filled) >= min(width, max(2, width - 1 - width // 4))
        over_numbers = fits and (not numeric or any(is_word(cells[c]) for c in numeric))
        if full and over_numbers and not any(map(is_number, cells)):
            found.append(position)
        elif not is_word(filled[0]) or (fits and all(is_number(cells[c]) for c in numeric)):
            break
    return found


def _is_title(cells: list[str], width: int) -> bool:
    filled = _filled(cells)
    if not is_word(filled[0]):
        return False
    if len(filled) == 1:
        return width > 1
    misfit = len(cells) < width or bool(_filled(cells[width:]))
    return misfit and sum(map(is_word, filled)) > sum(map(is_number, filled))


def _worded_heading(
    sample: list[list[str]], top: int, expected: Collection[str], line: int
) -> Heading:
    """In a table of nothing but words, a header is told from data by not recurring below."""
    first, below = sample[top], sample[top + 1 :]
    recurring = sum(any(row[k : k + 1] == [cell] for row in below) for k, cell in enumerate(first))
    if 2 * recurring > len(first):
        return Heading(top, False)
    if not recurring and (len(below) >= 20 or set(expected) & set(map(str.strip, first))):
        return Heading(top, True)
    warning = f"Line {line} is read as a header. If it is data, add {option('header', False)}."
    return Heading(top, True, (warning,))


def _names_rows(above: TextRow, rows: list[TextRow], width: int) -> bool:
    """Whether a header that is one name short stands over rows that begin with their own names."""
    if not len(above.cells) == len(_filled(above.cells)) == width - 1:
        return False
    names = [row.text.partition("\t")[0].strip() for row in rows]
    if len(set(names)) < len(names):
        return False
    if above.starts_quoted and all(row.starts_quoted for row in rows):
        return True
    counts_rows = names == [str(count) for count in range(1, len(rows) + 1)]
    return width > 2 and (counts_rows or all(map(is_word, names)))


def _refuse_misfit_header(row: TextRow, width: int, origin: str) -> None:
    """With one name too few or too many, it is not known which column is which."""
    names = len(_filled(row.cells))
    if names > 1 and abs(names - width) == 1:
        raise FormatError(
            f"This line has {names} cells and the rows below it have {width}. If it is a header, "
            "give every column one name. If it is a title, begin it with '# '.",
            Place(origin, row.line),
        )


def _numbered_heading(
    sample: list[list[str]], numeric: list[int], titles: int, line: int
) -> Heading:
    """pandas names columns 0, 1, 2, …, which might also be a row of data."""
    first, below = sample[0], sample[1:]
    run = [number(cell) for cell in first if is_number(cell)]
    if len(run) < 2 or not below or run not in [list(range(s, s + len(run))) for s in (0, 1)]:
        return Heading(titles, False)
    from_zero = run[0] == 0
    worded = any(is_word(first[column]) for column in numeric if column < len(first))
    worded |= any(is_word(cell) and not any(cell in row for row in below) for cell in first)
    fractions = any((number(cell) or 0) % 1 > 0 for cells in below for cell in cells)
    unlikely_data = len(run) >= 8 or (fractions and len(run) >= (3 if from_zero else 5))
    if unlikely_data or (worded and from_zero and len(below) > 2):
        warning = f"Line {line} counts the columns, so it is read as a header. If it is data, add"
        return Heading(titles, True, (f"{warning} {option('header', False)}.",))
    if len(run) >= (3 if from_zero else 4):
        warning = f"Line {line} is read as data. If it numbers the columns, add"
        return Heading(titles, False, (f"{warning} {option('header', True)}.",))
    return Heading(titles, False)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]
