"""Turn one combination of a suite into problems that can be sent to any machine."""

import hashlib
import pickle
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from math import comb
from typing import Any

import numpy as np
from scipy import sparse

from svmopt._algebra import Formulation, Kind
from svmopt._bench.jobs import SuiteProblem
from svmopt._bench.suite.data import DataTable
from svmopt._data import Dataset, Kernel
from svmopt._fitting import Setup, Subproblem, bound_symbols, set_up


def prepare(
    formulation: Formulation,
    dataset: Dataset,
    table: DataTable,
    params: Mapping[str, float],
    kernel: Kernel,
) -> Setup:
    """Set up as `solve` would, without the bound data and options that do not apply."""
    names = bound_symbols(formulation)
    dataset = replace(dataset, bound={n: a for n, a in dataset.bound.items() if n in names})
    options: dict[str, Any] = {"scale": bool(table.scale), "class_weight": table.class_weight}
    if formulation.task == "binary":
        options["multiclass"] = table.multiclass
    return set_up(formulation, dataset, params, kernel, **options)


def count_problems(setup: Setup) -> int:
    classes = len(setup.classes or ())
    return {"ovo": comb(classes, 2), "ovr": classes, None: 1}[setup.strategy]


def problems_of(
    setup: Setup, columns: Mapping[str, Any], pickles: dict[str, bytes]
) -> Iterator[SuiteProblem]:
    """One problem, or several if a binary formulation meets more than two classes.

    Their samples are added to `pickles`, by digest.
    """
    for subproblem in setup.subproblems():
        samples = _samples(setup, subproblem)
        if (digest := digest_of(samples)) not in pickles:
            pickles[digest] = pickle.dumps(samples)
        classes = [*subproblem.classes, "the rest"][:2] if setup.strategy else []
        own = {
            "classes": " against ".join(map(str, classes)),
            "n": samples.n_samples,
            "d": samples.n_features,
            "params": " ".join(f"{name}={value:.15g}" for name, value in setup.parameters.items()),
            "gamma": setup.kernel.gamma if isinstance(setup.kernel.gamma, float) else None,
        }
        text, kernel = setup.formulation.text, asdict(setup.kernel)
        yield SuiteProblem({**columns, **own}, text, digest, setup.parameters, kernel)


def _samples(setup: Setup, subproblem: Subproblem) -> Dataset:
    """A subproblem's samples, scaled and weighted, with targets as the formulation sees them."""
    binding, rows = subproblem.binding, subproblem.rows
    data = setup.dataset.take(rows, setup.space.columns(rows))
    kinds = (binding.of_kind(kind) for kind in (Kind.LABEL, Kind.TARGET, Kind.CLASSES))
    targets = next((array for array in kinds if array is not None), None)
    if targets is not None and targets.ndim == 2:
        targets = targets.argmax(axis=1)
    return Dataset(data.features, targets, data.weights, data.bound, sample_axes=data.sample_axes)


def digest_of(dataset: Dataset) -> str:
    """A hash of the numbers alone, so that a file saved another way is still the same data."""
    features: Any = dataset.features
    arrays = [features]
    if sparse.issparse(features):
        arrays = [np.array(features.shape), features.data, features.indices, features.indptr]
    digest = hashlib.sha256(repr(list(dataset.bound)).encode())
    for array in (*arrays, dataset.targets, dataset.weights, *dataset.bound.values()):
        if array is not None and array.dtype.kind in "OSU":
            array = np.unique(array, return_inverse=True)[1]
        numbers = np.ascontiguousarray([] if array is None else array, dtype=float)
        digest.update(repr(numbers.shape).encode())
        digest.update(numbers.data)
    return digest.hexdigest()[:16]
