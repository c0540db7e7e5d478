"""Tokens for the environments and sized brackets that lay out rows of mathematics."""

import re
from itertools import pairwise

from svmopt._notation.syntax.cursor import Cursor
from svmopt._notation.syntax.systems import read_matrix, read_system
from svmopt._notation.syntax.tokens import Tok, Token
from svmopt._notation.syntax.vocabulary import SYMBOLS
from svmopt._notation.tex.scanner import spelled

_TABLES = ("array", "matrix", "smallmatrix")
_WITH_COLUMNS = {"array", "alignat", "alignedat", "subarray", "IEEEeqnarray", "tabular"}
_ENDS_OF_FORMULAS = (Tok.ROW, Tok.GAP, Tok.ARROW, Tok.WORD, Tok.COLON)


def read_sized_bracket(cursor: Cursor) -> None:
    """Drop the size, and also a bracket that is invisible or only braces some rows."""
    cursor.stream.skip_space()
    following = [text for text in cursor.stream.upcoming(12) if not text.isspace()]
    if (
        following[:1] == ["."]
        or following[:2] == [r"\{", r"\begin"]
        or (following[:1] == [r"\}"] and cursor.last().kind == Tok.ROW)
    ):
        cursor.stream.take()
    elif following[:1] in (["<"], [">"]):
        cursor.emit(*((Tok.OPEN, "⟨") if cursor.stream.take().text == "<" else (Tok.CLOSE, "⟩")))


def read_environment(cursor: Cursor, begins: bool) -> None:
    name = spelled(cursor.stream.argument()).rstrip("*!")
    if not begins:
        piecewise = cursor.in_cases and cursor.in_cases.pop()
        cursor.emit(*((Tok.CLOSE, "⎭") if piecewise else (Tok.ROW, "")))
        return
    if re.match(r"\[[tbc]\]", cursor.ahead()):
        cursor.stream.option()
    if name in _WITH_COLUMNS:
        cursor.stream.argument()
    before = next((t for t in reversed(cursor.tokens) if t.kind not in (Tok.GAP, Tok.LINE)), None)
    in_formula = before is not None and before.kind in (Tok.RELATION, Tok.SIGN, Tok.TIMES)
    piecewise = in_formula and name in ("cases", "dcases", "array")
    piecewise |= name in ("cases", "dcases") and _is_summed(cursor)
    cursor.in_cases.append(piecewise)
    if name in ("cases", "dcases") and before and _begins_with_relation(cursor):
        _shared_left_side(cursor)
    elif _is_matrix(name, before, in_formula):
        cursor.in_cases.pop()
        if in_formula or not read_system(cursor):
            read_matrix(cursor)
    elif name.removeprefix("arg") in ("mini", "maxi"):
        _optidef(cursor, name.removeprefix("arg")[:3])
    else:
        cursor.emit(*((Tok.OPEN, "⎧") if piecewise else (Tok.ROW, "")))


def _is_matrix(name: str, before: Token | None, in_formula: bool) -> bool:
    """Whether the rows are entries. Without brackets, an array may only lay out a problem."""
    if name in ("bmatrix", "pmatrix", "vmatrix", "Vmatrix"):
        return True
    bracketed = before is not None and before.kind in (Tok.OPEN, Tok.BAR) and before.text in "([|‖"
    return (name.endswith("matrix") and in_formula) or (bracketed and name in _TABLES)


def _is_summed(cursor: Cursor) -> bool:
    """Whether a sum is waiting for its terms: only its range and a bracket have followed it."""
    depth = 0
    for token, before in pairwise(reversed(cursor.tokens)):
        depth += (token.text == "⟧") - (token.text == "⟦")
        is_script = Tok.SUB in (token.kind, before.kind) or Tok.SUP in (token.kind, before.kind)
        if not (depth or is_script or token.kind in (Tok.GAP, Tok.LINE, Tok.OPEN)):
            return (token.kind, token.text) == (Tok.OPERATOR, "sum")
    return False


def _begins_with_relation(cursor: Cursor) -> bool:
    cursor.stream.skip_space()
    return SYMBOLS.get(cursor.stream.peek(), ("",))[0] == Tok.RELATION


def _shared_left_side(cursor: Cursor) -> None:
    """Give each row of `u {≥ 1 if …; = 1 if …}` the u."""
    left: list[Token] = []
    while cursor.tokens and cursor.last().kind not in _ENDS_OF_FORMULAS:
        left.insert(0, cursor.tokens.pop())
    while cursor.stream.peek() not in (r"\end", ""):
        row = cursor.stream.until("\\\\", r"\end")
        cursor.stream.accept("\\\\")
        cursor.stream.skip_space()
        cursor.tokens += [*left, *cursor.inner(row)]
        cursor.emit(Tok.ROW)


def _optidef(cursor: Cursor, sense: str) -> None:
    """The optidef package: `{variables}{objective}{label}{result}`, then constraints."""
    while cursor.stream.peek() not in ("{", "") and not cursor.stream.peek().isspace():
        cursor.stream.take()
    cursor.emit(Tok.GOAL, sense)
    cursor.emit(Tok.SUB)
    cursor.wrap(cursor.inner(cursor.stream.argument()))
    cursor.splice(cursor.inner(cursor.stream.argument()))
    cursor.stream.argument()
    cursor.stream.argument()
    cursor.stream.skip_space()
    while cursor.stream.accept(r"\addConstraint"):
        cursor.emit(Tok.SUBJECT, "subject to")
        cursor.splice(cursor.inner(cursor.stream.argument() + cursor.stream.argument()))
        cursor.stream.skip_space()
        cursor.emit(Tok.COMMA, ",")
