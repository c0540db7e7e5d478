"""Stacked vectors and matrices, multiplied out block by block: [A e][w; b] is Aw + eb."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from svmopt._algebra import Name
from svmopt._errors import UnsupportedError
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.conventions import EUCLIDEAN_ORDERS, is_bias, is_capital
from svmopt._notation.meaning.tree import Meaning, Ref, Stack, letter_of, name_of, unwrapped
from svmopt._notation.syntax.nodes import Add, Chain, Negative, Number, Product, Times
from svmopt._notation.tex.source import ReadingError

Table = tuple[tuple[Meaning, ...], ...]


def as_table(node: Meaning) -> Table | None:
    """The rows of a vector or a matrix that is written out in numbers. A vector has one row."""
    inside = unwrapped(node)
    if isinstance(inside, tree.Transpose):
        rows = as_table(inside.operand)
        return rows and (rows if len(rows) == 1 else tuple(zip(*rows, strict=True)))
    blocks = _blocks(inside)
    if not blocks or inside.names() or any(isinstance(n, Chain | tree.Infinity) for n in blocks):
        return None
    rows = tuple(_blocks(unwrapped(block)) for block in blocks)
    if not any(rows):
        return (blocks,)
    if len(set(map(len, rows))) > 1:
        raise ReadingError("The rows of this matrix differ in length.", node.at)
    return rows


def as_stack(node: Meaning) -> Stack | None:
    """The blocks of `[A e]`, `[w; b]` or `(x_i, 1)`, with any transposes moved inside."""
    match unwrapped(node):
        case Stack() as stack:
            return stack
        case tree.Transpose(operand) if inner := as_stack(operand):
            across = None if inner.across is None else not inner.across
            return Stack(tuple(map(_transposed, inner.blocks)), across, at=node.at)
        case tree.Listing("()" | "[]", items) if not any(isinstance(i, Chain) for i in items):
            is_row = isinstance(items[0], tree.Transpose) or is_capital(name_of(items[0]) or "x")
            return Stack(items, is_row or None, at=node.at)
    return None


def _blocks(node: Meaning) -> tuple[Meaning, ...]:
    is_list = isinstance(node, tree.Listing) and node.brackets in ("()", "[]")
    return node.children if is_list or isinstance(node, Stack) else ()


def _transposed(block: Meaning) -> Meaning:
    if isinstance(inside := unwrapped(block), tree.Transpose):
        return inside.operand
    return block if _is_scalar(block) else tree.Transpose(block, at=block.at)


def _is_scalar(node: Meaning) -> bool:
    """Whether its letters look like those of numbers: 1/2, C, λ, b or y_i."""
    is_target = name_of(node) == "y" and bool(node.children)
    return is_target or (
        all(
            is_bias(name) or Name.of(name).base in ("C", "c", "gamma", "lambda", "nu", "n", "m")
            for name in node.names()
        )
        and not any(isinstance(part, Stack | tree.Ones) for part in node.walk())
    )


def _is_one(block: Meaning) -> bool:
    inside = unwrapped(block)
    inside = inside.operand if isinstance(inside, tree.Transpose | Negative) else inside
    return isinstance(inside, tree.Ones | Number) or Name.of(letter_of(inside)).base == "e"


def _is_inner_product(node: Meaning) -> bool:
    """(w, w) and (w, x_i) are inner products, where (w, b) and (x_i, 1) are stacks."""
    match node:
        case tree.Listing("()", [first, second]) if not (_is_one(second) or _is_scalar(second)):
            bases = [{Name.of(name).base for name in one.names()} for one in (first, second)]
            return first == second or sum(bool(own & {"x", "z"}) for own in bases) == 1
    return False


@dataclass
class Unstacking:
    """`tables` gets a name for each matrix of numbers, and `split` for each variable's last entry.

    A variable u that meets [A e] or (x_i, 1) is split into u, which meets A, and the scalar u_0.
    """

    variables: Collection[str]
    tables: dict[str, Table]
    split: dict[str, str] = field(default_factory=dict)

    def of(self, formulas: Sequence[Meaning]) -> list[Meaning]:
        known = len(self.split)
        flat = [self._flat(formula) for formula in formulas]
        return self.of(formulas) if len(self.split) > known else flat

    def _flat(self, node: Meaning) -> Meaning:
        if isinstance(node, Chain) and "in" in node.relations:
            return node
        if table := as_table(node):
            name = f"{'M' if table[1:] else 'v'}_{len(self.tables) + 1}"
            names = {rows: own for own, rows in self.tables.items()}
            self.tables.setdefault(name := names.get(table, name), table)
            return Ref(name, at=node.at)
        if isinstance(node, Ref) and node.name in self.split:
            return Stack((node, replace(node, name=self.split[node.name])), False, at=node.at)
        node = node if isinstance(node, Ref) else node.map(self._flat)
        if _is_inner_product(node):
            return tree.Inner(node.children[0], node.children[1], at=node.at)
        if (
            isinstance(node, tree.Norm)
            and node.order in EUCLIDEAN_ORDERS
            and (stack := as_stack(node.operand))
        ):
            lengths = (
                one if _is_scalar(one) else replace(node, operand=one) for one in stack.blocks
            )
            squares = tuple(tree.Power(one, Number("2"), at=node.at) for one in lengths)
            return tree.Builtin("sqrt", (Add(squares, at=node.at),), at=node.at)
        stacks = [as_stack(child) for child in node.children]
        if not any(stacks):
            return node
        match node:
            case Product(factors):
                return reduce(self._times, tree.without_times(factors))
            case tree.Inner(left, right):
                return self._times(tree.Transpose(left, at=left.at), right)
            case tree.Norm(_, "1") | Negative() | Add():
                return self._blockwise(node, stacks)
        return node

    def _blockwise(self, node: Meaning, stacks: list[Stack | None]) -> Meaning:
        whole = [stack for stack in stacks if stack]
        if len(whole) < len(stacks) or len({len(stack.blocks) for stack in whole}) > 1:
            raise _unfit(node)
        rows = zip(*(stack.blocks for stack in whole), strict=True)
        blocks = tuple(_with_children(node, row) for row in rows)
        is_sum = isinstance(node, tree.Norm)
        return Add(blocks, at=node.at) if is_sum else replace(whole[0], blocks=blocks)

    def _times(self, left: Meaning, right: Meaning) -> Meaning:
        first, second = as_stack(left), as_stack(right)
        if first and first.across is False and (not second or as_stack(first.blocks[0])):
            return replace(first, blocks=tuple(self._times(one, right) for one in first.blocks))
        if first and second:
            if len(first.blocks) != len(second.blocks) or (first.across is False and second.across):
                raise _unfit(right)
            pairs = zip(first.blocks, second.blocks, strict=True)
            is_dot = not first.across and not any(
                isinstance(b, tree.Transpose) for b in first.blocks
            )
            terms = (self._times(_transposed(u) if is_dot else u, v) for u, v in pairs)
            return tree.Paren(Add(tuple(terms), at=left.at), at=left.at)
        is_number = not any(is_capital(name) or name in self.variables for name in left.names())
        if second and (second.across or is_number or _is_scalar(left)):
            return replace(second, blocks=tuple(self._times(left, one) for one in second.blocks))
        if first and _is_scalar(right):
            return replace(first, blocks=tuple(self._times(one, right) for one in first.blocks))
        if stack := first or second:
            return self._splitting(stack, right if first else left)
        factors = left.factors if isinstance(left, Product) else (left,)
        sign = [Times[Meaning]("∘")] * (tree.integer(right) == 1)
        return Product((*factors, *sign, right), at=left.at)

    def _splitting(self, stack: Stack, other: Meaning) -> Meaning:
        names = [name for name in other.names() if name in self.variables]
        if len(names) != 1 or len(stack.blocks) != 2 or not _is_one(stack.blocks[1]):
            raise _unfit(other)
        name = Name.of(names[0])
        self.split[names[0]] = str(Name(name.base, "0", name.subscript + name.mark))
        return other


def _with_children(node: Meaning, children: Sequence[Meaning]) -> Meaning:
    waiting = iter(children)
    return node.map(lambda _: next(waiting))


def _unfit(node: Meaning) -> ReadingError:
    return ReadingError(
        "These blocks do not match those of what they meet. Stack both alike, as in [A e][w; b], "
        "or write the product term by term.",
        node.at,
        UnsupportedError,
    )
