"""The course of a native solve: its deadline, its iterations, its progress line and its result."""

import math
import shutil
import sys
import time
from dataclasses import dataclass

from svmopt._evaluate import Point, Ray

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN = 0.25


@dataclass(frozen=True, eq=False)
class NativeResult:
    """What a native method claims, for the certificate to judge. `status` is that of its side."""

    status: str
    point: Point | None = None
    rays: tuple[Ray, ...] = ()


class Monitor:
    """Raises TimeoutError once `time.monotonic` passes the deadline.

    With `shows_progress`, a long solve keeps one line up to date on a terminal, until `close`.
    """

    def __init__(self, deadline: float = math.inf, shows_progress: bool = False) -> None:
        self.iterations = 0
        self.is_overdue = False
        self._deadline, self._started = deadline, time.monotonic()
        is_shown = shows_progress and sys.stderr is not None and sys.stderr.isatty()
        self._next_line = self._started + _QUIET_SECONDS if is_shown else math.inf
        self._width = 0

    def check(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError

    def lift(self) -> None:
        """Remove the deadline, so that a method that has run out of time can score its point."""
        self._deadline, self.is_overdue = math.inf, True

    def count(self, error: float) -> None:
        """Count an iteration. `error` is the method's own relative distance from the optimum."""
        self.check()
        self.iterations += 1
        if (now := time.monotonic()) >= self._next_line:
            line = (
                f"solving: {now - self._started:.0f} s, {self.iterations} iterations, "
                f"relative error {error:.0e}"
            )[: shutil.get_terminal_size().columns - 1]
            self._next_line, self._width = now + _SECONDS_BETWEEN, max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
