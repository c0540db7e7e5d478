"""Finding the training data's columns in a test or prediction file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from svmopt._data.arrays import RawArrays
from svmopt._data.columns import named
from svmopt._data.dataset import Layout
from svmopt._data.labels import listed
from svmopt._data.raw import RawData
from svmopt._data.roles import has_row_labels
from svmopt._errors import DataError, Place, option


def matched(
    raw: RawData, trained: Layout, may_hold_target: bool, rebound: Mapping[str, Sequence[int]] = {}
) -> tuple[RawData, Layout]:
    """The data, resized or with a warning if need be, and the layout of their columns.

    `rebound` has the columns here that the user binds anew, which are no features.
    """
    if raw.format == "libsvm":
        return _resized(raw, trained)
    whole = trained.features is None and not trained.bound and not rebound
    if whole and (raw.width, raw.names) == (trained.width, trained.columns):
        return raw, trained
    names = trained.feature_names
    # Names that only count the columns change when a column is removed.
    both_named = not all(map(str.isdigit, names)) and not all(map(str.isdigit, raw.names))
    if both_named and raw.names != trained.columns:
        if {name.casefold() for name in names} & {name.casefold() for name in raw.names}:
            return raw, _placed(raw, trained, _by_name(raw, trained))
        warning = "No column has the name of a training feature, so they are matched by position."
        raw = replace(raw, warnings=(*raw.warnings, warning))
    may_hold_target &= raw.own_targets is None
    return raw, _placed(raw, trained, _by_position(raw, trained, may_hold_target, rebound))


def _by_name(raw: RawData, trained: Layout) -> dict[int, int]:
    bound = [column for columns in trained.bound.values() for column in columns]
    features = trained.feature_positions
    wanted = [*features, *bound, *([] if trained.target is None else [trained.target])]
    found = {old: named(raw, trained.columns[old]) for old in wanted}
    if absent := [trained.columns[old] for old in features if found[old] is None]:
        raise DataError(
            f"These features of the training data are missing: {listed(absent)}. The columns here "
            f"are {listed(raw.names, 12)}.",
            Place(raw.origin),
        )
    return {old: new for old, new in found.items() if new is not None}


def _by_position(
    raw: RawData, trained: Layout, may_hold_target: bool, rebound: Mapping[str, Sequence[int]]
) -> dict[int, int]:
    """The file may hold all the training columns or only the features, with a target or not."""
    features = sorted(trained.feature_positions)
    replaced = {old for name in rebound for old in trained.bound.get(name, ())} - set(features)
    everything = [old for old in range(trained.width) if old not in replaced]
    target = _target(trained)
    forms = [everything, features]
    if may_hold_target:
        forms += [sorted({*everything, target}), sorted([*features, target])]
        forms.append([column for column in everything if column != target])
    start = int(has_row_labels(raw) and raw.names[:1] != trained.columns[:1])
    taken = {new for columns in rebound.values() for new in columns}
    free = [new for new in range(start, raw.width) if new not in taken]
    fitting = [form for form in forms if len(form) == len(free)]
    if not fitting:
        with_target = f", or {len(features) + 1} with the target" if may_hold_target else ""
        raise DataError(
            f"The data have {raw.width - len(taken)} {'unbound ' * bool(taken)}columns, and the "
            f"model needs its {len(features)} "
            f"features{with_target}.",
            Place(raw.origin),
        )
    readings = {tuple(np.flatnonzero(np.isin(form, features))) for form in fitting}
    if len(readings) > 1 and raw.width != trained.width:
        raise DataError(
            "One of the training data's columns is absent here, and without names there is no "
            "telling which. Give all of them, only the features, or a header in both files.",
            Place(raw.origin),
        )
    return dict(zip(fitting[0], free, strict=True))


def _target(trained: Layout) -> int:
    """A target that was kept apart from the columns is looked for after them."""
    return trained.width if trained.target is None else trained.target


def _placed(raw: RawData, trained: Layout, new: dict[int, int]) -> Layout:
    return Layout(
        raw.format,
        raw.width,
        columns=raw.names,
        features=tuple(new[old] for old in trained.feature_positions),
        target=new.get(_target(trained)),
        bound={
            name: tuple(new[old] for old in columns)
            for name, columns in trained.bound.items()
            if all(old in new for old in columns)
        },
        groups=trained.groups,
        categories={new[old]: own for old, own in trained.categories.items()},
    )


def _resized(raw: RawData, trained: Layout) -> tuple[RawData, Layout]:
    """A LIBSVM file is only as wide as its last non-zero feature."""
    assert isinstance(raw, RawArrays)
    if trained.categories:
        raise DataError(
            "The training data have one-hot columns, and LIBSVM's format cannot hold their text. "
            "Give a table.",
            Place(raw.origin),
        )
    if trained.format != "libsvm":
        trained = Layout("libsvm", len(trained.feature_positions), raw.index_base)
    cells, warnings = raw.cells.copy(), raw.warnings
    cells.resize((raw.height, trained.width))
    if cells.count_nonzero() < raw.cells.count_nonzero():
        last = trained.width - 1 + raw.index_base
        warning = f"Features after {last} never occur in the training data, and are left out."
        if raw.width == trained.width + 1 and not raw.index_base and raw.cells.indices.min():
            warning += " If this file counts from 1, every column is shifted: predict it with "
            warning += f"{option('index_base', 1)}."
        warnings += (warning,)
    return replace(raw, cells=cells, warnings=warnings), trained
