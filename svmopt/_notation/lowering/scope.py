"""A problem's formulas read together: the roles and axes of their symbols, and their lowering."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import sympy

from svmopt._algebra import (
    CLASS,
    ZERO,
    Constraint,
    Expr,
    Kind,
    Letters,
    Relation,
    Symbol,
    atoms,
    parameter,
    sets,
    size,
    substitute_parameters,
)
from svmopt._errors import UnsupportedError
from svmopt._notation.lowering.axes import Span
from svmopt._notation.lowering.classification import Classification
from svmopt._notation.lowering.conditions import span_of
from svmopt._notation.lowering.ends import INFINITY, require_finite, without_infinity
from svmopt._notation.lowering.expressions import Lowering
from svmopt._notation.lowering.extents import resolve_extents
from svmopt._notation.lowering.letters import letters_of
from svmopt._notation.lowering.spans import Layout
from svmopt._notation.lowering.tensors import Tensor, elementwise
from svmopt._notation.meaning.outline import Outline
from svmopt._notation.meaning.preparation import Preparation
from svmopt._notation.meaning.quantifiers import ConstraintFamily
from svmopt._notation.meaning.reach import bound_letters, free_letters
from svmopt._notation.meaning.search import Reading
from svmopt._notation.meaning.tree import ForAll, GroupOf, Meaning, Ref, divisors, sides_of
from svmopt._notation.syntax.nodes import relations_of
from svmopt._notation.tex.source import ReadingError

RELATIONS: Mapping[str, Relation] = {
    **dict.fromkeys(("<=", "<", "⪯"), "<="),
    **dict.fromkeys((">=", ">", "⪰"), ">="),
    **dict.fromkeys(("=", ":="), "="),
}
Link = Callable[[], Constraint]


class ProblemScope:
    """One reading of an outline. Making it raises `ReadingError` if the uses do not agree.

    The formulas are prepared and their symbols classified. Lowering them unites the axes, and
    once those are settled, `objective` and each family's constraints in `families` are built.
    """

    def __init__(self, outline: Outline, reading: Reading, plain: bool = False) -> None:
        self.reading = reading
        self._prepared = Preparation(outline, reading, plain)
        stated = [replace(d, member=self._prepared.further(d.member)) for d in outline.declarations]
        paired = self._prepared.pairs.indexed
        self._declarations = [
            d for d in stated if isinstance(d.member, Ref) and d.name not in paired
        ]
        self._symbols = Classification(outline, self._prepared, self._declarations, reading)
        self.table, self.names = self._symbols.table, self._symbols.names
        self.unlisted, self.table.takes_atoms = self._symbols.unlisted, not plain

        for declared in (d for d in self._declarations if d.from_zero):
            if plain or self.table.kinds.get(declared.name) is not Kind.LABEL:
                raise ReadingError("Only class labels can lie in {0, 1}.", declared.member.at)
            self.table.from_zero.add(declared.name)
            reading.note(
                f"{declared.name} in {{0, 1}} is written (1 + y)/2, for y = ±1.", declared.member.at
            )

        written, *families = self._prepared.formulas
        objective = Lowering(self.table, {}).tensor(written)
        links = [self._links(family) for family in families]
        for declared in stated:  # t_i ∈ {1, …, T}
            if isinstance(declared.member, GroupOf) and any(declared.sizes):
                span = Span(sympy.S.One, parameter(declared.sizes[0]))
                self.table.add_span(self.table.groups(declared.member.letter)[1].part(), span, 0)
        self._settle(outline)
        self.objective = _scalar(objective, written.at)
        self.families = [[link() for link in own] for own in links]
        self.letters: Letters = letters_of(self.table, self._layout.subsets, self._maps)

    @property
    def variables(self) -> tuple[Symbol, ...]:
        names = (name for name, kind in self.table.kinds.items() if kind is Kind.VARIABLE)
        return tuple(self.table.symbol(name, self._symbols.first_use[name]) for name in names)

    def expression(self, node: Meaning, *, free: bool = False) -> Expr:
        """A scalar. It may have free indices if `free`, and they are named by their letters."""
        node = self._prepared.further(node)
        letters = free_letters(node) if free else []
        slots = {letter: self.table.slot(letter, node.at, free=True) for letter in letters}
        tensor = Lowering(self.table, slots).tensor(node)
        self._resolve()
        return _scalar(tensor, node.at)

    def constraints(self, family: ConstraintFamily) -> list[Constraint]:
        """One constraint for each link of a chain that stands beside the problem."""
        links = self._links(self._prepared.further(self._prepared.quantified(family)))
        self._resolve()
        return [link() for link in links]

    def _settle(self, outline: Outline) -> None:
        table = self.table
        self._declare_sizes()
        self._symbols.find_points()
        self._maps = self._symbols.feature_maps()
        scalars = [name for name in self.names if name not in table.kinds]
        per_group = {n: by for n, by in self._prepared.groups.counts.items() if n in scalars}
        scalars = [name for name in scalars if name not in per_group]
        table.settle(scalars, divisors(self._prepared.formulas) - per_group.keys())
        for name, letter in per_group.items():
            groups = size(CLASS if letter == "y" else sets.group_axis(letter))
            table.counts[parameter(name)] = table.sample_count() / groups
            self.reading.note(f"{name} is read as the mean number of samples in a group.", 0)
        spans = ((span_of(written), sign) for written, sign in outline.classes)
        self._layout = Layout(table, {span: sign for span, sign in spans if span}, outline.prose)
        self._resolve()

    def _resolve(self) -> None:
        self._layout.read()
        resolve_extents(self.table, self._layout.subsets)

    def _declare_sizes(self) -> None:
        table = self.table
        for declaration in self._declarations:
            axes = table.axes.get(declaration.name, ())
            if declaration.kind is Kind.CLASSES:
                axes = (table.named[CLASS],)
            for axis, length in zip(reversed(axes), reversed(declaration.sizes), strict=False):
                letters = length.split("+")
                if length and (not letters[1:] or table.sizes.keys() & set(letters)):
                    span = Span(sympy.S.One, sympy.Add(*map(parameter, letters)))
                    is_free = declaration.name in table.points or not axis.extent.is_stated
                    table.add_span(axis if is_free else axis.part(), span, declaration.member.at)

    def _links(self, family: Meaning) -> list[Link]:
        assert isinstance(family, ForAll)
        relation = family.body
        slots = [self.table.slot(one, relation.at, free=True) for one in bound_letters(family)]
        inner, where = Lowering(self.table, {}).under(family.ranges, slots)
        sides = [inner.tensor(side) for side in sides_of(relation)]
        return [
            _link(sides[place : place + 2], written, where, sides_of(relation)[place].at)
            for place, written in enumerate(relations_of(relation))
        ]


def _scalar(tensor: Tensor, at: int) -> Expr:
    if tensor.axes:
        raise ReadingError(
            "This is a vector, where one number is needed. Sum its entries, as in 1^T v, "
            "add a missing index, or rename a scalar that shares a vector's letter.",
            at,
        )
    return atoms.recognised(require_finite(tensor.entry(), at))


def _link(pair: list[Tensor], written: str, where: Callable[[], Expr], at: int) -> Link:
    if written not in RELATIONS:
        raise ReadingError(f"A constraint cannot use {written}. Use ≤, ≥ or =.", at)
    shape = elementwise(lambda _: ZERO, pair, at)
    if written in ("⪯", "⪰") and len(shape.axes) == 2:
        raise ReadingError(
            "A semidefinite constraint is not supported. Use ≥ if it is meant entry by entry.",
            at,
            UnsupportedError,
        )

    def constraint() -> Constraint:
        indices = shape.indices(at)
        lhs, rhs = (atoms.recognised(side.entry(*indices[: len(side.axes)])) for side in pair)
        made = Constraint(lhs, RELATIONS[written], rhs, where() * shape.mask(indices))
        own = {index.axis for index in made.indices if index not in indices}
        if any(index.axis in own for index in indices):
            raise ReadingError(
                "This mixes a whole vector with single entries. Give every vector its "
                "index, or none; a scalar needs a letter of its own.",
                at,
            )
        if made.relation == "=":
            return made.map(lambda side: require_finite(side, at))
        finite = without_infinity(made.violation, at)[1]
        made = made.map(lambda side: substitute_parameters(side, {INFINITY: sympy.S.Zero}))
        return replace(made, where=made.where * finite)

    return constraint
