"""Text for a terminal: tables, and users' words made safe to print."""

import io
import sys
import unicodedata
from collections.abc import Iterable, Sequence

# Signs that a code page may lack, and that Unicode does not decompose.
_PLAIN = {
    **dict(zip("−–—─═│′·×∘✓✗∗⌈⌉\u0302\u0303", "----=|'***+x*[]^~", strict=True)),
    **{"≤": "<=", "≥": ">=", "⪰": ">=", "≠": "!=", "≈": "~", "±": "+-", "→": "->", "⇒": "=>"},
    **{"ᵀ": "^T ", "²": "^2", "½": "(1/2)", "‖": "||", "∞": "inf", "∂": "d", "√": "sqrt"},
    **{"Σ": "sum", "∑": "sum", "∀": "for all ", "∈": "in", "∉": "not in", "∧": "and", "∨": "or"},
}


def printable(text: object) -> str:
    """The text with its control characters spelled out, so that it cannot drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in str(text))


def showable(text: str, stream: object = None) -> str:
    """The text within the encoding of a stream, by default standard output, as in "xi >= 0".

    On Windows, output that goes to a file or a pipe has a code page without Greek.
    """
    encoding = getattr(stream or sys.stdout, "encoding", None) or "utf-8"
    lacking = (c for c in set(text) if not c.encode(encoding, "ignore"))
    return text.translate({ord(c): _in_ascii(c) for c in lacking})


def _in_ascii(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        return "".join(map(_in_ascii, parts))
    name = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split()
    if name[:1] == ["GREEK"]:
        return name[-1].lower() if "SMALL" in name else name[-1].title()
    return character.encode("ascii", "backslashreplace").decode()


def to_stderr(message: str) -> None:
    """Print a line of progress, a warning or an error."""
    print(showable(printable(message), sys.stderr), file=sys.stderr, flush=True)


def table(rows: Iterable[Sequence[object]], header: Sequence[object] = ()) -> str:
    """Left-aligned columns as plain text, under a ruled `header` if there is one.

    Cells are never read as markup, cut or wrapped, however narrow the terminal is. A cell may
    have several lines, and a short row is filled with empty cells.

    >>> print(table([("c-svm", 1), ("[b]nu-svm", 0.5)], header=("Name", "C")))
    Name       C
    ──────────────
    c-svm      1
    [b]nu-svm  0.5
    """
    # Importing Rich would slow down the commands that print no table.
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    grid = Table(
        *(Column(Text(printable(name))) for name in header),
        box=SIMPLE_HEAD,
        padding=(0, 1, 0, 0),
        pad_edge=False,
        show_edge=False,
        show_header=bool(header),
    )
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    out = io.StringIO()
    console = Console(
        file=out, width=sys.maxsize, force_terminal=False, force_jupyter=False, legacy_windows=False
    )
    console.print(grid)
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())
