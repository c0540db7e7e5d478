"""MathML from the Unicode text in which the marker quotes a student's formula."""

import re
from html import escape

from svmopt._report.page.html import _with_scripts

_TOKEN = re.compile(
    r"[_^](?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|[a-z0-9]+|\S)"
    r"|\d+(?:\.\d+)?|[A-Za-z]{2,}|\S[\u0300-\u036f]*|\u2003"
)
_RAISED = {"ᵀ": "<mi>⊤</mi>", "²": "<mn>2</mn>", "*": "<mo>∗</mo>", "'": "<mo>′</mo>"}
_SPECIAL = {
    "Σ": "<mo>∑</mo>",
    "∂": "<mi>∂</mi>",
    "…": "<mo>,</mo><mi>…</mi><mo>,</mo>",
    "\u2003": '<mspace width="1em"></mspace>',
    "½": "<mfrac><mn>1</mn><mn>2</mn></mfrac>",
    **{word: f'<mo lspace="0" rspace="0.4em">{word}</mo>' for word in ("min", "max", "mean")},
    **{sign: f'<mo stretchy="false" lspace="0" rspace="0">{sign}</mo>' for sign in "()[]{}|‖⟨⟩/"},
}
_HAS_LIMITS = tuple(_SPECIAL[sign] for sign in ("Σ", "min", "max"))


def typeset(formula: str, at_fault: str = "") -> str:
    """The first `at_fault` is marked. LaTeX that could not be read stays text.

    >>> typeset("α ≥ 0")
    '<math displaystyle="true"><mi>α</mi><mo>≥</mo><mn>0</mn></math>'
    """
    if "\\" in formula:
        return f"<code>{escape(formula)}</code>"
    before, fault, after = formula.partition(at_fault) if at_fault else (formula, "", "")
    marked = f'<mrow class="at-fault">{_row(fault)}</mrow>' if fault else ""
    return f'<math displaystyle="true">{_row(before)}{marked}{_row(after)}</math>'


def sentence(text: str) -> str:
    """HTML for a message, with the scripts of its formulas set."""
    return str(_with_scripts(text))


def _row(text: str) -> str:
    atoms: list[list[str]] = []  # each is a base, its subscript and its superscript
    for match in _TOKEN.finditer(text):
        token, is_attached = match[0], bool(atoms) and not text[match.start() - 1].isspace()
        if is_attached and token in _RAISED:
            atoms[-1][2] += _RAISED[token]
        elif is_attached and token[0] in "_^" and token[1:]:
            script = token[2:-1] if token[1] == "{" else token[1:]
            is_letters = re.fullmatch("[a-z]{2}", script)
            atoms[-1][1 + (token[0] == "^")] += _row(" ".join(script) if is_letters else script)
        else:
            atoms.append([_leaf(token), "", ""])
    return "".join(_scripted(*atom) for atom in atoms)


def _leaf(token: str) -> str:
    role = "mn" if token[0].isdecimal() else "mi" if token[0].isalpha() else "mo"
    return _SPECIAL.get(token) or f"<{role}>{escape(token)}</{role}>"


def _scripted(base: str, below: str, above: str) -> str:
    low, high = ("under", "over") if base in _HAS_LIMITS else ("sub", "sup")
    tag = low * bool(below) + high * bool(above)
    scripts = "".join(f"<mrow>{script}</mrow>" for script in (below, above) if script)
    return f"<m{tag}>{base}{scripts}</m{tag}>" if tag else base
