"""Stage 6: put the kernel for x_iᵀx_j, where the features occur in no other way."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from svmopt._algebra import (
    FEATURE,
    SAMPLE,
    Definition,
    Expr,
    Factor,
    Kind,
    Problem,
    Symbol,
    Term,
    entry,
    map_factors,
    map_inside,
    standard_indices,
    substitute,
    total,
)
from svmopt._duality.linear import without_matrix
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.steps import Dual, Obstacle, Pairing
from svmopt._errors import TooLargeError


def kernel_symbol(problem: Problem, unused: UnusedLetters) -> Symbol:
    if own := problem.of_kind(Kind.KERNEL):
        return own[0]
    return Symbol(unused.take("K", "G"), (SAMPLE, SAMPLE), Kind.KERNEL)


def kernel_dual(dual: Dual | Obstacle, kernel: Symbol, unused: UnusedLetters) -> Dual | Obstacle:
    if isinstance(dual, Obstacle):
        return dual
    by_coordinate = any(FEATURE in constraint.axes for constraint in dual.statement.constraints)
    if not by_coordinate and (_vectors(dual) or not dual.is_quadratic):
        with suppress(TooLargeError):
            if isinstance(found := in_kernel(_in_samples(dual, unused), kernel), Dual):
                return found
    return in_kernel(dual, kernel)


def in_kernel(dual: Dual, kernel: Symbol) -> Dual | Obstacle:
    """The dual with the kernel for every inner product, if that leaves no features."""
    rewritten = partial(with_kernel, kernel=kernel)
    for constraint in dual.statement.constraints:
        if _on_features(rewritten(constraint.violation)):
            return Obstacle("The constraint {term} needs the features themselves.", constraint)
    if term := _on_features(rewritten(dual.statement.objective)):
        return Obstacle("The term {term} needs the features themselves.", term)
    for definition in dual.solved:
        if FEATURE in definition.symbol.axes and expansion(definition) is None:
            return Obstacle("{term} is no combination of the samples.", definition.value)
    return replace(
        dual,
        problem=dual.problem.map(rewritten),
        statement=dual.statement.map(rewritten),
        value=rewritten(dual.value),
        prices=tuple(Pairing(p.multiplier, p.constraint.map(rewritten)) for p in dual.prices),
    )


def _vectors(dual: Dual) -> list[Symbol]:
    """The multipliers that lie in the feature space, as that of Σ_k w_k = 0 does."""
    return [v for v in dual.statement.variables if v.axes == (FEATURE,) and not _stays(v, dual)]


def _stays(variable: Symbol, dual: Dual) -> bool:
    """Whether it is a variable of the primal, which a price gives back."""
    prices = {price.multiplier for price in dual.prices}
    return any(d.symbol == variable and prices & set(d.value.symbols) for d in dual.recovery)


def _in_samples(dual: Dual, unused: UnusedLetters) -> Dual:
    """The statement, with each such multiplier as a sum of the samples.

    A part that is orthogonal to every sample could only lower the objective, or use up a bound.
    """
    statement, solved = dual.statement, dual.solved
    features = statement.of_kind(Kind.FEATURES)
    for vector in _vectors(dual) if features else ():
        shares, sample = Symbol(unused.take("beta"), (SAMPLE,)), entry(features[0])
        new = Definition.of(vector, (entry(shares) * sample).summed(standard_indices(shares.axes)))
        variables = (*(variable for variable in statement.variables if variable != vector), shares)
        change = partial(_substituted, definition=new)
        statement = replace(statement.map(change), variables=variables)
        solved = (*(replace(d, value=change(d.value)) for d in solved), new)
    return replace(
        dual,
        problem=statement,
        statement=statement,
        value=statement.objective,
        prices=(),
        solved=solved,
        is_quadratic=False,
    )


def _substituted(expr: Expr, definition: Definition) -> Expr:
    return substitute(expr, definition)


def with_kernel(expr: Expr, kernel: Symbol) -> Expr:
    """Replace each Σ_a x_ia x_ja by K_ij, under a root too, and leave other features."""
    if any(symbol.function for symbol in expr.symbols):
        inner = partial(with_kernel, kernel=kernel)
        expr = total(map_factors(term, lambda f: map_inside(f, inner)) for term in expr.terms)
    terms = []
    for coefficient, factors, bound in expr.terms:
        for index in bound:
            pair = [f for f in factors if index in f.indices]
            is_inner_product = sum(f.power for f in pair) == 2 and all(map(_is_feature, pair))
            if index.axis == FEATURE and is_inner_product:
                samples = (pair[0].indices[0], pair[-1].indices[0])
                factors = (*(f for f in factors if f not in pair), Factor(kernel, samples))
                bound = tuple(other for other in bound if other != index)
        terms.append(Term(coefficient, factors, bound))
    return Expr(terms)


def expansion(definition: Definition) -> Definition | None:
    """The c of w = Σ_j c_j x_j, as a symbol with a sample axis in place of the feature axis."""
    axes = definition.symbol.axes
    if axes.count(FEATURE) != 1 or SAMPLE in axes:
        return None
    feature = definition.indices[axes.index(FEATURE)]
    symbol = Symbol(definition.symbol.name, tuple(SAMPLE if a == FEATURE else a for a in axes))
    sample = standard_indices(symbol.axes)[axes.index(FEATURE)]
    coefficients = without_matrix(definition.value, Kind.FEATURES, feature, sample)
    return None if coefficients is None else Definition.of(symbol, coefficients)


def _is_feature(factor: Factor) -> bool:
    return factor.symbol.kind is Kind.FEATURES and factor.power > 0


def _on_features(expr: Expr) -> Expr:
    return expr.select(lambda term: any(FEATURE in s.axes for s in Expr([term]).symbols))
