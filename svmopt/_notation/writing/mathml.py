"""Layout as MathML, which browsers typeset without any script."""

from html import escape

from svmopt._notation.writing import layout
from svmopt._notation.writing.layout import Display, Node, row

_TIGHT = '<mo lspace="0" rspace="0">{}</mo>'
_SPECIAL = {
    layout.TIMES: "<mo>&#x2062;</mo>",
    layout.BESIDE: '<mspace width="0.6em"></mspace>',
    layout.GAP: '<mspace width="1em"></mspace>',
    layout.SUM: "<mo>∑</mo>",
    layout.NEGATIVE: _TIGHT.format("−"),
    layout.POSITIVE: _TIGHT.format("+"),
    layout.FOR_ALL: _TIGHT.format("∀"),
    layout.THEN: '<mo lspace="0" rspace="1em">⇒</mo>',
}
_ACCENTS = {r"\hat": "^", r"\bar": "¯", r"\tilde": "~", r"\check": "ˇ"}


def as_mathml(node: Node | Display) -> str:
    """A table is displayed, and anything else stands in a line of text."""
    if not isinstance(node, Display):
        return f"<math>{_element(node)}</math>"
    lines = "".join(_line(lead, body) for lead, body in node.lines)
    return f'<math display="block"><mtable displaystyle="true">{lines}</mtable></math>'


def _line(lead: Node, body: Node) -> str:
    gap = "1em" if lead and row(body).items[0] != layout.EQUALS else "0"
    return (
        f'<mtr><mtd style="text-align:left;padding:0.25em {gap} 0.25em 0">{_element(lead)}</mtd>'
        f'<mtd columnalign="left" style="text-align:left;padding:0.25em 0">'
        f"{_element(body)}</mtd></mtr>"
    )


def _element(node: Node) -> str:
    match node:
        case layout.Glyph():
            return _SPECIAL.get(node) or f"<{node.role}>{escape(node.text.strip())}</{node.role}>"
        case layout.MathRow():
            return f"<mrow>{''.join(map(_element, node.items))}</mrow>"
        case layout.Script():
            return _scripted(_element(node.base), node.below, node.above, "sub", "sup")
        case layout.Accent():
            mark = _ACCENTS[node.mark.latex]
            return f'<mover accent="true">{_element(node.base)}<mo>{mark}</mo></mover>'
        case layout.Fraction():
            return f"<mfrac>{_element(node.numerator)}{_element(node.denominator)}</mfrac>"
        case layout.Fenced():
            left, right = (_bracket(sign, _is_tall(node.body)) for sign in node.brackets)
            return f"<mrow>{left}{_element(node.body)}{right}</mrow>"
        case layout.Big():
            sign = _SPECIAL.get(node.operator) or f'<mo lspace="0">{node.operator.text}</mo>'
            return _scripted(sign, node.below, node.above, "under", "over")
        case layout.Stack():
            blocks = "".join(f"<mtr><mtd>{_element(block)}</mtd></mtr>" for block in node.blocks)
            return f"<mrow><mo>(</mo><mtable>{blocks}</mtable><mo>)</mo></mrow>"
        case layout.Grid():
            return f"<mrow><mo>[</mo>{_table(node.rows)}<mo>]</mo></mrow>"
        case layout.Root():
            return f"<msqrt>{_element(node.body)}</msqrt>"
        case layout.Cases():
            return f"<mrow><mo>{{</mo>{_table(node.rows)}</mrow>"


def _table(rows: tuple[tuple[Node, ...], ...]) -> str:
    cells = ("".join(f"<mtd>{_element(cell)}</mtd>" for cell in one) for one in rows)
    return f"<mtable>{''.join(f'<mtr>{one}</mtr>' for one in cells)}</mtable>"


def _scripted(base: str, below: Node | None, above: Node | None, low: str, high: str) -> str:
    tag = (low if below else "") + (high if above else "")
    scripts = "".join(_element(script) for script in (below, above) if script)
    return f"<m{tag}>{base}{scripts}</m{tag}>" if tag else base


def _bracket(sign: str, tall: bool) -> str:
    size = 'maxsize="2em" symmetric="true" stretchy="true"' if tall else 'stretchy="false"'
    return f'<mo {size} lspace="0" rspace="0">{sign}</mo>'


def _is_tall(node: Node) -> bool:
    match node:
        case layout.MathRow():
            return any(map(_is_tall, node.items))
        case layout.Script():
            return _is_tall(node.base)
        case layout.Fenced():
            return _is_tall(node.body)
    return isinstance(node, layout.Big | layout.Fraction)
