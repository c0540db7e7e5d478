"""Layout as Unicode text."""

import re
import unicodedata
from collections.abc import Iterable

from svmopt._notation.writing import layout
from svmopt._notation.writing.layout import Display, Node, row

_RAISED = str.maketrans("0123456789T+−()", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ⁺⁻⁽⁾")
_LOWERED = str.maketrans("0123456789+−", "₀₁₂₃₄₅₆₇₈₉₊₋")
_VULGAR = {"1/2": "½", "1/4": "¼"}
_LINE_WIDTH = 84


def as_text(node: Node | Display) -> str:
    match node:
        case layout.Glyph():
            return node.text
        case layout.MathRow():
            return "".join(map(as_text, node.items))
        case layout.Script():
            return _script(node)
        case layout.Accent():
            return as_text(node.base) + node.mark.text
        case layout.Fraction():
            return _fraction(node)
        case layout.Fenced():
            return node.brackets[0] + as_text(node.body) + node.brackets[1]
        case layout.Big():
            above = _attached("^", as_text(node.above)) if node.above and not node.brief else ""
            return node.operator.text + _attached("_", as_text(node.brief or node.below)) + above
        case layout.Stack():
            return f"({'; '.join(map(as_text, node.blocks))})"
        case layout.Grid():
            return f"[{'; '.join(', '.join(map(as_text, entries)) for entries in node.rows)}]"
        case layout.Root():
            body = as_text(node.body)
            return f"√{body}" if re.fullmatch(r"\w+", body) else f"√({body})"
        case layout.Cases():
            rows = (f"{as_text(value)} if {as_text(test)}" for value, test in node.rows)
            return f"⎧{',  '.join(rows)}⎭"
        case layout.Display():
            return _table(node)


def fits(line: Node) -> bool:
    return _width(as_text(line)) <= _LINE_WIDTH


def broken(formula: Node, beside: Node = layout.EMPTY) -> list[Node]:
    """The formula on as many lines as it needs, each further one starting with + or −."""
    terms: list[list[Node]] = [[]]
    for item in row(formula).items:
        if item in (layout.PLUS, layout.MINUS):
            terms.append([])
        terms[-1].append(item)
    return filled((row(*term) for term in terms), layout.EMPTY, beside)


def filled(items: Iterable[Node], separator: Node, beside: Node) -> list[Node]:
    """The items in lines, each with as many as fit `beside` a label."""
    lines: list[Node] = []
    for item in items:
        longer = layout.joined(separator, [*lines[-1:], item])
        lines[-1:] = [longer] if fits(row(beside, longer)) else [*lines[-1:], item]
    return lines


def _attached(sign: str, script: str) -> str:
    return sign + (script if re.fullmatch(r".|[ijkl]{2}", script) else f"{{{script}}}")


def _script(node: layout.Script) -> str:
    base = as_text(node.base)
    below = as_text(node.below) if node.below else ""
    below = below.translate(_LOWERED) if re.fullmatch(r"\d*|[+−]", below) else _attached("_", below)
    above = as_text(node.above) if node.above else ""
    if above in ("*", "'", "''", "+", "−"):
        return base + above.translate(_RAISED) + below
    if re.fullmatch(r"−?\d*|T|\(\d+\)", above):
        # K_ij² would read as K_i j².
        below = f"_{{{below[1:]}}}" if above and re.fullmatch(r"_\w\w", below) else below
        return base + below + above.translate(_RAISED)
    return base + below + _attached("^", above)


def _fraction(node: layout.Fraction) -> str:
    top, bottom = as_text(node.numerator), as_text(node.denominator)
    if {layout.PLUS, layout.MINUS} & set(row(node.numerator).items):
        top = f"({top})"
    if len(row(node.denominator).items) > 1 and not bottom.startswith("∂"):
        bottom = f"({bottom})"
    fraction = f"{top}/{bottom}"
    return _VULGAR.get(fraction, f"({fraction})" if node.guarded else fraction)


def _width(text: str) -> int:
    return sum(not unicodedata.combining(character) for character in text)


def _table(table: Display) -> str:
    lines = [(as_text(lead), as_text(body).strip()) for lead, body in table.lines]
    width = max(_width(lead) for lead, _ in lines)
    gap = 0 if width == 0 else 1 if lines[0][1].startswith("=") else 2
    written = []
    for lead, body in lines:
        continues = gap == 1 and not body.startswith("=")
        written.append(lead + " " * (width + gap + 2 * continues - _width(lead)) + body)
    return "\n".join(written)
