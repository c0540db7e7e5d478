"""Find the sample weights, and the data that the user binds to a formulation's symbols."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from svmopt._data.arrays import as_array, as_targets, finite_array, require_filled
from svmopt._data.columns import find_columns, named
from svmopt._data.dataset import Use
from svmopt._data.extraction import SideData, incomplete_rows
from svmopt._data.matrix import dense
from svmopt._data.raw import FileOptions, RawData, Targets
from svmopt._data.roles import has_row_labels
from svmopt._data.sources import open_source
from svmopt._errors import DataError, InputError, OptionError, Place, option


class _Columns(tuple[int, ...]):
    """Positions of columns, told apart from a caller's tuple of values."""


def find_side_data(
    raw: RawData, weights: Any, bind: Mapping[str, Any] | None, uses: Mapping[str, Use]
) -> SideData:
    """Further points in a file are left out: they are read once the features are known."""
    columns, arrays = {}, {}
    for name, given in (bind or {}).items():
        use, found = uses.get(name, Use()), located(raw, given)
        if not isinstance(found, _Columns):
            if use.holds != "points" or not isinstance(found, Path):
                arrays[name] = bound_array(found, name, use)
        elif use.holds == "groups" and (len(found) > 1 or not use.sample_axes):
            where = "one column or a file" if use.sample_axes else "a file, and not a column"
            raise OptionError(
                f"{name} takes one group for each {'sample' if use.sample_axes else 'feature'}, "
                f"from {where}. Change {option('bind', {name: given})}."
            )
        else:
            columns[name] = tuple(found)
    return SideData(_weights(raw, weights), columns, arrays, uses)


def bound_array(given: Any, name: str, use: Use) -> np.ndarray:
    """The values of a file or of a caller's array."""
    if use.holds == "groups":
        return _groups(given, name)
    if not isinstance(given, Path):
        return finite_array(given, name)
    values = _read_array(given)
    # A single row or column is a vector.
    return values.ravel() if 1 in values.shape and use.holds == "numbers" else values


def _weights(raw: RawData, given: Any) -> int | np.ndarray | None:
    """The weights' column, or their values."""
    if given is None:
        return None
    found = located(raw, given)
    if isinstance(found, _Columns):
        if len(found) != 1:
            raise OptionError(f"The weights are one column, and {given!r} is {len(found)}.")
        return found[0]
    found = bound_array(found, "sample_weight", Use())
    if found.shape not in ((), (raw.height,), (raw.height, 1)):
        raise DataError(
            f"There must be one weight for each of the {raw.height} rows, but the weights have "
            f"the shape {found.shape}."
        )
    weights = np.full(raw.height, found.ravel())
    if len(negative := np.flatnonzero(weights < 0)):
        raise DataError(f"The weight of row {negative[0]} (from 0) is negative, and cannot be.")
    return weights


def located(raw: RawData, given: Any) -> Any:
    """Text means columns if it can, and otherwise a file's path. Anything else stays as it is."""
    if not isinstance(given, str):
        return given
    try:
        return _Columns(find_columns(raw, given))
    except InputError:
        like_a_path = os.sep in given or Path(given).suffix[1:].isalpha()
        if named(raw, given) is None and (like_a_path or os.path.exists(given)):
            return Path(given)
        raise


def _read_array(path: Path) -> np.ndarray:
    raw = open_source(path)
    require_filled(raw)
    columns = range(1, raw.width) if has_row_labels(raw) else None
    values = raw.numbers(columns)
    incomplete_rows(raw, values, columns, drop_missing=None)
    return dense(values)


def _groups(given: Any, name: str) -> np.ndarray:
    """A label for each entry: numbers or text, in one row or column."""
    place = Place(str(given)) if isinstance(given, Path) else None
    columns = _label_columns(given) if place else None
    if columns is None:
        array = dense(as_array(given, name))
        if array.size != max(array.shape, default=0):
            raise DataError(f"{name} takes one group for each entry, in one row or column.")
        columns = [as_targets(array.ravel(), array.size)]
    if len(columns) > 1 and len(columns[0].values) > 1:
        raise DataError(f"{name} takes one group for each entry, in one row or column.", place)
    missing = np.concatenate([column.missing for column in columns])
    if missing.any():
        raise DataError(f"Entry {missing.argmax()} (from 0) of {name} has no group.", place)
    values = np.concatenate([column.values for column in columns])
    return Targets.of_numbers(values).values if values.dtype.kind == "f" else values


def _label_columns(path: Path) -> list[Targets]:
    """Above labels that are text, a header is told from a label by not recurring."""
    raw = open_source(path, FileOptions(header=False))
    last = [cell.strip() for cell in raw.texts(raw.width - 1)]
    if last[1:] and last[0] not in last[1:]:
        raw = open_source(path)
    return [raw.targets(column) for column in range(has_row_labels(raw), raw.width)]
