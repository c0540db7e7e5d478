"""The scores Ku, at the least cost: only watched rows are kept up to date, and few are exact."""

import numpy as np

from svmopt._backends.native.gram import Gram


class Scores:
    """A row that is dropped remembers u as it was, so restoring it costs only what changed.

    A row is computed in single precision, where the kernel allows, until it is made `exact`.
    """

    def __init__(self, gram: Gram, coefficients: np.ndarray) -> None:
        self._gram = gram
        self._coefficients = coefficients
        self._watched = np.arange(gram.n_samples)
        self._dropped: list[tuple[np.ndarray, np.ndarray]] = []
        self._longest = float(np.linalg.norm(coefficients))
        self.exact = np.full(gram.n_samples, not gram.roughness)
        self.values = np.zeros(gram.n_samples)
        self._add(self._watched, coefficients)

    @property
    def noise(self) -> float:
        """About the largest error of a row that is not exact."""
        return 0.0 if self.exact.all() else self._gram.roughness * self._longest

    def move_to(self, coefficients: np.ndarray, known: np.ndarray | None = None) -> None:
        """`known` rows are left to the caller, who has their exact values."""
        rows = self._watched if known is None else np.setdiff1d(self._watched, known)
        self._add(rows, coefficients - self._coefficients)
        self._coefficients = coefficients
        self._longest = max(self._longest, float(np.linalg.norm(coefficients)))

    def make_exact(self, rows: np.ndarray) -> None:
        """When no row is dropped."""
        rows = np.unique(rows[~self.exact[rows]])
        self.values[rows], self.exact[rows] = self._gram.product(rows, self._coefficients), True

    def watch_only(self, samples: np.ndarray) -> None:
        wanted = np.zeros(len(self.values), dtype=bool)
        wanted[samples] = True
        staying = wanted[self._watched]
        self._dropped.append((self._watched[~staying], self._coefficients))
        self._watched = self._watched[staying]

    def restore(self) -> None:
        """Bring the dropped rows up to date. After a TimeoutError, a second call does the rest."""
        while self._dropped:
            rows, then = self._dropped[-1]
            self._add(rows, self._coefficients - then)
            self._watched = np.union1d(self._watched, self._dropped.pop()[0])

    def quadratic(self) -> float:
        """½uᵀKu, when no row is dropped."""
        return float(self._coefficients @ self.values) / 2

    def _add(self, rows: np.ndarray, change: np.ndarray) -> None:
        exact, rough = rows[self.exact[rows]], rows[~self.exact[rows]]
        gains = self._gram.product(exact, change), self._gram.product(rough, change, is_rough=True)
        self.values[exact] += gains[0]
        self.values[rough] += gains[1]
