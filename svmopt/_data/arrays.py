"""Data that come as arrays: lists, ndarrays, sparse matrices and DataFrames."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from svmopt._data.cells import number, spelling
from svmopt._data.matrix import Matrix, dense
from svmopt._data.raw import RawData, Targets
from svmopt._errors import DataError, Place, TooLargeError, option

# A memory-mapped array of this size is used where it lies.
_LARGE_BYTES = 32 << 20
# A solve keeps some 130 bytes for each feature, even for one that never occurs.
_MANY_FEATURES = 2**22
_FEATURES_PER_VALUE = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class RawArrays(RawData):
    """`cells` is CSR, a DataFrame, or a 2-D ndarray of any type. It may be the caller's own."""

    cells: Any
    format: str = "arrays"
    is_mapped: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape

    def numbers(self, columns: Sequence[int] | None = None) -> Matrix:
        """A copy, except of neighbouring columns of a large memory-mapped array."""
        cells = self.cells
        if sparse.issparse(cells):
            chosen = cells if columns is None else cells[:, list(columns)]
            copy = sparse.csr_array(chosen, dtype=float, copy=True)
            copy.sum_duplicates()
            return copy
        columns = range(self.width) if columns is None else columns
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
            is_run = len(columns) and (np.diff(columns) == 1).all()
            chosen = cells[:, columns[0] : columns[-1] + 1] if is_run else cells[:, list(columns)]
            if self.is_mapped and cells.nbytes >= _LARGE_BYTES and cells.dtype == float:
                return chosen
            return np.array(chosen, dtype=float, order="C")
        values = np.empty((self.height, len(columns)))
        for position, column in enumerate(columns):
            values[:, position] = self._floats(column)
        return values

    def texts(self, column: int) -> list[str]:
        return [as_text(cell) for cell in self._column(column)]

    def worded(self, columns: Sequence[int]) -> set[int]:
        if sparse.issparse(self.cells):
            return set()
        return {column for column in columns if self._column(column).dtype.kind in "OUT"}

    def targets(self, column: int) -> Targets:
        values = self._column(column)
        if values.dtype.kind == "f":
            return Targets.of_numbers(values)
        return as_targets(values, self.height)

    def _column(self, column: int) -> np.ndarray:
        if _is_frame(self.cells):
            return np.asarray(self.cells.iloc[:, column])
        return dense(self.cells[:, column : column + 1]).ravel()

    def _floats(self, column: int) -> Any:
        cells = self._column(column)
        if cells.dtype.kind in "biuf":
            return cells
        values = list(map(_value, cells))
        if None in values:
            row = values.index(None)
            raise self.error_at(
                row,
                column,
                f"{str(cells[row])[:40]!r} in {self.title(column)} is not a real number. Encode "
                f"the column with {option('one_hot', True)}, or leave it out.",
            )
        return values

    def error_at(self, row: int, column: int | None, message: str) -> DataError:
        if self.lines:
            return DataError(message, Place(self.origin, self.lines[row]))
        where = f"row {row}" if column is None else f"row {row}, column {column}"
        return DataError(message, Place(f"{self.origin}, {where} (from 0)"))


def raw_arrays(values: Any, what: str, **fields: Any) -> RawArrays:
    """A matrix of any kind, with the names and categories that a DataFrame has."""
    cells = as_cells(values, what)
    names, kinds = list(getattr(values, "columns", ())), cells.dtypes if _is_frame(cells) else ()
    return RawArrays(
        cells=cells,
        names=tuple(names) if all(isinstance(name, str) for name in names) else (),
        nominal=frozenset(k for k, kind in enumerate(kinds) if kind.name == "category"),
        is_mapped=isinstance(values, np.memmap),
        **fields,
    )


def require_filled(raw: RawData) -> None:
    """Refuse a few sparse values with an index that is out of all proportion to them."""
    values = raw.cells.size if isinstance(raw, RawArrays) else raw.width
    if raw.width > max(_MANY_FEATURES, _FEATURES_PER_VALUE * values):
        raise TooLargeError(
            f"The data have {raw.width:,} features and only {values:,} values, so a solve would "
            "spend its memory on features that never occur. Renumber them, up to "
            f"{_MANY_FEATURES:,} at most.",
            Place(raw.origin),
        )


def _is_frame(values: Any) -> bool:
    return hasattr(values, "iloc") and values.ndim == 2


def as_array(values: Any, what: str) -> Matrix:
    """An ndarray or a CSR matrix, not copied where it already is one."""
    if sparse.issparse(values):
        if values.dtype.kind == "c":
            raise DataError(f"{what} holds complex numbers, and must be real.")
        return sparse.csr_array(values)
    if np.ma.isMaskedArray(values):
        return np.array(values.tolist(), dtype=object)
    try:
        array = np.asarray(values)
        # NumPy turns a list of numbers and text, or text and NaN, wholly into text.
        mixed = array.dtype.kind == "U" and not isinstance(values, np.ndarray)
        return np.asarray(values, dtype=object) if mixed else array
    except ValueError:
        raise DataError(f"The rows of {what} differ in length. Make them all the same.") from None


def as_cells(values: Any, what: str) -> Any:
    """A DataFrame stays one unless it is all numbers, so that each column keeps its type."""
    is_mixed = _is_frame(values) and any(kind.kind not in "iuf" for kind in values.dtypes)
    cells = values if is_mixed else as_array(values, what)
    if cells.ndim != 2:
        raise DataError(
            f"{what} must have a row for each sample and a column for each feature, but its shape "
            f"is {cells.shape}. For one feature use reshape(-1, 1); for one sample, reshape(1, -1)."
        )
    if 0 in cells.shape:
        raise DataError(f"{what} holds no data: its shape is {cells.shape}.")
    return cells


def as_targets(values: Any, rows: int) -> Targets:
    """A copy of the targets, which keep their type."""
    array = dense(as_array(values, "y"))
    if array.shape not in ((rows,), (rows, 1)):
        raise DataError(
            f"y must hold one target for each of the {rows} rows, but its shape is {array.shape}."
        )
    array = array.flatten()
    if array.dtype.kind in "biuf":
        return Targets(array, np.isnan(array))
    if array.dtype.kind not in "OSUT":
        raise DataError(f"y must hold real numbers or text, not {array.dtype}.")
    items = [item.decode(errors="replace") if isinstance(item, bytes) else item for item in array]
    missing = np.array([_is_missing(item) for item in items])
    present = [item for item, absent in zip(items, missing, strict=True) if not absent]
    numeric = all(isinstance(item, Real | np.bool_) for item in present)
    known = np.array(present if numeric else _spelled_alike(list(map(str, present))))
    filled = np.zeros(rows, float if known.dtype == object else known.dtype)
    try:
        filled[~missing] = known
    except OverflowError:
        raise DataError("y holds a number that is too large for floating point.") from None
    return Targets(filled, missing)


def _spelled_alike(labels: list[str]) -> list[str]:
    """Labels that look the same all take the first one's spelling, which stays the caller's."""
    firsts: dict[str, str] = {}
    own = {label: firsts.setdefault(spelling(label), label) for label in dict.fromkeys(labels)}
    return [own[label] for label in labels]


def as_text(cell: Any) -> str:
    """A cell as a table would hold it, with all of a number's digits."""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if _is_missing(cell):
        return ""
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)


def finite_array(values: Any, what: str) -> np.ndarray:
    """A dense float copy of further data: weights, or an array that is bound to a name."""
    array = dense(as_array(values, what))
    if array.dtype.kind not in "biuf":
        array = np.array([_value(cell) for cell in array.flat], dtype=float).reshape(array.shape)
    non_finite = np.argwhere(~np.isfinite(array))
    if len(non_finite):
        raise DataError(f"{what}{non_finite[0].tolist() or ''} is not a finite number.")
    return array.astype(float)


def _value(cell: Any) -> float | None:
    if isinstance(cell, str):
        return None if "," in cell else number(cell)
    if _is_missing(cell):
        return np.nan
    if isinstance(cell, np.complexfloating | np.datetime64 | np.timedelta64):
        return None
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return None


def _is_missing(cell: Any) -> bool:
    """None, NaN, or one of pandas' own markers, known by name so that pandas need not load."""
    if isinstance(cell, float | np.floating):
        return math.isnan(cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")
