"""How many indices each symbol has, written or not: w is a vector because of wᵀx_i."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from svmopt._algebra import Name
from svmopt._notation.meaning import tree
from svmopt._notation.meaning.conventions import is_bias, is_capital, most_indices
from svmopt._notation.meaning.reach import free_letters
from svmopt._notation.meaning.tree import Meaning, Ref, letter_of, name_of, unwrapped
from svmopt._notation.syntax.nodes import Add, Chain, Negative, Product, Times, relations_of

# The shapes of a term, from the narrowest to the widest.
SCALAR, COLUMN, ROW, MATRIX = range(4)


def infer_ranks(
    formulas: Sequence[Meaning],
    known: Mapping[str, int],
    variables: Collection[str],
    right_sides: bool = False,
) -> dict[str, int]:
    """The least ranks under which the formulas make sense. The first formula is a scalar.

    With `right_sides`, a Latin letter beside a vector is a vector too, as the b of Ax = b is.
    """
    written = most_indices(node for node in tree.walk_all(formulas) if isinstance(node, Ref))
    inference = _Inference(known, variables, {**written, **known}, right_sides)
    inference.settle(formulas)
    objective = list(formulas[0].walk())
    within = {
        name
        for n in objective
        if isinstance(n, tree.Norm | tree.Transpose | tree.Inner)
        for name in n.names()
    }
    outside = (node for node in objective if isinstance(node, Ref) and node.name not in within)
    inference.scalars = {
        use.name for use in outside if inference.ranks[use.name] == len(use.indices)
    }
    inference.spreads = True
    inference.settle(formulas)
    return inference.ranks


@dataclass
class _Inference:
    """Ranks only rise. Until `spreads`, a vector says nothing of the terms that are added to it."""

    known: Mapping[str, int]
    variables: Collection[str]
    ranks: dict[str, int]
    right_sides: bool
    scalars: Collection[str] = ()
    spreads: bool = False

    def settle(self, formulas: Sequence[Meaning]) -> None:
        before: dict[str, int] | None = None
        while before != self.ranks:
            before = dict(self.ranks)
            for root in formulas:
                self._shape(root)

    def _shape(self, node: Meaning) -> int:
        """The node's shape by the ranks so far. Finding it raises the ranks that it needs."""
        if isinstance(node, Ref):
            return _of_rank(self.ranks.get(node.name, 0) - len(node.indices))
        if isinstance(node, Product):
            return self._product(node)
        if isinstance(node, tree.Gram):
            sides = (not node.left.indices, not node.right.indices)
            return {(True, True): MATRIX, (True, False): COLUMN, (False, True): ROW}.get(
                sides, SCALAR
            )
        if isinstance(node, tree.Block):
            self._demand(node.operand, 1)
            return COLUMN
        shapes = [self._shape(child) for child in node.children]
        if isinstance(node, tree.Transpose | tree.Inner) or tree.is_builtin(node, "diag"):
            for child, shape in zip(node.children, shapes, strict=True):
                if shape == SCALAR:
                    self._demand(child, 1)
        match node:
            case Add() | Chain() | tree.Extreme():
                return self._elementwise(node, shapes)
            case tree.Summation(body, []) | tree.ExtremeOver(
                body, []
            ):  # over the entries of a vector
                if shapes[0] == SCALAR:
                    self._demand(body, 1)
            case (
                tree.Paren()
                | Negative()
                | tree.Abs()
                | tree.Inverse()
                | tree.Power()
                | tree.Builtin("sqrt" | "exp" | "log" | "ln" | "cosh")
                | tree.Summation()
                | tree.ExtremeOver()
            ):
                return shapes[0]
            case tree.Norm():
                self._norm(node, shapes[0])
            case tree.Transpose():
                return {ROW: COLUMN, MATRIX: MATRIX}.get(shapes[0], ROW)
            case tree.Tabulated(_, letters):
                return _of_rank(_rank(shapes[0]) + len(letters))
            case tree.Component(_, indices):
                return _of_rank(_rank(shapes[0]) - len(indices))
            case tree.Builtin("diag"):
                return COLUMN if shapes[0] == MATRIX else MATRIX
            case tree.Ones():
                return COLUMN
            case tree.Identity():
                return MATRIX
        return SCALAR

    def _norm(self, node: tree.Norm, shape: int) -> None:
        inside = unwrapped(node.operand)
        if free_letters(inside) or name_of(inside) == "b":
            return
        if node.order == "F" and isinstance(inside, Ref):
            self._demand(inside, 2)
        elif shape == SCALAR or all(isinstance(_core(term), Ref) for term in inside.children):
            for term in inside.terms if isinstance(inside, Add) else [inside]:
                if not self._shape(term) and Name.of(name_of(_core(term))).base not in ("b", "rho"):
                    self._demand(term, 1)

    def _elementwise(self, node: Meaning, shapes: list[int]) -> int:
        widest = max(shapes)
        if widest == SCALAR or not self.spreads or "in" in relations_of(node):
            return widest
        pairs = list(zip(node.children, shapes, strict=True))
        is_point = isinstance(node, Add) and any(
            shape and isinstance(_core(term), Ref) and free_letters(term) for term, shape in pairs
        )
        for core in (core for term, shape in pairs if shape == SCALAR for core in _cores(term)):
            free = core.name in self.variables and core.name not in self.scalars
            if widest == MATRIX:
                if is_capital(core.name) and not core.indices:
                    self._demand(core, 2)
            elif is_point or (free and not is_bias(core.name)) or self._is_right_side(core):
                self._demand(core, 1)
        return widest

    def _is_right_side(self, use: Ref) -> bool:
        is_latin = len(base := Name.of(use.name).base) == 1 and base.islower()
        is_data = use.name not in self.variables and use.name not in self.scalars
        return self.right_sides and is_latin and is_data and not use.indices

    def _product(self, node: Product[Meaning]) -> int:
        factors = tree.without_times(node.factors)
        shapes = [self._shape(factor) for factor in factors]
        for factor in factors:
            if name_of(factor) in self.variables and _dotted(node, factor, factor):
                self._demand(factor, 1)
        elementwise = any(tree.is_times(factor, "∘") for factor in node.factors)
        result = SCALAR
        for position, (factor, shape) in enumerate(zip(factors, shapes, strict=True)):
            later = shapes[position + 1 :]
            if shape == SCALAR and self._may_be_matrix(letter_of(factor)) and later:
                scales_ones = isinstance(factors[position + 1], tree.Ones)
                if result in (ROW, MATRIX) or (later[0] == COLUMN and not scales_ones):
                    self._demand(factor, 2)
                    shape = self._shape(factor)
            elif shape == SCALAR and result in (ROW, MATRIX) and not any(later):
                self._demand(factor, 1)
                shape = self._shape(factor)
            result = _times(result, shape, elementwise)
        if result == COLUMN and not elementwise:
            self._complete_inner_product(node, factors, shapes)
        return result

    def _may_be_matrix(self, letter: str) -> bool:
        return bool(letter) and is_capital(letter) and letter not in self.known

    def _complete_inner_product(
        self, node: Product[Meaning], factors: list[Meaning], shapes: list[int]
    ) -> None:
        """In w · x_i, one vector shows that the other is one too."""
        for position in (place for place, shape in enumerate(shapes) if shape == COLUMN):
            own = set(free_letters(factors[position]))
            for other in factors[max(0, position - 1) : position + 2]:
                cores = _cores(other)
                indices = {name_of(index) for core in cores for index in core.indices}
                weights = bool(own) and all(core.name in self.variables for core in cores)
                is_row = (
                    is_capital(name_of(other) or "-") and other is factors[position - 1]
                )  # H_i a
                data = not own and (is_row or _dotted(node, factors[position], other))
                is_vector = (weights and own.isdisjoint(indices)) or (data and indices)
                if is_vector and self._shape(other) == SCALAR:
                    self._demand(other, 1)

    def _demand(self, node: Meaning, rank: int) -> None:
        """Make the expression a vector or a matrix, by the likeliest of its symbols."""
        for core in _cores(node):
            if core.name not in self.known:
                self.ranks[core.name] = max(self.ranks[core.name], len(core.indices) + rank)


def _dotted(product: Product[Meaning], first: Meaning, second: Meaning) -> bool:
    triples = zip(product.factors, product.factors[1:], product.factors[2:], strict=False)
    return any(tree.is_times(dot, "·") and {u, v} == {first, second} for u, dot, v in triples)


def _cores(node: Meaning) -> list[Ref]:
    """For each term, the name that would carry its shape."""
    core = _core(node)
    if isinstance(core, Add | tree.Extreme):
        return [inner for term in core.children for inner in _cores(term)]
    return [core] if isinstance(core, Ref) else []


def _core(node: Meaning) -> Meaning:
    """The part that carries the shape: the ξ of −2Cξ/n."""
    match node:
        case tree.Paren(inner) | Negative(inner) | tree.Abs(inner) | tree.Summation(inner):
            return _core(inner)
        case Product(factors):
            return _core(
                next(f for f in reversed(factors) if not isinstance(f, tree.Inverse | Times))
            )
    return node


def _of_rank(rank: int) -> int:
    return SCALAR if rank <= 0 else COLUMN if rank == 1 else MATRIX


def _rank(shape: int) -> int:
    return {SCALAR: 0, MATRIX: 2}.get(shape, 1)


def _times(left: int, right: int, elementwise: bool) -> int:
    if SCALAR in (left, right) or (elementwise and left == right):
        return left or right
    if left == MATRIX:
        return right
    if right == MATRIX:
        return left
    return MATRIX if (left, right) == (COLUMN, ROW) else SCALAR
