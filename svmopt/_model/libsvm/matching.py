"""Find a model's support vectors among the data. A model file rounds them, and has no rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from svmopt._algebra import Kind
from svmopt._data import Dataset, real_targets
from svmopt._errors import InputError, MismatchError, Place
from svmopt._fitting import Setup
from svmopt._model.libsvm.correspondence import their_parameters
from svmopt._model.libsvm.model import LibsvmModel, serials_of

_EIGHT_DIGITS = 5.001e-8
# svm-scale writes six digits of values between −1 and 1.
_SCALED = 1e-6


def located(model: LibsvmModel, setup: Setup) -> tuple[LibsvmModel, list[str]]:
    """The model with the data's columns and row numbers, and what is in doubt about those.

    A linear model that holds each w as a single vector is left without rows.
    """
    model = replace(model, vectors=_in_columns(model, setup.dataset))
    if model.is_file and model.rows is not None and (serials := serials_of(setup.dataset.layout)):
        row_of = {serial - 1: row for row, serial in enumerate(serials)}
        model = replace(model, rows=np.array([row_of.get(k, -1) for k in model.rows.tolist()]))
    if not model.coefficients.size:
        return replace(model, rows=np.zeros(0, dtype=int)), []
    allowance = _SCALED if setup.scaling else 0.0
    finder = _RowFinder(model, setup, _row_classes(model, setup), allowance)
    for rows in finder.stated_rows():
        if finder.fits(rows):
            return replace(model, rows=rows), []
    is_folded = model.is_file and model.coefficients.shape[1] <= len(model.rho)
    if is_folded and model.kernel.name == "linear" and (model.coefficients != 0).sum(0).all():
        return replace(model, rows=None), []
    if model.vectors is None:
        raise _other_data(model, "its support vectors are not among these rows and labels")
    return finder.by_value()


def _in_columns(model: LibsvmModel, dataset: Dataset) -> Any:
    """The model's vectors in the data's columns, which count from 0."""
    if model.vectors is None:
        return None
    vectors, width, base = model.vectors.copy(), dataset.n_features, 0
    vectors.eliminate_zeros()
    vectors.sort_indices()
    if model.is_file:
        layout = dataset.layout
        has_base = layout is not None and (layout.format == "libsvm" or not layout.index_base)
        base = layout.index_base if layout and has_base else int(vectors.indices.min(initial=1))
    indices = vectors.indices - base
    if indices.min(initial=0) < 0 or indices.max(initial=0) >= width:
        raise _other_data(model, f"it has a feature that is not among their {width}")
    return sparse.csr_array((vectors.data, indices, vectors.indptr), (vectors.shape[0], width))


def _row_classes(model: LibsvmModel, setup: Setup) -> np.ndarray:
    """Each row's class as a position in the model's labels, and −1 for a row of weight 0."""
    classes = np.full(setup.dataset.n_samples, -1)
    if not model.labels:
        classes[setup.rows] = 0
        return classes
    assert setup.classes is not None
    assert setup.dataset.targets is not None
    ours = [setup.classes.index(label) for label in model.labels]
    if sorted(ours) != list(range(len(setup.classes))):
        raise _other_data(model, f"it has {len(ours)} classes, and they have {len(setup.classes)}")
    classes[setup.rows] = np.argsort(ours)[setup.classes.indices(setup.dataset.targets[setup.rows])]
    return classes


@dataclass(frozen=True)
class _RowFinder:
    """Finds the row of the data that each support vector is.

    classes: each row's position in the model's labels.
    allowance: how far a feature may be off, beyond its rounding to eight digits.
    """

    model: LibsvmModel
    setup: Setup
    classes: np.ndarray
    allowance: float

    @property
    def groups(self) -> np.ndarray:
        count = self.model.coefficients.shape[1]
        return self.model.groups if self.model.labels else np.zeros(count, dtype=int)

    @cached_property
    def _cap(self) -> float:
        """The largest coefficient that a regression allows a row of weight 1."""
        derivation, binding = self.setup.derivation, self.setup.single().binding
        return their_parameters(derivation, binding, self.model.svm_type).get("C", np.inf)

    def stated_rows(self) -> Iterator[np.ndarray]:
        """Readings of the model's row numbers. scikit-learn does not count rows of weight 0."""
        rows, counted = self.model.rows, self.setup.rows
        if rows is None or rows.min(initial=0) < 0:
            return
        if not self.model.is_file and rows.max(initial=0) < len(counted):
            yield counted[rows]
        if rows.max(initial=0) < len(self.classes):
            yield rows

    def fits(self, rows: np.ndarray) -> bool:
        vectors = self.model.vectors
        if len(set(rows.tolist())) < len(rows) or (self.classes[rows] != self.groups).any():
            return False
        return vectors is None or bool(self._agree(self._features(rows), vectors).all())

    def by_value(self) -> tuple[LibsvmModel, list[str]]:
        rows, doubtful = np.full(len(self.groups), -1), 0
        free = self.classes >= 0
        for members, near in self._neighbourhoods():
            near = near[free[near] & (self.classes[near] == self.groups[members[0]])]
            copies = self.model.vectors[np.full(len(near), members[0])]
            near = near[self._agree(self._features(near), copies)]
            if len(near) < len(members):
                raise _other_data(
                    self.model,
                    f"its support vector {members[len(near)] + 1} is none "
                    "of their rows" + " in its class" * bool(self.model.labels),
                )
            rows[members] = self._assigned(members, near)
            free[rows[members]] = False
            if len(near) > 1:
                doubtful += (self._features(near[1:]) != self._features(near[:-1])).nnz > 0
        doubt = (
            "Some rows differ only beyond the 8 digits that the model holds, so a coefficient may "
            "be given to the wrong one of them. Centre the data, or verify a fitted estimator."
        )
        return replace(self.model, rows=rows), [doubt] if doubtful else []

    def _neighbourhoods(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Equal vectors of one class, and the rows that lie near them along a random direction."""
        features, vectors = self.setup.dataset.features, self.model.vectors
        peaks = abs(vectors).max(axis=0).toarray().ravel()
        direction = np.random.default_rng(0).normal(size=len(peaks)) / np.where(peaks, peaks, 1)
        order = np.argsort(heights := features @ direction)
        reach = 2 * _EIGHT_DIGITS * (abs(vectors) @ abs(direction))
        reach += self.allowance * abs(direction).sum()
        starts = np.searchsorted(heights[order], vectors @ direction - reach, "left")
        ends = np.searchsorted(heights[order], vectors @ direction + reach, "right")
        equal = defaultdict(list)
        for k, group in enumerate(self.groups.tolist()):
            span = slice(*vectors.indptr[k : k + 2])
            equal[group, vectors.indices[span].tobytes(), vectors.data[span].tobytes()].append(k)
        for members in equal.values():
            yield np.array(members), np.sort(order[starts[members[0]] : ends[members[0]]])

    def _assigned(self, members: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """A row for each of some equal vectors, as the dual objective likes best: the larger
        coefficient goes to the larger target, or else to the larger weight.

        With both targets and weights, a coefficient must also stay within its row's cap.
        """
        dataset, coefficients = self.setup.dataset, self.model.coefficients[:, members]
        if len(rows) == 1:
            return rows
        if self.setup.formulation.problem.of_kind(Kind.TARGET):
            sizes, priorities = coefficients[0], real_targets(dataset.targets)[rows]
            if dataset.weights is not None:
                gains = np.outer(sizes, priorities)
                is_over = abs(sizes)[:, None] > (1 + 1e-6) * self._cap * dataset.weights[rows]
                from scipy.optimize import linear_sum_assignment

                return rows[linear_sum_assignment(is_over * (2 * abs(gains).sum() or 1) - gains)[1]]
        elif dataset.weights is not None:
            sizes, priorities = abs(coefficients).max(axis=0), dataset.weights[rows]
        else:
            return rows[: len(members)]
        ranks = np.argsort(np.argsort(np.pad(sizes, (0, len(rows) - len(members)))))
        return rows[np.argsort(priorities)][ranks[: len(members)]]

    def _features(self, rows: np.ndarray) -> Any:
        return sparse.csr_array(self.setup.dataset.features[rows])

    def _agree(self, features: Any, vectors: Any) -> np.ndarray:
        excess = abs(features - vectors) - _EIGHT_DIGITS * abs(features)
        return (excess > self.allowance).sum(axis=1) == 0


def _other_data(model: LibsvmModel, reason: str) -> InputError:
    return MismatchError(
        f"The model was not trained on these data: {reason}. Give the training data, scaled and "
        "weighted as they were then.",
        Place(model.origin if model.is_file else None),
    )
