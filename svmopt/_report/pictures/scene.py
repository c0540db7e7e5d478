"""The numbers behind the pictures of a solution.

u is the number that a sample's constraint bounds: y f(x) for labels, y − f(x) for a regression.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmopt._algebra import SAMPLE
from svmopt._data import Classes, dense, real_targets
from svmopt._duality import Margin
from svmopt._fitting import Setup
from svmopt._model import Predictor, Solution
from svmopt._model.quality import rows_to_score
from svmopt._report.figure import shortened
from svmopt._study.losses import Loss, loss_of
from svmopt._study.margins import SampleMargins, sample_margins

# With more distinct margins than this, each row has its own, and no lines are drawn.
_MOST_LEVELS = 4


@dataclass(frozen=True, eq=False)
class Scene:
    setup: Setup
    solution: Solution

    @property
    def predictor(self) -> Predictor | None:
        return self.solution._predictor

    @cached_property
    def parts(self) -> list[SampleMargins]:
        """Each subproblem at its solution. Empty unless every subproblem has a point."""
        is_solved = self.solution.relative_gap is not None
        return list(sample_margins(self.setup, self.solution)) if is_solved else []

    @cached_property
    def scores(self) -> np.ndarray:
        """f on every row of the data, with a column for each subproblem or class."""
        assert self.predictor is not None
        rows = rows_to_score(self.setup.dataset, np.arange(self.setup.dataset.n_samples))
        scores = self.predictor.scores_of_scaled(rows.features, rows.bound)
        return scores.reshape(len(scores), -1)

    @property
    def has_measure(self) -> bool:
        """Whether there is a u: f is one problem's own score, whose sign or value predicts."""
        if self.predictor is None or self.setup.derivation.recovery.decision is None:
            return False
        return self.predictor.task == self.setup.formulation.task

    @cached_property
    def margins(self) -> list[tuple[SampleMargins, Margin]]:
        """Each subproblem's constraints on single samples."""
        return [
            (part, margin)
            for part in self.parts
            for margin in part.derivation.recovery.margins
            if margin.pairing.constraint.axes[0] == SAMPLE
            and SAMPLE not in margin.pairing.constraint.axes[1:]
        ]

    @property
    def is_flat(self) -> bool:
        return self.predictor is not None and not np.ptp(self.scores, axis=0).any()

    def measured(self, part: SampleMargins) -> np.ndarray:
        """u on each row of a subproblem, with a column for each class in a multi-class one."""
        scores = self.scores[part.subproblem.rows]
        is_joint = self.setup.formulation.task == "multiclass"
        return part.measured(scores if is_joint else scores[:, self.parts.index(part)])

    def least_measured(self, part: SampleMargins) -> np.ndarray:
        """u on each row of a subproblem, against the strongest rival class if there are several."""
        u = self.measured(part)
        return (
            u
            if u.ndim == 1
            else np.where(np.asarray(part.targets)[: len(u)] == 0, u, np.inf).min(axis=1)
        )

    @cached_property
    def classes(self) -> Classes | None:
        """The classes, if any. A regression on the targets ±1 is drawn as a classifier."""
        classes, targets = self.setup.classes, self.setup.dataset.targets
        if classes is None and targets is not None and set(np.unique(targets)) == {-1, 1}:
            return Classes.of(targets)
        return classes

    @cached_property
    def groups(self) -> np.ndarray:
        """The position of each row's class, or 0 without classes, or −1 for a row of weight 0."""
        dataset, rows = self.setup.dataset, self.setup.rows
        groups = np.full(dataset.n_samples, -1)
        classes, targets = self.classes, dataset.targets
        groups[rows] = 0 if classes is None or targets is None else classes.indices(targets[rows])
        return groups

    def groups_at(self, scores: np.ndarray) -> np.ndarray:
        """The group that is predicted at these scores, or −1 for an outlier or a rejection."""
        assert self.predictor is not None
        if self.predictor.classes is not None:
            return self.predictor.class_numbers(scores)
        return np.where(scores > 0, *((1, 0) if self.classes else (0, -1)))

    @property
    def group_names(self) -> list[str]:
        if self.classes is None:
            return ["samples"]
        return [f"class {shortened(str(label), 18)}" for label in self.classes.labels]

    @property
    def values(self) -> np.ndarray:
        """The targets of a regression."""
        return real_targets(self.setup.dataset.targets)

    @property
    def dimension(self) -> int | None:
        """The number of features, if f can be drawn over them alone."""
        needs_more = self.setup.space.is_precomputed or (self.predictor and self.predictor.needs)
        return None if needs_more else self.setup.dataset.n_features

    def feature(self, column: int) -> np.ndarray:
        """One feature on every row, in the user's units even if the data were scaled."""
        values = dense(self.setup.dataset.features[:, [column]]).ravel()
        if (scaling := self.setup.scaling) is None:
            return values
        return scaling.low[column] * (1 - values) / 2 + scaling.high[column] * (1 + values) / 2

    def feature_name(self, column: int) -> str:
        names = self.setup.dataset.feature_names
        return shortened(names[column], 40) if names else f"feature {column}"

    def edges(self, part: SampleMargins) -> list[np.ndarray]:
        margins = part.derivation.recovery.margins if self.has_measure else ()
        found = (part.edges(margin) for margin in margins if not margin.is_curved)
        return [edges for edges in found if edges is not None]

    @cached_property
    def levels(self) -> list[float]:
        """The values of u at which the margin constraints are tight."""
        return few_values([edges for s in self.parts for edges in self.edges(s)])

    @cached_property
    def margin_scores(self) -> list[float]:
        """The values of f on the margins of a lone problem with labels ±1."""
        if self.setup.formulation.task != "binary" or len(self.parts) != 1:
            return []
        part = self.parts[0]
        return few_values([edges * part.targets for edges in self.edges(part)])

    @cached_property
    def losses(self) -> list[Loss]:
        """The loss of one row of each label in the first subproblem. Empty if any has none."""
        if not (self.parts and self.has_measure):
            return []
        part, rows = self.parts[0], [0]
        if self.setup.formulation.task == "binary" and part.targets is not None:
            rows = np.unique(part.targets, return_index=True)[1].tolist()
        found = [loss for row in rows if (loss := loss_of(part, row))]
        return found if len(found) == len(rows) else []


def few_values(arrays: list[np.ndarray]) -> list[float]:
    """The distinct numbers in the arrays, or none if there are too many to draw as lines."""
    values = np.unique(np.concatenate([array[~np.isnan(array)] for array in arrays] or [[]]))
    distinct = values[np.diff(values, prepend=-np.inf) > 1e-9 * np.abs(values).max(initial=0)]
    return (distinct + 0.0).tolist() if len(distinct) <= _MOST_LEVELS else []
