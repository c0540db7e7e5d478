"""The summary of one solve that a comparison or a sweep tabulates."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmopt._data import Kernel
from svmopt._errors import Code, Diagnosis, InputError
from svmopt._model import Predictor, plain, with_training_scores
from svmopt._study.experiment import Trial
from svmopt._study.validation import CrossValidation

REFUSED = "refused"
# A weight below this share of the largest is the solver's rounding.
_ZERO = 1e-9


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One solve and its cross-validation. Its attributes are JSON fields; see docs/comparing.md."""

    parameters: Mapping[str, float]
    kernel: Kernel
    status: str
    certified: bool = False
    primal_objective: float | None = None
    relative_gap: float | None = None
    margin: float | None = None
    support_vectors: int | None = None
    nonzero_weights: int | None = None
    training: Mapping[str, float] | None = None
    cv: Mapping[str, Any] | None = None
    seconds: float | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def all_certified(self) -> bool:
        """Whether the solve is certified, and those of its folds are."""
        return self.certified and (self.cv is None or bool(self.cv["certified"]))

    def to_json(self) -> dict[str, Any]:
        return dict(plain(vars(self)))


def outcome_of(trial: Trial, kernel: Kernel, validation: CrossValidation) -> Outcome:
    """Summarise and cross-validate a trial. `kernel` is as the user gave it, and not resolved."""
    solution, predictor = trial.solution, trial.predictor
    has_margins = solution.relative_gap is not None and trial.setup.derivation.recovery.margins
    outcome = Outcome(
        parameters=solution.parameters,
        kernel=trial.setup.kernel,
        status=solution.status,
        certified=solution.certified,
        primal_objective=solution.primal_objective,
        relative_gap=solution.relative_gap,
        margin=solution.margin,
        support_vectors=sum(map(len, solution.support.values())) if has_margins else None,
        nonzero_weights=_nonzero_weights(predictor) if predictor else None,
        training=with_training_scores(solution, trial.setup, validation.metrics).training,
        seconds=sum(solution.seconds.values()),
        warnings=list(solution.warnings),
    )
    if not validation.folds or solution.relative_gap is None:
        return outcome
    if predictor is None:
        return _warned(outcome, Code.NO_MODEL, f"No cross-validation. {solution._no_model}")
    try:
        outcome = replace(outcome, cv=validation.score(trial.setup, kernel))
    except InputError as error:
        return _warned(outcome, Code.NO_MODEL, f"No cross-validation. {error}")
    if solution.certified and not outcome.all_certified:
        return _warned(outcome, Code.SOLVER_FAILED, "The solve of a fold is not certified.")
    return outcome


def refusal(parameters: Mapping[str, float], kernel: Kernel, error: InputError) -> Outcome:
    """The outcome of a setting that `solve` refuses."""
    warning = Diagnosis(Code.NO_MODEL, str(error))
    return Outcome(parameters=parameters, kernel=kernel, status=REFUSED, warnings=[warning])


def _warned(outcome: Outcome, code: Code, warning: str) -> Outcome:
    return replace(outcome, warnings=[*outcome.warnings, Diagnosis(code, warning)])


def _nonzero_weights(predictor: Predictor) -> int:
    """The features that f uses or, under a kernel, the samples in its expansion."""
    used: set[int] = set()
    for machine in predictor.all_machines:
        weights = machine.coefficients if machine.weights is None else machine.weights
        assert weights is not None
        sizes = np.abs(weights).max(axis=1)
        places = np.flatnonzero(sizes > _ZERO * sizes.max(initial=0))
        used.update((places if machine.rows is None else machine.rows[places]).tolist())
    return len(used)
