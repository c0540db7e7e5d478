"""Choose the columns of the features and the target."""

from collections.abc import Collection

import numpy as np

from svmopt._data.columns import Column, Columns, find_column, find_columns
from svmopt._data.raw import RawData
from svmopt._errors import DataError, OptionError, Place, option


def choose_target(
    raw: RawData,
    target: Column | None,
    features: Columns | None,
    taken: Collection[int],
    has_targets: bool,
) -> int | None:
    """The target's column, or None if there is none or the source keeps it apart."""
    if raw.format == "libsvm":
        if target not in (None, 0, "0"):
            raise OptionError(
                "In the LIBSVM format the target begins each line. "
                f"Leave out {option('target', target)}.",
                Place(raw.origin),
            )
        return None
    if target is not None:
        return find_column(raw, target)
    if raw.own_targets is not None:
        return None
    free = [column for column in range(raw.width) if column not in taken]
    if has_targets or not free:
        return free[-1] if free else None
    if len(free) == 1 or (features is not None and free[-1] in find_columns(raw, features)):
        return None
    last = raw.targets(free[-1])
    text = last.values.dtype.kind == "U"
    return free[-1] if text or len(np.unique(last.values[~last.missing])) <= 2 else None


def choose_features(
    raw: RawData, features: Columns | None, target: int | None, taken: Collection[int]
) -> tuple[int, ...] | None:
    """The features' columns, or None for all, which spares a wide sparse matrix a long list."""
    if features is not None:
        chosen = find_columns(raw, features)
        if target is not None and target in chosen:
            raise OptionError(
                f"The target is {raw.title(target)}, which {option('features')} also lists. Take "
                f"it out of the features, or name another column with {option('target')}.",
                Place(raw.origin),
            )
    else:
        others = {*taken, target, *([0] if has_row_labels(raw) else [])} - {None}
        if not others:
            return None
        chosen = tuple(column for column in range(raw.width) if column not in others)
    if not chosen:
        raise DataError(
            "No column is left as a feature. Each row needs its features and then its target, "
            "separated by commas, semicolons, tabs or spaces.",
            Place(raw.origin),
        )
    return chosen


def has_row_labels(raw: RawData) -> bool:
    """pandas and R write each row's label first, under an empty name."""
    return raw.format == "table" and raw.width > 1 and raw.names[:1] in (("",), ("Unnamed: 0",))
