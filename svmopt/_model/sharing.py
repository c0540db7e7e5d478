"""The machines of one model hold each support vector once, and score it once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from svmopt._data import Kernel, Matrix
from svmopt._model.machine import Machine

_BLOCK_ENTRIES, _LEAST_BLOCK_ROWS = 1 << 17, 128


def with_shared_vectors(machines: Sequence[Machine], features: Matrix) -> dict[Machine, Machine]:
    """For each, an equal machine whose `vectors` are those of them all.

    The machines must have the same kernel, and `rows` that number these features.
    """
    rows = {m: m.rows for m in machines if m.vectors is not None and m.rows is not None}
    if len(rows) < 2:
        return {}
    used = np.unique(np.concatenate([*rows.values()]))
    vectors = features[used]
    return {m: replace(m, vectors=vectors, places=np.searchsorted(used, rows[m])) for m in rows}


def shared_expansions(
    machines: Iterable[Machine], features: Matrix, kernel: Kernel
) -> dict[Machine, np.ndarray]:
    """Σ_j coefficients_j K(vectors_j, x) for each machine that shares its vectors."""
    groups = defaultdict(list)
    for machine in (machine for machine in machines if machine.places is not None):
        groups[id(machine.vectors)].append(machine)
    found: dict[Machine, np.ndarray] = {}
    for group in groups.values():
        vectors: Matrix = group[0].vectors
        coefficients = _coefficients(group, vectors.shape[0])
        sums = np.empty((coefficients.shape[0], features.shape[0]))
        step = max(_LEAST_BLOCK_ROWS, _BLOCK_ENTRIES // max(1, vectors.shape[0]))
        for start in range(0, features.shape[0], step):
            rows = slice(start, start + step)
            sums[:, rows] = coefficients @ kernel.gram(vectors, features[rows])
        ends = np.cumsum([len(machine.offset) for machine in group])
        found.update(zip(group, np.split(sums.T, ends[:-1], axis=1), strict=True))
    return found


def _coefficients(machines: Sequence[Machine], count: int) -> sparse.csr_array:
    """A row for each output, and a column for each vector. Most pairs of classes use few."""
    outputs = [(m.places, own) for m in machines for own in np.asarray(m.coefficients).T]
    places, values = (np.concatenate(parts) for parts in zip(*outputs, strict=True))
    rows = np.repeat(np.arange(len(outputs)), [len(own) for _, own in outputs])
    return sparse.csr_array((values, (rows, places)), (len(outputs), count))
