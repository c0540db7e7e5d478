"""What a study is to do: each method on each outer fold of each data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from svmopt._algebra import Formulation
from svmopt._data import Dataset
from svmopt._fitting import Options, bound_symbols, parsed_kernels
from svmopt._fitting.readings import read_for
from svmopt._study.experiment import Experiment, takes_unlabelled
from svmopt._study.grid import Setting, grid

_read_for = lru_cache(maxsize=64)(read_for)


@dataclass(frozen=True)
class Protocol:
    """What holds for every fold of a study. The first of `metrics` chooses and ranks."""

    outer: int
    inner: int
    seed: int
    metrics: list[str]
    tol: float
    time_limit: float | None
    threads: int


@dataclass(frozen=True, eq=False)
class Samples:
    """A data set of a study, neither scaled nor weighted by class yet.

    `held_out` has the rows of each fold of each repeat. With `test` data, it is empty.
    """

    dataset: Dataset
    scale: bool
    class_weight: str | Mapping[Any, float] | None
    multiclass: str | None
    test: Dataset | None = None
    held_out: Sequence[Sequence[np.ndarray]] = ()


@dataclass(frozen=True)
class Method:
    """A formulation's text, with the values to search as `sweep` takes them.

    `bound` are the names that the study's data bind, which may decide how the text is read.
    """

    name: str
    text: str
    bound: list[str]
    params: Mapping[str, Any]
    kernel: Any
    kernel_settings: Mapping[str, Any]
    kernels: str | None
    class_weight: str | Mapping[Any, float] | None
    multiclass: str | None
    solver: str

    def formulation(self) -> Formulation:
        return _read_for(self.text, tuple(self.params), tuple(self.bound))

    def settings(self, formulation: Formulation) -> list[Setting]:
        return grid(formulation, self.params, self.kernel, self.kernel_settings)

    def experiment(
        self, formulation: Formulation, samples: Samples, tol: float, time_limit: float | None
    ) -> Experiment:
        """Without the bound data, unlabelled rows and strategy that only other methods take."""
        dataset, names = samples.dataset, bound_symbols(formulation)
        dataset = replace(
            dataset,
            bound={name: array for name, array in dataset.bound.items() if name in names},
            unlabelled=dataset.unlabelled if takes_unlabelled(formulation) else None,
        )
        return Experiment(
            formulation,
            dataset,
            Options(solver=self.solver, tol=tol, time_limit=time_limit),
            samples.scale,
            self.class_weight or samples.class_weight,
            self.multiclass or (samples.multiclass if formulation.task == "binary" else None),
            None if self.kernels is None else parsed_kernels(self.kernels),
        )


@dataclass(frozen=True)
class FoldJob:
    """One outer fold. `samples` is its data set's name."""

    entrant: Method
    samples: str
    label_noise: float
    repeat: int
    fold: int
    protocol: Protocol

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.entrant.name, self.samples, self.label_noise, self.repeat, self.fold
