"""The scores that a user can ask for by name, beside those that suit the task."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from svmopt._data import Dataset, real_targets
from svmopt._errors import UnsupportedError, unknown
from svmopt._fitting import Setup
from svmopt._model.assembling import empty_predictor
from svmopt._model.predictor import Predictor
from svmopt._model.quality import class_errors, known_indices, share_in_order

# The τ of the pinball loss of a regression that aims at no quantile.
MEDIAN = 0.5


@dataclass(frozen=True)
class Metric:
    """`needs` says what a model must predict to have it. A share is shown as a percentage."""

    words: str
    needs: str | None
    is_share: bool = True
    is_loss: bool = False


_LABELS, _VALUES, _NUMBERS = "class labels", "real values", "real values or numbered classes"
_CLASS_SCORES, _ORDER = "scores for classes", "one score for each sample"
METRICS = {
    "accuracy": Metric("accuracy", _LABELS),
    "balanced_accuracy": Metric("balanced accuracy", _LABELS),
    "f1": Metric("F1", _LABELS),
    "auc": Metric("AUC", _CLASS_SCORES),
    "pairs": Metric("pairs in order", _ORDER),
    "rejected": Metric("rejected", None, is_loss=True),
    "mae": Metric("absolute error", _NUMBERS, is_share=False, is_loss=True),
    "pinball": Metric("pinball loss", _VALUES, is_share=False, is_loss=True),
    "mse": Metric("squared error", _VALUES, is_share=False, is_loss=True),
    "r2": Metric("R²", _VALUES, is_share=False),
    "outliers": Metric("outliers", None, is_loss=True),
}
CHOICES = tuple(name for name, metric in METRICS.items() if metric.needs)


def metric_names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """From one name, a list, or names with commas between."""
    items = [given] if isinstance(given, str) else given or ()
    names = [name.strip().lower() for item in items for name in str(item).split(",")]
    for name in (name for name in names if name not in CHOICES):
        raise unknown("metric", name, CHOICES)
    return tuple(dict.fromkeys(names))


def require_metrics(names: Sequence[str], setup: Setup) -> None:
    """Refuse, before the solve, a score that this model will not have."""
    possible = possible_metrics(setup) if names else []
    for name in (name for name in names if name not in possible):
        raise UnsupportedError(
            f"The metric {name} needs a model that predicts {METRICS[name].needs}, which this "
            "formulation on these data does not.",
            advice=f"Choose from: {', '.join(possible)}." if possible else "",
        )


def possible_metrics(setup: Setup) -> list[str]:
    predictor, targets = empty_predictor(setup), setup.dataset.targets
    task, classes = predictor.task, predictor.classes
    if task == "outlier" or targets is None:
        return ["pairs"] * (task == "ranking")
    values = set(classes.labels if classes else targets[setup.rows].tolist())
    has_labels = task != "ranking" and (classes is not None or values == {-1, 1})
    has_values = task != "ranking" and classes is None
    is_numeric = targets.dtype.kind in "biuf"
    predicts = {
        _LABELS: has_labels,
        _CLASS_SCORES: has_labels or len(values) == 2,
        _ORDER: classes is None or len(values) == 2 or task in ("ranking", "ordinal"),
        _VALUES: has_values,
        _NUMBERS: task == "ordinal" or (task not in ("ranking", "reject") and is_numeric),
    }
    return [name for name, metric in METRICS.items() if predicts.get(metric.needs or "")]


def further_scores(
    names: Iterable[str],
    predictor: Predictor,
    scores: np.ndarray,
    rows: Dataset,
    weights: np.ndarray | None = None,
) -> dict[str, float]:
    """The named scores of these rows. One that has no value, as an AUC of one class, is NaN."""
    scored = _Scored(predictor, scores, rows, weights)
    with warnings.catch_warnings():
        # scikit-learn warns of each class that the rows lack.
        warnings.simplefilter("ignore")
        return {name: float(getattr(scored, name)()) for name in names}


@dataclass(frozen=True, eq=False)
class _Scored:
    """Rows with a model's scores. There is a method for each metric that `losses` may lack."""

    predictor: Predictor
    scores: np.ndarray
    rows: Dataset
    weights: np.ndarray | None

    def accuracy(self) -> float:
        return self._of_labels("accuracy_score")

    def balanced_accuracy(self) -> float:
        return self._of_labels("balanced_accuracy_score")

    def f1(self) -> float:
        """Of the later of two classes. Of more, the mean over those that occur or are predicted."""
        count = len(self.predictor.classes or (-1, 1))
        present = np.union1d(self._truth, self._predicted)
        labels = [1] if count == 2 else present[present >= 0]
        return self._of_labels("f1_score", labels=labels, average="macro")

    def auc(self) -> float:
        """Of more than two classes, the mean of each against the rest."""
        truth, predictor = self._truth, self.predictor
        if len(present := np.unique(truth)) < 2:
            return math.nan
        merits = predictor.class_scores(self.scores) * (-1 if predictor.descending else 1)
        area = self._library("roc_auc_score")
        if merits.ndim == 1:
            return area(truth == present[-1], merits)
        return float(np.mean([area(truth == k, merits[:, k]) for k in present[present >= 0]]))

    def pairs(self) -> float:
        scores = self.scores if self.scores.ndim == 1 else self.predictor.class_scores(self.scores)
        return share_in_order(self.predictor, scores, self._values, self.rows)

    def mae(self) -> float:
        if (classes := self.predictor.classes) is None:
            return self._library("mean_absolute_error")(self._values, self.scores)
        assert self.rows.targets is not None
        errors = class_errors(classes, self._predicted, self.rows.targets)
        return float(np.average(errors, weights=self.weights))

    def pinball(self) -> float:
        return self._library("mean_pinball_loss")(self._values, self.scores, alpha=MEDIAN)

    def r2(self) -> float:
        return self._library("r2_score")(self._values, self.scores)

    @property
    def _values(self) -> np.ndarray:
        """The real targets, or each row's place among the classes."""
        classes, targets = self.predictor.classes, self.rows.targets
        assert targets is not None
        return real_targets(targets) if classes is None else known_indices(classes, targets)

    @property
    def _truth(self) -> np.ndarray:
        is_sign = self.predictor.classes is None and set(self._values.tolist()) <= {-1, 1}
        return (self._values > 0).astype(int) if is_sign else self._values

    @property
    def _predicted(self) -> np.ndarray:
        if self.predictor.classes is None:
            return (self.scores > 0).astype(int)
        return self.predictor.class_numbers(self.scores)

    def _of_labels(self, name: str, **options: object) -> float:
        return self._library(name)(self._truth, self._predicted, **options)

    def _library(self, name: str) -> Callable[..., float]:
        from sklearn import metrics

        return partial(getattr(metrics, name), sample_weight=self.weights)
