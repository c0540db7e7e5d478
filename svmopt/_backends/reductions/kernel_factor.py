"""Explicit features for a kernel: the rows of a factor F with FFᵀ = K stand in for the φ(x_i)."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmopt._algebra import FEATURE, SAMPLE, Kind
from svmopt._backends.interface import Instance
from svmopt._backends.qp.factors import kernel_factor
from svmopt._backends.reductions.chain import Invert, unchanged
from svmopt._data import Kernel, dense
from svmopt._duality import Obstacle
from svmopt._errors import UnsupportedError
from svmopt._evaluate import Point, evaluate_definitions

_ROUNDING = 1e-12


@dataclass(frozen=True)
class KernelFactor:
    """On the way back, a weight vector w becomes the coefficients c of Σ_j c_j φ(x_j).

    The multipliers give c. Without them, or with `own_weights`, c is then corrected so that
    Fᵀc = w: a primal solver must be judged on its own w, and not on one rebuilt from multipliers.
    So it is where atoms stand between the two, and may divide by 0.
    """

    own_weights: bool = False

    def apply(self, instance: Instance) -> tuple[Instance, Invert]:
        derivation, binding = instance.derivation, instance.binding
        if binding.space.is_explicit or not derivation.epigraph.problem.of_kind(Kind.FEATURES):
            return instance, unchanged
        if isinstance(derivation.kernel_dual, Obstacle):
            raise UnsupportedError(
                f"This problem cannot take a kernel. {instance.explain(derivation.kernel_dual)}",
                advice="Use the linear kernel.",
            )
        binding = replace(binding, features=kernel_factor(binding), kernel=Kernel())
        factored = Instance(derivation, binding)
        return factored, partial(self._expand, factored)

    def _expand(self, factored: Instance, point: Point) -> Point:
        derivation, binding = factored.derivation, factored.binding
        known, expansions = point.values, {}
        is_trusted = not self.own_weights and getattr(derivation.dual, "is_quadratic", False)
        if all(p.multiplier.name in known for p in derivation.lagrangian.pairings):
            expansions = evaluate_definitions(derivation.recovery.expansions, binding, known)
        for vector in (v for v in derivation.wolfe_dual.written.variables if FEATURE in v.axes):
            if vector.name not in known or (vector.name in expansions and is_trusted):
                continue
            axis, given = vector.axes.index(FEATURE), known[vector.name]
            zeros = np.zeros(
                binding.shape(tuple(SAMPLE if a == FEATURE else a for a in vector.axes))
            )
            coefficients = expansions.get(vector.name, zeros)
            missing = given - binding.space.combine(coefficients, axis)
            if not np.linalg.norm(missing) <= np.linalg.norm(given) and not self.own_weights:
                coefficients, missing = zeros, given
            if np.linalg.norm(missing) > _ROUNDING * np.linalg.norm(given) * (not self.own_weights):
                step = np.linalg.lstsq(dense(binding.features).T, np.moveaxis(missing, axis, 0))[0]
                coefficients = coefficients + np.moveaxis(step, 0, axis)
            expansions[vector.name] = coefficients
        return Point({**known, **expansions}, frozenset(expansions))
