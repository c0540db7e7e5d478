"""Split a symbolic decision function into the parts that a machine holds as numbers."""

from dataclasses import dataclass
from functools import lru_cache

from svmopt._algebra import (
    FEATURE,
    QUERY,
    SAMPLE,
    Expr,
    Factor,
    Index,
    Kind,
    Term,
    fresh,
    total,
)

# The free indices of `DecisionParts.weights` and `DecisionParts.expansion`.
WEIGHT_INDEX, EXPANSION_INDEX = fresh(FEATURE), fresh(SAMPLE)


@dataclass(frozen=True)
class DecisionParts:
    """f = offset + curvature · K(x, x) + Σ_a weights_a x_a + Σ_j expansion_j K(x_j, x).

    `outputs` are the free indices, such as the class if there is an f for each class.
    """

    offset: Expr
    curvature: Expr
    weights: Expr
    expansion: Expr
    outputs: tuple[Index, ...]


@lru_cache(maxsize=256)
def decision_parts(decision: Expr | None) -> DecisionParts | None:
    """None if there is no decision function, or it needs more of a sample than its features."""
    if decision is None:
        return None
    parts: dict[str, list[Expr]] = {"offset": [], "curvature": [], "weights": [], "expansion": []}
    for term in decision.terms:
        if (classified := _classified(term)) is None:
            return None
        parts[classified[0]].append(classified[1])
    offset, curvature, weights, expansion = map(total, parts.values())
    outputs = tuple(sorted(decision.free - {QUERY}))
    if curvature and outputs:
        return None
    return DecisionParts(offset, curvature, weights, expansion, outputs)


def _classified(term: Term) -> tuple[str, Expr] | None:
    """The part that a term belongs to, and the term without its factor of x."""
    at_query = [factor for factor in term.factors if QUERY in factor.indices]
    if not at_query:
        return "offset", Expr([term])
    (symbol, indices, power), *more = at_query
    if more or symbol.kind not in (Kind.FEATURES, Kind.KERNEL):
        return None
    rest = tuple(factor for factor in term.factors if factor not in at_query)
    other = next((index for index in indices if index != QUERY), None)
    if other is not None and other not in term.bound:
        return None
    bound = tuple(index for index in term.bound if index != other)
    is_norm = symbol.kind is Kind.FEATURES and power == 2 and not _uses(rest, other)
    if is_norm or (other is None and power == 1):
        return "curvature", Expr([Term(term.coefficient, rest, bound)])
    if other is None or power != 1:
        return None
    is_weight = symbol.kind is Kind.FEATURES
    part, index = ("weights", WEIGHT_INDEX) if is_weight else ("expansion", EXPANSION_INDEX)
    factors = tuple(factor.renamed({other: index}) for factor in rest)
    return part, Expr([Term(term.coefficient, factors, bound)])


def _uses(factors: tuple[Factor, ...], index: Index | None) -> bool:
    return any(index in factor.indices for factor in factors)
