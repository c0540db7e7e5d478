"""A page as Unicode text for a terminal."""

import shutil
import textwrap
from dataclasses import replace

from svmopt._notation.writing import Display, as_text
from svmopt._report import terminal
from svmopt._report.page import (
    MARKS,
    MOST_PLAIN_COLUMNS,
    Block,
    Cell,
    ComparisonTable,
    Page,
    ProblemFile,
    one_line,
)

_PROSE_WIDTH = 88
_NARROWEST_COLUMN = 22
_PLAIN_LABEL = 17
_NARROWEST_FIGURES = len("100.00% ± 10.00")
_UNBROKEN = "\N{NO-BREAK SPACE}"
_INDENT = " " * 4
_KEY = "Against the first column:  " + "   ".join(f"[{MARKS[name]}] {name}" for name in MARKS)


def write(page: Page | ProblemFile) -> str:
    if isinstance(page, ProblemFile):
        comments = (f"# {one_line(line)}" for line in page.comments)
        return "\n".join([*comments, as_text(page.problem)])
    if page.is_comparison:
        parts, rule, between_remarks = [_KEY], "═", "\n"
    else:
        parts, rule, between_remarks = [_heading(page.title or "", "═")], "─", "\n\n"
    for section in page.sections:
        parts += [_heading(section.title, rule), *map(_block, section.blocks)]
        parts.append(between_remarks.join(map(_block, section.remarks)))
    return "\n\n".join(filter(None, parts))


def _heading(title: str, rule: str) -> str:
    return title and f"{one_line(title)}\n{rule * min(len(title), _PROSE_WIDTH)}"


def _block(block: Block) -> str:
    if isinstance(block, Display):
        return textwrap.indent(as_text(block), _INDENT)
    if isinstance(block, ComparisonTable):
        return _fitted(block, shutil.get_terminal_size((120, 24)).columns)
    pieces = (
        one_line(piece) if isinstance(piece, str) else as_text(piece).replace(" ", _UNBROKEN)
        for piece in block.pieces
    )
    return _wrapped("".join(pieces), _PROSE_WIDTH).replace(_UNBROKEN, " ")


def _fitted(table: ComparisonTable, width: int) -> str:
    """As many columns at a time as fit in `width`, with their lines wrapped if that keeps all.

    Results are there to be read across, so a plain table of a few columns is never split.
    """
    count, labels = len(table.columns), max(len(label) for label, _ in table.rows)

    def room(columns: int) -> int:
        return (width - labels) // columns - 2

    def fits(text: str) -> bool:
        return max(map(len, text.splitlines())) <= width

    if fits(whole := _table(table)):
        return whole
    if table.is_plain and count <= MOST_PLAIN_COLUMNS:
        rows = [(_wrapped(label, _PLAIN_LABEL, "  "), cells) for label, cells in table.rows]
        share = (width - _PLAIN_LABEL) // count - 2
        return _table(replace(table, rows=rows), max(share, _NARROWEST_FIGURES))
    if room(count) >= _NARROWEST_COLUMN and fits(whole := _table(table, room(count))):
        return whole
    for most in range(count - 1, 1, -1):
        if fits(text := "\n\n".join(_table(part) for part in table.split(most))):
            return text
    return "\n\n".join(_table(part, max(room(2), _NARROWEST_COLUMN)) for part in table.split(2))


def _table(table: ComparisonTable, room: int | None = None) -> str:
    indent = "" if table.is_plain else _INDENT
    rows = (
        (label, *(_cell(c, indent, room) for c in cells)) for label, cells in table.shown_rows()
    )
    return terminal.table(rows, header=["", *(indent + one_line(name) for name in table.columns)])


def _cell(cell: Cell, indent: str, room: int | None) -> str:
    mark = f"[{MARKS[cell.change]}] " if cell.change in MARKS else indent
    lines = (one_line(line) if isinstance(line, str) else as_text(line) for line in cell.lines)
    marked = (_wrapped(mark + line, room, indent + "  ") if room else mark + line for line in lines)
    return "\n".join(marked) or mark


def _wrapped(text: str, width: int, indent: str = "") -> str:
    """Lines break only at spaces, so no number or name is split."""
    return textwrap.fill(
        text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
