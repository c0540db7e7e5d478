"""What is said about a formula that is well formed but cannot be used."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from svmopt._algebra import Expr
from svmopt._errors import InputError, NotationError, UnsupportedError
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.conventions import SIZES
from svmopt._notation.meaning.tree import Meaning, Ref, letter_of, name_of, unwrapped
from svmopt._notation.syntax.nodes import Add, Chain, Negative, Number, PlusMinus, Product, Times
from svmopt._notation.tex.source import ReadingError

_SCOPE = "Terms may be polynomials, maxima, norms, powers, logarithms and exponentials."


@dataclass(frozen=True)
class Refusal:
    """A message in which {term} is a sketch of the node at fault, and {name} is its name."""

    template: str
    kind: type[InputError] = NotationError

    def of(self, node: Meaning, at: int | None = None, **details: object) -> ReadingError:
        message = self.template.format(term=_term(node), name=name_of(node) or "This", **details)
        return ReadingError(message, node.at if at is None else at, self.kind)


_beyond = partial(Refusal, kind=UnsupportedError)

UNSUPPORTED = _beyond("The {what} in {term} is not supported. " + _SCOPE)
PLUS_MINUS = _beyond("± is not supported. Write each sign as a line of its own.")
NUCLEAR_NORM = _beyond("The nuclear norm {term} needs a semidefinite cone, which is not supported.")
UNKNOWN_NORM = _beyond(
    "{term} is not supported. Use a p-norm with p ≥ 1; for a matrix R ⪰ 0, write sqrt(v^T R v); "
    "and write a mixed norm as a sum of norms."
)
MATRIX_POWER = _beyond(
    "{term} is a power or inverse of a matrix. Write the product out, or give the result a name "
    "and supply it with the {bind} option."
)
MISPLACED = Refusal("{term} cannot stand here. " + _SCOPE)
LIST = Refusal(
    "A list cannot stand here. Write a sum over an index, or ⟨u, v⟩ for an inner product. A "
    "stacked vector can stand in a product or a squared norm; elsewhere write it term by term."
)
FREE_INDEX = Refusal(
    "The index {term} is free here, and an objective is one number. Sum over it with "
    "\\sum_{term}, with brackets around what is summed."
)
PRIMED_NUMBER = Refusal(
    "This is a number, which has no transpose. If the prime marks another parameter, give that a "
    "name of its own, such as C_2."
)
INDEX_AS_VALUE = Refusal(
    "{name} is an index, but is used as a number here. Write it as a subscript, as in x_{name}, "
    "with braces if there are two."
)
NOT_AN_INDEX = Refusal("{term} cannot be an index. Use a letter, j - 1, or y_i.")
CLASS_AS_NUMBER = Refusal(
    "{name} names a class elsewhere, so it cannot be computed with. "
    "Y_{{ik}} is 1 where sample i has class k, and else 0."
)
TOO_MANY_INDICES = Refusal(
    "{name} has {count} indices here, but takes {rank}. If these are two symbols, rename one."
)
TOO_FEW_INDICES = Refusal("{name} lacks {rank} indices here. Write them out.")
UNEVEN_INNER_PRODUCT = Refusal("The two sides of {term} differ in shape. Check them.")
TWO_COLUMNS = Refusal(
    "In {term}, a column vector is followed by another vector or a matrix. "
    "Write u^T v for the inner product, or u ∘ v for the product entry by entry."
)
LONE_MAXIMUM = Refusal("This max or min has one argument and no index. Write max(0, u), or max_k.")
NOTHING_SUMMED = Refusal("This sum has no index. Write one under it, as in \\sum_i.")

_CIRCUMFIX: dict[type, str] = {
    tree.Norm: "‖{}‖",
    tree.Abs: "|{}|",
    tree.Inner: "⟨{}⟩",
    tree.Paren: "({})",
    Negative: "-{}",
    tree.Transpose: "{}^T",
    tree.Inverse: "{}^-1",
}


def sketch(node: Meaning) -> str:
    """The term in a few characters, so that a message can name it."""
    parts = [sketch(child) for child in node.children]
    match node:
        case Ref(name):
            return name.partition("#")[0] + ("_" + "".join(parts) if parts else "")
        case Add() | Product():
            return (" + " if isinstance(node, Add) else " ").join(parts).replace("+ -", "- ")
        case tree.Power():
            return "^".join(parts)
        case _ if type(node) in _CIRCUMFIX:
            order = (
                f"_{node.order}" if isinstance(node, tree.Norm | tree.Inner) and node.order else ""
            )
            inside = parts[:1] if isinstance(node, tree.Norm) else parts
            return _CIRCUMFIX[type(node)].format(", ".join(inside)) + order
        case tree.Summation():
            parts = parts[:1]
        case tree.Binder(_, letters):
            listed = ", ".join(parts[1 : 1 + len(letters)])
            parts[1 : 1 + len(letters)] = [f"list({listed})" if letters else "list"]
    return f"{_heading(node)}({', '.join(parts)})" if parts else _heading(node)


def _heading(node: Meaning) -> str:
    match node:
        case (
            Number(text)
            | Times(text)
            | tree.Builtin(text)
            | tree.Listing(text)
            | tree.Call(Ref(text))
        ):
            return text
        case tree.Extreme(sense) | tree.ExtremeOver(sense=sense):
            return sense
        case tree.Summation(mean=mean):
            return "mean" if mean else "sum"
        case Chain(relations):
            return " ".join(relations)
        case tree.Reals(_, sign) if sign:
            return sign
    other = {PlusMinus: "plus_minus", tree.Tabulated: "array"}
    return other.get(type(node), type(node).__name__.lower())


def _term(node: Meaning) -> str:
    text = sketch(node)
    return text if len(text) <= 60 else f"{text[:59]}…"


def divisor(node: Meaning, value: Expr) -> ReadingError:
    advice = "Only parameters and single data values can be divided by." if value else "It is zero."
    return ReadingError(f"Cannot divide by {_term(unwrapped(node.children[0]))}. {advice}", node.at)


def misplaced(node: Meaning) -> ReadingError:
    if isinstance(node, PlusMinus):
        return PLUS_MINUS.of(node)
    return (LIST if isinstance(node, tree.Listing | tree.Stack) else MISPLACED).of(node)


def check_division(node: Product[Meaning], symbols: Collection[str]) -> None:
    """`1/2C` is 1/(2C) to some and C/2 to others. `1/2 C` and `1/2 w^T w` are clear."""
    for first, second in pairwise(node.factors):
        if isinstance(first, tree.Inverse) and first.slash:
            letter = letter_of(second.base if isinstance(second, tree.Power) else second)
            close = not second.spaced or isinstance(first.operand, Ref) or letter in SIZES
            is_bare = not isinstance(first.operand, tree.Paren)
            if letter and letter not in symbols and close and is_bare:
                one, two = _term(first.operand), _term(second)
                raise ReadingError(
                    f"a/{one} {two} has two readings. Write a/({one} {two}) or (a/{one}) {two}.",
                    second.at,
                )
