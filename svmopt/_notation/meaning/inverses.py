"""A square under an inverse, gᵀM⁻¹g, as (Mv)ᵀv for a further variable v with Mv = g.

No matrix is inverted, so nothing is rounded, and M may be singular. The square may be written in
matrices, as αᵀG(HᵀH)⁻¹Gᵀα, or as a double sum, over x_iᵀR⁻¹x_j or the entries of K M⁻¹.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from svmopt._algebra import Kind, Name
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.conventions import KERNELS
from svmopt._notation.meaning.declarations import Declaration
from svmopt._notation.meaning.definitions import expanded, renamed
from svmopt._notation.meaning.outline import Outline
from svmopt._notation.meaning.quantifiers import ConstraintFamily
from svmopt._notation.meaning.reach import bound_letters, free_letters
from svmopt._notation.meaning.stacks import Unstacking, as_stack
from svmopt._notation.meaning.tree import Meaning, Ref, letter_of, unwrapped, without_times
from svmopt._notation.syntax.nodes import Add, Negative, Number, Product
from svmopt._notation.syntax.vocabulary import GREEK

_OF_MATRICES = tree.Transpose | tree.Tabulated


def without_inverses(outline: Outline) -> Outline:
    written = [outline.objective, *(one.body for one in outline.definitions.values())]
    if not outline.variables or not any(map(_inverted, tree.walk_all(written))):
        return outline
    objective = expanded(outline.objective, outline.definitions)
    known = [objective, *written, *(family.relation for family in outline.families)]
    names = {*outline.variables, *(name for node in known for name in node.names())}
    matrices = {*KERNELS, *(one.name for one in outline.declarations if _is_matrix(one))}
    solver = _Solver({Name.of(name).base for name in names}, matrices, outline.variables)
    objective = solver.of(objective)
    if not solver.equations:
        return outline
    stacks = Unstacking([*solver.equations], dict(outline.tables))
    objective, *sides = stacks.of([objective, *solver.equations.values()])
    rows = [row for side in sides for row in (as_stack(side) or tree.Stack((side,))).blocks]
    equations = (tree.chain(["="], row, Number("0", at=row.at)) for row in rows)
    return replace(
        outline,
        objective=objective,
        families=[*outline.families, *map(ConstraintFamily, equations)],
        variables=[*outline.variables, *solver.equations, *stacks.split.values()],
        declarations=[*outline.declarations, *(Declaration(Ref(n)) for n in stacks.split.values())],
        tables=stacks.tables,
        solutions=tuple(solver.equations),
    )


def _is_matrix(declaration: Declaration) -> bool:
    return len(declaration.sizes) == 2 or declaration.kind is Kind.SEMIDEFINITE


def _inverted(node: Meaning) -> Meaning | None:
    """M, if the node is M⁻¹."""
    node = unwrapped(node)
    return node.base if isinstance(node, tree.Power) and tree.integer(node.exponent) == -1 else None


@dataclass
class _Solver:
    """`equations` has Mv − g under the name of each v."""

    taken: set[str]
    matrices: set[str]
    variables: Sequence[str]
    equations: dict[str, Meaning] = field(default_factory=dict)

    def of(self, node: Meaning) -> Meaning:
        match node:
            case Product(factors) if found := self._in_matrices(_opened(factors)):
                return found
            case tree.Summation(tree.Summation(Product()) as inner):
                return self._in_indices(node, inner) or node.map(self.of)
        return node.map(self.of)

    def _place(self, factors: Sequence[Meaning]) -> tuple[int, Meaning] | None:
        """Where the inverse of a matrix stands, and that matrix."""
        for place, matrix in enumerate(map(_inverted, factors)):
            signs = (isinstance(n, _OF_MATRICES) for n in (matrix.walk() if matrix else ()))
            if matrix and (any(signs) or matrix.names() & {*self.matrices, "I"}):
                return place, matrix
        return None

    def _in_matrices(self, factors: list[Meaning]) -> Meaning | None:
        if (found := self._place(factors)) is None:
            return None
        place, matrix = found
        right = factors[place + 1 :]
        mirror = [_bare(_transposed(factor)) for factor in reversed(right)]
        for start in range(place - len(right), -1, -1):
            if right and [*map(_bare, factors[start : start + len(right)])] == mirror:
                square = self._square(_nested(right), factors[start + len(right) : place], matrix)
                return square and Product((*factors[:start], square), at=factors[0].at)
        return None

    def _in_indices(self, outer: tree.Summation, inner: tree.Summation) -> Meaning | None:
        letters, factors = bound_letters(outer) + bound_letters(inner), list[Meaning]()
        for factor in without_times(inner.body.children):
            if isinstance(factor, tree.Component) and len(factor.indices) == 2:
                i, j = (tree.Component(tree.Identity(), (k,), at=k.at) for k in factor.indices)
                factors += [tree.Transpose(i, at=i.at), *_opened([factor.operand]), j]
            else:
                factors.append(factor)
        if len(letters) != 2 or (found := self._place(factors)) is None:
            return None
        left, right = ([f for f in factors if letter in free_letters(f)] for letter in letters)
        middle = [factor for factor in factors[: found[0]] if not free_letters(factor)]
        swap = {letters[0]: Ref(letters[1])}
        mirrored = [renamed(node, swap) for node in (*left, *outer.ranges)]
        if Counter(map(_untransposed, mirrored)) != Counter([*right, *inner.ranges]):
            return None
        if len(left) + len(right) + len(middle) + 1 != len(factors):
            return None
        summed = replace(inner, body=Product(tuple(right), at=inner.at))
        return self._square(summed, middle, found[1])

    def _square(self, vector: Meaning, middle: list[Meaning], matrix: Meaning) -> Meaning | None:
        """gᵀ S M⁻¹ g, for the vector g and the middle factors S."""
        fixed = (node.names().isdisjoint(self.variables) for node in (matrix, *middle))
        if free_letters(vector) or free_letters(matrix) or not all(fixed):
            return None
        name = next(one for one in ("v", "w", "u", *GREEK) if one not in self.taken)
        self.taken.add(name)
        solution = Ref(name, at=matrix.at)
        image = tree.Paren(_applied(matrix, solution), at=matrix.at)
        self.equations[name] = Add((image, Negative(vector, at=vector.at)), at=matrix.at)
        factors = (tree.Transpose(image, at=image.at), _nested([*middle, solution]))
        return tree.Paren(Product(factors, at=image.at), at=image.at)


def _opened(factors: Sequence[Meaning]) -> list[Meaning]:
    """The factors, with K and M⁻¹ in the place of (K M⁻¹)."""
    found: list[Meaning] = []
    for factor in without_times(factors):
        inner = unwrapped(factor)
        is_open = isinstance(inner, Product) and _inverted(inner.factors[-1])
        found += without_times(inner.children) if is_open else [factor]
    return found


def _applied(matrix: Meaning, vector: Meaning) -> Meaning:
    """M v, with v multiplied into each term first, as stacked blocks need."""
    match unwrapped(matrix):
        case Add() | Negative() as terms:
            return terms.map(lambda term: _applied(term, vector))
        case Product(factors):
            *others, last = factors
            return _nested([*without_times(others), _applied(last, vector)])
        case one if isinstance(one, tree.Identity) or letter_of(one) == "I":
            return vector
    return _nested([matrix, vector])


def _nested(factors: Sequence[Meaning]) -> Meaning:
    """A (B (C v))."""
    first, *rest = factors
    if not rest:
        return first
    return tree.Paren(Product((first, _nested(rest)), at=first.at), at=first.at)


def _transposed(node: Meaning) -> Meaning:
    if tree.is_builtin(node, "diag") or letter_of(node) in KERNELS:
        return node
    return node.operand if isinstance(node, tree.Transpose) else tree.Transpose(node, at=node.at)


def _untransposed(node: Meaning) -> Meaning:
    return node.operand if isinstance(node, tree.Transpose) else node


def _bare(node: Meaning) -> Meaning:
    return unwrapped(node).map(_bare)
