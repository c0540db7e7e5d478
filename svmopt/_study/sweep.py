"""Solve and cross-validate a formulation at every point of a grid."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from svmopt._errors import InputError
from svmopt._model.metrics import METRICS
from svmopt._study.experiment import Experiment, Trial
from svmopt._study.grid import Setting
from svmopt._study.outcome import REFUSED, Outcome, outcome_of, refusal
from svmopt._study.validation import CrossValidation, metric_of


@dataclass(frozen=True, kw_only=True)
class GridPoint(Outcome):
    settings: Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A sweep's results. `folds` is 0 without cross-validation. `warnings` hold at every point."""

    formulation: str
    data: str
    folds: int
    seed: int
    points: Sequence[GridPoint]
    warnings: Sequence[str]

    @property
    def varied(self) -> list[str]:
        return varied([point.settings for point in self.points])

    @property
    def best(self) -> GridPoint | None:
        """The first of the certified points with the best cross-validated score.

        Without targets there is none: a region that holds everything has the fewest outliers.
        """
        scored = [(p.cv, p) for p in self.points if p.cv and p.all_certified]
        if not scored or (metric := metric_of(scored[0][0])) == "outliers":
            return None
        sign = 1 if METRICS[metric].is_loss else -1
        # Equal accuracies may differ in the last digit, by the order of a sum.
        return min(scored, key=lambda entry: sign * float(f"{entry[0][metric]:.12g}"))[1]

    @property
    def certified(self) -> bool:
        """Whether some point has a solution, and every point has a checked answer."""
        settled = ("infeasible", "unbounded", REFUSED)
        return any(point.certified for point in self.points) and all(
            point.all_certified or point.status in settled for point in self.points
        )


def solve_grid(
    experiment: Experiment, settings: Sequence[Setting], validation: CrossValidation
) -> Iterator[GridPoint]:
    """Solve at each setting. One that is refused, as for an indefinite kernel, is kept too.

    If every setting is refused, the first one's error is raised at the end.
    """
    trial: Trial | None = None
    first_error: InputError | None = None
    for setting in settings:
        try:
            trial = experiment.solve(setting.parameters, setting.kernel, trial)
            outcome = outcome_of(trial, setting.kernel, validation)
        except InputError as error:
            first_error = first_error or error
            outcome = refusal(setting.parameters, setting.kernel, error)
        yield GridPoint(**vars(outcome), settings=setting.values)
    if first_error and trial is None:
        raise first_error


def varied(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """The names that take more than one value."""
    names = dict.fromkeys(name for values in settings for name in values)
    return [n for n in names if len({values[n] for values in settings if n in values}) > 1]
