"""What is to be solved. A job holds texts and no paths to open, so it can run on any machine."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from svmopt._bench.rows import IDENTITY
from svmopt._data import Kernel
from svmopt._fitting import Setup, set_up
from svmopt._notation.reading import read_formulation

_formulation = lru_cache(maxsize=16)(read_formulation)


@dataclass(frozen=True)
class Settings:
    """What holds for every solve of a suite. `memory_limit` is in MB."""

    time_limit: float = 60.0
    memory_limit: float = 4096.0
    repeats: int = 3
    threads: int = 1
    tighten: float = 1.0
    condition: bool = False
    polish: bool = False
    warm_start: bool = False


@dataclass(frozen=True)
class Function:
    """A user's function, with the whole text of its file."""

    path: str
    name: str
    source: str


@dataclass(frozen=True)
class Entrant:
    """A competitor: an installed solver, by name, or a user's function, with its options."""

    name: str
    solver: str | Function
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SuiteProblem:
    """A problem of a suite. `columns` describe it in a row, and `samples` is its data's digest.

    `earlier` are the parameters that come before these in the suite, for a warm start.
    """

    columns: Mapping[str, Any]
    text: str
    samples: str
    params: Mapping[str, float]
    kernel: Mapping[str, Any]
    earlier: Mapping[str, float] | None = None

    def set_up(self, samples: bytes, params: Mapping[str, float] | None = None) -> Setup:
        """`samples` were pickled by this run. Each call makes a copy, which a solver may spoil."""
        dataset, kernel = pickle.loads(samples), Kernel(**self.kernel)
        return set_up(_formulation(self.text), dataset, params or self.params, kernel)


@dataclass(frozen=True)
class Job:
    problem: SuiteProblem
    entrant: Entrant
    side: str
    tol: float
    settings: Settings

    @property
    def columns(self) -> dict[str, Any]:
        own = {"solver": self.entrant.name, "side": self.side, "tol": self.tol}
        return {**self.problem.columns, **own}

    @property
    def samples(self) -> str:
        return self.problem.samples

    @property
    def identity(self) -> tuple[Any, ...]:
        return tuple(self.columns[name] for name in IDENTITY)
