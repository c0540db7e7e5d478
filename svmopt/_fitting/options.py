"""How to solve."""

import sys
from dataclasses import dataclass
from numbers import Real

from svmopt._backends import SIDES, backend_named
from svmopt._errors import OptionError, unknown


@dataclass(frozen=True)
class Options:
    """The arguments of `svmopt.solve` that do not change the problem."""

    solver: str = "auto"
    side: str = "auto"
    tol: float = 1e-6
    polish: bool = True
    time_limit: float | None = None
    exact: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "solver", str(self.solver).lower())
        if self.solver != "auto":
            backend_named(self.solver)
        if self.side not in (sides := ("auto", *SIDES, "both")):
            raise unknown("side", str(self.side), sides)
        if not (isinstance(self.tol, Real) and 0 < self.tol < 1):
            raise OptionError(
                f"tol must be a number between 0 and 1, such as 1e-6, not {self.tol!r}."
            )
        limit = self.time_limit
        if limit is not None and not (isinstance(limit, Real) and limit > 0):
            raise OptionError(
                f"The time limit must be a positive number of seconds, not {limit!r}."
            )
        object.__setattr__(self, "tol", float(self.tol))
        seconds = None if limit is None or limit > sys.float_info.max else float(limit)
        object.__setattr__(self, "time_limit", seconds)
