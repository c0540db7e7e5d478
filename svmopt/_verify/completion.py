"""Fill in what an answer lacks, as favourably as can be. A given value is never changed.

Missing variables minimise the objective and missing multipliers maximise the dual, each with the
given ones held. Any optimal variables pair with any optimal multipliers, so a right answer is
certified, and the gap of a wrong one is no larger than its own numbers make it.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from svmopt._algebra import FEATURE, Symbol
from svmopt._backends import Instance, KernelFactor
from svmopt._certify import Certificate, certify
from svmopt._duality import Dual, conjugates_at_multipliers, variables_in
from svmopt._evaluate import Evaluator, Point, Values
from svmopt._verify.answers import LazyFit
from svmopt._verify.entrywise import balancing, cheapest, stands_alone
from svmopt._verify.restriction import best_rest

STATIONARITY = "from stationarity"
BEST = "as the best for the other values"
SOLVED = "from a solve of the problem"
UNKNOWN = "as 0, for want of a solution"

# At C = 1e9, a slack that is only rounding would be a gap.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Completion:
    """`sources` says how each value that was not given was found."""

    point: Point
    certificate: Certificate
    sources: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class _Draft:
    point: Point
    sources: Mapping[str, str] = field(default_factory=dict)

    def lacks(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        return [symbol for symbol in symbols if symbol.name not in self.point.values]

    def plus(self, values: Values, source: str, expanded: Iterable[str] = ()) -> "_Draft":
        new = {name: value for name, value in values.items() if name not in self.point.values}
        point = Point({**self.point.values, **new}, self.point.expanded | (new.keys() & expanded))
        return _Draft(point, {**self.sources, **dict.fromkeys(new, source)})


def complete(given: Point, optimum: LazyFit) -> Completion:
    """The first completion that is certified, or else the first of all, which is the plainest."""
    tried: list[Completion] = []
    for draft in _Completer(optimum).drafts(_Draft(given)):
        if any(_is_same(draft.point, other.point) for other in tried):
            continue
        certificate = certify(optimum.derivation, optimum.binding, draft.point, optimum.options.tol)
        tried.append(Completion(draft.point, certificate, draft.sources))
        if certificate.certified:
            return tried[-1]
    return tried[0]


def _is_same(point: Point, other: Point) -> bool:
    return all(np.array_equal(value, other.values[name]) for name, value in point.values.items())


class _Completer:
    def __init__(self, optimum: LazyFit) -> None:
        derivation, binding = optimum.derivation, optimum.binding
        self._derivation, self._binding = derivation, binding
        self._optimum, self._time_limit = optimum, optimum.options.time_limit
        self._variables = derivation.epigraph.problem.variables
        self._multipliers = [pairing.multiplier for pairing in derivation.lagrangian.pairings]
        self._evaluator = Evaluator(binding)

    def drafts(self, given: _Draft) -> Iterator[_Draft]:
        balanced = self._balanced(given)
        weighted = self._with_arguments(self._with_weights(self._with_multipliers(balanced)))
        yield from self._with_slacks(self._with_coupled(weighted))
        weights = [v for v in given.lacks(self._variables) if not self._is_slack(v) and v.axes]
        if not weights and not balanced.lacks(self._multipliers):
            return
        # Weights that are rebuilt from multipliers lose digits on unscaled data.
        if len(given.lacks(self._variables)) == len(self._variables):
            yield self._from_optimum(balanced, (*self._variables, *self._multipliers))
            return
        others = [v for v in self._variables if not self._is_slack(v)]
        yield from self._with_slacks(self._from_optimum(balanced, (*others, *self._multipliers)))

    def _balanced(self, draft: _Draft) -> _Draft:
        while found := next(balancing(self._derivation, self._at(draft)), None):
            draft = draft.plus({found[0].name: found[1]}, STATIONARITY)
        return draft

    def _with_multipliers(self, draft: _Draft) -> _Draft:
        missing, wolfe = draft.lacks(self._multipliers), self._derivation.wolfe_dual.concave
        if 0 < len(missing) < len(self._multipliers) and isinstance(wolfe, Dual):
            known = {
                m.name: draft.point.values[m.name] for m in self._multipliers if m not in missing
            }
            factored, _ = KernelFactor().apply(Instance(self._derivation, self._binding))
            found = best_rest(wolfe.problem, factored.binding, Point(known), self._time_limit) or {}
            draft = draft.plus({m.name: found[m.name] for m in missing if m.name in found}, BEST)
        return self._from_optimum(draft, self._multipliers)

    def _with_weights(self, draft: _Draft) -> _Draft:
        recovery, is_linear = self._derivation.recovery, self._binding.space.is_explicit
        expansions = {} if is_linear else {d.symbol.name: d for d in recovery.expansions}
        for weight in recovery.weights:
            name, definition = weight.symbol.name, expansions.get(weight.symbol.name, weight)
            if name not in draft.point.values and not draft.lacks(variables_in(definition.value)):
                value = np.array(self._at(draft).value(definition.value, definition.indices))
                draft = draft.plus({name: value}, STATIONARITY, expansions)
        return draft

    def _with_arguments(self, draft: _Draft) -> _Draft:
        """The variables that only name an atom's argument."""
        _, of_atoms = conjugates_at_multipliers(self._derivation.lagrangian.value)
        for named in self._derivation.epigraph.introduced:
            is_known = named.symbol in of_atoms and not draft.lacks(variables_in(named.value))
            if is_known and not (draft.point.expanded and FEATURE in named.symbol.axes):
                value = np.array(self._at(draft).value(named.value, named.indices))
                draft = draft.plus({named.symbol.name: value}, BEST)
        return draft

    def _with_coupled(self, draft: _Draft) -> _Draft:
        """The variables that only a solver can find, as b is together with the slacks."""
        missing = draft.lacks(self._variables)
        coupled = [
            variable
            for variable in missing
            if not self._is_slack(variable)
            and not stands_alone(self._derivation, variable, missing)
        ]
        slacks = [variable for variable in missing if self._is_slack(variable)]
        coupled += [slack for slack in slacks if not stands_alone(self._derivation, slack, slacks)]
        if coupled and len(missing) < len(self._variables):
            problem = self._derivation.epigraph.problem
            found = best_rest(problem, self._binding, draft.point, self._time_limit) or {}
            draft = draft.plus({v.name: found[v.name] for v in coupled if v.name in found}, BEST)
        return self._from_optimum(draft, coupled)

    def _with_slacks(self, draft: _Draft) -> Iterator[_Draft]:
        """What is still missing stands alone, but for slacks that share a constraint."""
        missing = draft.lacks(self._variables)
        shared = [v for v in missing if not stands_alone(self._derivation, v, missing)]
        draft = self._from_optimum(draft, shared)
        at, missing = self._at(draft), draft.lacks(self._variables)
        for forgiven in (0.0, _ROUNDING):
            yield draft.plus(
                {v.name: cheapest(self._derivation, v, at, forgiven) for v in missing}, BEST
            )

    def _is_slack(self, variable: Symbol) -> bool:
        is_weight = any(variable == weight.symbol for weight in self._derivation.recovery.weights)
        return (
            bool(variable.axes) and not is_weight and stands_alone(self._derivation, variable, [])
        )

    def _from_optimum(self, draft: _Draft, symbols: Iterable[Symbol]) -> _Draft:
        if not (missing := draft.lacks(symbols)):
            return draft
        if (point := self._optimum.fit.point) is not None:
            return draft.plus(
                {s.name: point.values[s.name] for s in missing}, SOLVED, point.expanded
            )
        recovery = self._derivation.recovery
        expansions = (
            {}
            if self._binding.space.is_explicit
            else {d.symbol.name: d.symbol for d in recovery.expansions}
        )
        zeros = {
            s.name: np.zeros(self._binding.shape(expansions.get(s.name, s).axes)) for s in missing
        }
        return draft.plus(zeros, UNKNOWN, expansions)

    def _at(self, draft: _Draft) -> Evaluator:
        return self._evaluator.at(draft.point)
