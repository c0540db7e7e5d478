"""Choose a table's delimiter, and bring its lines into one form."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct

from svmopt._data.cells import is_number
from svmopt._errors import FormatError, Place

# In order of preference, for when two explain the lines equally well.
DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
SNIFFED_ROWS = 100


class TextRow(Struct, gc=False):
    """`text` has the cells without quotes, and with tabs between them, whatever the file had."""

    line: int
    text: str
    starts_quoted: bool = False

    @classmethod
    def of(cls, line: int, cells: list[str], starts_quoted: bool = False) -> "TextRow":
        text = "\0".join(cells).replace("\t", " ").replace("\n", " ").replace("\r", " ")
        return cls(line, text.replace("\0", "\t"), starts_quoted)

    @property
    def cells(self) -> list[str]:
        return self.text.split("\t")


def is_comment(line: str) -> bool:
    """A space must follow the #, since a cell such as #N/A can begin a row."""
    return line.lstrip()[:2].rstrip() == "#"


def choose_delimiter(lines: list[str]) -> str:
    """The delimiter that leaves the most digits in cells that are numbers."""
    sample = [
        line[:1000] for line in lines[: 4 * SNIFFED_ROWS] if line.strip() and not is_comment(line)
    ]

    def merit(delimiter: str) -> tuple[bool, int]:
        try:
            rows = list(_reader(sample[:SNIFFED_ROWS], delimiter, strict=False))
        except csv.Error:
            return False, 0
        numbers = "".join(cell for row in rows for cell in row if is_number(cell))
        return usual_width(rows) > 1, sum(map(str.isdigit, numbers))

    best = max(DELIMITERS, key=merit)
    return best if merit(best)[0] else ","


def split(lines: list[str], delimiter: str, origin: str) -> list[TextRow]:
    """The rows that hold anything, each with the line on which it starts.

    The lines of those rows are emptied, so that a large file is not held twice.
    """
    rows, numbered = [], enumerate(lines, 1)
    for number, line in numbered:
        if is_comment(line):
            continue
        if '"' in line:
            onward = chain([line], (later for _, later in numbered))
            try:
                cells = next(_reader(onward, delimiter, strict=True))
            except csv.Error as error:
                raise FormatError(
                    f"This row cannot be split into cells ({error}). Check its quotation marks.",
                    Place(origin, number, text=line),
                ) from None
            row = TextRow.of(number, cells, line.startswith('"'))
        elif delimiter == " ":
            row = TextRow(number, "\t".join(line.split()))
        elif delimiter == "\t":
            row = TextRow(number, line)
        else:
            row = TextRow(number, line.replace("\t", " ").replace(delimiter, "\t"))
        if row.text.strip():
            rows.append(row)
            lines[number - 1] = ""
    return rows


def usual_width(rows: list[list[str]]) -> int:
    """The commonest length among the rows that hold numbers."""
    counts = Counter(len(row) for row in rows if any(map(is_number, row)))
    counts = counts or Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    # The line break is put back for the sake of quoted cells that run over several lines.
    ended = (line.rstrip(" ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)
