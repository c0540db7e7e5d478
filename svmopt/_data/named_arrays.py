"""Files of named arrays: NumPy's and MATLAB's."""

from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from svmopt._data.arrays import RawArrays, as_targets, raw_arrays
from svmopt._data.labels import listed
from svmopt._data.matrix import Matrix
from svmopt._data.raw import Targets
from svmopt._errors import FormatError, Place, TooLargeError
from svmopt._files import reading

_MOST_BYTES = 8 << 30
_FEATURE_KEYS = ("x", "features", "data", "fea", "xtrain", "trainx", "xtest", "testx", "arr0")
_TARGET_KEYS = (
    *("y", "labels", "label", "targets", "target", "gnd"),
    *("ytrain", "trainy", "ytest", "testy", "arr1"),
)


def read_numpy(file: Path | IO[bytes], origin: str) -> RawArrays:
    """A .npy file that is given by its path is mapped into memory, and not read."""
    damage = (
        "The file is damaged, is not a NumPy file, or holds pickled objects, which are never "
        "loaded. Write it with numpy.savez(file, X=X.astype(float), y=y), with text labels as "
        "y.astype(str)."
    )
    with reading(damage, Place(origin)):
        stored = np.load(file, mmap_mode="r" if isinstance(file, Path) else None)
        if isinstance(stored, np.ndarray):
            return _raw({"array": stored}, origin, "NumPy")
        with stored:
            if sum(member.file_size for member in stored.zip.infolist()) > _MOST_BYTES:
                raise TooLargeError(f"The arrays are over the limit of {_MOST_BYTES >> 30} GiB.")
            if not {"format", "shape", "data"} <= set(stored):
                return _raw({key: np.asarray(stored[key]) for key in stored}, origin, "NumPy")
            targets = {key: stored[key] for key in stored if _plain(key) in _TARGET_KEYS}
        if not isinstance(file, Path):
            file.seek(0)
        if (matrix := sparse.load_npz(file)).format in ("csr", "csc", "bsr"):
            matrix.check_format()
        return _raw({"X": matrix} | targets, origin, "NumPy")


def read_matlab(file: IO[bytes], origin: str) -> RawArrays:
    from scipy.io import loadmat

    damage = "The file is damaged, or is not of MATLAB's version 5 to 7. Write it with save -v7."
    with reading(damage, Place(origin)):
        return _raw(_variables(loadmat(file)), origin, "MATLAB")


def _variables(stored: dict[str, Any]) -> dict[str, Matrix]:
    """MATLAB's variables, with a structure's fields among them, and vectors of one dimension."""
    arrays: dict[str, Matrix] = {}
    for name, value in stored.items():
        if name.startswith("__"):
            continue
        if type(value).__name__ == "MatlabOpaque":
            raise FormatError(
                "The file holds a table, or strings or categories, which only MATLAB can read. "
                "Convert them with table2array or cellstr, or write a CSV file with writetable."
            )
        if sparse.issparse(value):
            value.check_format()
        if value.dtype.names and value.size == 1:
            arrays |= _variables(dict(zip(value.dtype.names, value.item(), strict=True)))
        elif value.dtype == object:
            cells = [cell.item() if cell.size == 1 else None for cell in value.flat]
            arrays[name] = np.array(cells, dtype=object).reshape(value.shape).squeeze()
        elif value.dtype.kind == "U":
            arrays[name] = np.char.rstrip(value)
        elif 1 in value.shape and value.ndim == 2 and _plain(name) not in _FEATURE_KEYS:
            arrays[name] = (value.toarray() if sparse.issparse(value) else value).ravel()
        else:
            arrays[name] = value
    return arrays


def _raw(arrays: dict[str, Matrix], origin: str, kind: str) -> RawArrays:
    names = _features_and_targets(arrays)
    features, targets = arrays[names[0]], arrays[names[1]] if names[1:] else None
    notes = [f"{kind} arrays {listed(names, 2)}" if names[1:] else f"one {kind} array"]
    if features.ndim == 1:
        features = features.reshape(-1, 1)
    elif targets is not None and features.shape[0] != targets.size == features.shape[-1]:
        features, notes = features.T, [*notes, "a column for each sample"]
    raw = raw_arrays(features, "The array", origin=origin, notes=tuple(notes))
    if others := [name for name in arrays if name not in names and arrays[name].ndim > 1]:
        warning = f"Of {origin}, {listed(names)} are read, and not {listed(others)}."
        raw = replace(raw, warnings=(warning,))
    if targets is None:
        return raw
    own = as_targets(targets, raw.height)
    is_real = own.values.dtype.kind == "f" and not own.missing.any()
    return replace(raw, own_targets=Targets.of_numbers(own.values) if is_real else own)


def _features_and_targets(arrays: dict[str, Matrix]) -> list[str]:
    """The features' name, and then the targets' if there are any."""

    def named(keys: tuple[str, ...], rank: int) -> str | None:
        """By a usual name, else the only array of its rank among at most two."""
        found = [name for key in keys for name in arrays if _plain(name) == key]
        by_rank = [name for name in arrays if arrays[name].ndim == rank and len(arrays) <= 2]
        return found[0] if found else by_rank[0] if len(by_rank) == 1 else None

    if len(arrays) == 1:
        return list(arrays)
    features, targets = named(_FEATURE_KEYS, 2), named(_TARGET_KEYS, 1)
    if features is None or targets is None or features == targets:
        raise FormatError(
            f"Cannot tell the features and targets among the arrays {listed(arrays)}. "
            "Name them X and y."
        )
    return [features, targets]


def _plain(name: str) -> str:
    return name.lower().replace("_", "")
