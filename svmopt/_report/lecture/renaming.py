"""The user's own letters for the symbols of a derivation."""

import re
from collections.abc import Iterable, Mapping

from svmopt._algebra import Expr, Kind, Name, entry, is_size
from svmopt._duality import Derivation
from svmopt._duality.compact import compact_dual
from svmopt._errors import OptionError, unknown
from svmopt._notation.writing import ACCENTS, GREEK
from svmopt._report.lecture.lecturer import expressions_of

_NAME = re.compile(
    rf"([A-Za-z]|{'|'.join(GREEK)})(_(\d+|[+-]))?(\*|'|\^([+-]|{'|'.join(ACCENTS)}))?", re.ASCII
)
_SPELLED_OUT = str.maketrans({letter: name for name, letter in GREEK.items()})
# The reader knows these kinds by their letters alone, so a printed problem must keep them.
_FIXED = (Kind.FEATURES, Kind.KERNEL, Kind.CLASSES)
_RESERVED = {
    "x": "the features",
    "X": "the features",
    "I": "the identity",
    "T": "a transpose",
    "phi": "the feature map",
    "Phi": "the feature map",
    "Sigma": "a sum",
}


def renaming(derivation: Derivation, wishes: Mapping[str, str]) -> dict[str, str]:
    """The new name of each symbol that changes. Marked forms follow their letter, as α* does α."""
    expressions = [e for part in derivation.parts or [derivation] for e in expressions_of(part)]
    known = {Name.of(symbol.name).base for e in expressions for symbol in e.symbols}
    if not known.issuperset(map(_spelled, wishes)):
        expressions += _compact_variables(derivation, map(_spelled, wishes.values()))
    kinds = {
        s.name: s.kind
        for e in expressions
        for s in e.symbols
        if s.kind not in (Kind.MAXIMUM, Kind.DELTA) and s.rule is None
    }
    parameters = {p.name for expr in expressions for p in expr.parameters if not is_size(p)}
    names = sorted({*kinds, *parameters})
    changes: dict[str, str] = {}
    for old, new in sorted((_spelled(old), _spelled(new)) for old, new in wishes.items()):
        family = [name for name in names if old in (name, Name.of(name).base)]
        if not family:
            raise unknown("symbol", old, [name for name in names if kinds.get(name) not in _FIXED])
        if any(kinds.get(name) in _FIXED for name in family):
            raise OptionError(f"{old} cannot be renamed: it is known by its letter.")
        _check_spelling(new)
        if new == Name.of(new).base:
            changes |= {name: new + name.removeprefix(old) for name in family}
        else:
            changes[old if old in names else family[0]] = new
    shown = {name: changes.get(name, name) for name in names}
    shown |= {name.lower(): name.lower() for name, kind in kinds.items() if kind is Kind.CLASSES}
    for old, new in changes.items():
        if others := [name for name in shown if name != old and shown[name] == new]:
            raise OptionError(
                f"{old} cannot be renamed {new}: {others[0]} would have the same name. "
                f"Choose another letter, or rename {others[0]} too."
            )
    return changes


def _compact_variables(derivation: Derivation, taken: Iterable[str]) -> list[Expr]:
    taken = list(taken)
    found = (compact_dual(part, taken) for part in derivation.parts or [derivation])
    return [entry(variable) for one in found if one for variable in one[0].problem.variables]


def _spelled(name: object) -> str:
    return re.sub(r"\\(var)?|[{}\s]", "", str(name)).translate(_SPELLED_OUT)


def _check_spelling(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise OptionError(
            f"{name!r} is no name for a symbol. Use a Latin or Greek letter, such as u or lambda, "
            "with a number or a mark if you like: u_0, lambda*, xi^hat."
        )
    if meaning := _RESERVED.get(Name.of(name).base):
        raise OptionError(f"{name} would be taken for {meaning}. Choose another letter.")
