"""A symbol at its indices: x_i, w_{y_i}, b_{j−1}, K(A, Bᵀ), or the block w_g."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

from svmopt._algebra import (
    FEATURE,
    ONE,
    SAMPLE,
    ZERO,
    Expr,
    Index,
    Kind,
    Name,
    atom,
    constant,
    fresh,
    sets,
    size,
)
from svmopt._algebra.sources import TARGETS
from svmopt._errors import UnsupportedError
from svmopt._notation.lowering import refusals
from svmopt._notation.lowering.conditions import Condition
from svmopt._notation.lowering.ends import INFINITY
from svmopt._notation.lowering.places import Place, Slots, not_negative, place_of
from svmopt._notation.lowering.spans import reach
from svmopt._notation.lowering.symbols import CUSTOMARY, SymbolTable
from svmopt._notation.lowering.tensors import Tensor
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.tree import Meaning, Ref, letter_of, unwrapped
from svmopt._notation.syntax.nodes import Negative
from svmopt._notation.tex.source import ReadingError


@dataclass(frozen=True)
class Entries:
    table: SymbolTable
    slots: Slots
    given: tuple[Condition, ...]
    lower: Callable[[Meaning], Tensor]

    def symbol(self, node: Ref, change: Callable[[Tensor], Tensor] = lambda whole: whole) -> Tensor:
        """`change` comes before the indices, so that 1/m_{t_i} picks from the entries of 1/m."""
        name, table = node.name, self.table
        if not node.indices and name in self.slots and name not in table.kinds:
            raise refusals.INDEX_AS_VALUE.of(node)
        if name not in table.kinds:
            scalar = self._numbered(node) or Tensor(lambda: constant(table.coefficient(name)))
            return self.indexed(change(scalar), node)
        if table.kinds[name] is Kind.CLASSES and name != "Y" and len(node.indices) < 2:
            raise refusals.CLASS_AS_NUMBER.of(node)
        table.has_hidden_targets |= table.kinds[name] in TARGETS and not node.indices
        whole = Tensor(
            lambda *indices: atom(table.symbol(name, node.at), *indices), table.axes[name]
        )
        if name in table.from_zero:
            whole = whole.map(lambda label: (1 + label) / 2)
        return self.indexed(change(whole), node)

    def _numbered(self, node: Ref) -> Tensor | None:
        """w_1, w_d and w_{d−1} are entries of a variable w."""
        parts, table = Name.of(node.name), self.table
        name = str(parts._replace(subscript=""))
        is_number = parts.subscript.isdigit() and int(parts.subscript) > 0
        is_vector = table.kinds.get(name) is Kind.VARIABLE and len(table.axes[name]) == 1
        letter, _, short = parts.subscript.partition("-")
        if not is_vector or not (is_number or letter in table.sizes):
            return None
        table.reading.note(f"{node.name} is read as an entry of {name}.", node.at)

        def entry() -> Expr:
            index = fresh(table.axes[name][0].known(node.at))
            distance = sets.position(index) - (
                int(parts.subscript) if is_number else size(index.axis) - int(short or 0)
            )
            picked = not_negative(distance) * not_negative(-distance)
            return (picked * atom(table.symbol(name, node.at), index)).summed([index])

        return Tensor(entry)

    def indexed(self, whole: Tensor, node: Ref | tree.Component) -> Tensor:
        if len(node.indices) > len(whole.axes):
            raise refusals.TOO_MANY_INDICES.of(node, count=len(node.indices), rank=len(whole.axes))
        for index in node.indices:
            whole = self._at(whole, index, tree.name_of(node))
        if len(whole.axes) > 2:
            raise refusals.TOO_FEW_INDICES.of(node, rank=len(whole.axes))
        return whole

    def _at(self, whole: Tensor, index: Meaning, name: str) -> Tensor:
        place, axis, table = place_of(index, self.slots, self.table), whole.axes[0], self.table
        axis.share_base(place.axis, index.at)
        kind = None if name in table.points else table.kinds.get(name)
        if kind in CUSTOMARY and axis.root.name == SAMPLE:
            place.slot.takes_samples = True
            place.slot.takes_targets |= kind in TARGETS
        elif (place.origin or place).axis is place.slot.axis:
            place.slot.positions.append(axis)
        else:
            table.reached.append(axis)

        def entry(*rest: Index) -> Expr:
            inside = place.at(lambda own: whole.entry(own, *rest))
            return inside + self._past_ends(place, name, index.at)

        return Tensor(entry, whole.axes[1:])

    def _past_ends(self, place: Place, name: str, at: int) -> Expr:
        """The stated end values, each where the index is at it."""
        ends = {
            parts.subscript: value
            for end, value in self.table.ends.items()
            if str((parts := Name.of(end))._replace(subscript="")) == name
        }
        if not (ends or place.step):
            return ZERO
        length, (before, after) = size(place.axis.known(at)), reach(place.slot)
        if place.origin and place.origin.axis is not place.slot.axis:
            before = after = 0
        number, last = place.number(), next((e for e in ends if e.isalpha()), "")
        beyond = next((e for e in ends if e.endswith("+1")), None)
        outside = {
            "0": 1 - not_negative(number - 1) if before + place.step < 0 else ZERO,
            last: not_negative(number - length) if last and after <= place.step else ZERO,
            beyond or "+1": not_negative(number - length - 1) if after < place.step else ZERO,
        }
        given, value = prod((where() for where in self.given), start=ONE), ZERO
        for end, where in outside.items():
            if where * given and (end not in ends or abs(place.step) > 1):
                raise ReadingError(
                    f"The index of {name} runs past the {'start' if end == '0' else 'end'} here. "
                    f"Shorten its range, or add a line such as {name}_0 = 0 or "
                    f"{name}_{{n+1}} = ∞.",
                    at,
                )
            value += where * self._end(ends[end]) if where * given else ZERO
        return value

    def _end(self, node: Meaning) -> Expr:
        match unwrapped(node):
            case tree.Infinity():
                return constant(INFINITY)
            case Negative(tree.Infinity()):
                return -constant(INFINITY)
        return self.lower(node).entry()

    def gram(self, node: tree.Gram) -> Tensor:
        table, sides = self.table, (node.left, node.right)
        for side in sides:
            table.axes[side.name][-1].share_base(table.named[FEATURE], side.at)

        def entry(first: Index, second: Index) -> Expr:
            if any(s.name not in table.points and table.kinds[s.name] is Kind.DATA for s in sides):
                message = "A kernel between two kinds of data on the same samples is not supported."
                raise ReadingError(message, node.at, UnsupportedError)
            return atom(table.symbol(node.name, node.at), first, second)

        whole = Tensor(entry, tuple(table.axes[side.name][0] for side in sides))
        if node.right.indices:
            whole = self._at(whole.transposed(), node.right.indices[0], node.right.name)
        if node.left.indices:
            whole = self._at(whole, node.left.indices[0], node.left.name)
        return Tensor(whole.entry, whole.axes, row=len(whole.axes) == 1 and bool(node.left.indices))

    def block(self, vector: Tensor, node: tree.Block) -> Tensor:
        """The vector, with zeros outside the group."""
        letter, group = letter_of(node.group), place_of(node.group, self.slots, self.table)
        members, groups = self.table.groups(letter)
        members.share_base(vector.axes[0], node.at)
        groups.share_base(group.axis, node.at)

        def entry(index: Index) -> Expr:
            inside = atom(self.table.grouping(letter, node.at), index, group.slot.index)
            return inside * vector.entry(index)

        return Tensor(entry, vector.axes)
