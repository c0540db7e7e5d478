"""A page as LaTeX. Unless it is a comparison, it needs no package but amsmath."""

import re
import unicodedata

from svmopt._notation.writing import GREEK, Display, as_latex, layout, named
from svmopt._report.page import (
    MOST_PLAIN_COLUMNS,
    Block,
    Cell,
    ComparisonTable,
    Inline,
    Page,
    ProblemFile,
    one_line,
)

_MOST_UPRIGHT = 3
_MOST_COLUMNS = 4
_OPENING = r"""\documentclass{article}
\usepackage{amsmath}
\addtolength{\textwidth}{3cm}
\addtolength{\hoffset}{-1.5cm}
\addtolength{\textheight}{3cm}
\addtolength{\voffset}{-1.5cm}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}"""
_COMPARISON_OPENING = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,array,color,longtable}
\definecolor{changed}{rgb}{0.7,0.35,0}
\definecolor{lost}{rgb}{0.75,0.1,0.1}
\definecolor{gained}{rgb}{0,0.45,0.25}
\newcommand{\changed}[1]{\textcolor{changed}{$[\ne]$~#1}}
\newcommand{\lost}[1]{\textcolor{lost}{$[-]$~#1}}
\newcommand{\gained}[1]{\textcolor{gained}{$[+]$~#1}}
\newcolumntype{P}[1]{>{\raggedright\arraybackslash}p{#1}}
\renewcommand{\arraystretch}{1.4}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
\small\raggedright
Against the first column: \changed{changed}, \lost{lost}, \gained{gained}."""
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{letter: f"${as_latex(named(name))}$" for name, letter in GREEK.items()},
    **{
        sign.text.strip(): f"${sign.latex.strip()}$"
        for name, sign in layout.RELATIONS.items()
        if name != "="
    },
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"},
    **{"×": r"$\times$", "±": r"$\pm$", "−": "$-$", "‖": r"$\Vert$", "–": "--", "—": "---"},
    **{'"': "''", "’": "'", "‘": "`", "“": "``", "”": "''"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c", "`'^~\"v", strict=True))


def write(page: Page | ProblemFile) -> str:
    if isinstance(page, ProblemFile):
        return "\n".join([*(f"% {one_line(line)}" for line in page.comments), _block(page.problem)])
    parts = []
    for section in page.sections:
        parts += [rf"\subsection*{{{escaped(section.title)}}}", *map(_block, section.body)]
    # A blank line before a display would leave one in print.
    body = "\n\n".join(parts).replace("\n\n\\[", "\n\\[")
    if page.title is None:
        return body
    if page.is_comparison:
        # Columns are named by paths, which may break after a slash.
        body = body.replace("/", r"/\allowbreak{}")
        tables = (b for s in page.sections for b in s.blocks if isinstance(b, ComparisonTable))
        is_wide = any(len(table.columns) > _MOST_UPRIGHT for table in tables)
        opening = _COMPARISON_OPENING.replace("margin=", "landscape," * is_wide + "margin=")
        return f"{opening}\n\n{body}\n\n\\end{{document}}"
    return f"{_OPENING}\n\\section*{{{escaped(page.title)}}}\n\n{body}\n\\end{{document}}"


def _block(block: Block) -> str:
    if isinstance(block, Display):
        return f"\\[\n{as_latex(block)}\n\\]"
    if isinstance(block, ComparisonTable):
        most = MOST_PLAIN_COLUMNS if block.is_plain else _MOST_COLUMNS
        return "\n\n".join(map(_table, block.split(most)))
    return "".join(map(_inline, block.pieces))


def _table(table: ComparisonTable) -> str:
    count = len(table.columns)
    widths = rf"P{{0.16\linewidth}}*{{{count}}}{{P{{\dimexpr{0.838 / count:.3f}\linewidth-12pt}}}}"
    header = " & ".join(["", *(rf"\textbf{{{escaped(name)}}}" for name in table.columns)])
    rows = (
        " & ".join([escaped(label), *map(_cell, cells)]) + r" \\"
        for label, cells in table.shown_rows()
    )
    opening = rf"\begin{{longtable}}{{@{{}}{widths}@{{}}}}"
    return "\n".join([opening, rf"{header} \\ \hline \endhead", *rows, r"\end{longtable}"])


def _cell(cell: Cell) -> str:
    lines = r" \newline ".join(map(_inline, cell.lines))
    return lines if cell.change == "same" else rf"\{cell.change}{{{lines}}}"


def _inline(piece: Inline) -> str:
    return escaped(piece) if isinstance(piece, str) else f"${as_latex(piece)}$"


def escaped(text: str) -> str:
    written = "".join(map(_character, one_line(text)))
    # TeX would join the two hyphens of a command-line option into a dash.
    return re.sub(r"(?<= )--(?=[a-z])", "-{}-", written)


def _character(character: str) -> str:
    """A character that TeX's own fonts lack is written by its code point, as [U+6F22]."""
    if character in _ESCAPES or character.isascii():
        return _ESCAPES.get(character, character)
    parts = unicodedata.normalize("NFKD", character)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"[U+{ord(character):04X}]" if parts == character else "".join(map(_character, parts))
