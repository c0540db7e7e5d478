"""A general decision function as a tree of plain numbers, which needs no formulation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from svmopt._data import Classes, Kernel, Matrix, dense
from svmopt._errors import DataError
from svmopt._model.machine import Machine

# The label of the axis that runs over the new samples.
ROWS = 0
# Within this share of its offset, a score is on a region's boundary, and so inside it.
BOUNDARY = 1e-11

_LEAVES = ("number", "machine", "input", "group")
_REDUCTIONS: Mapping[str, np.ufunc] = {
    "sum": np.add,
    "product": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
}


def _cases(*operands: np.ndarray) -> np.ndarray:
    rest = operands[-1] if len(operands) % 2 else np.nan
    tests = operands[1::2]
    values = np.select([test > 0 for test in tests], operands[: 2 * len(tests) : 2], rest)
    return np.asarray(values + 0 * sum(tests))


_FUNCTIONS: Mapping[str, Callable[..., np.ndarray]] = {
    "negative": np.negative,
    "inverse": np.reciprocal,
    "power": np.power,
    "abs": np.abs,
    "sign": np.sign,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "tanh": np.tanh,
    ">": lambda lead: np.heaviside(lead, 0),
    ">=": lambda lead: np.heaviside(lead, 1),
    "=": lambda lead: np.heaviside(-np.abs(lead), 1),
    "cases": _cases,
}


class Samples(NamedTuple):
    """New samples: their scaled features, and their rows of the data that a formula reads."""

    features: Matrix
    bound: Mapping[str, np.ndarray]
    snaps: bool = False  # whether a score within rounding of 0 is 0
    expansions: Mapping[Machine, np.ndarray] = {}  # of the machines that share their vectors


class Labelled(NamedTuple):
    """An array with a label for each axis. Equal labels are one index."""

    array: np.ndarray
    axes: tuple[int, ...]

    def aligned(self, axes: tuple[int, ...]) -> np.ndarray:
        """The array with its axes in this order, and a length of 1 along those that it lacks."""
        own = [self.axes.index(axis) for axis in axes if axis in self.axes]
        lacking = [place for place, axis in enumerate(axes) if axis not in self.axes]
        return np.expand_dims(self.array.transpose(own), lacking)


@dataclass(frozen=True, eq=False)
class Formula:
    """An operator on operands, or a leaf. docs/models.md lists them.

    axes: a leaf's labels; or, for a sum, product, max or min, those that it also reduces over. A
        product reduces by summing.
    shape: a leaf's lengths along all its axes but the first.
    value: a number's array; the labels of a group leaf; or the columns that an input keeps.
    name: the bound data that a leaf reads, where it does not read the features.
    kernel: a machine's.
    """

    operator: str
    operands: tuple[Formula, ...] = ()
    axes: tuple[int, ...] = ()
    shape: tuple[int, ...] = ()
    value: np.ndarray | None = None
    name: str = ""
    machine: Machine | None = None
    kernel: Kernel | None = None

    def __post_init__(self) -> None:
        if self.operator not in (*_LEAVES, *_REDUCTIONS, *_FUNCTIONS):
            raise ValueError(self.operator)

    def walk(self) -> Iterator[Formula]:
        yield self
        yield from (node for operand in self.operands for node in operand.walk())

    def replacing(self, machines: Mapping[Machine, Machine]) -> Formula:
        operands = tuple(operand.replacing(machines) for operand in self.operands)
        machine = self.machine and machines.get(self.machine, self.machine)
        return replace(self, operands=operands, machine=machine)

    def scores(self, samples: Samples) -> np.ndarray:
        """A row for each sample, and a column for each class or only one."""
        values = self.at(samples)
        rows = values.aligned((ROWS, *(axis for axis in values.axes if axis != ROWS)))
        rows = rows.reshape(len(rows), -1)
        return np.array(np.broadcast_to(rows, (samples.features.shape[0], rows.shape[1])))

    def at(self, samples: Samples) -> Labelled:
        if self.operator in _LEAVES:
            return Labelled(self._leaf(samples), self.axes)
        return self.applied_to([operand.at(samples) for operand in self.operands])

    def applied_to(self, operands: list[Labelled]) -> Labelled:
        axes = tuple(sorted({axis for operand in operands for axis in operand.axes}))
        kept = tuple(axis for axis in axes if axis not in self.axes)
        arrays = [operand.aligned(axes) for operand in operands]
        with np.errstate(all="ignore"):
            if self.operator in _FUNCTIONS:
                return Labelled(np.asarray(_FUNCTIONS[self.operator](*arrays)), axes)
            if self.operator == "product":
                pairs = ((o.array, [*map(axes.index, o.axes)]) for o in operands)
                factors: list[Any] = [item for pair in pairs for item in pair]
                return Labelled(np.asarray(np.einsum(*factors, [*map(axes.index, kept)])), kept)
            combine = _REDUCTIONS[self.operator]
            over = tuple(map(axes.index, self.axes))
            return Labelled(np.asarray(combine.reduce(reduce(combine, arrays), over)), kept)

    def _leaf(self, samples: Samples) -> np.ndarray:
        if self.operator == "number":
            return np.asarray(self.value)
        given = samples.bound[self.name] if self.name else samples.features
        if self.operator == "group":
            assert self.value is not None
            numbers = group_numbers(self.value, given)
            return np.where(numbers[:, None] < 0, np.nan, np.eye(len(self.value))[numbers])
        if self.machine is None:
            rows = dense(self._shaped(given, self.shape))
            return rows if self.value is None else rows[:, self.value]
        if self.name:
            held = self.machine.vectors if self.machine.weights is None else self.machine.weights.T
            assert held is not None
            given = self._shaped(given, held.shape[1:])
        assert self.kernel is not None
        scores = self.machine.scores(given, self.kernel, samples.expansions.get(self.machine))
        scores = on_boundary(scores, self.machine) if samples.snaps else scores
        return scores.reshape(len(scores), *self.shape)

    def _shaped(self, given: Matrix, shape: tuple[int, ...]) -> Matrix:
        if given.ndim == 1 and shape == (1,):
            return given[:, None]
        if given.shape[1:] != shape:
            wanted, found = (" × ".join(map(str, s)) or "1" for s in (shape, given.shape[1:]))
            raise DataError(
                f"{self.name} must have {wanted} for each new sample as its count of numbers, as "
                f"in training, and it has {found}."
            )
        return given


def on_boundary(scores: np.ndarray, machine: Machine) -> np.ndarray:
    """Support vectors lie on the boundary, and rounding must not make half of them outliers."""
    return np.where(abs(scores) <= BOUNDARY * abs(machine.offset), 0.0, scores)


def group_numbers(labels: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The place of each given label among `labels`, or −1."""
    known, (found, inverse) = Classes(tuple(labels.tolist())), np.unique(given, False, True)

    def place(label: object) -> int:
        try:
            return known.index(label)
        except DataError:
            return -1

    return np.array([*map(place, found.tolist())])[inverse]
