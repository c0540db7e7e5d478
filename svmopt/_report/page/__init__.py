"""The page model: sections of prose, formulas and tables, in no particular format.

Each of the modules `text`, `latex`, `markdown` and `html` has a `write` for it. A string in a
page may be a user's, so no writer takes one for markup.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from svmopt._notation.writing import Display, Node, as_text

Inline = str | Node
MARKS = {"changed": "≠", "lost": "−", "gained": "+"}
MOST_PLAIN_COLUMNS = 6


@dataclass(frozen=True)
class Paragraph:
    """Prose and the formulas in it."""

    pieces: tuple[Inline, ...]

    @classmethod
    def of(cls, *pieces: Inline) -> "Paragraph":
        return cls(pieces)

    def __add__(self, other: "Paragraph") -> "Paragraph":
        return Paragraph.of(*self.pieces, " ", *other.pieces)

    def __str__(self) -> str:
        return "".join(p if isinstance(p, str) else as_text(p) for p in self.pieces)


@dataclass(frozen=True)
class Cell:
    """Lines of text or mathematics, and how they differ from the first cell of their row."""

    lines: Sequence[Inline] = ()
    change: Literal["same", "changed", "lost", "gained"] = "same"


LabelledRow = tuple[str, Sequence[Cell]]


@dataclass(frozen=True)
class ComparisonTable:
    """Named columns, each set against the first. A row is its label and a cell for each column."""

    columns: Sequence[str]
    rows: Sequence[LabelledRow]

    @property
    def is_plain(self) -> bool:
        """Whether it holds figures and words alone, with no formula and no mark."""
        cells = (cell for _, own in self.rows for cell in own)
        return all(c.change == "same" and all(isinstance(t, str) for t in c.lines) for c in cells)

    def split(self, count: int) -> Iterator["ComparisonTable"]:
        """Narrower tables of at most `count` columns, which all start with the first column."""
        for start in range(1, len(self.columns), count - 1):
            kept = [0, *range(start, min(start + count - 1, len(self.columns)))]
            rows = ((label, [cells[n] for n in kept]) for label, cells in self.rows)
            used = [(label, cells) for label, cells in rows if any(cell.lines for cell in cells)]
            yield ComparisonTable([self.columns[n] for n in kept], used)

    def shown_rows(self) -> Iterator[LabelledRow]:
        """The rows, with a blank for a label that repeats the one above."""
        above = None
        for label, cells in self.rows:
            yield "" if label == above else label, cells
            above = label


Block = Paragraph | Display | ComparisonTable


@dataclass(frozen=True)
class Section:
    """A heading, the blocks under it, and closing remarks."""

    title: str
    blocks: Sequence[Block] = ()
    remarks: Sequence[Paragraph] = ()

    @property
    def body(self) -> list[Block]:
        return [*self.blocks, *self.remarks]


@dataclass(frozen=True)
class Page:
    """A whole document if it has a title, and otherwise a part to paste into one."""

    title: str | None
    sections: Sequence[Section]

    @property
    def is_comparison(self) -> bool:
        """A comparison is laid out wider than prose, and opens with the key to its `MARKS`."""
        return any(isinstance(b, ComparisonTable) for s in self.sections for b in s.blocks)


@dataclass(frozen=True)
class ProblemFile:
    """One problem under lines of comment, written so that `derive` and `solve` can read it."""

    comments: Sequence[str]
    problem: Display


def listed(items: Sequence[Paragraph]) -> Paragraph:
    """The items as "u, v and w"."""
    separators = [*[", "] * (len(items) - 2), " and ", ""][-len(items) :]
    pairs = zip(items, separators, strict=False)
    return Paragraph.of(*(piece for item, end in pairs for piece in (*item.pieces, end)))


def one_line(text: str) -> str:
    """The text with a space for each control character, which could end a comment or a line."""
    return "".join(character if character.isprintable() else " " for character in text)
