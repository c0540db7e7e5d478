"""From the inputs that scikit-learn's users give to those that a solve takes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.utils import _safe_indexing, check_array

from svmopt._data import dense
from svmopt._errors import DataError, OptionError, unknown

# An entry of a float32 Gram matrix is a sum, which may be off by several units in its last place.
_SINGLE_ROUNDING = 16 * float(np.finfo(np.float32).eps)

KernelFunction = Callable[[Any, Any], Any]


def bound_arrays(bind: Any) -> dict[str, Any]:
    """A dict as it is, or a DataFrame's columns by name. Columns of one name make a matrix."""
    if bind is None or isinstance(bind, Mapping):
        return dict(bind or {})
    if not hasattr(bind, "columns"):
        raise OptionError(f"bind must be a dict or a DataFrame, not {type(bind).__name__}.")
    return {name: np.asarray(bind[name]) for name in bind.columns.get_level_values(0).unique()}


def split_columns(X: Any, columns: Mapping[str, Any]) -> tuple[Any, dict[str, np.ndarray]]:
    """X without these columns, and what they hold. Each is given by its name or its position."""
    X = X if hasattr(X, "columns") else check_array(X, accept_sparse="csr", dtype=None)
    names, width = list(getattr(X, "columns", ())), X.shape[1]

    def position(column: Any) -> int:
        if isinstance(column, str) and column in names:
            return names.index(column)
        if isinstance(column, int | np.integer) and -width <= column < width:
            return int(column) % width
        raise unknown("column of X", str(column), [*map(str, names or range(min(width, 20)))])

    bound, taken = {}, set()
    for name, given in columns.items():
        places = [position(column) for column in (given if np.ndim(given) else [given])]
        values = _safe_indexing(X, places, axis=1)
        values = dense(values) if sparse.issparse(values) else np.asarray(values)
        bound[name] = values if np.ndim(given) else values[:, 0]
        taken.update(places)
    return _safe_indexing(X, [k for k in range(width) if k not in taken], axis=1), bound


def count_of(samples: Any) -> int:
    return int(samples.shape[0] if hasattr(samples, "shape") else len(samples))


def gram_of(kernel: KernelFunction, left: Any, right: Any) -> np.ndarray:
    """A user's kernel on samples of any kind, such as strings or graphs."""
    values, shape = kernel(left, right), (count_of(left), count_of(right))
    gram = np.asarray(dense(values) if sparse.issparse(values) else values, dtype=float)
    if gram.shape != shape:
        raise DataError(
            f"The kernel function must return a row for each of its first argument's samples and a "
            f"column for each of its second's, {shape} here, but it returned {gram.shape}."
        )
    return np.asarray(check_array(gram, input_name="The kernel function's matrix"))


def diagonal_of(kernel: KernelFunction, samples: Any) -> np.ndarray:
    """K(x, x) for each sample, from small blocks of the matrix."""
    places = np.arange(count_of(samples))
    blocks = (_safe_indexing(samples, places[start : start + 64]) for start in places[::64])
    return np.concatenate([gram_of(kernel, block, block).diagonal() for block in blocks])


def mended_single_precision(gram: Any) -> tuple[Any, list[str]]:
    """A Gram matrix that rounding to float32 left asymmetric or indefinite, mended, and a note.

    Any other matrix is returned as it is, to be refused if it is no kernel's.
    """
    if sparse.issparse(gram) or gram.shape[0] != gram.shape[1]:
        return gram, []
    with np.errstate(over="ignore"):
        if not (gram == gram.astype(np.float32)).all() or (gram.diagonal() < 0).any():
            return gram, []
    lengths = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
    cosines = gram / lengths / lengths[:, None]
    asymmetry = abs(cosines - cosines.T).max()
    lowest = linalg.eigvalsh(cosines / 2 + cosines.T / 2, subset_by_index=(0, 0))[0]
    size = linalg.norm(cosines)
    is_sound = not asymmetry and lowest > -1e-13 * size
    if is_sound or max(asymmetry, -lowest) > _SINGLE_ROUNDING * size:
        return gram, []
    mended, raised = gram / 2 + gram.T / 2, max(-2 * lowest, 0)
    mended[np.diag_indices_from(mended)] *= 1 + raised
    return mended, [
        "The kernel's matrix was rounded to single precision. To be symmetric and semidefinite, it "
        f"was averaged with its transpose, and its diagonal was raised by {raised:.1g} of itself. "
        "The certificate is of that matrix."
    ]


def weights_of_present(class_weight: Any, labels: np.ndarray) -> Any:
    """As in SVC, a class that these rows lack may have a weight if all that they hold have one.

    Otherwise the stray label is most likely misspelt, and is refused later.
    """
    present = np.unique(labels).tolist()
    if isinstance(class_weight, Mapping) and all(label in class_weight for label in present):
        return {label: class_weight[label] for label in present}
    return class_weight
