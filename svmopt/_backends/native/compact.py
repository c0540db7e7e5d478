"""A dual that has boxes only in its compact form, as the pinball loss's has."""

from dataclasses import replace
from functools import lru_cache

from svmopt._algebra import Symbol, substitute
from svmopt._backends.native.blocks.structure import block_structure
from svmopt._duality import Assumption, Derivation, Dual, Obstacle, Pairing
from svmopt._duality.compact import smooth_compact_dual
from svmopt._errors import AssumptionError
from svmopt._evaluate import Binding, require_assumptions


def compacted(derivation: Derivation, dual: Dual, binding: Binding) -> Dual | None:
    """The compact form, if its assumptions hold and the block method can complete its solution.

    Its `recovery` lacks the primal variables that were prices of the dual, such as b and ξ.
    """
    if (found := _compacted(derivation, dual)) is None:
        return None
    try:
        require_assumptions(found[1], binding)
    except AssumptionError:
        return None
    return found[0]


@lru_cache(maxsize=64)
def _compacted(derivation: Derivation, dual: Dual) -> tuple[Dual, tuple[Assumption, ...]] | None:
    compact = smooth_compact_dual(derivation, dual)
    old = {pairing.multiplier for pairing in dual.prices}
    constraints = (constraint.standardised() for constraint in compact.problem.constraints)
    prices = (Pairing(Symbol(f"#price{k}", c.axes), c) for k, c in enumerate(constraints))
    known = (d for d in dual.recovery if old.isdisjoint(d.value.symbols))
    recovery = (replace(d, value=substitute(d.value, *compact.values)) for d in known)
    dual = replace(dual, problem=compact.problem, prices=tuple(prices), recovery=tuple(recovery))
    problem, recovered = derivation.epigraph.problem, {d.symbol for d in dual.recovery}
    left = replace(problem, variables=tuple(v for v in problem.variables if v not in recovered))
    if not compact.moves or isinstance(
        block_structure(left, derivation.lagrangian.pairings), Obstacle
    ):
        return None
    return replace(dual, introduced=(*dual.introduced, *compact.introduced)), compact.assumptions
