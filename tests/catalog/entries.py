"""What tests that go through the whole catalog need to know of its entries."""

import numpy as np

from svmopt import _catalog

WITH_SETS = (
    *("lap-svm", "multitask-svm", "ordinal-svm", "rank-svm", "svm-plus", "twin-svm"),
    "universum-svm",
)
WITH_CONES = ("cvar-svm", "dwd", "group-lasso-svm", "logistic", "mkl", "robust-svm")
WITH_ATOMS = (*WITH_CONES, "huber-svm")


def bound_data(form, X):
    """Seeded data for the names that an entry leaves to be bound, or None."""
    if form not in (*WITH_SETS, *WITH_ATOMS):
        return None
    n, d = np.shape(X)
    rng = np.random.default_rng(0)
    path = np.diff(np.eye(n), axis=0)
    return {
        "group-lasso-svm": {"g": np.arange(d) // 2},
        "lap-svm": {"L": path.T @ path},
        "multitask-svm": {"t": np.arange(n) // 2 % 2},
        "svm-plus": {"z": rng.integers(-4, 5, (n, 2)) / 2},
        "universum-svm": {"u": np.mean(X, axis=0).round() + rng.integers(-4, 5, (3, d)) / 4},
    }.get(form)


def plain_names():
    """The entries that state one problem, of squares and maxima, with no sets of its own."""
    return [name for name in _catalog.names() if name not in (*WITH_SETS, *WITH_ATOMS)]
