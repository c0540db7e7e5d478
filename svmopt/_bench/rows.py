"""The record of one solve."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

SUCCESSES = ("optimal", "infeasible", "unbounded")
FAILURES = ("inaccurate", "time_limit", "memory_limit", "failed", "crashed")
UNSUPPORTED = "unsupported"
RESIDUALS = ("stationarity", "primal_feasibility", "dual_feasibility", "complementarity")
_PROBLEM = ("formulation", "data", "classes", "params", "kernel")
# The columns that tell one solve of a suite from all the others.
IDENTITY = (*_PROBLEM, "solver", "side", "tol")


@dataclass(frozen=True, kw_only=True)
class ResultRow:
    """A row of results.csv. Its fields are stored, so add to them, and never rename one.

    A figure that is missing, or is not finite, is None.
    """

    formulation: str
    data: str
    classes: str = ""
    n: int
    d: int
    params: str
    kernel: str
    gamma: float | None = None
    solver: str
    side: str
    tol: float
    solver_options: str = ""
    solver_status: str = ""
    status: str
    certified: bool = False
    success: bool = False
    relative_gap: float | None = None
    stationarity: float | None = None
    primal_feasibility: float | None = None
    dual_feasibility: float | None = None
    complementarity: float | None = None
    primal_objective: float | None = None
    dual_objective: float | None = None
    iterations: int | None = None
    seconds: float | None = None
    charged_seconds: float | None = None
    min_seconds: float | None = None
    max_seconds: float | None = None
    cpu_seconds: float | None = None
    build_seconds: float | None = None
    certify_seconds: float | None = None
    repeats: int = 0
    peak_mb: float | None = None
    machine: str = ""
    note: str = ""
    enclosure: Sequence[float | None] = field(default_factory=lambda: [None, None])
    proved: bool = False

    @property
    def problem(self) -> tuple[str, ...]:
        return tuple(getattr(self, name) for name in _PROBLEM)

    @property
    def identity(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in IDENTITY)

    @property
    def error(self) -> float | None:
        """The least tolerance at which the point would be certified, if there is one."""
        figures = [getattr(self, name) for name in ("relative_gap", *RESIDUALS)]
        return None if None in figures else max(figures)


COLUMNS = tuple(column.name for column in fields(ResultRow))
