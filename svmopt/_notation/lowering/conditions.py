"""Ranges and conditions on indices: `i = 1, …, n`, `i ∈ I_+`, `k ≠ y_i`, `j > i`, `z_i = 1`.

A range is kept on its index's extent, since what it means may depend on the whole text. A
condition is an expression that is 1 where it holds.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from math import prod

import sympy

from svmopt._algebra import (
    ONE,
    SAMPLE,
    Expr,
    Kind,
    atom,
    constant,
    parameter,
    sets,
    standard_indices,
)
from svmopt._errors import UnsupportedError, option
from svmopt._notation.lowering.axes import Slot, Span, Subset
from svmopt._notation.lowering.places import Place, Slots, is_place, not_negative, place_of
from svmopt._notation.lowering.symbols import SymbolTable
from svmopt._notation.lowering.tensors import Tensor
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.definitions import renamed
from svmopt._notation.meaning.reach import free_letters
from svmopt._notation.meaning.tree import Meaning, Ref, indices_of, letter_of, name_of, unwrapped
from svmopt._notation.syntax.nodes import Add, Chain, Negative, Number, Product, Times
from svmopt._notation.tex.source import ReadingError

Condition = Callable[[], Expr]
Lower = Callable[[Meaning, Slots], Tensor]
_WHOLE_SETS = ("I", "Y", "K")
_LABEL_TESTS: dict[tuple[str, int | None], int] = {
    **{("=", 1): 1, ("!=", -1): 1, (">", 0): 1, (">=", 0): 1},
    **{("=", -1): -1, ("!=", 1): -1, ("<", 0): -1, ("<=", 0): -1},
}
_BINARY_TESTS: dict[tuple[str, int | None], int] = {
    ("=", 1): 1,
    ("!=", 0): 1,
    (">", 0): 1,
    ("=", 0): -1,
    ("!=", 1): -1,
}
_ORDERS = {">=": (1, 0), ">": (1, 1), "<=": (-1, 0), "<": (-1, 1)}


def condition(
    nodes: Iterable[Meaning],
    slots: Slots,
    table: SymbolTable,
    lower: Lower | None = None,
) -> Condition:
    """1 where all of these hold, and 0 elsewhere. With `lower`, they may compare any data."""
    parts = [_Conditions(slots, table, lower).of(node) for node in nodes]
    return cache(lambda: prod((part() for part in parts), start=ONE))


def require_plain(expressions: Iterable[Expr], at: int) -> None:
    """Refuse any set but the classes, where the problem that was set has none."""
    if any(symbol.rule for expr in expressions for symbol in expr.symbols):
        raise ReadingError("This runs over a part of an axis, or over a set of its own.", at)


def span_of(written: Meaning) -> Span | None:
    """The ends of `i = 1, …, n`, `1 ≤ i ≤ n` or `i ∈ {1, …, n}`, if they are sizes."""
    match written:
        case Chain([_, ".."], [_, first, last]) | Chain(["<=", "<="], [first, _, last]):
            return _span(first, last)
        case Chain(["in"], [_, tree.Listing(_, [Chain([".."], [first, last]), *_])]):
            return _span(first, last)
    return None


def _span(first: Meaning, last: Meaning) -> Span | None:
    low, high = _size(first), _size(last)
    if low is None or high is None:
        return None
    is_from_zero = low == 0 and (high + 1).is_Symbol
    return Span(sympy.S.One, high + 1) if is_from_zero else Span(low, high)


def _size(node: Meaning) -> sympy.Expr | None:
    """A sum of letters and whole numbers."""
    match unwrapped(node):
        case Number(text) if text.isdecimal():
            return sympy.Integer(text)
        case Ref(name, []):
            return parameter(name)
        case Negative(operand) if (value := _size(operand)) is not None:
            return -value
        case Add(terms) if None not in (values := list(map(_size, terms))):
            return sympy.Add(*values)
    return None


@dataclass(frozen=True)
class _Conditions:
    slots: Slots
    table: SymbolTable
    lower: Lower | None

    def of(self, node: Meaning) -> Condition:
        match node:
            case Chain(["=" | "in", ".."], [index, first, last]) | Chain(
                ["<=", "<="], [first, index, last]
            ) if self._is_place(index):
                return self._range(index, first, last)
            case Chain(["<="], [Ref(letter, []) as index, Ref(size, []) as last]) if (
                letter in self.slots and size not in self.slots
            ):
                return self._range(index, Number("1"), last)
            case Chain(["in"], [index, members]) if self._is_place(index):
                return self._member(index, members)
            case Chain(relations, sides) if not {"in", ".."} & set(relations):
                links = zip(relations, sides, sides[1:], strict=False)
                tests = [self._comparison(*link) for link in links]
                if all(tests):
                    return lambda: prod((test() for test in tests if test), start=ONE)
        raise ReadingError(
            "This condition is not one that can be used. Write a range such as i = 1, …, n, a set "
            "such as i ∈ S, or a comparison of indices or data such as k ≠ y_i or z_i = 1. Write "
            "a piecewise loss with max or slacks.",
            node.at,
            UnsupportedError,
        )

    def _is_place(self, node: Meaning) -> bool:
        return is_place(node, self.slots, self.table)

    def _place(self, node: Meaning) -> Place:
        return place_of(node, self.slots, self.table)

    def _range(self, index: Meaning, first: Meaning, last: Meaning) -> Condition:
        span, place = _span(first, last), self._place(index)
        if span and letter_of(index) and self.slots.keys().isdisjoint(first.names() | last.names()):
            self.table.add_span(place.axis, span, last.at)
            return lambda: ONE
        return condition(
            [tree.chain([">="], index, first), tree.chain(["<"], index, Add((last, Number("1"))))],
            self.slots,
            self.table,
        )

    def _member(self, index: Meaning, written: Meaning) -> Condition:
        name = tree.set_name(written)
        match members := unwrapped(written):
            case Product([whole, Times("∖"), removed]):
                inside = self._member(index, whole)
                if self._is_place(unwrapped(removed)):
                    other = self.of(tree.chain(["!="], index, unwrapped(removed)))
                    return lambda: inside() * other()
                taken = self._tested(index, removed)
                return lambda: inside() * (1 - taken())
            case tree.Listing(_, [Chain([".."], [first, last]), *_]):
                found = self._range(index, first, last)
                self.table.name_set(name, self._place(index).axis)
                return found
            case tree.Listing("{}", [Number("1"), Number("2")] as ends) | tree.Listing(
                "[]", [Number(), _] as ends
            ):
                return self._range(index, *ends)
        if name in self.table.pair_names:
            self._place(index).axis.share_base(self.table.pair_names[name], written.at)
            return lambda: ONE
        if not name and not isinstance(members, tree.Listing):  # [n]
            return self._range(index, Number("1"), members)
        if isinstance(members, tree.Listing) and self._depends_on_others(members):
            return self._tested(index, written)
        place = self._place(index)
        if subset := self._subset(place, written):
            if not letter_of(index):
                return self._tested(index, written)
            place.axis.extent.subsets.append(subset)
        self.table.name_set(name, place.axis)
        return lambda: ONE

    def _depends_on_others(self, members: tree.Listing) -> bool:
        """{j : y_i > y_j} is another set for each i."""
        own = members.items and _own_letter(members.items[0])
        tests = tree.Listing("", members.items[1:])
        return bool({*free_letters(tests), *(tests.names() & self.slots.keys())} - {own})

    def _tested(self, index: Meaning, written: Meaning) -> Condition:
        """Membership as a condition, which leaves the index's own range as it is."""
        place, members = self._place(index), unwrapped(written)
        if isinstance(members, tree.Listing) and members.items[1:]:
            tests = (
                renamed(one, {_own_letter(members.items[0]): index}) for one in members.items[1:]
            )
            return condition(tests, self.slots, self.table, self.lower)
        if (subset := self._subset(place, written)) is None:
            return lambda: ONE
        part = place.axis.part(subset)
        return lambda: place.at(part.mask)

    def _subset(self, place: Place, written: Meaning) -> Subset | None:
        """The set that a name or a set-builder stands for. None is all of the axis."""
        name, members, table = tree.set_name(written), unwrapped(written), self.table
        if isinstance(members, tree.Listing) and members.items:
            if not (letter := _own_letter(members.items[0])) or not members.items[1:]:
                raise ReadingError(
                    "This set cannot be used. Write it as {1, …, n} or {i : a condition}.",
                    written.at,
                    UnsupportedError,
                )
            own = Slot(letter, written.at, axis=place.axis.part())
            where = condition(members.items[1:], {letter: own}, table, self.lower)
            place.slot.takes_samples |= own.takes_samples

            def mask() -> Expr:
                standard = standard_indices((own.index.axis,))[0]
                inside = (where() * own.mask).renamed({own.index: standard})
                return table.countable(inside) if name in table.counted else inside

            return Subset(mask, name)
        if subset := table.named_subset(name, written.at):
            place.axis.share_base(table.named[SAMPLE], written.at)
            return subset
        is_only_set = isinstance(members, tree.Listing) and table.set_names <= {name}
        if is_only_set or name in _WHOLE_SETS:
            if not is_only_set:
                table.add_span(place.axis, Span(sympy.S.One, parameter(name)), written.at)
            return None
        table.reading.note(
            f"the set {name} is not defined, so its members must be supplied with the "
            f"{option('bind')} option. To define it, add {name} = {{i : y_i = +1}} or the like.",
            written.at,
        )

        def listed() -> Expr:
            (index,) = standard_indices((axis := place.axis.known(written.at),))
            return atom(sets.listed(name, axis), index) * place.axis.part().mask(index)

        return Subset(listed, name)

    def _label(self, node: Meaning) -> Callable[[int], Expr] | None:
        """The test that this y_i is a given sign, if it is a label."""
        if self.table.kinds.get(name_of(node)) is not Kind.LABEL or len(indices_of(node)) != 1:
            return None
        sample = self._place(indices_of(node)[0])
        sample.axis.share_base(self.table.named[SAMPLE], node.at)
        sample.slot.takes_samples = sample.slot.takes_targets = True
        return lambda sign: sample.at(
            lambda i: (1 + atom(self.table.symbol(name_of(node), node.at), i) * sign) / 2
        )

    def _comparison(self, relation: str, left: Meaning, right: Meaning) -> Condition | None:
        first, second = self._label(left), self._label(right)
        tests = _BINARY_TESTS if name_of(left) in self.table.from_zero else _LABEL_TESTS
        if first and (sign := tests.get((relation, tree.integer(right)))):
            return lambda: first(sign)
        if first and second and relation in ("<", ">"):
            upper = _ORDERS[relation][0]
            return lambda: first(upper) * second(-upper)
        if first and second and relation in ("=", "!="):
            other = 1 if relation == "=" else -1
            return lambda: first(1) * second(other) + first(-1) * second(-other)
        if any(map(self._is_place, (*_terms(left), *_terms(right)))):
            return self._of_indices(relation, left, right)
        return self._of_data(relation, left, right)

    def _of_indices(self, relation: str, left: Meaning, right: Meaning) -> Condition | None:
        if relation in ("=", "!=") and self._is_place(left) and self._is_place(right):
            one, other = self._place(left), self._place(right)
            one.axis.share_base(other.axis, left.at)
            return lambda: one.equals(other) if relation == "=" else 1 - one.equals(other)
        terms = [(1, term) for term in _terms(left)] + [(-1, term) for term in _terms(right)]
        places = [(sign, self._place(term)) for sign, term in terms if self._is_place(term)]
        sizes = [(sign, _size(term)) for sign, term in terms if not self._is_place(term)]
        if any(value is None for _, value in sizes):
            return None
        rest, axis = sympy.Add(*(sign * (value or 0) for sign, value in sizes)), places[0][1].axis
        for _, place in places:
            axis.share_base(place.axis, left.at)
        for letter in rest.free_symbols:
            self.table.add_span(axis.part(), Span(sympy.S.One, letter), right.at)
        if any(map(indices_of, (left, right))) and (rest != 0 or not places[1:]):
            note = "in this comparison the classes count 1, 2, 3, … in the order of their labels."
            self.table.reading.note(note, left.at)

        def holds() -> Expr:
            numbers = (place.number() * sign for sign, place in places)
            difference = sum(numbers, constant(self.table.size_value(rest)))
            if relation in _ORDERS:
                sign, gap = _ORDERS[relation]
                return not_negative(difference * sign - gap)
            equal = not_negative(difference) * not_negative(-difference)
            equal = sets.passing(sets.Test(difference, "=")) if places[1:] else equal
            return equal if relation == "=" else 1 - equal

        return holds if relation in (*_ORDERS, "=", "!=") else None

    def _of_data(self, relation: str, left: Meaning, right: Meaning) -> Condition | None:
        kinds = {self.table.kinds.get(name) for name in left.names() | right.names()}
        if not self.lower or Kind.VARIABLE in kinds or relation not in (*_ORDERS, "=", "!="):
            return None
        difference = self.lower(Add((left, Negative(right)), at=left.at), self.slots)
        if difference.axes or not free_letters(tree.chain(["="], left, right)):
            return None
        sign, gap = _ORDERS.get(relation, (1, 0))
        if relation == "=":
            return lambda: sets.passing(sets.Test(difference.entry(), "="))
        if relation == "!=":
            return lambda: sets.passing(sets.Test(difference.entry(), "!="))
        return lambda: sets.passing(sets.Test(difference.entry() * sign, ">" if gap else ">="))


def _terms(node: Meaning) -> list[Meaning]:
    inside = unwrapped(node)
    return (
        [t for term in inside.terms for t in _terms(term)] if isinstance(inside, Add) else [inside]
    )


def _own_letter(head: Meaning) -> str:
    """The i of {i : …}, {i ∈ [n] : …} or {x_i : …}."""
    first = tree.sides_of(head)[0]
    return letter_of(first) or "".join(free_letters(first)[:1])
