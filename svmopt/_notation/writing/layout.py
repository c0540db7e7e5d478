"""How a formula is laid out, apart from the format that it is written in."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Glyph:
    """One sign or word. `text` includes the space around it, and `role` is its MathML tag."""

    text: str
    latex: str
    role: Literal["mi", "mn", "mo", "mtext", "mspace"] = "mo"


@dataclass(frozen=True)
class MathRow:
    items: tuple[Node, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.items)


@dataclass(frozen=True)
class Script:
    base: Node
    below: Node | None = None
    above: Node | None = None


@dataclass(frozen=True)
class Accent:
    base: Node
    mark: Glyph


@dataclass(frozen=True)
class Fraction:
    """A fraction. It is `guarded` if factors follow, so that text needs brackets: (1/n) Σ."""

    numerator: Node
    denominator: Node
    guarded: bool = False


@dataclass(frozen=True)
class Fenced:
    body: Node
    brackets: str = "()"


@dataclass(frozen=True)
class Big:
    """A sum or maximum with its range. Text prints the `brief` one, if there is one."""

    operator: Glyph
    below: Node
    above: Node | None = None
    brief: Node | None = None


@dataclass(frozen=True)
class Stack:
    """The blocks of a matrix, one above the other."""

    blocks: tuple[Node, ...]


@dataclass(frozen=True)
class Grid:
    """The entries of a matrix, row by row."""

    rows: tuple[tuple[Node, ...], ...]


@dataclass(frozen=True)
class Root:
    body: Node


@dataclass(frozen=True)
class Cases:
    """Values, each with the condition under which it holds."""

    rows: tuple[tuple[Node, Node], ...]


Node: TypeAlias = (
    Glyph | MathRow | Script | Accent | Fraction | Fenced | Big | Stack | Grid | Root | Cases
)


@dataclass(frozen=True)
class Display:
    """Displayed lines, each a label such as "subject to" and a body. The bodies are aligned."""

    lines: Sequence[tuple[Node, Node]]


def row(*items: Node) -> MathRow:
    return MathRow(
        tuple(i for item in items for i in (item.items if type(item) is MathRow else (item,)))
    )


def joined(separator: Node, items: Iterable[Node]) -> MathRow:
    return row(*[piece for item in items if item for piece in (separator, item)][1:])


def number(value: object) -> Glyph:
    return Glyph(str(value).replace("-", "−"), str(value), "mn")


def words(text: str) -> Glyph:
    """Upright words in a formula. They are not escaped, so they must not be a user's."""
    return Glyph(text, rf"\text{{{text}}}", "mtext")


def function(name: str) -> Glyph:
    is_command = name in ("min", "max", "log", "exp")
    return Glyph(name, f"\\{name}" if is_command else rf"\mathrm{{{name}}}", "mi")


def call(name: Node, *arguments: Node) -> MathRow:
    return row(name, Fenced(joined(COMMA, arguments)))


def raised(base: Node, exponent: Node) -> Script:
    if isinstance(base, MathRow) and len(base.items) == 1:
        base = base.items[0]
    if isinstance(base, MathRow) and base.items[0] == function("max"):
        return Script(base, None, exponent)
    if isinstance(base, Script) and base.above is None:
        return Script(base.base, base.below, exponent)
    return Script(
        base if isinstance(base, Glyph | Accent | Fenced | Grid) else Fenced(base), None, exponent
    )


def power(base: Node, exponent: int) -> Node:
    return base if exponent == 1 else raised(base, number(exponent))


def times(factors: Iterable[Node]) -> MathRow:
    """Factors side by side. A bracket follows a symbol without a space, as in y_i(u + v)."""
    items: list[Node] = []
    for factor in filter(None, factors):
        first = factor.items[0] if isinstance(factor, MathRow) else factor
        is_bracket = isinstance(first, Fenced) and first.brackets == "()"
        if items and (
            isinstance(items[-1], Big) or not (is_bracket or _needs_no_space(items[-1], first))
        ):
            items.append(TIMES)
        items.append(factor)
    return row(*items)


def _needs_no_space(before: Node, first: Node) -> bool:
    """Whether two factors are written without a space, as 2C and ½‖w‖² are."""
    if isinstance(before, Fraction):
        return isinstance(first, Script) and isinstance(first.base, Fenced)
    is_number = isinstance(before, Glyph) and before.text.isdecimal() and before != ONES
    return is_number and isinstance(first, Glyph) and first.role == "mi" and len(first.text) == 1


def related(sides: Sequence[Node], relations: Sequence[str]) -> MathRow:
    pairs = zip(relations, sides[1:], strict=True)
    return row(sides[0], *(row(RELATIONS[relation], side) for relation, side in pairs))


def signed(terms: Iterable[tuple[bool, Node]]) -> MathRow:
    """A sum of terms, each with whether it is subtracted."""
    items: list[Node] = []
    for negative, term in terms:
        if items or negative:
            items.append((MINUS if negative else PLUS) if items else NEGATIVE)
        items.append(term)
    return row(*items) or row(number(0))


EMPTY = MathRow()
PLUS = Glyph(" + ", " + ")
MINUS = Glyph(" − ", " - ")
POSITIVE = Glyph("+", "+")
NEGATIVE = Glyph("−", "-")
TIMES = Glyph(" ", " ", "mspace")
BESIDE = Glyph(" ", r" \; ", "mspace")  # between the blocks of [A e]
GAP = Glyph("   ", r" \quad ", "mspace")
COMMA = Glyph(", ", ", ")
TIGHT_COMMA = Glyph(",", ",")
WIDE_COMMA = row(TIGHT_COMMA, GAP)
COLON = Glyph(": ", " : ")
DOTS = Glyph("…", r"\dots")
CROSS = Glyph("×", r" \times ")
HADAMARD = Glyph(" ∘ ", r" \circ ")
IN = Glyph(" ∈ ", r" \in ")
NOT_IN = Glyph(" ∉ ", r" \notin ")
SUCH_THAT = Glyph(" : ", " : ")
THEN = Glyph("⇒   ", r"\Rightarrow \quad ")
FOR_ALL = Glyph("∀", r"\forall ")
PARTIAL = Glyph("∂", r"\partial ", "mi")
SUM = Glyph("Σ", r"\sum")
TRANSPOSE = Glyph("T", r"\top", "mtext")
INFINITY = Glyph("∞", r"\infty", "mi")
ONES = Glyph("𝟏", r"\mathbf{1}", "mn")
# The blackboard R needs more than amsmath.
REALS = Glyph("ℝ", r"\mathbf{R}", "mi")

RELATIONS = {
    "=": Glyph(" = ", " = "),
    "<=": Glyph(" ≤ ", r" \le "),
    ">=": Glyph(" ≥ ", r" \ge "),
    "<": Glyph(" < ", " < "),
    ">": Glyph(" > ", " > "),
    "!=": Glyph(" ≠ ", r" \ne "),
    "⪰": Glyph(" ⪰ ", r" \succeq "),
}
EQUALS = RELATIONS["="]
