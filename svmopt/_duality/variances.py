"""Give each sum of squares about a mean that mean as a variable: Σ(f_i − f̄)² = min_t Σ(f_i − t)².

Multiplied out, a variance is Σf_i² − (Σf_i)²/n, which does not show that it is convex. With t it
is a plain sum of squares, and needs no matrix over the samples.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import sympy

from svmopt._algebra import (
    NEGATIVE_WEIGHT,
    NEGATIVES,
    ONE,
    POSITIVE_WEIGHT,
    POSITIVES,
    SAMPLE,
    TOTAL_WEIGHT,
    Definition,
    Expr,
    Factor,
    Index,
    Kind,
    Problem,
    Square,
    Symbol,
    Term,
    as_squares,
    atom,
    constant,
    fresh,
    is_nonnegative,
    is_switch,
    product,
    restricted,
    sets,
    size,
    standard_indices,
    substitute_parameters,
    total,
)
from svmopt._algebra.squares import first_squares
from svmopt._duality.convexity import assumed
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.steps import Epigraph


@dataclass(frozen=True)
class _Scatter:
    """Σ_over shares · (form − its mean)², where the mean is taken along `index`.

    `members` is 1 on the set that the mean is of. With a free index of its own, it stands for
    several groups, each with its mean. `shares` are the samples' weights, which add up to `count`.
    """

    form: Expr
    index: Index
    over: tuple[Index, ...]
    members: Expr
    shares: Expr
    count: Expr

    @property
    def groups(self) -> tuple[Index, ...]:
        return tuple(self.members.free - {self.index})

    @property
    def mean(self) -> Expr:
        return (self.members * self.shares * self.form).summed([self.index]) / self.count

    @property
    def value(self) -> Expr:
        squares = (self.members * self.shares * self.form**2).summed([self.index])
        others = (index for index in self.over if index != self.index)
        return (squares - self.count * self.mean**2).summed((*others, *self.groups))

    def about(self, name: str) -> tuple[Definition, Expr]:
        """A variable for the mean, and the sum of squares about that variable."""
        indices = (*self.groups, *(index for index in self.over if index != self.index))
        symbol = Symbol(name, tuple(index.axis for index in indices))
        centre = (self.members * atom(symbol, *indices)).summed(self.groups)
        squares = self.members.summed(self.groups) * self.shares * (self.form - centre) ** 2
        names = dict(zip(indices, standard_indices(symbol.axes), strict=True))
        return Definition.of(symbol, self.mean.renamed(names)), squares.summed(self.over)


def name_means(smooth: Epigraph, unused: UnusedLetters) -> Epigraph:
    """In the objective, and in each inequality that holds only once."""
    problem = smooth.problem
    smooth, objective = _with_means(smooth, problem.objective * problem.sign, unused)
    constraints = []
    for constraint in problem.constraints:
        violation = constraint.violation
        if constraint.relation != "=" and not constraint.indices:
            smooth, violation = _with_means(smooth, violation, unused)
        change = violation - constraint.violation
        side = "lhs" if constraint.relation == "<=" else "rhs"
        constraints.append(replace(constraint, **{side: getattr(constraint, side) + change}))
    variables = smooth.problem.variables
    problem = Problem(problem.sense, variables, objective * problem.sign, tuple(constraints))
    return replace(smooth, problem=problem)


def _with_means(smooth: Epigraph, expr: Expr, unused: UnusedLetters) -> tuple[Epigraph, Expr]:
    """The expression about new variables, which are added to the problem's."""
    while found := min(_readings(expr, smooth.problem), key=lambda r: len(r[1].terms), default=()):
        scatters, expr = found
        for scatter, weight in scatters.items():
            mean, squares = scatter.about(unused.take("t", "c", "u"))
            expr += squares * weight
            smooth = replace(
                smooth,
                problem=replace(smooth.problem, variables=(*smooth.problem.variables, mean.symbol)),
                introduced=(*smooth.introduced, mean),
                assumptions=(
                    *smooth.assumptions,
                    *assumed(constant(weight), "the problem is convex"),
                ),
            )
    return smooth, expr


def _readings(expr: Expr, problem: Problem) -> Iterator[tuple[dict[_Scatter, sympy.Expr], Expr]]:
    """Each way to take weighted scatters out of the expression, with what is then left."""
    variables = problem.variables
    quadratic = expr.select(lambda term: term.degree(variables) == 2)
    axes = {index.axis for term in quadratic.terms for index in term.bound}
    axes = {axis for axis in axes if _products_of_sums(quadratic, axis)}
    found = as_squares(quadratic, variables) if axes else ((), expr)
    if found is not None and all(is_nonnegative(square.weight) for square in found[0]):
        return
    for axis in sorted(axes):
        for own in dict.fromkeys((quadratic, _counted(quadratic, problem))):
            for square in first_squares(own - _products_of_sums(own, axis), variables):
                for scatters in _partitions(square, axis, problem):
                    weights = _weights(scatters, square, own, found is None)
                    rest = own - total(scatter.value * w for scatter, w in weights.items())
                    rest = rest if own == quadratic else _counted(rest, problem)
                    if weights and _is_simpler(rest, own, axis, variables):
                        yield weights, expr - quadratic + rest


def _is_simpler(rest: Expr, whole: Expr, axis: str, variables: tuple[Symbol, ...]) -> bool:
    """Whether the rest is convex, or has fewer products of sums, which may be other scatters'."""
    left, before = (_products_of_sums(e, axis).coefficients.items() for e in (rest, whole))
    return left < before or as_squares(rest, variables) is not None


def _partitions(square: Square, axis: str, problem: Problem) -> Iterator[list[_Scatter]]:
    """The square's form about its mean over everything, each class, a subset, or each group."""
    index = next((index for index in square.over if index.axis == axis), None)
    if index is None or square.metric is not None:
        return
    shares = product(Factor(s, (index,)) for s in square.weight.symbols if s.kind is Kind.WEIGHT)
    is_weighted = shares != ONE

    def scatter(members: Expr, count: Expr | sympy.Expr, sign: Expr = ONE) -> _Scatter:
        form = restricted(square.form * sign, members if members.free <= {index} else ONE)
        varying = form.select(lambda term: any(index in f.indices for f in term.factors))
        return _Scatter(varying, index, square.over, members, shares, constant(count))

    along = [symbol for symbol in problem.symbols if symbol.axes[:1] == (axis,)]
    labels = [atom(symbol, index) for symbol in along if symbol.kind is Kind.LABEL]
    masks = (s for s in square.weight.symbols if s.kind is Kind.MEMBER and s.axes == (axis,))
    subsets = {atom(mask, index): size(mask.name) for mask in masks}
    for members, count in {ONE: TOTAL_WEIGHT if is_weighted else size(axis), **subsets}.items():
        yield from ([scatter(members, count, sign)] for sign in (ONE, *labels))
    labelled = atom(sets.LABELLED, index) if sets.LABELLED in along else ONE
    for y in labels:
        counts = zip((1, -1), _class_counts(is_weighted), strict=True)
        yield [scatter(labelled * (1 + y * sign) / 2, count) for sign, count in counts]
    for symbol in problem.symbols:
        if isinstance(symbol.rule, sets.Count) and symbol.rule.of in along:
            group = fresh(symbol.axes[0])
            yield [scatter(atom(symbol.rule.of, index, group), atom(symbol, group))]


def _weights(
    scatters: list[_Scatter], square: Square, quadratic: Expr, is_needed: bool
) -> dict[_Scatter, sympy.Expr]:
    """The weights that cancel the scatters' squared sums, or else all that the square has.

    Unless it `is_needed` to show convexity at all, no weight may take more than the square has.
    """
    scatters = [scatter for scatter in scatters if scatter.form]
    if not scatters:
        return {}
    unknowns = [sympy.Dummy() for _ in scatters]
    sums = [_products_of_sums(scatter.value, scatter.index.axis) for scatter in scatters]
    equations = [
        sum(u * own.coefficients.get(monomial, 0) for u, own in zip(unknowns, sums, strict=True))
        - quadratic.coefficients.get(monomial, 0)
        for monomial in dict.fromkeys(m for own in sums for m in own.coefficients)
    ]
    most = [restricted(square.weight, ONE if s.groups else s.members) / s.shares for s in scatters]
    limits = [scalar for limit in most if (scalar := limit.scalar) is not None]
    weights = next(iter(sympy.linsolve(equations, unknowns)), limits if is_needed else ())
    if not weights or len(limits) < len(most) or any(w.has(*unknowns) for w in weights):
        return {}
    for weight, limit in zip(weights, limits, strict=True):
        fits = is_nonnegative(constant(limit - weight))
        if is_nonnegative(constant(weight)) is False or not (fits or is_needed):
            return {}
    return {s: weight for s, weight in zip(scatters, weights, strict=True) if weight != 0}


def _products_of_sums(expr: Expr, axis: str) -> Expr:
    """The terms with two sums along the axis that no factor joins, as in (Σ_i f_i)(Σ_j f_j)."""

    def is_product(term: Term) -> bool:
        summed = {index for index in term.bound if index.axis == axis}
        links = [summed.intersection(factor.indices) for factor in term.factors] * len(summed)
        start = set(sorted(summed)[:1])
        return reduce(lambda own, link: own | link if own & link else own, links, start) != summed

    return expr.select(is_product)


def _class_counts(is_weighted: bool) -> tuple[sympy.Expr, sympy.Expr]:
    return (POSITIVE_WEIGHT, NEGATIVE_WEIGHT) if is_weighted else (POSITIVES, NEGATIVES)


def _counted(expr: Expr, problem: Problem) -> Expr:
    """With each sum that only counts, such as Σ_i y_i, as the sizes that it comes to: n₊ − n₋."""
    is_weighted = bool(problem.of_kind(Kind.WEIGHT))
    positives, negatives = _class_counts(is_weighted)
    counts = {s.rule.of: s for s in problem.symbols if isinstance(s.rule, sets.Count)}

    def count(term: Term, index: Index) -> Expr | None:
        own = [factor for factor in term.factors if index in factor.indices]
        marks = [factor for factor in own if factor.symbol.kind is not Kind.WEIGHT]
        if len(own) - len(marks) != (is_weighted and index.axis == SAMPLE):
            return None
        if any(factor.symbol.kind is Kind.LABEL for factor in marks):
            marks = [factor for factor in marks if factor.symbol != sets.LABELLED]
        match marks:
            case [Factor(Symbol(kind=Kind.LABEL))]:
                return constant(positives - negatives)
            case [Factor(symbol, (_,)) as mark] if is_switch(mark):
                return constant(size(symbol.name))
            case [Factor(symbol, (member, group))] if member == index and symbol in counts:
                return atom(counts[symbol], group)
        return None

    def simplified(term: Term) -> Expr:
        for index in term.bound:
            if (number := count(term, index)) is not None:
                factors = tuple(f for f in term.factors if index not in f.indices)
                bound = tuple(other for other in term.bound if other != index)
                (own,) = number.terms
                scale = term.coefficient * own.coefficient
                return simplified(Term(scale, (*factors, *own.factors), bound))
        return Expr([term])

    result = total(simplified(term.opened()) for term in expr.terms)
    if result.parameters.isdisjoint((positives, negatives)):
        return result
    whole = TOTAL_WEIGHT if is_weighted else size(SAMPLE)
    labelled = size(sets.LABELLED.name) if sets.LABELLED in problem.symbols else whole
    return substitute_parameters(result, {labelled: positives + negatives})
