"""A model as LIBSVM lays it out."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from svmopt._algebra import Task
from svmopt._data import Kernel, Layout

TASKS: Mapping[str, Task] = {
    "c_svc": "binary",
    "nu_svc": "binary",
    "one_class": "outlier",
    "epsilon_svr": "regression",
    "nu_svr": "regression",
}
KERNEL_TYPES = {
    "linear": "linear",
    "poly": "polynomial",
    "rbf": "rbf",
    "sigmoid": "sigmoid",
    "precomputed": "precomputed",
}
KERNEL_SETTINGS = {
    "poly": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}


def serials_of(layout: Layout | None) -> tuple[int, ...] | None:
    """For a precomputed kernel in LIBSVM's format, the i of each row's `0:i`."""
    return (
        layout.features if layout and (layout.format, layout.index_base) == ("libsvm", 0) else None
    )


@dataclass(frozen=True, eq=False)
class LibsvmModel:
    """f(x) = Σ_j coefficients_j K(vectors_j, x) − rho, for each pair of classes.

    The vectors are grouped by class, in the order of `labels`; `counts` are the groups' sizes.
    vectors: CSR. A file's columns are its own indices. None for a precomputed kernel.
    rows: their numbers among the training data, if the model tells.
    parameters: C, nu and epsilon in LIBSVM's sense. Only an estimator holds these, and
        `class_weight`.
    """

    origin: str
    svm_type: str
    kernel: Kernel
    coefficients: np.ndarray
    rho: np.ndarray
    vectors: Any
    labels: tuple[Any, ...] = ()
    counts: tuple[int, ...] = ()
    rows: np.ndarray | None = None
    parameters: Mapping[str, float] | None = None
    class_weight: Mapping[Any, float] | None = None

    @property
    def is_file(self) -> bool:
        return self.parameters is None

    @property
    def groups(self) -> np.ndarray:
        """Each vector's class, as a position in `labels`."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def machine(self, negative: int = 1, positive: int = 0) -> tuple[np.ndarray, float]:
        """Each vector's coefficient, and the intercept, of the f that tells two classes apart."""
        if not self.labels:
            return self.coefficients[0], -float(self.rho[0])
        first, second = sorted((negative, positive))
        coefficients = np.where(self.groups == first, self.coefficients[second - 1], 0.0)
        coefficients += np.where(self.groups == second, self.coefficients[first], 0.0)
        pair = list(combinations(range(len(self.labels)), 2)).index((first, second))
        sign = 1 if positive == first else -1
        return sign * coefficients, -sign * float(self.rho[pair])
