"""The constraints at a point: their values, and the units in which a violation is measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import numpy as np

from svmopt._algebra import FEATURE, ONE, SAMPLE, Expr, Kind, Symbol, Term, atoms
from svmopt._certify.constants import (
    EPSILON,
    ROUNDING,
)
from svmopt._certify.equations import in_use
from svmopt._certify.rounding import beyond, largest, median, relative
from svmopt._duality import Pairing, holding, variables_in
from svmopt._evaluate import Evaluator

_MEASURED = (Kind.FEATURES, Kind.KERNEL, Kind.TARGET, Kind.DATA, Kind.SEMIDEFINITE)
_holding = lru_cache(maxsize=256)(holding)


@dataclass(frozen=True)
class Family:
    """g ≤ 0 or g = 0 at a point, with g = model + Σ own + constant, and 0 outside its condition.

    `model` is wᵀx_i + b or y_i − wᵀx_i − b, whose `parts` are large when the data are far from
    the origin. `own` are the terms of slacks and of scalars such as ρ. A row that holds but is not
    `modelled`, like a sample's own class, only bounds its slack.
    """

    pairing: Pairing
    at: Evaluator
    holds: np.ndarray
    modelled: np.ndarray
    parts: list[np.ndarray]
    own: list[np.ndarray]
    constant: np.ndarray

    @classmethod
    def of(cls, pairing: Pairing, objective: Expr, at: Evaluator) -> "Family":
        indices = pairing.indices
        model, used, own, constant = _split(pairing.constraint.violation, objective)
        holds = at.value(pairing.constraint.where, indices) != 0
        parts, slacks = at.terms(model, indices), at.terms(own, indices)
        modelled = holds
        if model and used != ONE:
            modelled = holds & (at.value(used, indices) != 0)
            parts = [np.where(modelled, part, 0) for part in parts]
        return cls(pairing, at, holds, modelled, parts, slacks, at.value(constant, indices))

    @property
    def multipliers(self) -> np.ndarray:
        return self.at.point.values[self.pairing.multiplier.name]

    @cached_property
    def value(self) -> np.ndarray:
        return np.where(self.holds, sum(self.own, sum(self.parts)) + self.constant, 0)

    @cached_property
    def magnitude(self) -> np.ndarray:
        return np.where(self.holds, sum(map(abs, (*self.parts, *self.own, self.constant))), 0)

    @property
    def doubt(self) -> float:
        """What one rounding of each term of g could hide of Σ λ g. Huge terms may cancel to 0."""
        violation, magnitude = self.pairing.constraint.violation, self.magnitude
        if self.holds_data:
            terms = self.at.magnitudes.value(violation, self.pairing.indices)
            magnitude = np.where(self.modelled, terms, magnitude)
        return EPSILON / 2 * float((abs(self.multipliers) * magnitude).sum())

    @cached_property
    def price(self) -> float:
        """What it would cost to tighten every row by 1."""
        return float(abs(self.multipliers).sum(where=self.modelled))

    @cached_property
    def violation(self) -> np.ndarray:
        return np.maximum(self.value, 0) if self.pairing.signed else abs(self.value)

    @cached_property
    def holds_data(self) -> bool:
        return self.pairing.constraint.violation.has(*_MEASURED)

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return variables_in(self.pairing.constraint.violation)

    @property
    def is_homogeneous(self) -> bool:
        """Whether g is the model alone, as Σ_k (w_kᵀx_i + b_k) is, with no term to compare."""
        targets = self.pairing.constraint.violation.has(Kind.TARGET)
        return not (self.own or targets or self.constant.any())

    @property
    def is_bound(self) -> bool:
        return self.pairing.signed and len(self.variables) == 1 and not self.holds_data

    @cached_property
    def units(self) -> np.ndarray:
        """Each row's largest term, or the median row's, so that no outlier can hide a violation.

        A row without a constant may have no term that is not rounding, and takes the family's.
        """
        terms = (sum(self.parts), *self.own, self.constant)
        rows = np.where(self.holds, reduce(np.maximum, map(np.abs, terms)), 0)
        anchored = self.holds & (self.constant != 0)
        typical = median(rows[anchored]) if anchored.any() else 0
        family = largest(rows)
        if not anchored.all() and all(index.axis != SAMPLE for index in self.pairing.indices):
            violation = self.pairing.constraint.violation
            family = largest(self.at.magnitudes.value(violation, self.pairing.indices))
        return np.where(anchored, np.maximum(rows, typical), max(family, self._spread))

    @property
    def _spread(self) -> float:
        """The median deviation of the targets: all that is left to measure an exact fit by."""
        targets = _targets(self.pairing.constraint.violation)
        if not targets or not self.holds.any():
            return 0.0
        values = self.at.value(targets, self.pairing.indices)[self.holds]
        return float(median(abs(values - median(values))))

    def steepness(self, variable: Symbol) -> float:
        """How much g can change when each entry of the variable changes by 1."""
        ones = {v.name: np.ones_like(self.at.point.values[v.name]) for v in self.variables}
        terms = _holding(self.pairing.constraint.violation, variable)
        return largest(self.at.moved(ones).magnitudes.value(terms, self.pairing.indices))


def relative_violations(
    family: Family, families: Sequence[Family], floor: float = 0.0
) -> np.ndarray:
    """Each row's violation over its unit. `floor` is the objective's, if the optimum is zero."""
    if not family.violation.any():
        return family.violation
    units = _floored(family, floor)
    if not family.holds_data or family.is_homogeneous:
        units = np.where(
            family.constant == 0, np.maximum(units, _borrowed_unit(family, families, floor)), units
        )
    rounding = np.where(family.constant == 0, ROUNDING * largest(family.magnitude), 0)
    return relative(beyond(family.violation, rounding), units)


def _floored(family: Family, floor: float) -> np.ndarray:
    price = family.price if floor else 0
    return np.maximum(family.units, floor / price) if price else family.units


def _borrowed_unit(family: Family, families: Sequence[Family], floor: float) -> float:
    """A unit for ξ_i ≥ 0 where every ξ_i is 0: the least change of ξ that moves another family."""
    units = [
        _floored(other, floor).min() / steepness * family.steepness(variable)
        for other in families
        if other is not family and other.holds.any() and (other.holds_data or other.constant.any())
        for variable in family.variables
        if variable in other.variables and (steepness := other.steepness(variable))
    ]
    return min(units, default=0.0)


@lru_cache(maxsize=256)
def _targets(violation: Expr) -> Expr:
    terms = holding(violation, *(s for s in violation.symbols if s.kind is Kind.TARGET))
    return terms - holding(terms, *variables_in(violation))


@lru_cache(maxsize=256)
def _split(violation: Expr, objective: Expr) -> tuple[Expr, Expr, Expr, Expr]:
    """The model, the condition outside which it is zero, the own terms and the constant."""

    def held(term: Term) -> list[Symbol]:
        return [f.symbol for f in term.factors if f.symbol.kind is Kind.VARIABLE]

    def is_model(term: Term) -> bool:
        own = Expr([term])
        if own.has(*_MEASURED) or term.degree(held(term)) > 1 or atoms.functions_in(own):
            return True
        return any(
            v not in objective.symbols and {SAMPLE, FEATURE}.isdisjoint(v.axes) for v in held(term)
        )

    model = violation.select(is_model)
    own = (violation - model).select(lambda term: bool(held(term)))
    return model, in_use(model), own, violation - model - own
