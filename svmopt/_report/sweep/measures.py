"""The numbers of an outcome, in words and as a person reads them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from svmopt._model.metrics import METRICS
from svmopt._study.outcome import Outcome
from svmopt._study.validation import metric_of

ABSENT = "–"


def measures(outcomes: Sequence[Outcome]) -> dict[str, list[str]]:
    """Each measure that some outcome has, with a cell for every outcome."""
    columns = {
        "Status": [outcome.status.replace("_", " ") for outcome in outcomes],
        "Objective": [number(outcome.primal_objective, ".7g") for outcome in outcomes],
        "Gap": [number(outcome.relative_gap, ".0e") for outcome in outcomes],
        "Margin": [number(outcome.margin, ".4g") for outcome in outcomes],
        "Support vectors": [number(outcome.support_vectors, "d") for outcome in outcomes],
        "Non-zero weights": [number(outcome.nonzero_weights, "d") for outcome in outcomes],
    }
    judged = [metric_of(outcome.cv) for outcome in outcomes if outcome.cv]
    # R² says no more than the squared error, so it is shown only where it is judged by.
    for metric in (name for name in METRICS if name != "r2" or name in judged):
        name = METRICS[metric].words
        columns[f"Training {name}"] = [score(outcome.training, metric) for outcome in outcomes]
        columns[f"CV {name}"] = [score(outcome.cv, metric) for outcome in outcomes]
    columns["Seconds"] = [number(outcome.seconds, ".2f") for outcome in outcomes]
    return {name: cells for name, cells in columns.items() if set(cells) != {ABSENT}}


def number(value: float | None, format: str) -> str:
    return ABSENT if value is None or not math.isfinite(value) else f"{value:{format}}"


def score(scores: Mapping[str, Any] | None, metric: str) -> str:
    """A score, with its standard deviation over the folds if that is known."""
    if scores is None or not math.isfinite(scores.get(metric, math.nan)):
        return ABSENT
    unit, factor, format = ("%", 100, ".2f") if METRICS[metric].is_share else ("", 1, ".4g")
    has_spread = "std" in scores and metric == metric_of(scores)
    spread = f" ± {factor * scores['std']:{format}}" if has_spread else ""
    return f"{factor * scores[metric]:{format}}{unit}{spread}"


def value(setting: Any) -> str:
    return f"{setting:.10g}" if isinstance(setting, float) else str(setting)


def assigned(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value(setting)}" for name, setting in settings.items())
