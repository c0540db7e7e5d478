"""The letters that indices have at one place in a formula, and symbols with those indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from svmopt._algebra import (
    CLASS,
    ONE,
    QUERY,
    SAMPLE,
    Factor,
    Index,
    Kind,
    Name,
    Symbol,
    WrittenSet,
    sets,
    standard_indices,
)
from svmopt._notation.writing import layout
from svmopt._notation.writing.coefficients import scalar
from svmopt._notation.writing.conditions import is_link, tested
from svmopt._notation.writing.layout import Fenced, Glyph, Node, Script, call, joined, number, row
from svmopt._notation.writing.names import OutputAlphabet, is_grouped, is_space, named, own_name
from svmopt._notation.writing.subsets import is_matrix
from svmopt._notation.writing.vectors import NoVectorFormError
from svmopt._notation.writing.windows import WHOLE, Window


class Neighbour(NamedTuple):
    """An index that is written as a letter and a step, as j−1 or y_i+1 is."""

    letter: Node
    step: int = 0

    @property
    def node(self) -> Node:
        sign = layout.POSITIVE if self.step > 0 else layout.NEGATIVE
        return row(self.letter, sign, number(abs(self.step))) if self.step else self.letter


class End(NamedTuple):
    """An entry that is taken as zero: at `place` from 1, or at the axis' length plus `place`."""

    symbol: Symbol
    from_length: bool
    place: int


@dataclass(frozen=True)
class IndexScope:
    """The indices that have letters. Any other is hidden in a vector or a matrix, as k in wᵀx_i.

    Index notation hides only features. If `elementwise`, the notation is that of matrices.
    `subsets`, `windows` and `known` are what the ranges in force say of the indices. `ends`
    collects the entries that what has been written takes as zero.
    """

    alphabet: OutputAlphabet
    elementwise: bool
    ends: set[End] = field(default_factory=set)
    places: Mapping[Index, Neighbour] = field(
        default_factory=lambda: {QUERY: Neighbour(layout.EMPTY)}
    )
    subsets: Mapping[Index, WrittenSet] = field(default_factory=dict)
    windows: Mapping[Node, Window] = field(default_factory=dict)
    known: frozenset[Factor] = frozenset()

    def letter(self, index: Index) -> Node:
        return self.places[index].node

    def showing(self, indices: Iterable[Index]) -> IndexScope:
        """This scope, with a new letter for each of these indices that has none."""
        scope = self
        for index in (index for index in indices if index not in self.places):
            used = [one for place in scope.places.values() for one in _members(place.letter)]
            is_pair = sets.is_pair_axis(index.axis)
            axis = self.alphabet.paired(index.axis) if is_pair else index.axis
            wishes = self.subsets[index].letters if index in self.subsets else ()
            free = (n for n in map(named, self.alphabet.indices(axis, wishes)) if n not in used)
            letter = (
                Fenced(row(next(free), layout.TIGHT_COMMA, next(free))) if is_pair else next(free)
            )
            scope = scope.placing(index, Neighbour(letter))
        return scope

    def placing(self, index: Index, place: Neighbour) -> IndexScope:
        return replace(self, places={**self.places, index: place})

    def inside(self, index: Index, subset: WrittenSet | None) -> IndexScope:
        return replace(self, subsets={**self.subsets, index: subset}) if subset else self

    def narrowed(self, letter: Node, window: Window) -> IndexScope:
        return replace(self, windows={**self.windows, letter: self.window(letter) & window})

    def window(self, letter: Node) -> Window:
        return self.windows.get(letter, WHOLE)

    def reached(self, link: Factor) -> Neighbour:
        """What a link's first index leads to: y_i, t_i, one end of a pair, or a neighbour."""
        symbol, (start, _), _ = link
        match symbol.rule:
            case sets.Shift(step):
                return self.places[start]._replace(step=self.places[start].step + step)
            case sets.PairEnd(_, place):
                return Neighbour(_members(self.letter(start))[place])
        name = symbol.name.lower() if symbol.kind is Kind.CLASSES else own_name(symbol.axes[1])
        return Neighbour(self.target(name, start))

    def target(self, name: str, sample: Index) -> Node:
        return self.alphabet.name(name, self._subscript([sample]))

    def ways_to_hide(self, indices: Sequence[Index]) -> Iterator[tuple[Index, ...]]:
        """Which of these indices to hide, the best choice first."""
        features = tuple(index for index in indices if is_space(index.axis))
        with_samples = tuple(i for i in indices if i.axis == SAMPLE or is_space(i.axis))
        if self.elementwise and with_samples != features:
            yield with_samples
        if features:
            yield features
        for shown in features if len(features) == 2 else ():  # the m of w_mᵀφ_m(x)
            yield tuple(index for index in features if index != shown)

    def hidden(self, indices: Iterable[Index]) -> tuple[Index, ...]:
        return tuple(index for index in indices if index not in self.places)

    def order(self, indices: Iterable[Index]) -> list[int]:
        """Each index's position in the order in which letters were given. Hidden ones are last."""
        order = list(self.places)
        return [order.index(index) if index in order else len(order) for index in indices]

    def entry(self, symbol: Symbol, indices: Sequence[Index]) -> Node:
        """The symbol at its first few indices, or at all."""
        alphabet = self.alphabet
        if symbol.symmetric:
            indices = sorted(indices, key=lambda index: self.order([index]))
        if isinstance(symbol.rule, sets.Position):
            place = self.places[indices[0]]
            return Fenced(place.node) if place.step else place.node
        if symbol.kind is Kind.FEATURES or isinstance(symbol.rule, sets.Image):
            return self._features(symbol, indices)
        if symbol.kind is Kind.KERNEL and (QUERY in indices or alphabet.subsets.has_points):
            ordered = sorted(indices, key=lambda index: index == QUERY)
            return (
                call(alphabet.name(symbol.name), *map(self.point, ordered))
                if indices
                else named(symbol.name)
            )
        if is_cost_matrix(symbol) and indices:
            return call(alphabet.name(symbol.name), *map(self.letter, indices))
        subscript = self._subscript(indices)
        if spelt := alphabet.spelt.get(symbol):
            return Script(Fenced(spelt), subscript) if indices else spelt
        if isinstance(symbol.rule, sets.Written) and symbol.name.startswith("#"):
            return Script(self.grid(symbol.rule), subscript) if indices else self.grid(symbol.rule)
        identity = "I" if "delta" in alphabet.names else "delta"
        name = identity if symbol.kind is Kind.DELTA else symbol.name
        node = alphabet.name("n" if name.startswith("#") else name, subscript)
        return call(node, self.point(QUERY)) if QUERY in indices and len(symbol.axes) == 1 else node

    def grid(self, written: sets.Written) -> layout.Grid:
        rows = ((scalar(e.scalar, self.alphabet) for e in one) for one in written.entries)
        return layout.Grid(tuple(map(tuple, rows)))

    def point(self, sample: Index, *features: Index, name: str = "") -> Node:
        """x_i, or x*_j if j runs over the further points x*."""
        subset = self.subsets.get(sample)
        own = subset.points if subset and subset.span else ""
        if is_matrix(subset) and not (subset and any(map(sets.is_further, subset.where.symbols))):
            own = ""
        return named(name or own or self.alphabet.features, self._subscript([sample, *features]))

    def _features(self, symbol: Symbol, indices: Sequence[Index]) -> Node:
        """x_i, φ(x_i) or φ_m(x_i), or one of its entries."""
        family = len(symbol.axes) - 2
        if len(indices) <= family:
            return self.alphabet.name(symbol.name, self._subscript(indices))
        sample, *features = indices[family:]
        source = symbol.rule.source if isinstance(symbol.rule, sets.Image) else ""
        if (feature_map := self.alphabet.feature_map(symbol)) is None:
            return self.point(sample, *features, name=source)
        image = call(
            named(feature_map, self._subscript(indices[:family])), self.point(sample, name=source)
        )
        return Script(Fenced(image), self._subscript(features)) if features else Script(image)

    def _subscript(self, indices: Sequence[Index]) -> Node:
        letters = [
            one for index in indices if index != QUERY for one in _members(self.letter(index))
        ]
        plain = all(isinstance(letter, Glyph) and letter.text.isascii() for letter in letters)
        return joined(layout.EMPTY if plain else layout.TIGHT_COMMA, letters)

    def array(self, factor: Factor) -> Node:
        """A factor with hidden indices: w, x_i, R, X, or the A that holds one class."""
        symbol, indices, _ = factor
        shown = [index for index in indices if index in self.places]
        hidden = indices[len(shown) :]
        is_plain = symbol.kind is not Kind.MAXIMUM and not (tested(factor) or is_link(factor))
        if not is_plain or tuple(shown) != indices[: len(shown)] or len(set(hidden)) < len(hidden):
            raise NoVectorFormError
        if isinstance(symbol.rule, sets.Position):
            raise NoVectorFormError
        if any(index in self.subsets for index in hidden):
            return self._block(symbol, indices)
        if len(hidden) == 1 and not (shown and (symbol.symmetric or hidden[0].axis == SAMPLE)):
            return self.entry(symbol, shown)
        if shown or len(hidden) != 2 or self.alphabet.feature_map(symbol):
            raise NoVectorFormError
        if isinstance(symbol.rule, sets.Written) or symbol in self.alphabet.spelt:
            return self.entry(symbol, ())
        name = "I" if symbol.kind is Kind.DELTA else self.alphabet.shown(symbol.name)
        if (symbol.kind is Kind.FEATURES or symbol.rule) and len(name) == 1:
            name = name.upper()
        if not name[0].isupper():
            raise NoVectorFormError
        return named(name)

    def _block(self, symbol: Symbol, indices: Sequence[Index]) -> Node:
        """The part of an array that belongs to the rows of A or B."""
        if len(self.hidden(indices)) < len(indices) or self.alphabet.has_images:
            raise NoVectorFormError
        if not all(is_matrix(self.subsets[index]) for index in indices if index in self.subsets):
            raise NoVectorFormError
        if symbol.kind is Kind.FEATURES:
            return self.matrix(indices[0])
        if symbol.kind is Kind.KERNEL:
            rows, columns = map(self.matrix, indices)
            return call(named(symbol.name), rows, layout.raised(columns, layout.TRANSPOSE))
        home = self.alphabet.subsets.homes.get(symbol)
        if symbol.axes != (SAMPLE,) or home != self.subsets[indices[0]].where:
            raise NoVectorFormError
        return self.entry(symbol, ())

    def matrix(self, index: Index) -> Node:
        """The matrix whose rows are the samples that this index runs over."""
        subset = self.subsets.get(index) or self.alphabet.subsets.written.get(ONE)
        return named(subset.points if subset else self.alphabet.features.upper())

    def ones(self, index: Index) -> Node:
        """𝟏, or e₁ and e₂ for the rows of A and of B, and e_u for those of U."""
        subset = self.subsets.get(index)
        if subset is None or any(Name.of(name).base == "e" for name in self.alphabet.names):
            return layout.ONES
        if not any(symbol.kind is Kind.LABEL for symbol in subset.where.symbols):
            return named(f"e_{subset.points[:1].lower() or 0}")
        is_positive = all(term.coefficient.is_positive for term in subset.where.terms)
        return named("e_1" if is_positive else "e_2")

    def at_standard(self, axes: tuple[str, ...]) -> tuple[IndexScope, tuple[Index, ...]]:
        indices = standard_indices(axes)
        return self.showing(indices), indices


def is_cost_matrix(symbol: Symbol) -> bool:
    return symbol.axes == (CLASS, CLASS) and Name.of(symbol.name).base == "Delta"


def axis_rank(index: Index) -> int:
    """A sort key that puts samples and pairs first, then classes and groups, then the rest."""
    return 2 if is_space(index.axis) else int(is_grouped(index.axis))


def _members(letter: Node) -> list[Node]:
    """The two letters of a pair (i,j), or else the letter itself."""
    return list(row(letter.body).items[::2]) if isinstance(letter, Fenced) else [letter]
