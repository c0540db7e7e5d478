"""Samples in memory, and the record of where in a file each part of them was."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import numpy as np

from svmopt._data.matrix import Matrix
from svmopt._errors import Code, Diagnosis


@dataclass(frozen=True)
class Use:
    """What a formulation takes a bound name for, which says how to read it.

    holds: any numbers; a label for each entry's group; pairs of row numbers; or further points,
        which have the data's features.
    sample_axes: the axes of the array that begin with the data's rows.
    """

    holds: Literal["numbers", "groups", "pairs", "points"] = "numbers"
    sample_axes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Layout:
    """How the training data were read, so that later data are read in the same way.

    `format` is "table", "libsvm" or "arrays". `width` counts the source's columns, without targets
    that it keeps apart from them. `features`, `target` and `bound` are positions among those, and
    `features` is None when every column is one. `columns` holds their names, if any. `groups` are
    the names in `bound` whose column labels groups, and so may hold text. `categories` has, for
    each feature that is one-hot encoded, the values that get a column.
    """

    format: str
    width: int
    index_base: int = 1
    columns: tuple[str, ...] = ()
    features: tuple[int, ...] | None = None
    target: int | None = None
    bound: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    groups: tuple[str, ...] = ()
    categories: Mapping[int, tuple[str, ...]] = field(default_factory=dict)

    @property
    def feature_positions(self) -> Sequence[int]:
        return range(self.width) if self.features is None else self.features

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(self.columns[k] for k in self.feature_positions) if self.columns else ()

    @property
    def n_features(self) -> int:
        """With a feature for each category of a one-hot column."""
        return len(self.feature_positions) + sum(len(own) - 1 for own in self.categories.values())

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value or key != "categories"}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Layout":
        layout = cls(**fields)
        bound = [column for columns in layout.bound.values() for column in columns]
        used = [*(layout.features or ()), *bound, *map(int, layout.categories), layout.target or 0]
        if len(layout.columns) not in (0, layout.width) or max(used) >= max(layout.width, 1):
            raise ValueError("The layout's columns do not fit its width.")
        return replace(
            layout,
            columns=tuple(layout.columns),
            features=None if layout.features is None else tuple(layout.features),
            bound={name: tuple(positions) for name, positions in layout.bound.items()},
            groups=tuple(layout.groups),
            categories={int(column): tuple(own) for column, own in layout.categories.items()},
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """Finite float64 features, dense or CSR, and whatever belongs to their rows.

    `targets` are the user's own, numbers or text. `sample_axes` says which axes of a bound array
    run over the samples; for an array that it omits, those are the axes of that length. Such an
    axis may go on past the data's rows, over unlabelled rows and further points.

    `kept` is set once rows have been left out: each row's number in the source, and the count of
    rows there. Bound row numbers, such as those of pairs, always refer to the source.

    `has_labels` is set where the targets are known to be classes, however many there are.
    """

    features: Matrix
    targets: np.ndarray | None = None
    weights: np.ndarray | None = None
    bound: Mapping[str, np.ndarray] = field(default_factory=dict)
    feature_names: tuple[str, ...] = ()
    description: str = ""
    warnings: tuple[str, ...] = ()
    layout: Layout | None = None
    sample_axes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    unlabelled: "Dataset | None" = None
    kept: tuple[np.ndarray, int] | None = None
    has_labels: bool = False
    is_kernel_file: bool = False

    @property
    def n_samples(self) -> int:
        return self.features.shape[0]

    @property
    def n_features(self) -> int:
        return self.features.shape[1]

    @property
    def source_rows(self) -> tuple[np.ndarray, int]:
        return self.kept or (np.arange(self.n_samples), self.n_samples)

    def take(self, rows: np.ndarray, columns: np.ndarray | None = None) -> "Dataset":
        """The given rows, by position or mask. For a precomputed kernel, also give the training
        rows as `columns`."""
        rows = np.arange(self.n_samples)[rows]
        features = self.features[rows]
        axes = {name: self._axes_of(name) for name in self.bound}
        numbers, count = self.source_rows
        return replace(
            self,
            features=features if columns is None else features[:, columns],
            feature_names=self.feature_names if columns is None else (),
            targets=None if self.targets is None else self.targets[rows],
            weights=None if self.weights is None else self.weights[rows],
            bound={name: self._along(self.bound[name], axes[name], rows) for name in self.bound},
            sample_axes=axes,
            kept=(numbers[rows], count),
        )

    def warned(self, *sentences: str) -> "Dataset":
        added = (Diagnosis(Code.DATA, sentence) for sentence in sentences)
        return replace(self, warnings=(*self.warnings, *added))

    def _axes_of(self, name: str) -> tuple[int, ...]:
        shape = self.bound[name].shape
        by_length = tuple(axis for axis, length in enumerate(shape) if length == self.n_samples)
        return self.sample_axes.get(name, by_length)

    def _along(self, array: np.ndarray, axes: tuple[int, ...], rows: np.ndarray) -> np.ndarray:
        """An array of the wrong shape is left as it is, to be refused when it is checked."""
        for axis in axes:
            if axis < array.ndim and array.shape[axis] >= self.n_samples:
                array = array.take(np.r_[rows, self.n_samples : array.shape[axis]], axis=axis)
        return array
