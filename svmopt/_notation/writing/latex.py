"""Layout as LaTeX that needs no package but amsmath."""

import re

from svmopt._notation.writing import layout
from svmopt._notation.writing.layout import Display, Node, row

_BRACKETS = {"{}": (r"\{", r"\}"), "‖‖": (r"\lVert", r"\rVert"), "||": (r"\lvert", r"\rvert")}
_SIZES = (("", ""), (r"\bigl", r"\bigr"), (r"\Bigl", r"\Bigr"), (r"\biggl", r"\biggr"))


def as_latex(node: Node | Display) -> str:
    match node:
        case layout.Glyph():
            return node.latex
        case layout.MathRow():
            return _concatenated(*map(as_latex, node.items))
        case layout.Script():
            return as_latex(node.base) + _script("_", node.below) + _script("^", node.above)
        case layout.Accent():
            return f"{node.mark.latex}{{{as_latex(node.base)}}}"
        case layout.Fraction():
            return rf"\frac{{{_bare(node.numerator)}}}{{{_bare(node.denominator)}}}"
        case layout.Fenced():
            left, right = _BRACKETS.get(node.brackets) or tuple(node.brackets)
            opens, closes = _SIZES[min(_height(node.body), len(_SIZES) - 1)]
            return _concatenated(opens + left, as_latex(node.body), closes + right)
        case layout.Big():
            return node.operator.latex + _script("_", node.below) + _script("^", node.above)
        case layout.Stack():
            blocks = r" \\ ".join(map(as_latex, node.blocks))
            return rf"\begin{{pmatrix}} {blocks} \end{{pmatrix}}"
        case layout.Grid():
            rows = r" \\ ".join(" & ".join(map(as_latex, entries)) for entries in node.rows)
            return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
        case layout.Root():
            return rf"\sqrt{{{as_latex(node.body)}}}"
        case layout.Cases():
            rows = r" \\ ".join(" & ".join(map(as_latex, cells)) for cells in node.rows)
            return rf"\begin{{cases}} {rows} \end{{cases}}"
        case layout.Display():
            lines = (_line(lead, body) for lead, body in node.lines)
            return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


def _concatenated(*pieces: str) -> str:
    """The pieces joined, with a space where a letter would run into a command or a script."""
    result = ""
    for piece in pieces:
        runs_on = piece[:1].isalnum() and re.search(r"(\\[A-Za-z]+|[_^].)$", result)
        result += f" {piece}" if runs_on else piece
    return result


def _script(sign: str, script: Node | None) -> str:
    written = as_latex(script) if script else ""
    return written and sign + (written if len(written) == 1 else f"{{{written}}}")


def _bare(node: Node) -> str:
    match row(node).items:
        case (layout.Fenced(body, "()"),):
            return as_latex(body)
    return as_latex(node)


def _height(node: Node) -> int:
    """The size, as an index of `_SIZES`, of the brackets that fit around the node."""
    match node:
        case layout.MathRow():
            return max(map(_height, node.items), default=0)
        case layout.Script():
            return _height(node.base)
        case layout.Fenced():
            return _height(node.body) + (node.brackets == "()")
        case layout.Root():
            return _height(node.body)
        case layout.Fraction() | layout.Cases():
            return 2
        case layout.Big():
            return 2 if node.operator == layout.SUM else 1
    return 0


def _line(lead: Node, body: Node) -> str:
    first = row(body).items[0]
    gap = r" \quad" if lead and first != layout.EQUALS else ""
    indent = r" \quad" if first in (layout.PLUS, layout.MINUS) else ""
    return f"{as_latex(lead)}{gap} &{indent} {as_latex(body).strip()}".strip()
