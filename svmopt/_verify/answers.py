"""The interface of a solution from elsewhere, and the values that pass through it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from svmopt._algebra import Formulation
from svmopt._data import Kernel
from svmopt._duality import Derivation
from svmopt._errors import Diagnosis
from svmopt._evaluate import Binding, Point
from svmopt._fitting import Fit, Options, Setup, Subproblem, fit


@dataclass(eq=False)
class LazyFit:
    """A problem with its `fit`, which is computed only if completing an answer needs it."""

    derivation: Derivation
    binding: Binding
    options: Options
    solved: Fit | None = None

    @property
    def fit(self) -> Fit:
        if self.solved is None:
            self.solved = fit(self.derivation, self.binding, self.options)
        return self.solved


@dataclass(frozen=True)
class ProblemSettings:
    """The keywords of `solve` that a solution may itself record, such as its kernel."""

    params: Mapping[str, Any] = field(default_factory=dict)
    kernel: Kernel | None = None
    class_weight: str | Mapping[Any, float] | None = None
    multiclass: str | None = None
    scale: bool = False
    one_hot: bool = False


@dataclass(frozen=True, eq=False)
class Claim:
    """The values given for one subproblem, which may be few.

    `defect` is the relative residual of given numbers that the point has no place for.
    """

    point: Point
    defect: float = 0.0
    warnings: tuple[Diagnosis, ...] = ()


class ExternalSolution(Protocol):
    """A solution in one of the forms that `verify` takes. Its methods are called in this order."""

    @property
    def origin(self) -> str:
        """Who found it, to be reported as the solver."""

    @property
    def caveat(self) -> str:
        """What to add, if anything, where the solution is not certified."""

    def settings(self, formulation: Formulation, stated: ProblemSettings) -> ProblemSettings:
        """The settings that the user stated, with the gaps filled in from the solution."""

    def bound(self, setup: Setup, stated: ProblemSettings) -> tuple[Setup, list[str]]:
        """The setup to verify in, and any doubts that the solution belongs to it."""

    def claim(self, setup: Setup, subproblem: Subproblem, optimum: LazyFit) -> Claim:
        """The values that the solution gives for one subproblem."""
