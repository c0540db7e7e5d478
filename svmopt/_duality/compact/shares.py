"""Entropies in shares: α_i log(α_i/C) as C p_i log p_i, with p_i = α_i/C."""

from dataclasses import dataclass, replace

from svmopt._algebra import (
    ONE,
    Definition,
    Expr,
    Factor,
    Problem,
    Symbol,
    atoms,
    entry,
    map_factors,
    product,
    substitute,
    total,
)
from svmopt._duality.compact.result import CompactDual
from svmopt._duality.linear import variables_in
from svmopt._duality.naming import UnusedLetters


@dataclass(frozen=True)
class Shares:
    """`problem` is the dual with its entropies written in this share."""

    problem: Problem
    share: Definition


def shares(dual: CompactDual, unused: UnusedLetters) -> Shares | None:
    objective = dual.problem.objective
    factors = (factor for term in objective.terms for factor in term.opened().factors)
    calls = [atoms.Call.of(f) for f in factors if f.symbol.function == atoms.ENTROPY]
    scales, held = {c.scale for c in calls}, {v for c in calls for v in variables_in(c.u)}
    if len(scales) != 1 or len(held) != 1:
        return None
    (scale,), (variable,) = scales, held
    if scale == ONE or scale.scalar is None or dual.home(variable) != ONE:
        return None
    share = Definition.of(Symbol(unused.take("p", "pi"), variable.axes), entry(variable) / scale)
    whole = Definition.of(variable, share.atom * scale)

    def in_shares(factor: Factor) -> Expr:
        if factor.symbol.function != atoms.ENTROPY:
            return product([factor])
        return scale * atoms.entropy(substitute(atoms.Call.of(factor).u, whole) / scale)

    objective = total(map_factors(term, in_shares) for term in objective.terms)
    return Shares(replace(dual.problem, objective=objective), share)
