"""What a problem asks of each sample, or of each pair, in its constraints and squared losses."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import sympy

from svmopt._algebra import (
    QUERY,
    SAMPLE,
    Constraint,
    Definition,
    Expr,
    Factor,
    Index,
    Kind,
    Problem,
    Symbol,
    Term,
    as_squares,
    atom,
    atoms,
    cases,
    derivative,
    is_nonnegative,
    product,
    sets,
    substitute,
    support,
    total,
)
from svmopt._algebra.sources import TARGETS
from svmopt._duality.composition import atoms_of, call_of
from svmopt._duality.linear import holding, solve_for, variables_in


@dataclass(frozen=True)
class Demand:
    """Where `where` is 1, the problem wants `value` ≥ 0, or wants it to be 0 if `is_tight`.

    The sample is QUERY. Its slacks are left out of the value.
    """

    value: Expr
    where: Expr
    is_tight: bool = False

    def map(self, value: Expr) -> "Demand":
        return replace(self, value=value)

    def by_case(self, *kinds: Kind) -> Iterator[tuple[tuple[int, ...], "Demand"]]:
        """The demand for each value of its labels or other switches of these kinds."""
        both = (self.value, self.where)
        switches = {f for case in cases(*both) for f, _ in case.values if f.symbol.kind in kinds}
        for case in cases(product(switches)):
            if where := case.apply(self.where):
                own = replace(self, value=case.apply(self.value), where=where * case.where)
                yield tuple(value for _, value in case.values), own


@dataclass(frozen=True)
class Demands:
    """Those of a smooth problem. Unlabelled rows and further points make none."""

    problem: Problem

    @cached_property
    def _constraints(self) -> list[Demand]:
        return list(map(self._demand, self.problem.constraints))

    def _demand(self, constraint: Constraint) -> Demand:
        """An equality that names the argument of a monotone loss asks for a small loss."""
        for call in map(call_of, atoms_of(self.problem)) if constraint.relation == "=" else ():
            for variable in (v for each in call.arguments for v in variables_in(each.form)):
                if call.growth and (named := solve_for(constraint.violation, variable)):
                    return Demand(named.value * -call.growth, constraint.where)
        return Demand(-constraint.violation, constraint.where, constraint.relation == "=")

    @cached_property
    def _squares(self) -> list[Demand]:
        problem = self.problem
        found = as_squares(problem.objective * problem.sign, problem.variables, shifted=True)
        squares = (square for square in (found[0] if found else ()) if square.metric is None)
        return [Demand(square.form, support(square.weight), True) for square in squares]

    @cached_property
    def by_constraints(self) -> list[Demand]:
        return list(_on_one_sample(self._constraints))

    @cached_property
    def by_squares(self) -> list[Demand]:
        return list(_on_one_sample(self._squares))

    def in_turn(self) -> Iterator[list[Demand]]:
        """The demands on one sample, from the plainest evidence of a score to the least plain."""
        yield self.by_constraints
        yield self.by_squares
        yield list(_on_one_sample(self._with_scores_put_in()))
        yield list(filter(None, map(_inside_sum, self._constraints + self._squares)))
        yield list(self._of_likelihood())

    def _of_likelihood(self) -> Iterator[Demand]:
        """In Σ log(1 + exp f_i) − y_i f_i, only the term that is linear in f has the label."""
        gain = self.problem.objective * -self.problem.sign
        labels = self.problem.of_kind(Kind.LABEL, Kind.CLASSES) if atoms_of(self.problem) else ()
        for label, demand in itertools.product(labels, self.by_constraints):
            indices = (QUERY, *(demand.value.free - {QUERY}))
            if tuple(index.axis for index in indices) == label.axes:
                slope = derivative(holding(gain, label), label, indices)
                factor = atoms.proportion(slope, demand.value)
                if factor and (sign := next((s for s in (1, -1) if is_nonnegative(factor * s)), 0)):
                    score = demand.value * sign
                    own = (score * atom(label, *indices)).summed(indices[1:])
                    yield Demand(own - score if indices[1:] else own, demand.where)

    def on_pairs(self) -> list[Demand]:
        """These keep their own indices: one of pairs, or two of samples."""
        for demands in (self._constraints, self._squares):
            found = [demand for demand in demands if _is_on_pairs(demand)]
            if found:
                return found
        return []

    def _with_scores_put_in(self) -> list[Demand]:
        """The demands with wᵀx_i + b for z_i, where an equality only gives the score a name."""
        names: list[Definition] = []
        for demand in self._constraints:
            factors = (f for term in demand.value.terms for f in term.factors)
            own = {f.symbol for f in factors if set(f.indices) == demand.value.free}
            named = [symbol for symbol in own if symbol.kind is Kind.VARIABLE]
            if demand.is_tight and len(named) == 1 and not demand.value.has(*TARGETS):
                names += filter(None, [solve_for(demand.value, named[0])])
        demands = self._constraints + self._squares if names else []
        return [demand.map(substitute(demand.value, *names)) for demand in demands]


def _on_one_sample(demands: list[Demand]) -> Iterator[Demand]:
    for value, where, is_tight in ((d.value, d.where, d.is_tight) for d in demands):
        samples = [index for index in value.free if index.axis == SAMPLE]
        if len(samples) == 1:
            value, where = (labelled(e.renamed({samples[0]: QUERY}), QUERY) for e in (value, where))
            value = value.select(lambda term: not at(term, QUERY, Kind.VARIABLE))
            if where and reads_sample(value):
                yield Demand(value, where, is_tight)


def _is_on_pairs(demand: Demand) -> bool:
    axes = [index.axis for index in demand.value.free]
    is_paired = axes == [SAMPLE, SAMPLE] or (len(axes) == 1 and sets.is_pair_axis(axes[0]))
    return is_paired and any(map(_is_input, demand.value.symbols))


def _inside_sum(demand: Demand) -> Demand | None:
    """The residual y − f of a demand on Σ_i x_i (y_i − f_i), such as the Dantzig selector's."""
    targets = [symbol for symbol in demand.value.symbols if symbol.kind is Kind.TARGET]
    if len(targets) != 1 or any(index.axis == SAMPLE for index in demand.value.free):
        return None
    weight = derivative(demand.value, targets[0], (QUERY,))
    if len(weight.terms) != 1 or weight.terms[0].bound or not features_of(weight):
        return None
    residual = []
    for term in demand.value.terms:
        peeled = _peeled(term.opened(), weight.terms[0].factors)
        if peeled is not None:
            residual.append(peeled)
        elif Expr([term]).has(Kind.FEATURES, Kind.KERNEL):
            return None
    return Demand(total(residual), demand.where, True)


def _peeled(term: Term, weight: tuple[Factor, ...]) -> Expr | None:
    """u_QUERY, if the term is Σ_i weight_i u_i."""
    for sample in (index for index in term.bound if index.axis == SAMPLE):
        factors = [factor.renamed({sample: QUERY}) for factor in term.factors]
        if all(factor in factors for factor in weight):
            rest = tuple(factor for factor in factors if factor not in weight)
            found = Expr([Term(term.coefficient, rest, tuple(set(term.bound) - {sample}))])
            if found.free <= {QUERY}:
                return found
    return None


def labelled(expr: Expr, sample: Index) -> Expr:
    """The expression where this sample is one of the data's own rows."""
    terms = []
    for term in expr.terms:
        sources = [f for f in term.factors if f.symbol.is_source and f.indices == (sample,)]
        if all(factor.symbol == sets.rows_of("labelled") for factor in sources):
            terms.append(term._replace(factors=tuple(f for f in term.factors if f not in sources)))
    return Expr(terms)


def at(term: Term, index: Index, *kinds: Kind) -> list[Factor]:
    return [f for f in term.factors if f.symbol.kind in kinds and index in f.indices]


def _is_input(symbol: Symbol) -> bool:
    """Whether it is the samples' features, under any map, or their kernel."""
    return isinstance(symbol.rule, sets.Image) or symbol.kind in (Kind.FEATURES, Kind.KERNEL)


def features_of(expr: Expr, sample: Index = QUERY) -> Expr:
    """The terms that hold the sample's features, or its kernel."""
    return expr.select(
        lambda term: any(_is_input(f.symbol) and sample in f.indices for f in term.factors)
    )


def reads_sample(expr: Expr) -> Expr:
    """The terms in which variables meet the sample's features, or its row of a bound matrix."""

    def reads(term: Term) -> bool:
        rows = [f for f in at(term, QUERY, Kind.DATA, Kind.SEMIDEFINITE) if len(f.indices) > 1]
        return bool(features_of(Expr([term])) or (rows and learnt(Expr([term]))))

    return expr.select(reads)


def learnt(expr: Expr) -> Expr:
    return expr.select(lambda term: Expr([term]).has(Kind.VARIABLE))


def constant_of(expr: Expr) -> Expr:
    """The part that holds only numbers and parameters."""
    return expr.select(lambda term: not term.factors)


def shared(first: Expr, second: Expr) -> Expr:
    """The summands that both have: wᵀx + b of wᵀx + b − 1 and wᵀx + b + 1."""
    terms = []
    for term in first.terms:
        other = second.coefficients.get(term.monomial, sympy.S.Zero)
        both = set(sympy.Add.make_args(term.coefficient)) & set(sympy.Add.make_args(other))
        terms.append(term._replace(coefficient=sympy.Add(*both)))
    return Expr(terms)


def ratio(first: Expr, second: Expr) -> sympy.Expr | None:
    """The coefficient c for which first = c · second, if there is one."""
    if not (first and second) or second.terms[0].monomial not in first.coefficients:
        return None
    factor = first.coefficients[second.terms[0].monomial] / second.terms[0].coefficient
    return factor if first == second * factor else None


def is_upright(expr: Expr, sample: Index = QUERY) -> bool:
    """Whether the features come with a plus, as authors write a score."""
    leading = (features_of(expr, sample) or expr).terms[0]
    return not leading.coefficient.could_extract_minus_sign()
