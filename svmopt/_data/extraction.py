"""Extract a data set from raw data and their layout. Refuse or drop what is not finite."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from svmopt._data.cells import text_labels
from svmopt._data.dataset import Dataset, Layout, Use
from svmopt._data.doubts import about_totals
from svmopt._data.labels import listed
from svmopt._data.matrix import Matrix, dense
from svmopt._data.one_hot import encoded
from svmopt._data.raw import RawData, Targets
from svmopt._errors import DataError, Place, option


@dataclass(frozen=True, eq=False)
class SideData:
    """The sample weights, as a column or as values, and the names bound to columns or arrays."""

    weights: int | np.ndarray | None = None
    columns: dict[str, tuple[int, ...]] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    uses: Mapping[str, Use] = field(default_factory=dict)

    @property
    def groups(self) -> tuple[str, ...]:
        """The names whose column labels groups."""
        return tuple(name for name in self.columns if self.uses.get(name) == Use("groups", (0,)))

    @property
    def taken(self) -> set[int]:
        """The columns that are neither features nor the target."""
        weights = [self.weights] if isinstance(self.weights, int) else []
        return set(weights).union(*self.columns.values())


def extract(
    raw: RawData, layout: Layout, targets: Targets | None, side: SideData, drop_missing: bool
) -> Dataset:
    incomplete = np.zeros(raw.height, dtype=bool)

    def read(columns: Sequence[int] | None) -> Matrix:
        values = raw.numbers(columns)
        incomplete[incomplete_rows(raw, values, columns, drop_missing)] = True
        return values

    numeric, labels = layout.features, {}
    if layout.categories:
        numeric = tuple(k for k in layout.feature_positions if k not in layout.categories)
    features = np.empty((raw.height, 0)) if numeric == () else read(numeric)
    for column in layout.categories:
        labels[column] = own = text_labels(raw.texts(column))
        _check_labels(raw, own, column, drop_missing, f"The value in {raw.title(column)}")
        incomplete |= own.missing
    bound = {}
    for name, columns in layout.bound.items():
        if name in layout.groups:
            groups = raw.targets(columns[0])
            _check_labels(raw, groups, columns[0], drop_missing, f"The group {name}")
            incomplete |= groups.missing
            bound[name] = groups.values
        else:
            bound[name] = dense(read(columns))[:, 0 if len(columns) == 1 else slice(None)]
    if targets is not None:
        _check_labels(raw, targets, layout.target, drop_missing, "The target")
        incomplete |= targets.missing
    weights = side.weights
    if isinstance(weights, int):
        column, weights = weights, dense(read([weights])).ravel()
        if len(negative := np.flatnonzero(weights < 0)):
            raise raw.error_at(negative[0], column, "A weight cannot be negative.")
    dataset = Dataset(
        features,
        targets=None if targets is None else targets.values,
        weights=weights,
        bound={**bound, **side.arrays},
        feature_names=layout.feature_names,
        layout=layout,
        sample_axes={name: use.sample_axes for name, use in side.uses.items()}
        | dict.fromkeys(bound, (0,)),
    )
    dataset = _drop_incomplete(dataset.warned(*raw.warnings), incomplete, raw)
    if raw.format == "table":
        dataset = dataset.warned(*about_totals(raw, dataset))
    if labels:
        dataset = encoded(dataset, {k: own.values[~incomplete] for k, own in labels.items()}, raw)
    if dataset.weights is not None and not dataset.weights.any():
        raise DataError("Every weight is zero. At least one must be positive.")
    return replace(dataset, description=_description(raw, layout, dataset, side))


def incomplete_rows(
    raw: RawData, values: Matrix, columns: Sequence[int] | None, drop_missing: bool | None
) -> np.ndarray:
    """The rows with a missing value. Unless `drop_missing`, such a row is an error.

    With None, the error does not advise dropping it. An infinite value is always an error.
    """
    with np.errstate(all="ignore"):  # A sum needs no memory, and is finite only if all are.
        if np.isfinite((values.data if sparse.issparse(values) else values).sum()):
            return np.zeros(0, dtype=int)
    if sparse.issparse(values):
        entries = values.tocoo()
        faulty = ~np.isfinite(entries.data)
        rows, positions, found = entries.row[faulty], entries.col[faulty], entries.data[faulty]
    else:
        rows, positions = np.unravel_index(np.flatnonzero(~np.isfinite(values)), values.shape)
        found = values[rows, positions]
    refused = np.flatnonzero(np.isinf(found) | (not drop_missing))
    if not len(refused):
        return rows
    first = refused[0]
    column = int(positions[first] if columns is None else columns[positions[first]])
    if np.isinf(found[first]):
        message = f"The value in {raw.title(column)} is infinite. Correct it, or remove the row."
    else:
        message = f"The value in {raw.title(column)} is missing (empty or NaN). "
        message += "Fill it in." if drop_missing is None else _advice(raw, len(set(rows)))
    raise raw.error_at(int(rows[first]), column, message)


def _check_labels(
    raw: RawData, targets: Targets, column: int | None, drop_missing: bool, what: str
) -> None:
    if targets.missing.any() and not drop_missing:
        message = f"{what} is missing (empty or NaN). {_advice(raw, targets.missing.sum())}"
        raise raw.error_at(int(targets.missing.argmax()), column, message)
    if targets.values.dtype.kind == "f" and np.isinf(targets.values).any():
        message = f"{what} is infinite. Correct it, or remove the row."
        raise raw.error_at(int(np.isinf(targets.values).argmax()), column, message)


def _advice(raw: RawData, count: int) -> str:
    if count == raw.height > 1:
        choices = f"{option('features')} and {option('target')}"
        return f"Every row has a gap. If a column is empty, choose the others with {choices}."
    rows = "the row" if count == 1 else f"the {count} such rows"
    # Only what was read from a source has notes; arrays from Python have no such option.
    how = f" with {option('drop_missing', True)}" if raw.notes else ""
    return f"Fill it in, or drop {rows}{how}."


def _drop_incomplete(dataset: Dataset, incomplete: np.ndarray, raw: RawData) -> Dataset:
    if not incomplete.any():
        return dataset
    if incomplete.all():
        raise DataError(
            "Every row has a missing value. "
            f"Leave out the empty columns with {option('features')}.",
            Place(raw.origin),
        )
    warning = f"Dropped {incomplete.sum()} of {raw.height} rows, which have missing values."
    return dataset.take(~incomplete).warned(warning)


def _description(raw: RawData, layout: Layout, dataset: Dataset, side: SideData) -> str:
    parts = [
        f"{_counted(dataset.n_samples, 'sample')}, {_counted(dataset.n_features, 'feature')}",
        ", ".join(raw.notes),
    ]
    if layout.target is not None:
        title = raw.title(layout.target)
        left_out = f"{title} left out as labels ({option('target', 'none')} keeps it)"
        parts.append(left_out if dataset.targets is None else f"target in {title}")
    elif dataset.targets is None:
        parts.append("no target")
    if columns := [raw.names[k] if raw.names else k for k in layout.categories]:
        parts.append(f"one-hot {listed(columns)}")
    if isinstance(side.weights, int):
        parts.append(f"weights in {raw.title(side.weights)}")
    for name, own in layout.bound.items():
        place = raw.title(own[0]) if len(own) == 1 else f"{len(own)} columns"
        parts.append(f"{name} in {place}")
    return f"{raw.origin}: " + "; ".join(filter(None, parts))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
