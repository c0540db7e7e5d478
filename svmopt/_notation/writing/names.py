"""Names as layout, and the choice of letters for symbols, sizes and indices."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count

import sympy
from sympy.printing.pretty.pretty_symbology import greek_unicode

from svmopt._algebra import (
    CLASS,
    FEATURE,
    NEGATIVE_WEIGHT,
    NEGATIVES,
    POSITIVE_WEIGHT,
    POSITIVES,
    SAMPLE,
    TOTAL_WEIGHT,
    Expr,
    Kind,
    Letters,
    Name,
    Symbol,
    sets,
)
from svmopt._notation.syntax import vocabulary
from svmopt._notation.writing.layout import (
    NEGATIVE,
    POSITIVE,
    Accent,
    Fenced,
    Glyph,
    Node,
    Script,
    number,
    power,
    row,
)
from svmopt._notation.writing.subsets import LABELLED, UNLABELLED, Subsets, count_of

GREEK = {name: greek_unicode[name] for name in vocabulary.GREEK}
ACCENTS = {
    "hat": Glyph("\u0302", r"\hat"),
    "bar": Glyph("\u0304", r"\bar"),
    "tilde": Glyph("\u0303", r"\tilde"),
    "check": Glyph("\u030c", r"\check"),
}
_MARKS = {
    "+": POSITIVE,
    "-": NEGATIVE,
    "*": Glyph("*", "*", "mi"),
    "'": Glyph("'", r"\prime", "mi"),
    "''": Glyph("''", r"\prime\prime", "mi"),
    "vee": Glyph("∨", r"\vee"),
    "wedge": Glyph("∧", r"\wedge"),
}
_SIZES = {SAMPLE: "nmN", FEATURE: "dpD", CLASS: "KMc"}
_INDICES = {SAMPLE: "ij", CLASS: "kl", FEATURE: "kl"}
_PARTNERS = {"n": "m", "m": "n", "t": "s"}
_COUNTS = {
    POSITIVES: "_+",
    NEGATIVES: "_-",
    TOTAL_WEIGHT: "",
    POSITIVE_WEIGHT: "_+",
    NEGATIVE_WEIGHT: "_-",
}
# Where nothing tells whether a name is a square or has the label 2, these are squares.
RADII_SQUARED = ("R^2", "r^2")
_SPARE_SIZES = "pqmrhPMNDLHJ"
_SPARE_INDICES = "ijklmstrpqhgaouv"


def spelled(piece: str) -> Node:
    """One letter, word, number or mark."""
    if piece in _MARKS:
        return _MARKS[piece]
    if piece in GREEK:
        return Glyph(GREEK[piece], r"\varepsilon" if piece == "epsilon" else f"\\{piece}", "mi")
    if piece.isdecimal():
        return number(piece)
    safe = re.sub(r"[^A-Za-z0-9+*'(),-]", "", piece)
    return Glyph(piece, safe if len(safe) == 1 else rf"\mathrm{{{safe}}}", "mi")


def named(name: str, indices: Node | None = None) -> Node:
    """A name such as `xi*` or `C_+`, with any indices below it.

    A mark that could pass for a power is bracketed, so `C^2` is C⁽²⁾.
    """
    base, subscript, mark = Name.of(name)
    if subscript and indices:
        return Script(Fenced(named(name)), indices)
    node = spelled(base)
    marks = re.findall(r"''|[*']|[^*'^]+", mark)
    while marks and marks[0] in ACCENTS:
        node = Accent(node, ACCENTS[marks.pop(0)])
    below = spelled(subscript) if subscript else indices
    pieces = (Fenced(spelled(m)) if re.fullmatch(r"\d+|[a-z]", m) else spelled(m) for m in marks)
    above = next(pieces) if len(marks) == 1 else row(*pieces)
    return Script(node, below, above or None) if below or above else node


def is_space(axis: str) -> bool:
    """Whether it is the axis of a vector, as the features are, and no set of samples or groups."""
    return axis != SAMPLE and not sets.is_pair_axis(axis) and not is_grouped(axis)


def is_general(symbols: Iterable[Symbol]) -> bool:
    """Whether these are the symbols of a program with no samples, features or classes."""
    return not any(axis in (SAMPLE, FEATURE, CLASS) for s in symbols for axis in s.axes)


def is_grouped(axis: str) -> bool:
    return axis == CLASS or sets.is_group_axis(axis)


def own_name(axis: str) -> str:
    """The P of the axis `pairs P`, or the t of `groups t`."""
    return axis.partition(" ")[2]


class OutputAlphabet:
    """Letters that clash with none of the symbols and parameters, the author's own first.

    `rename` maps names to the ones to show. `squares` names the variables that stand for a square.
    """

    def __init__(
        self,
        symbols: Iterable[Symbol],
        parameters: Iterable[str],
        letters: Letters,
        rename: Mapping[str, str],
        homes: Mapping[Symbol, Expr],
        squares: Collection[str],
    ) -> None:
        symbols = [symbol for symbol in symbols if symbol.kind not in (Kind.MAXIMUM, Kind.DELTA)]
        self.rename, self._letters, self._squares = rename, letters, squares
        self.spelt: dict[Symbol, Node] = {}  # matrices that are written out, as (HᵀH)⁻¹ is
        self.subsets = Subsets(symbols, letters.sets, homes)
        written = self.subsets.written.values()
        self.names = {self.shown(name) for name in (*(s.name for s in symbols), *parameters)}
        self.names |= {self.shown(s.name.lower()) for s in symbols if s.kind is Kind.CLASSES}
        self.names |= {name for one in written for name in (one.name, one.points) if name}
        self._taken = {Name.of(name).base for name in self.names}
        self.is_general = any(symbol.axes for symbol in symbols) and is_general(symbols)
        self.has_images = any(isinstance(symbol.rule, sets.Image) for symbol in symbols)
        features = (self.shown(symbol.name) for symbol in symbols if symbol.kind is Kind.FEATURES)
        self.features = "x" if self.has_images else next(features, "x")
        self._taken.add(self.features.upper())
        self._images = [s.rule for s in symbols if isinstance(s.rule, sets.Image)]
        ends = (s for s in symbols if isinstance(s.rule, sets.PairEnd))
        self._paired = {symbol.axes[0]: symbol.axes[1] for symbol in ends}
        self._sizes = {n.name[1:]: s.size for s in written if s.size and (n := count_of(s))}
        spans = (end for one in written for end in one.span or ())
        in_spans = {s.name for end in spans for s in end.free_symbols} - {*letters.sizes.values()}
        self._taken |= in_spans | {*self._sizes.values()}
        self._indices: dict[str, list[str]] = {}
        variables_first = sorted(symbols, key=lambda symbol: symbol.kind is not Kind.VARIABLE)
        self._choose([*dict.fromkeys(axis for symbol in variables_first for axis in symbol.axes)])

    def _choose(self, used: list[str]) -> None:
        """Give the customary letters to the axes that have the best claim to them."""
        axes = sorted({*used, SAMPLE}, key=lambda a: (a != SAMPLE, a != CLASS, a != FEATURE, a))
        if self.is_general:
            axes = used
        for axis in axes:
            is_ordered = axis in self.subsets.ordered_axes and axis in self._letters.indices
            if is_ordered or sets.is_group_axis(axis):
                self.index(axis, 0)
        self._taken |= {own_name(axis) for axis in axes if sets.is_pair_axis(axis)}
        pools = [symbol.name for symbol in self.subsets.sources]
        for axis in (*pools, *(axis for axis in axes if not (pools and axis == SAMPLE))):
            if not sets.is_pair_axis(axis):
                self.size(axis)
        for axis in filter(sets.is_pair_axis, axes):
            self.index(self.paired(axis), 3)
        for axis in (axis for axis in axes if not sets.is_pair_axis(axis)):
            self.index(axis, 1 if axis in (SAMPLE, CLASS) else 0)

    def shown(self, name: str) -> str:
        return self.rename.get(name, name)

    def name(self, name: str, indices: Node | None = None) -> Node:
        """A symbol or a parameter as it is shown."""
        if name in self._squares:
            return power(named(self.shown(name).removesuffix("2").removesuffix("^")), 2)
        return named(self.shown(name), indices)

    def paired(self, axis: str) -> str:
        """The axis that the ends of these pairs lie on."""
        return self._paired.get(axis, SAMPLE)

    def feature_map(self, symbol: Symbol) -> str | None:
        """The φ of φ(x_i), if the problem has several spaces and this one is mapped."""
        maps = dict(enumerate(self._letters.maps))
        if isinstance(symbol.rule, sets.Image):
            order = symbol.rule.order
            return None if order is None else maps.get(order, symbol.name)
        if symbol.kind is not Kind.FEATURES or not self.has_images:
            return None
        orders = [image.order for image in self._images]
        free = (name for order, name in maps.items() if order not in orders)
        return next(free, None if symbol.name == "x" else symbol.name)

    def count(self, size: sympy.Symbol) -> Node:
        """The letter of a size, such as n, n₊ or |P|."""
        key = size.name[1:]
        if sets.is_pair_axis(key):
            return Fenced(named(own_name(key)), "||")
        if size in _COUNTS and key not in self._sizes:
            return named(
                self.size(LABELLED.name if self.subsets.sources else SAMPLE) + _COUNTS[size]
            )
        if key not in self._sizes and key not in self._letters.sizes:
            for one in self.subsets.written.values():
                if one.name and count_of(one) == size:
                    return Fenced(named(one.name), "||")
        return named(self.size(key))

    def size(self, axis: str) -> str:
        """The letter for the length of an axis, or for the count of a subset by its name."""
        if axis not in self._sizes:
            own = [self._letters.sizes[axis]] if axis in self._letters.sizes else []
            others = {letter for used in self._letters.indices.values() for letter in used}
            others |= set(self._letters.sizes.values())
            spare = (s for s in self._customary_sizes(axis) + _SPARE_SIZES if s not in others)
            self._sizes[axis] = self.unused([*own, *spare])
        return self._sizes[axis]

    def _customary_sizes(self, axis: str) -> str:
        if sets.is_group_axis(axis):
            return own_name(axis)[:1].upper()
        if axis == LABELLED.name:
            return "l" * self.subsets.has_unlabelled + _SIZES[SAMPLE]
        if axis.startswith("#"):
            return "um" if axis == UNLABELLED.name else "m"
        return "nm" if self.is_general else _SIZES.get(axis, "")

    def index(self, axis: str, place: int) -> str:
        """The letter for the first, second, … index of an axis. No two axes share one."""
        chosen = self._indices.setdefault(axis, [])
        while len(chosen) <= place:
            own = [own_name(axis)] if sets.is_group_axis(axis) else []
            for written in (axis, *(pairs for pairs, of in self._paired.items() if of == axis)):
                own += [one for one in self._letters.indices.get(written, ()) if one.isalpha()]
            own += [_PARTNERS[letter] for letter in chosen if letter in _PARTNERS]
            chosen.append(self.unused([*own, *_INDICES.get(axis, ""), *_SPARE_INDICES]))
        return chosen[place]

    def indices(self, axis: str, wishes: Sequence[str] = ()) -> Iterator[str]:
        """The letters for an index of this axis: those wished for, and then the axis' own."""
        for letter in wishes:
            own = self._indices.setdefault(axis, [])
            if letter.isalpha() and letter not in self._taken:
                own.append(self.unused([letter]))
            if letter in own:
                yield letter
        yield from (self.index(axis, place) for place in count())

    def unused(self, wishes: Iterable[str]) -> str:
        """Take the first of these letters that means nothing yet."""
        letter = next(letter for letter in _then_any(wishes) if letter not in self._taken)
        self._taken.add(letter)
        return letter


def _then_any(wishes: Iterable[str]) -> Iterator[str]:
    yield from wishes
    yield from GREEK
    yield from (f"i_{place}" for place in count(1))
