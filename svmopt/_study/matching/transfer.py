"""Read a formulation's parameters off its KKT system, at the solution of another.

Where two formulations are equivalent, each array of one is mostly a multiple of its counterpart in
the other: w/ρ, ξ/ρ and α/ρ, from the ν-SVM to the C-SVM. Stationarity and the constraints with a
non-zero multiplier are then equations in those few multiples, the scalars and the parameters.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from svmopt._algebra import (
    FEATURE,
    SAMPLE,
    Expr,
    Index,
    Kind,
    Matching,
    Symbol,
    atom,
    fresh,
    substitute,
)
from svmopt._duality import Derivation, Dual
from svmopt._evaluate import Binding, Evaluator, Point
from svmopt._model import Conclusion
from svmopt._study.matching.equations import ScaleEquation, ScaleSystem
from svmopt._study.paper.letters import name_of

# An expression, its indices, and where among them it is zero.
_Condition = tuple[Expr, tuple[Index, ...], np.ndarray]

# The error that rounding leaves in the equations, and the most that a useful guess does.
_EXACT, _ROUGH = 1e-7, 1e-3
# A multiplier below this share of the largest of its shape is zero.
_NOISE = 1e-8
_MOST_CASES = 8


@dataclass(frozen=True, eq=False)
class Transfer:
    """A guess at the parameters, and the relative `error` that it leaves in the equations.

    `point` is the other's solution in this formulation's terms, if every array has a counterpart.
    """

    values: Mapping[str, float]
    error: float
    point: Point | None


def transfer(
    solved: Conclusion,
    counterparts: Matching,
    derivation: Derivation,
    binding: Binding,
    free: Sequence[str],
) -> Transfer | None:
    """The best guess over the cases of constraints such as ρ ≥ 0: tight, or with multiplier 0."""
    pairings = derivation.lagrangian.pairings
    symbols = [*derivation.epigraph.problem.variables, *(p.multiplier for p in pairings)]
    arrays = _arrays(solved, counterparts, symbols, derivation.recovery.decision)
    unknowns = [symbol for symbol in symbols if symbol.name in arrays.values]
    missing = {*symbols} - {*unknowns}
    evaluator = Evaluator(binding, arrays)

    def equations(conditions: Iterable[_Condition]) -> Iterator[ScaleEquation]:
        """One of a single term, as ξ_i = 0 is, holds for any multiple."""
        for written, indices, holds in conditions:
            expr = _substitute_missing(missing, written, derivation)
            if len(expr.terms) > 1 and holds.any() and missing.isdisjoint(expr.symbols):
                yield ScaleEquation.of(expr, indices, holds, evaluator, unknowns)

    shared = [*equations([*_stationary(derivation, binding), *_tight(derivation, evaluator)])]
    cases = ((p.atom, p.constraint.violation) for p in pairings if p.signed and not p.indices)
    guesses = []
    for case in islice(product(*cases), _MOST_CASES if shared and unknowns else 0):
        zeros = {symbol for expr in case if len(expr.terms) == 1 for symbol in expr.symbols}
        own = equations((expr, (), np.array(True)) for expr in case)
        with np.errstate(all="ignore"):
            guess = _guess(ScaleSystem([*shared, *own], binding, free), unknowns, zeros, arrays)
        guesses += [replace(guess, point=None) if missing else guess] if guess else []
    return min(guesses, key=lambda guess: guess.error, default=None)


def _arrays(
    solved: Conclusion, counterparts: Matching, symbols: Sequence[Symbol], decision: Expr | None
) -> Point:
    """What each symbol is a multiple of: its counterpart, the model's weights, or just 1."""
    point, weights = solved.point, solved.machine and solved.machine.weights
    assert point is not None
    values, expanded = {}, set()
    for symbol in symbols:
        other = name_of(counterparts[symbol].letter) if symbol in counterparts else ""
        decides = decision is not None and symbol in decision.symbols
        if not symbol.axes:
            values[symbol.name] = np.array(1.0)
        elif other in point.values:
            values[symbol.name] = point.values[other]
            expanded |= {symbol.name} if other in point.expanded else set()
        elif decides and symbol.axes == (FEATURE,) and isinstance(weights, np.ndarray):
            # With a column for each of two classes, f is their difference.
            values[symbol.name] = weights[:, -1] - weights[:, :-1].sum(axis=1)
    return Point(values, frozenset(expanded))


def _substitute_missing(missing: set[Symbol], expr: Expr, derivation: Derivation) -> Expr:
    """Replace symbols that have no counterpart by the dual's formulas, such as w = Σ α y x."""
    if not isinstance(dual := derivation.dual, Dual) or not dual.is_quadratic:
        return expr
    for definitions in (dual.solved, dual.eliminated, dual.introduced):
        known = (d for d in definitions if d.symbol in missing or definitions is dual.introduced)
        expr = substitute(expr, *known)
    return expr


def _stationary(derivation: Derivation, binding: Binding) -> Iterator[_Condition]:
    """A vector in a kernel's feature space is zero if its product with every sample is."""
    features = derivation.epigraph.problem.of_kind(Kind.FEATURES)
    for step in derivation.stationarity:
        gradient, indices = step.gradient, step.indices
        for index in (i for i in indices if i.axis == FEATURE and not binding.space.is_explicit):
            sample = fresh(SAMPLE)
            gradient = (gradient * atom(features[0], sample, index)).summed([index])
            indices = tuple(sample if other == index else other for other in indices)
        yield gradient, indices, np.ones(binding.shape(tuple(i.axis for i in indices)), bool)


def _tight(derivation: Derivation, evaluator: Evaluator) -> Iterator[_Condition]:
    values, pairings = evaluator.point.values, derivation.lagrangian.pairings
    known = [pairing.multiplier for pairing in pairings if pairing.multiplier.name in values]
    for pairing in pairings:
        constraint, multiplier = pairing.constraint, pairing.multiplier
        holds = evaluator.value(constraint.where, pairing.indices) > 0
        if pairing.signed and not (multiplier in known and multiplier.axes):
            continue
        if pairing.signed:
            largest = max(np.abs(values[m.name]).max() for m in known if m.axes == multiplier.axes)
            holds = holds & (np.abs(values[multiplier.name]) > _NOISE * largest)
        yield constraint.violation, pairing.indices, holds


def _guess(
    system: ScaleSystem, unknowns: Sequence[Symbol], zeros: set[Symbol], arrays: Point
) -> Transfer | None:
    """None if the equations do not hold, or hold only as a parameter grows without bound."""
    start = np.array([system.binding.parameters[name] or 1.0 for name in system.free], dtype=float)
    multiples, values = system.solved(np.array([float(u not in zeros) for u in unknowns]), start)
    if (error := system.error(multiples, values)) > _ROUGH:
        return None
    for place, unit in enumerate(np.eye(len(values))):
        onward = 1e3 if values[place] > start[place] else 1e-3
        has_moved = not np.isclose(values[place] / start[place], 1)
        if has_moved and system.error(multiples, values * onward**unit) <= _EXACT + 2 * error:
            if onward > 1:
                return None
            values[place] = 0.0
    scaled = {u.name: m * arrays.values[u.name] for u, m in zip(unknowns, multiples, strict=True)}
    return Transfer(system.named(values), error, replace(arrays, values=scaled))
