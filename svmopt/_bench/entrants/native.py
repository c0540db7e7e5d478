"""svmopt's own solver."""

import time
from typing import Any

from svmopt._backends import Instance
from svmopt._backends.native.backend import NativeBackend, native_solver
from svmopt._backends.native.gram import SMALL
from svmopt._backends.native.method import COMPILE_AFTER
from svmopt._backends.native.monitor import Monitor
from svmopt._bench.entrants.interface import (
    Assignment,
    Attempt,
    EntrantAnswer,
    Rehearsal,
    installed,
)
from svmopt._evaluate import Point


class NativeEntrant:
    def versions(self) -> dict[str, str]:
        return installed("numba")

    def rehearsals(self, most_samples: int) -> list[Rehearsal]:
        """Only large problems, and small ones after the first, reach what numba compiles."""
        large = [Rehearsal(n=2 * SMALL, kernel="rbf"), Rehearsal(n=2 * SMALL, is_sparse=True)]
        small = [Rehearsal(n=COMPILE_AFTER), Rehearsal(kernel="rbf")]
        return [*small, *large] if most_samples > SMALL else small

    def build(self, task: Assignment) -> Attempt:
        instance = Instance(task.setup.derivation, task.binding)
        if refusal := NativeBackend().refusal(instance, task.side):
            raise refusal
        native = native_solver(instance, task.side)

        def solve(start: Point | None) -> Any:
            monitor = Monitor(time.monotonic() + task.settings.time_limit)
            return native.solve(task.tol, monitor, start), monitor.iterations

        return Attempt({"tol": task.tol}, solve, _read)


def _read(reply: Any) -> EntrantAnswer:
    found, iterations = reply
    point = found.point and (lambda: found.point)
    return EntrantAnswer(found.status, iterations, point, found.rays, state=found.point)
