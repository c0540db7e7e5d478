"""The tree of meaning. It shares numbers, sums, products and chains with the tree of layout."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Literal, Self, TypeAlias, TypeGuard

from svmopt._algebra import Sense
from svmopt._notation.syntax.nodes import (
    Add,
    Chain,
    Negative,
    Node,
    Number,
    PlusMinus,
    Product,
    Relator,
    Times,
)


class Ref(Node["Meaning"]):
    """One use of a symbol or an index. `name` includes stars and labels: ξ*_i is `xi*` at i."""

    name: str
    indices: tuple["Meaning", ...] = ()

    def names(self) -> set[str]:
        return {self.name} | super().names()


class Call(Node["Meaning"]):
    """A function of the author's, a feature map or a kernel, at its arguments."""

    function: Ref
    arguments: tuple["Meaning", ...]

    def map_arguments(self, change: Callable[["Meaning"], "Meaning"]) -> Self:
        return replace(self, arguments=tuple(map(change, self.arguments)))


class Builtin(Node["Meaning"]):
    """A function such as diag, sqrt or sign."""

    name: str
    arguments: tuple["Meaning", ...]


class Paren(Node["Meaning"]):
    operand: "Meaning"


class Transpose(Node["Meaning"]):
    operand: "Meaning"


class Abs(Node["Meaning"]):
    operand: "Meaning"


class Inverse(Node["Meaning"]):
    """A divisor. `slash` says that it follows a /, where its extent may be in doubt."""

    operand: "Meaning"
    slash: bool = False


class Power(Node["Meaning"]):
    base: "Meaning"
    exponent: "Meaning"


class Component(Node["Meaning"]):
    """An entry of a compound expression, as in (Kα)_i."""

    operand: "Meaning"
    indices: tuple["Meaning", ...]


class Norm(Node["Meaning"]):
    """`order` is its subscript, such as 1, F or infinity. A p or a 3/2 is in `formula` too."""

    operand: "Meaning"
    order: str = ""
    formula: tuple["Meaning", ...] = ()


class Inner(Node["Meaning"]):
    left: "Meaning"
    right: "Meaning"
    order: str = ""


class Extreme(Node["Meaning"]):
    """The max or min of its arguments, or of the entries of a single one."""

    sense: Sense
    arguments: tuple["Meaning", ...]


class Binder(Node["Meaning"]):
    """A node that binds `letters` in its body. `with_reach` finds them, from the ranges or body."""

    body: "Meaning"
    letters: tuple["Meaning", ...] = ()
    ranges: tuple["Meaning", ...] = ()


class Summation(Binder):
    mean: bool = False


class ExtremeOver(Binder):
    sense: Sense = "max"


class Tabulated(Binder):
    """The vector or matrix whose entries are the body: a bare Q, where the text defines Q_ij."""


class ForAll(Binder):
    """A constraint, which holds at every value of its free indices that its ranges allow."""


class Offset(Node["Meaning"]):
    """An index that is `step` places from another: the j − 1 of b_{j−1}."""

    index: "Meaning"
    step: int


class GroupOf(Node["Meaning"]):
    """An index that is another's group: the t_i of v_{t_i}. `letter` is what the user binds."""

    letter: str
    index: "Meaning"


class EndOf(Node["Meaning"]):
    """An index that is the first (0) or second (1) member of the pair that `index` runs over."""

    place: int
    index: "Meaning"


class Block(Node["Meaning"]):
    """The part of a vector that belongs to one group of features, as in ‖w_g‖."""

    operand: "Meaning"
    group: "Meaning"


class Gram(Node["Meaning"]):
    """A kernel between two points or matrices of points: K(x_i, u_j) or K(A, Bᵀ)."""

    name: str
    left: Ref
    right: Ref


class Stack(Node["Meaning"]):
    """Blocks side by side if `across`, one above the other if not, and None if it is not shown."""

    blocks: tuple["Meaning", ...]
    across: bool | None = None


class Indicator(Node["Meaning"]):
    conditions: tuple["Meaning", ...]


class Cases(Node["Meaning"]):
    """The cells of a cases environment, in order: a value, its condition, a value, and so on."""

    items: tuple["Meaning", ...]


class Listing(Node["Meaning"]):
    """A set, an interval or a tuple, by its pair of `brackets`, and the name that it is given."""

    brackets: str
    items: tuple["Meaning", ...]
    name: str = ""


class Derivative(Node["Meaning"]):
    function: "Meaning"
    variables: tuple["Meaning", ...]


class Reals(Node["Meaning"]):
    sizes: tuple["Meaning", ...] = ()
    sign: Literal["", "+", "-"] = ""


class Ones(Node["Meaning"]):
    """The vector of ones, of the length that fits."""


class Identity(Node["Meaning"]):
    """The identity matrix, of the size that fits."""


class Infinity(Node["Meaning"]):
    """∞, as the end of an interval or the value of a dual function."""


class Uninterpreted(Node["Meaning"]):
    """A formula whose meaning could not be found, kept for the names in it."""

    parts: tuple["Meaning", ...]


Meaning: TypeAlias = (
    Ref
    | Call
    | Builtin
    | Paren
    | Transpose
    | Abs
    | Inverse
    | Power
    | Component
    | Norm
    | Inner
    | Extreme
    | Summation
    | ExtremeOver
    | Tabulated
    | ForAll
    | Offset
    | GroupOf
    | EndOf
    | Block
    | Gram
    | Stack
    | Indicator
    | Cases
    | Listing
    | Derivative
    | Reals
    | Ones
    | Identity
    | Infinity
    | Uninterpreted
    | Number["Meaning"]
    | Times["Meaning"]
    | Product["Meaning"]
    | Add["Meaning"]
    | Negative["Meaning"]
    | PlusMinus["Meaning"]
    | Chain["Meaning"]
)


def chain(relations: Iterable[Relator], *sides: Meaning) -> Chain[Meaning]:
    return Chain(tuple(relations), sides, at=sides[0].at)


def walk_all(formulas: Iterable[Meaning]) -> Iterator[Meaning]:
    return (node for formula in formulas for node in formula.walk())


def sides_of(node: Meaning) -> tuple[Meaning, ...]:
    """The sides of a chain. Any other formula is its own only side."""
    return node.sides if isinstance(node, Chain) else (node,)


def name_of(node: Meaning) -> str:
    """The name of a symbol or of a function that is called, and else nothing."""
    named = node.function if isinstance(node, Call) else node
    return named.name if isinstance(named, Ref) else ""


def indices_of(node: Meaning) -> tuple[Meaning, ...]:
    return node.indices if isinstance(node, Ref) else ()


def letter_of(node: Meaning) -> str:
    """The name of a symbol or an index that has no indices, and else nothing."""
    return node.name if isinstance(node, Ref) and not node.indices else ""


def set_name(node: Meaning) -> str:
    """The name of a set, whether or not its definition has been put in its place."""
    inside = unwrapped(node)
    return inside.name if isinstance(inside, Listing) else letter_of(node)


def unwrapped(node: Meaning) -> Meaning:
    return unwrapped(node.operand) if isinstance(node, Paren) else node


def without_times(factors: Iterable[Meaning]) -> list[Meaning]:
    return [factor for factor in factors if not isinstance(factor, Times)]


def is_times(node: Meaning, sign: str) -> bool:
    return isinstance(node, Times) and node.text == sign


def is_builtin(node: Meaning, *names: str) -> TypeGuard[Builtin]:
    return isinstance(node, Builtin) and node.name in names


def integer(node: Meaning) -> int | None:
    match unwrapped(node):
        case Negative(operand) if (value := integer(operand)) is not None:
            return -value
        case Number(text) if text.isdecimal():
            return int(text)
    return None


def divisors(formulas: Iterable[Meaning]) -> set[str]:
    """The names that stand in a denominator, but for exponents, such as the p of (1/p)|u|^p."""
    nodes = list(walk_all(formulas))
    orders = [n.exponent for n in nodes if isinstance(n, Power)]
    orders += [order for n in nodes if isinstance(n, Norm) for order in n.formula]
    below = {name for n in nodes if isinstance(n, Inverse) for name in n.names()}
    return below.difference(*(order.names() for order in orders))


def called_functions(formula: Meaning) -> set[str]:
    return {node.function.name for node in formula.walk() if isinstance(node, Call)}
